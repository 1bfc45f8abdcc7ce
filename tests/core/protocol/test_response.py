import json
import threading

import pytest

from tests.support.replies import USAGE, document, read, reason_of

NOUL = {"q": {"type": "noul", "instructions": "Is it?"}}
CHOICE = {"q": {"type": "choice", "criteria": {"a": None, "b": None}}}
GOOD = json.dumps(document({"q": {"type": "noul", "noul": 0.5}})).encode()


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (0.5, 0.48, "validated"),
        (0.5, 0.4799, "invalid_number"),
        (0.52, 0.5, "validated"),
        (0.5201, 0.5, "invalid_number"),
        (0.49, 0.51, "validated"),
        (0.4899, 0.51, "answer_mismatch"),
        (1, 0, "validated"),
        (1.01, 0, "invalid_number"),
        (1, -0.01, "invalid_number"),
        (True, False, "invalid_number"),
    ],
)
def test_choice_tolerances(a, b, reason):
    answer = {"type": "choice", "choice": "a", "confidence": 0, "probabilities": {"b": b, "a": a}}
    response = read(CHOICE, document({"q": answer}))
    assert reason_of(response) == reason
    assert response.usage == USAGE
    if reason == "validated":
        assert response.answers.unwrap()["q"].probabilities == {"a": a, "b": b}


@pytest.mark.parametrize(("levels", "allowed"), [(2, 0.03), (3, 0.04), (10, 0.25)])
@pytest.mark.parametrize("side", [1, -1])
def test_score_tolerances(levels, allowed, side):
    questions = {"q": {"type": "score", "criteria": ["x"] * levels}}
    shares = {str(level): 0.5 if level < 2 else 0 for level in range(levels)}

    def reason(score):
        answer = {"type": "score", "score": score, "confidence": 1, "probabilities": shares}
        return reason_of(read(questions, document({"q": answer})))

    assert reason(0.5 + side * allowed) == "validated"
    assert reason(0.5 + side * (allowed + 0.0001)) == "answer_mismatch"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (GOOD.ljust(256 * 1024), "validated"),
        (GOOD.ljust(256 * 1024 + 1), "response_limit"),
        (b"", "malformed_response"),
        (GOOD[:-1], "malformed_response"),
        (GOOD + b"{}", "malformed_response"),
        (GOOD.decode().encode("utf-16"), "malformed_response"),
        (GOOD.replace(b'"noul": 0.5', b'"noul": 0.1, "noul": 0.9'), "malformed_response"),
        (GOOD.replace(b"1.13.0", b"1.14.0"), "model_mismatch"),
        (GOOD.replace(b'"q"', b'"r"'), "answer_mismatch"),
        (GOOD.replace(b"0.5", b"NaN"), "invalid_number"),
        (GOOD.replace(b"0.5", b"1e999"), "invalid_number"),
        (GOOD.replace(b"0.5", b"9" * 5000), "malformed_response"),
        (GOOD.replace(b"300", b"300.5"), "invalid_number"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_each_fault_has_its_reason(body, reason):
    assert reason_of(read(NOUL, body)) == reason


def test_billed_usage_outlives_refused_answers_and_invalid_usage_does_not():
    assert read(NOUL, GOOD.replace(b"1.13.0", b"1.14.0")).usage == USAGE
    assert read(NOUL, GOOD.replace(b"300", b"-1")).usage == {}


def test_deep_nesting_is_refused_on_a_small_stack():
    reasons = []
    previous = threading.stack_size(256 * 1024)
    try:
        thread = threading.Thread(
            target=lambda: reasons.append(reason_of(read(NOUL, b"[" * 200_000)))
        )
        thread.start()
    finally:
        threading.stack_size(previous)
    thread.join()
    assert reasons == ["malformed_response"]
