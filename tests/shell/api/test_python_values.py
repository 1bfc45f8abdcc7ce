"""An input may hold a program's own values. What cannot be sent is refused by its place."""

import dataclasses
import datetime
import decimal
import enum
import json
import math
import pathlib
import uuid

import msgspec
import pytest

from core.capabilities.voice_intent import Input
from shell.testing import ScriptedProvider
from tests.support.asking import ask, everything_shown
from tests.support.samples import sample

NOON = datetime.datetime(2026, 3, 1, 12, tzinfo=datetime.UTC)
SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


class Plan(enum.Enum):
    FREE = "free"
    PAID = 2


@dataclasses.dataclass
class Box:
    held: object


class Event(msgspec.Struct, tag="event", rename="camel"):
    seen_at: object
    note: object = msgspec.UNSET


def sent(state):
    provider = ScriptedProvider()
    annotation = ask("judge", sample("judge", state=state), provider)
    assert annotation.used, annotation.hint
    return provider.requests[0]["state"]


def refusal(state):
    provider = ScriptedProvider()
    annotation = ask("judge", sample("judge", state=state), provider)
    assert (annotation.input_digest, provider.requests) == (None, [])
    return annotation


@pytest.mark.parametrize(
    "value",
    [
        NOON,
        NOON.date(),
        NOON.time(),
        datetime.timedelta(hours=1),
        uuid.UUID(int=1),
        decimal.Decimal("19.90"),
        Plan.FREE,
        Plan.PAID,
        frozenset({1}),
        {1: "a", 2.5: "b", NOON.date(): "c", Plan.FREE: "d"},
        Box([Box(NOON), {"plan": Plan.FREE}]),
        Event(NOON),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_is_sent_as_msgspec_would_write_it(value):
    assert sent([value]) == json.loads(msgspec.json.encode([value]))


def test_a_set_is_sent_in_one_order():
    assert sent(set("hgfedcba")) == list("abcdefgh")


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes_are_sent_as_text_and_so_are_masked(kind):
    (text,) = sent([kind(f"café {SECRET}".encode())])
    assert text.startswith("café ")
    assert SECRET not in text


def test_a_field_is_masked_by_its_name_even_where_msgspec_would_drop_the_name():
    class Login(msgspec.Struct, array_like=True):
        password: str

    @dataclasses.dataclass
    class Account:
        password: str

    state = sent([Login("Tr0ub4dor&3x"), Account("Tr0ub4dor&3x")])
    assert [list(each) for each in state] == [["password"], ["password"]]
    assert "Tr0ub4dor" not in repr(state)


@pytest.mark.parametrize(
    ("value", "why"),
    [
        (math.nan, "is not a finite number"),
        (math.inf, "is not a finite number"),
        (decimal.Decimal("NaN"), "is not a finite number"),
        (10**5000, "is a number with too many digits"),
        (b"\xff", "holds bytes that are not Unicode text"),
        (SECRET.encode("utf-16-le"), "holds bytes that are not Unicode text"),
        (object(), "has the type object, which cannot be written as JSON"),
        (pathlib.PurePosixPath("a"), "has the type PurePosixPath, which cannot be written as JSON"),
        (msgspec.Raw(b"1"), "has the type Raw, which cannot be written as JSON"),
        (Box, "has the type type, which cannot be written as JSON"),
        ({(1, 2): "a"}, "has a key that is not text or a number"),
        ({object(): "a"}, "has a key that is not text or a number"),
        ({1: "a", "1": "b"}, "has two keys that are the same as text"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_cannot_be_sent_is_refused_by_its_place(value, why):
    annotation = refusal({"ok": 1, "orders": [0, Box(value)]})
    assert annotation.reason == "invalid_input"
    assert annotation.detail == f"`state.orders[1].held` {why}."


def test_a_key_that_could_be_a_secret_is_named_by_its_position():
    annotation = refusal({"a": 1, SECRET: math.nan})
    assert annotation.detail == "`state.<key 2>` is not a finite number."
    assert SECRET not in everything_shown(annotation)


def test_a_lone_surrogate_is_refused():
    assert refusal([Box("\ud800")]).reason == "invalid_input"


def test_the_limits_hold_inside_a_programs_own_values():
    endless, doubling = Box(None), Box(None)
    endless.held = endless
    for _ in range(25):
        doubling = Box([doubling, doubling])
    assert "nested more than 64 deep" in refusal(endless).detail
    assert "over the input limit" in refusal(doubling).detail
    assert "over the input limit" in refusal([b"a" * 2**20, b"a"]).detail


def test_an_answer_is_dropped_if_the_value_changed_meanwhile():
    box = Box("before")
    provider = ScriptedProvider(during=lambda: setattr(box, "held", "after"))
    assert ask("judge", sample("judge", state=box), provider).reason == "source_changed"


def test_a_struct_is_validated_as_any_other_input_is():
    assert ask("voice_intent", Input(text="")).reason == "invalid_input"
