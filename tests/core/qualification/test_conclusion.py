"""Tables of one yes/no question, whose figures were worked out by hand."""

import tracemalloc

import pytest
from msgspec.structs import replace

from core.qualification import table_scoring, wording
from core.qualification.conclusion import conclude
from core.qualification.manifest import LabelClass, LabelledQuestion, TableManifest
from core.qualification.misses import misses_of
from core.qualification.record import encode_line, parse_record
from core.qualification.report import compare, report_on
from core.settings import DEFAULT_MODEL
from tests.support.run_records import START, attempt, choice, noul, record, record_of


def lines_of(*groups):
    """Each group is a number of rows, their label, and the noul given, a failure or None."""
    rows = [(label, given) for count, label, given in groups for _ in range(count)]
    yes = sum(label for label, _ in rows)
    classes = (LabelClass(True, "yes", yes), LabelClass(False, "no", len(rows) - yes))
    yield TableManifest(
        model=DEFAULT_MODEL,
        rubric_digest="d" * 64,
        columns=("text",),
        cases=len(rows),
        last_row=len(rows),
        questions={"urgent": LabelledQuestion(cases_digest="c" * 64, classes=classes)},
    )
    yield START
    for number, (label, given) in enumerate(rows, 1):
        if given is not None:
            outcome = given if isinstance(given, str) else {"urgent": noul(given)}
            yield replace(attempt("judge", number, outcome), expected={"urgent": label})


def scored(*groups):
    return report_on(record_of(*lines_of(*groups)), None).unwrap()


def said(*groups):
    return dict(conclude(scored(*groups)).points)["urgent"]


def test_a_good_question_beats_a_fixed_answer_and_its_weakness_is_named():
    groups = [(30, True, 0.95), (10, True, 0.4), (58, False, 0.05), (2, False, 0.6)]
    conclusion = conclude(scored(*groups))
    assert conclusion.headline == "Jev agreed with the labels on 88 of 100 rows (88%)."
    assert conclusion.detail == "On other rows like these, expect 80% to 93%."
    assert said(*groups) == (
        'Agreed on 88 of 100 (88%), clearly better than always answering "no" (60%). '
        'The weakest label is "yes": 30 of 40, most often taken for "no". '
        "Answers with a probability of 0.8 or more agreed 100% of the time, "
        "and the other 12 only 0%: have a person check those."
    )


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([(95, False, 0.1), (5, True, 0.1)], 'not clearly better than always answering "no" (95%)'),
        ([(60, False, 0.9), (40, True, 0.9)], "worse than"),
        ([(60, False, 0.9), (40, True, 0.9)], "given at about 0.90 agreed 40% of the time"),
        ([(950, False, 0.1), (40, False, "timeout"), (10, True, 0.9)], "not clearly better"),
        ([(20, True, 0.9)], 'every label is "yes"'),
    ],
)
def test_a_high_rate_alone_is_not_called_good(groups, words):
    assert words in said(*groups)


def test_a_small_gap_is_no_reason_to_have_answers_checked():
    assert "a person" not in said((2000, True, 0.9), (1960, False, 0.3), (40, False, 0.7))


def test_the_order_in_which_answers_arrived_changes_no_score():
    rows = {given: ({"relation": "supports"}, {"relation": choice(given)}) for given in "ab"}
    for order in (rows, dict(reversed(rows.items()))):
        (scores,) = report_on(record("evidence_triage", order), None).unwrap().sections.values()
        assert list(scores.confusion["supports"]) == ["a", "b"]


def test_nothing_is_concluded_from_an_unfinished_run():
    report = scored((6, True, 0.9), (1, True, 0.1), (2, False, "timeout"), (11, False, None))
    conclusion, scores = conclude(report), report.questions["urgent"]
    assert conclusion.headline == "Conclude nothing yet: 13 of 20 rows had no answer."
    assert ("6 of 7" in conclusion.detail, conclusion.points) == (True, ())
    assert scores.states == {"agreed": 6, "missed": 1, "failed": 2, "unrun": 11}
    assert scores.confusion == {"yes": {"yes": 6, "no": 1}, "no": {"no answer": 13}}


def test_a_row_counts_once_by_its_first_answer():
    manifest, start, failed = lines_of((1, True, "timeout"))
    right, wrong = (list(lines_of((1, True, given)))[-1] for given in (0.9, 0.1))
    report = report_on(record_of(manifest, start, failed, start, right, wrong), None).unwrap()
    assert (report.passed, report.failures) == (True, {"timeout": 1})
    assert report.questions["urgent"].calibration.of == 1


def test_scoring_keeps_a_few_bytes_a_row():
    def peak(rows):
        lines = list(map(encode_line, lines_of((rows, True, 0.9))))
        tracemalloc.start()
        agreed = report_on(parse_record(lines).unwrap(), None).unwrap().agreement.count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert agreed == rows
        return most

    assert peak(4000) - peak(1000) < 3000 * 40


def test_only_the_most_confident_misses_are_kept(monkeypatch):
    monkeypatch.setattr(table_scoring, "MISSES_KEPT", 3)
    report = scored((2, True, 0.4), (1, True, "timeout"), (2, True, 0.1), (1, False, 1.0))
    misses = misses_of(report.questions["urgent"], report)
    assert [miss.name for miss in misses.shown] == ["Row 6", "Row 4", "Row 5"]
    assert misses.shown[0].why == 'labelled "no", answered "yes" with probability 1.00'
    assert (misses.title, "Only 3 are" in misses.note) == ("Misses and failures (6)", True)


@pytest.mark.parametrize(("gained", "words"), [(2, "No difference"), (9, "urgent does better")])
def test_a_comparison_claims_only_what_chance_would_not_give(gained, words):
    this, other = scored((20, True, 0.9)), scored((gained, True, 0.1), (20 - gained, True, 0.9))
    compared = compare(this, other).unwrap()
    assert compared.comparison.changes["urgent"].gained == tuple(map(str, range(1, gained + 1)))
    assert words in conclude(compared).points[0][1]


def test_a_guard_is_summed_up_by_its_two_kinds_of_error():
    given = {"a": (True, 0.9), "b": (True, 0.1), "c": (False, 0.1)}
    rows = {name: ({"flagged": stop}, {"secret": noul(p)}) for name, (stop, p) in given.items()}
    ((_, sentence),) = conclude(report_on(record("reply_review", rows), None).unwrap()).points
    assert "let through 1 of 2 that it should stop, and stopped 0 of 1" in sentence


@pytest.mark.parametrize(
    ("count", "of", "text"),
    [(999, 1000, "99.9%"), (99_999, 100_000, "99.9%"), (1, 999, "1%"), (5, 5, "100%")],
)
def test_only_all_is_a_hundred_per_cent_and_only_none_is_zero(count, of, text):
    assert wording.percent(count / of, of) == text


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (b'"rows":1', b'"rows":7', 1),
        (b'"case":1', b'"case":2', 3),
        (b'"case":1', b'"case":"1"', 3),
        (b'"expected":{"urgent":true}', b'"expected":{"urgent":1}', 3),
        (b'"answers":{"urgent"', b'"answers":{"other"', 3),
    ],
)
def test_a_damaged_record_of_a_table_is_refused(old, new, line):
    lines = [encode_line(each).replace(old, new) for each in lines_of((1, True, 0.9))]
    assert f"damaged at line {line}" in parse_record(lines).failure().detail
