"""What JSON libraries would pass, alter or crash on is refused by name."""

import enum
from types import MappingProxyType

import pytest

from core.parsing import jsondata


def test_tuples_mappings_and_text_subclasses_are_their_plain_values():
    colour = enum.StrEnum("Colour", ["red"]).red
    copied = jsondata.snapshot(MappingProxyType({colour: (colour, 1.5)})).unwrap()
    assert repr(copied) == "{'red': ['red', 1.5]}"


def test_cyclic_self_sharing_and_huge_values_are_refused():
    cyclic, shared = [], ["x"]
    cyclic.append(cyclic)
    for _ in range(60):
        shared = [shared, shared]
    for value in (cyclic, shared, "x" * 2**20):
        assert jsondata.snapshot(value).failure().reason == "input_too_large"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'{"a": 1, "a": 2}', "same key twice"),
        (b'{\n"a": nope}', "line 2, column 6"),
        (b"", "empty"),
        ('{"a": "é"}'.encode("cp1252"), "Save it as UTF-8"),
        (b"1" * 5000, "too many digits"),
        (b"[" * 100_000, "more than 64 deep"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_told_its_cause(raw, cause):
    assert cause in jsondata.parse_file(raw).failure().detail


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\ufeff \r\n", "is empty"),
        ('```json\n{"a": 1}\n```', "code fence"),
        ('Here it is:\n\n```\n{"a": 1}\n```', "code fence"),
        ('// note\n{"a": 1}', "comment at line 1"),
        ('{\n"a": 1, /* note */ "b": 2}', "comment at line 2"),
        ('{"a": 1,\n}', "trailing comma"),
        ('{"a": 1} # note', "comment at line 1"),
        ('{"a": "http://x" "b": "```"}', "delimiter"),
    ],
)
def test_what_is_not_json_is_told_its_cause(text, cause):
    assert cause in jsondata.parse_file(text.encode()).failure().detail
