import pytest
from msgspec.structs import replace

from core.qualification import record as records
from core.qualification.record import encode_line
from tests.support.run_records import START, noul, record

ROWS = {name: ({"flagged": True}, {"secret": noul(0.9)}) for name in ("één", "two", "three")}
RUN = record("reply_review", ROWS, split="holdout")
ATTEMPTS = list(RUN.outcomes())
LINES = [encode_line(line) for line in (RUN.manifest, START, *ATTEMPTS)]
DATA = b"".join(LINES)


def parse_record(data):
    return records.parse_record(data.splitlines(keepends=True))


def resume(data, manifest):
    return records.resume(data.splitlines(keepends=True), manifest)


def test_a_kill_at_any_byte_loses_no_whole_line_and_repeats_none():
    for cut in range(len(DATA) + 1):
        kept, opening = resume(DATA[:cut], RUN.manifest).unwrap()
        whole = [each for each in ATTEMPTS if encode_line(each).strip() in DATA[:cut]]
        assert list(kept.outcomes()) == whole
        rest = [encode_line(line) for line in (START, *ATTEMPTS[len(whole) :])]
        finished = parse_record(DATA[:cut] + opening + b"".join(rest)).unwrap()
        assert list(finished.outcomes()) == ATTEMPTS


def test_a_record_as_an_editor_saved_it_reads_the_same():
    saved = parse_record(b"\xef\xbb\xbf" + DATA.replace(b"\n", b"\r\n")).unwrap()
    assert (saved.manifest, list(saved.outcomes())) == (RUN.manifest, ATTEMPTS)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a qualification record"),
        (b'{"type": "manifest"}\n', "not a qualification record"),
        (DATA.replace(b"qualification.v1", b"qualification.v9"), "cannot read"),
        (DATA.replace(b'"threshold":0.85', b'"threshold":"high"'), "line 1"),
        (DATA.replace(b'"threshold":0.85', b'"enforce":0.85'), "line 1"),
        (DATA.replace(b'"flagged":true', b'"other":true'), "line 1"),
        (DATA.replace(b'"id":"two"', b'"id":"three"'), "line 1"),
        (DATA.replace(b'"reply_review":', b'"judge":'), "line 1"),
        (b"".join([LINES[0], *LINES[2:]]), "line 2"),
        (b"".join([*LINES[:2], LINES[2][:40] + b"\n", *LINES[3:]]), "line 3"),
        (DATA.replace(b'"case":"two"', b'"case":"stranger"'), "line 4"),
        (DATA.replace(b'"secret":{', b'"other":{'), "line 3"),
        (DATA.replace(b'"typesafe","model":"jev-1.13.0"', b'"typesafe","model":"x"'), "line 3"),
        (DATA + DATA, "line 6"),
        (DATA + b"[" * 100_000, "line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_is_refused(data, cause):
    assert cause in parse_record(data).failure().detail


def with_cases(**changes):
    listed = replace(RUN.manifest.capabilities["reply_review"], **changes)
    return replace(RUN.manifest, capabilities={"reply_review": listed})


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        (replace(RUN.manifest, model="jev-1.14.0"), "its model is jev-1.13.0"),
        (replace(RUN.manifest, split="tuning"), "its split is holdout"),
        (replace(RUN.manifest, labels="user-supplied"), "model-labelled"),
        (
            record("prose_check", {"one": ({"flagged": True}, None)}, split="holdout").manifest,
            "it covers reply_review",
        ),
        (with_cases(cases_digest="0" * 64), "its cases for reply_review differ"),
        (with_cases(rubric_digest="0" * 64), "its rubric for reply_review differs"),
        (with_cases(thresholds={"threshold": 0.5}), "threshold from 0.85 to 0.5"),
    ],
)
def test_another_run_is_never_mixed_in(wanted, cause):
    assert cause in resume(DATA, wanted).failure().detail


def test_a_tuning_run_resumes_under_other_thresholds():
    recorded = replace(RUN.manifest, split="tuning")
    wanted = replace(with_cases(thresholds={"threshold": 0.5}), split="tuning")
    assert resume(encode_line(recorded), wanted).unwrap()[0].manifest == recorded
