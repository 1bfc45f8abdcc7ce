"""The ids and labels are fixed, and each answer has a local reading."""

import json

import pytest

import shell
from shell.testing import ScriptedProvider
from tests.support.asking import ask
from tests.support.samples import sample

# Capability -> its question, the labels that decide, and the labels that abstain.
CHOICES = {
    "evidence_triage": ("relation", "supports contradicts", "insufficient"),
    "proof_contracts": (
        "category",
        "observable_behavior failure_behavior routed_integration restart_persistence "
        "deployment_identity authorization_boundary already_specific",
        "needs_human_specification",
    ),
    "skill_suggestion": ("selection", "write-docs debug-ci", "none"),
    "incident_triage": (
        "category",
        "authentication authorization_or_license missing_dependency incompatible_configuration "
        "resource_exhaustion connectivity application_behavior",
        "unknown",
    ),
    "voice_intent": (
        "intent",
        "conversation read_only_information operational_change_request",
        "unclear unsupported",
    ),
    "browser_element_resolution": (
        "selection",
        "e-1 e-2",
        "NO_MATCH_IN_CANDIDATES AMBIGUOUS NEEDS_VISUAL_EVIDENCE",
    ),
}


def answered(capability, **answers):
    return ask(capability, sample(capability), ScriptedProvider(answers))


@pytest.mark.parametrize("capability", CHOICES)
def test_each_label_has_its_own_reading(capability):
    question, deciding, abstaining = CHOICES[capability]
    labels = f"{deciding} {abstaining}".split()
    assert list(answered(capability).answers[question].probabilities) == labels
    readings = {label: answered(capability, **{question: label}).reading for label in labels}
    assert [label for label in labels if readings[label].abstained] == abstaining.split()
    assert len({reading.summary for reading in readings.values()}) == len(labels)
    if capability == "incident_triage":
        assert len({each.next_check for each in readings.values()} - {None}) == len(labels)


@pytest.mark.parametrize(
    ("scores", "order"),
    [
        ((0, 2, 0.5), ("uploads", "storage", "logo")),
        ((1, 1, 1), ("logo", "uploads", "storage")),
        ((0, 1.5, 1.5), ("uploads", "storage", "logo")),
    ],
)
def test_ranking_is_stable_and_keeps_the_baseline(scores, order):
    baseline = ("logo", "uploads", "storage")
    reading = answered("context_ranking", **dict(zip(baseline, scores, strict=True))).reading
    assert (reading.ranking.baseline, reading.ranking.order) == (baseline, order)


def test_prd_review_asks_two_questions_of_each_criterion():
    annotation = answered(
        "prd_review", export_success=1.5, export_failure=0.5, speed_success=1.49, speed_failure=0.5
    )
    kinds = {name: each["type"] for name, each in annotation.to_dict()["answers"].items()}
    assert kinds == {
        "export_success": "score",
        "export_failure": "noul",
        "speed_success": "score",
        "speed_failure": "noul",
    }
    assert "observable in 1 of 2, and failure as specified in 2 of 2" in annotation.reading.summary


def test_options_keep_the_authors_order_and_the_digest_counts_it():
    given, turned = sample("judge"), sample("judge")
    team = turned["questions"]["team"]
    team["criteria"] = dict(reversed(team["criteria"].items()))
    first, second = shell.preview("judge", given), shell.preview("judge", turned)
    sent = json.loads(second.body)["questions"]
    assert list(sent["team"]["criteria"]) == ["other", "sales", "web"]
    assert first.input_digest == second.input_digest
    assert first.rubric_digest != second.rubric_digest
