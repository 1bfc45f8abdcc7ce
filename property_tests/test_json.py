"""Parsing, copying and digesting agree with the standard library, on any JSON."""

import hashlib
import json

from hypothesis import example, given
from hypothesis import strategies as st
from returns.result import Failure

from core.parsing import jsondata
from core.protocol.request import digest_input
from core.reasons import STATUS_OF
from tests.support.asking import ask
from tests.support.json_values import changed, places
from tests.support.samples import SAMPLES, sample

TEXT = st.text(st.characters(codec="utf-8")) | st.text('[]{}"\\')
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=12,
)


def depth(value):
    inner = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(value, (dict, list)) else 0


@given(JSON)
@example([1e16, 1e-5, -0.0, 5e-324, 10**40, {"\uffff": "\x7f\u2028", "😀": "\x1f"}])
def test_the_input_digest_is_as_documented(value):
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert digest_input(value).unwrap() == hashlib.sha256(canonical.encode()).hexdigest()


@given(JSON, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]))
def test_a_file_reads_the_same_however_it_was_saved(value, encoding, line_end):
    saved = json.dumps(value, indent=1, ensure_ascii=False).replace("\n", line_end)
    parsed = jsondata.parse_file(saved.encode(encoding)).bind(jsondata.snapshot)
    assert repr(parsed.unwrap()) == repr(value)


@given(JSON, st.integers(60, 66))
def test_depth_counts_brackets_and_not_text(value, wrappers):
    for _ in range(wrappers):
        value = [value]
    too_deep = depth(value) > 64
    assert isinstance(jsondata.parse(json.dumps(value)), Failure) is too_deep
    assert isinstance(jsondata.snapshot(value), Failure) is too_deep


@given(st.binary())
def test_arbitrary_bytes_parse_or_are_invalid_input(raw):
    parsed = jsondata.parse_file(raw)
    assert not isinstance(parsed, Failure) or parsed.failure().reason == "invalid_input"


@given(st.sampled_from(list(SAMPLES)), JSON, st.data())
def test_any_value_anywhere_in_an_input_gives_an_annotation(capability, value, data):
    path = data.draw(st.sampled_from([path for path, _ in places(SAMPLES[capability])]))
    annotation = ask(capability, changed(sample(capability), path, value))
    assert annotation.status == STATUS_OF[annotation.reason] in ("completed", "blocked")
    assert annotation.request_started is annotation.used
