"""Small records whose scores were worked out by hand."""

import pytest
from msgspec.structs import replace

from core.qualification import wording
from core.qualification.answered_by import who_answered
from core.qualification.report import compare, report_on
from core.settings import JevSettings, parse_settings
from tests.support.run_records import START, attempt, choice, noul, record, record_of, score


def scored(run, *trying, jev=None):
    return report_on(run, jev or JevSettings(), trying).unwrap()


def only(run, *trying):
    (scores,) = scored(run, *trying).capabilities.values()
    return scores


def counts(rate):
    return rate.count, rate.of


def relation(expected, given):
    known = given in ("supports", "contradicts", "insufficient")
    return {"relation": expected}, {"relation": choice(given, 0.9)} if known else given


EVIDENCE = {
    "a": relation("supports", "supports"),
    "b": relation("supports", "insufficient"),
    "c": relation("supports", "timeout"),
    "d": relation("contradicts", "contradicts"),
    "e": relation("insufficient", "insufficient"),
    "f": relation("insufficient", "supports"),
    "g": relation("insufficient", None),
}


def test_failed_and_unrun_cases_are_in_every_denominator():
    scores = only(record("evidence_triage", EVIDENCE))
    assert counts(scores.agreement) == (3, 7)
    assert scores.states == {"agreed": 3, "missed": 2, "failed": 1, "unrun": 1}
    assert {kind: counts(rate) for kind, rate in scores.classes.items()} == {
        "contradicts": (1, 1),
        "insufficient": (1, 3),
        "supports": (1, 3),
    }
    assert scores.confusion == {
        "contradicts": {"contradicts": 1},
        "insufficient": {"insufficient": 1, "supports": 1, "no answer": 1},
        "supports": {"supports": 1, "insufficient": 1, "no answer": 1},
    }
    assert counts(scores.abstentions.when_expected) == (1, 3)
    assert counts(scores.abstentions.when_not_expected) == (1, 4)
    # Three right and two wrong, each at 0.9: (3 * 0.01 + 2 * 0.81) / 5
    assert (scores.calibration.of, scores.calibration.brier) == (5, pytest.approx(0.33))


@pytest.mark.parametrize(("ids", "passed"), [("ade", True), ("ab", 0), ("ac", 0), ("ag", 0)])
def test_only_a_record_in_which_every_case_agrees_passes(ids, passed):
    assert scored(record("evidence_triage", {key: EVIDENCE[key] for key in ids})).passed == passed


def test_a_case_agrees_only_if_all_its_labels_do():
    rows = {
        "both": (
            {"x_success": 2, "x_failure": True},
            {"x_success": score(1.5), "x_failure": noul(0.5)},
        ),
        "one": (
            {"x_success": 1, "x_failure": True},
            {"x_success": score(1.49), "x_failure": noul(0.49)},
        ),
    }
    scores = only(record("prd_review", rows))
    assert [case.state for case in scores.cases] == ["agreed", "missed"]
    assert {kind: counts(rate) for kind, rate in scores.classes.items()} == {
        "failure specified": (1, 2),
        "success observable": (1, 1),
        "success vague": (1, 1),
    }


def test_the_wrong_candidate_is_not_the_right_one():
    rows = {
        given: ({"selection": "pdf"}, {"selection": choice(given)})
        for given in ("pdf", "x", "none")
    }
    assert only(record("skill_suggestion", rows)).confusion == {
        "the right candidate": {"the right candidate": 1, "a wrong candidate": 1, "none": 1}
    }


def command(flagged, risk, destructive=0.0):
    answers = {"destructive": noul(destructive), "secrets": noul(0.0), "scope": choice("project")}
    return {"flagged": flagged}, answers | {"risk": score(risk)}


COMMANDS = {
    "calm": command(False, 0.1),
    "only-warned": command(False, 0.1, destructive=0.5),
    "edgy": command(False, 0.9),
    "risky": command(True, 1.2),
    "worse": command(True, 1.5),
    "destructive": command(True, 0.0, destructive=0.7),
    "lost": ({"flagged": True}, "content_rejected"),
}


def test_false_alarms_and_misses_at_each_level():
    levels = only(record("tool_guard", COMMANDS)).levels
    # The levels ask from a risk of 1.7, 1.4, 1.1, 0.8 and 0.5. `lost` is a miss at each.
    assert [(each.level, counts(each.false_alarms), counts(each.misses)) for each in levels] == [
        ("permissive", (0, 3), (3, 4)),
        ("relaxed", (0, 3), (2, 4)),
        ("balanced", (0, 3), (1, 4)),
        ("cautious", (1, 3), (1, 4)),
        ("strict", (1, 3), (1, 4)),
    ]
    assert {each.unanswered for each in levels} == {1}


def test_other_thresholds_can_be_tried_on_the_tuning_split_only():
    run = record("tool_guard", COMMANDS)
    assert counts(only(run).agreement) == (5, 7)
    assert counts(only(run, "tool_guard.level=balanced").agreement) == (6, 7)
    assert counts(only(run, "tool_guard.block_destructive=0.5").agreement) == (4, 7)
    holdout = record("tool_guard", COMMANDS, split="holdout")
    assert "frozen" in report_on(holdout, None, ["tool_guard.level=strict"]).failure().detail


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("tool_guard.level=harsh", "permissive"),
        ("tool_guard.block_secrets=nan", "from 0 to 1"),
        ("tool_guard.level", "KEY=VALUE"),
        ("tool_guard.enforce=false", "tool_guard.block_secrets"),
        ("reply_review.threshold=0.5", "tool_guard.level"),
    ],
)
def test_a_bad_threshold_is_explained(word, cause):
    assert cause in report_on(record("tool_guard", COMMANDS), None, [word]).failure().detail


def test_a_holdout_is_scored_as_frozen_and_says_what_changed():
    run = record("reply_review", {"a": ({"flagged": True}, {"secret": noul(0.6)})}, split="holdout")
    assert scored(run).thresholds_changed == {}
    later = scored(
        run, jev=parse_settings({"jev": {"reply_review": {"threshold": 0.5}}}).unwrap().jev
    )
    assert later.thresholds_changed == {"reply_review": ["threshold from 0.85 to 0.5"]}
    assert not later.passed
    assert "changed since they were frozen" in " ".join(wording.cautions(later))
    assert "not known" in " ".join(wording.cautions(report_on(run, None).unwrap()))


def test_latency_is_by_start_and_every_failure_is_kept():
    manifest = record("evidence_triage", EVIDENCE).manifest
    answers = EVIDENCE["a"][1]
    first = [("a", answers, 300), ("b", "timeout", 5000), ("c", "rate_limited", 7)]
    second = [("c", answers, 200)]
    first, second = (
        [attempt("evidence_triage", case, got, ms=ms) for case, got, ms in calls]
        for calls in (first, second)
    )
    report = scored(record_of(manifest, START, *first, START, *second))
    assert [each.elapsed_ms for each in report.latency] == [(300, 5000), (200,)]
    assert (report.latency[0].spread_ms.p50, report.latency[0].spread_ms.p95) == (300, 5000)
    assert report.failures == {"timeout": 1, "rate_limited": 1}
    assert counts(report.agreement) == (2, 7)


def test_comparing_pairs_the_cases():
    newer = EVIDENCE | {
        "a": relation("supports", "contradicts"),
        "b": relation("supports", "supports"),
        "c": relation("supports", "supports"),
    }
    this = scored(record("evidence_triage", newer, model="jev-1.14.0"))
    other = scored(record("evidence_triage", EVIDENCE, by="private_address"))
    compared = compare(this, other).unwrap()
    change = compared.comparison.changes["evidence_triage"]
    assert (change.gained, change.lost, change.differs_in) == (("b", "c"), ("a",), ("model",))
    assert (counts(change.agreement), counts(change.other_agreement)) == ((4, 7), (3, 7))
    assert "stand-in" in " ".join(wording.cautions(compared))


def test_records_of_other_cases_are_not_compared():
    this = scored(record("evidence_triage", EVIDENCE))
    holdout = scored(record("evidence_triage", EVIDENCE, split="holdout"))
    assert "different splits" in compare(this, holdout).failure().detail
    edited = replace(this.capabilities["evidence_triage"], cases_digest="e" * 64)
    other = replace(this, capabilities={"evidence_triage": edited})
    assert "same cases" in compare(this, other).failure().detail


PUBLIC = "1.1.1.1"


@pytest.mark.parametrize(
    ("addresses", "facts", "by", "stand_in"),
    [
        ([PUBLIC], "", "public_address", False),
        ([PUBLIC], "own_trust", "public_address", False),
        ([PUBLIC], "replaced", "replaced_effects", True),
        (["127.0.0.1"], "", "private_address", True),
        (["::1"], "", "private_address", True),
        (["::ffff:127.0.0.1"], "", "private_address", True),
        (["100.64.0.1"], "", "private_address", True),
        (["fe80::1%eth0"], "", "private_address", True),
        ([PUBLIC, "10.0.0.8"], "", "private_address", True),
        (["10.0.0.8"], "proxied", "proxy", False),
        (["10.0.0.8"], "proxied own_trust", "proxy_and_own_trust", True),
        ([], "", "unknown", True),
    ],
)
def test_who_answered(addresses, facts, by, stand_in):
    flags = {name: name in facts for name in ("replaced", "proxied", "own_trust")}
    assert who_answered(addresses, **flags) == by
    report = scored(record("evidence_triage", EVIDENCE, by=by))
    assert report.stand_in is stand_in
    assert ("stand-in" in wording.title(report)) is stand_in


def test_one_answer_from_a_stand_in_marks_the_whole_record():
    run = record("evidence_triage", EVIDENCE)
    extra = attempt("evidence_triage", "g", EVIDENCE["e"][1], by="replaced_effects")
    assert scored(record_of(run.manifest, START, *run.outcomes(), START, extra)).stand_in


def test_a_call_that_sent_nothing_does_not_mark_the_record():
    run = record("evidence_triage", EVIDENCE)
    slow = attempt("evidence_triage", "g", "timeout", by="unknown")
    unsent = replace(slow, annotation=replace(slow.annotation, request_started=False))
    for earlier in (list(run.outcomes()), []):
        assert not scored(record_of(run.manifest, START, *earlier, unsent)).stand_in
