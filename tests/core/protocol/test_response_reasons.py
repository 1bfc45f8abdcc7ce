"""Each way in which a reply can be wrong has one exact reason."""

import pytest

from core.protocol.answers import INVALID_RECEIPT, NO_RECEIPT, UsageReceipt
from tests.support.json_values import changed, places
from tests.support.replies import USAGE, document, read, reason_of

QUESTIONS = {
    "n": {"type": "noul", "instructions": "Is it?"},
    "c": {"type": "choice", "criteria": {"a": None, "b": None}},
    "s": {"type": "score", "criteria": ["low", "middle", "high"]},
}
GOOD = document(
    {
        "n": {"type": "noul", "noul": 0.25},
        "c": {
            "type": "choice",
            "choice": "b",
            "confidence": 0.5,
            "probabilities": {"a": 0, "b": 1},
        },
        "s": {
            "type": "score",
            "score": 2,
            "confidence": 0.75,
            "probabilities": {"0": 0, "1": 0, "2": 1},
        },
    }
)


def test_accepted_answers_are_the_replys_own():
    response = read(QUESTIONS, GOOD)
    noul, choice, score = response.answers.unwrap().values()
    assert noul.noul == 0.25
    assert (choice.choice, choice.confidence, choice.probabilities) == ("b", 0.5, {"a": 0, "b": 1})
    assert (score.score, score.confidence, score.probabilities["2"]) == (2, 0.75, 1)
    with pytest.raises(AttributeError, match="immutable"):
        response.usage = {}


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("model", 1.13, "malformed_response"),
        ("usage", None, "malformed_response"),
        ("usage.input_tokens", 0, "validated"),
        ("usage.input_tokens", 2**40, "validated"),
        ("usage.input_tokens", 2**40 + 1, "invalid_number"),
        ("usage.output_tokens", -1, "invalid_number"),
        ("answers", [], "malformed_response"),
        ("answers.n.type", "score", "answer_mismatch"),
        ("answers.c.choice", "z", "answer_mismatch"),
        ("answers.c.choice", ["b"], "answer_mismatch"),
        ("answers.c.confidence", 1.01, "invalid_number"),
        ("answers.s.score", 2.01, "invalid_number"),
    ],
)
def test_a_wrong_value(path, value, reason):
    response = read(QUESTIONS, changed(GOOD, path.split("."), value))
    assert reason_of(response) == reason
    if reason != "validated":
        assert response.usage == ({} if path.startswith("usage") else USAGE)


def test_a_missing_id_or_label_is_a_mismatch_and_any_other_missing_field_is_malformed():
    for path, members in places(GOOD):
        for gone in members if isinstance(members, dict) else ():
            rest = {key: value for key, value in members.items() if key != gone}
            is_ours = path[-1:] in (("answers",), ("probabilities",))
            expected = "answer_mismatch" if is_ours else "malformed_response"
            assert reason_of(read(QUESTIONS, changed(GOOD, path, rest))) == expected, (path, gone)


def test_a_difference_of_exactly_the_allowance_is_accepted():
    allowance = 0.02 + 1e-9
    shares = {"chosen": 0} | {str(label): allowance for label in range(50)}
    questions = {
        "c": {"type": "choice", "criteria": dict.fromkeys(shares)},
        "s": {"type": "score", "criteria": ["low", "high"]},
    }
    answers = {
        "c": {"type": "choice", "choice": "chosen", "confidence": 0, "probabilities": shares},
        "s": {
            "type": "score",
            "score": 0.01 + allowance,
            "confidence": 1,
            "probabilities": {"0": 1, "1": 0},
        },
    }
    assert reason_of(read(questions, document(answers))) == "validated"


def test_every_status_has_its_reason_and_is_named():
    reasons = {
        **dict.fromkeys(range(300, 400), "redirect_rejected"),
        400: "request_rejected",
        401: "authentication_failed",
        402: "payment_required",
        403: "authentication_failed",
        413: "request_rejected",
        422: "request_rejected",
        429: "rate_limited",
    }
    for status in set(range(199, 600)) - {200}:
        response = read(QUESTIONS, GOOD, status)
        assert reason_of(response) == reasons.get(status, "provider_error"), status
        assert str(status) in response.answers.failure().detail
        assert response.usage == {}


@pytest.mark.parametrize("page", [b"<html>", b"\xff"])
def test_only_a_403_that_is_not_json_is_the_firewall(page):
    found = [reason_of(read(QUESTIONS, page, status)) for status in (401, 402, 403, 404)]
    assert found == [
        "authentication_failed",
        "payment_required",
        "content_rejected",
        "provider_error",
    ]


ORIGINALS = {"sent-id": "c", "sent-label": "a"}


@pytest.mark.parametrize(("sent", "choice"), [("sent-label", "a"), ("b", "b")])
def test_placeholders_are_read_as_the_ids_and_labels_that_they_stood_for(sent, choice):
    answers = dict(GOOD["answers"])
    shares = {"sent-label": 0.5, "b": 0.5}
    answers["sent-id"] = answers.pop("c") | {"choice": sent, "probabilities": shares}
    answer = read(QUESTIONS, document(answers), originals=ORIGINALS).answers.unwrap()["c"]
    assert (answer.choice, answer.probabilities) == (choice, {"a": 0.5, "b": 0.5})


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (GOOD["answers"] | {"sent-id": GOOD["answers"]["c"]}, "answer_mismatch"),
        ([], "malformed_response"),
    ],
)
def test_placeholders_excuse_no_fault(answers, reason):
    assert reason_of(read(QUESTIONS, document(answers), originals=ORIGINALS)) == reason


@pytest.mark.parametrize(
    ("body", "status", "receipt"),
    [
        (GOOD, 200, UsageReceipt("validated", 300, 20)),
        (GOOD | {"model": "other"}, 200, UsageReceipt("validated", 300, 20)),
        (GOOD | {"usage": {}}, 200, INVALID_RECEIPT),
        (b"<html>", 200, NO_RECEIPT),
        (GOOD, 500, NO_RECEIPT),
    ],
)
def test_the_receipt_says_whether_usage_arrived_and_was_valid(body, status, receipt):
    assert read(QUESTIONS, body, status).receipt == receipt
