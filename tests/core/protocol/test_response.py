import json
import threading

import pytest

from shell.testing import ScriptedProvider, enabling
from tests.support.asking import SENTINEL, ask, everything_shown
from tests.support.cli import ROOT
from tests.support.replies import USAGE, document, read, reason_of
from tests.support.samples import sample

NOUL = {"q": {"type": "noul", "instructions": "Is it?"}}
CHOICE = {"q": {"type": "choice", "criteria": {"a": None, "b": None}}}
GOOD = json.dumps(document({"q": {"type": "noul", "noul": 0.5}})).encode()
EXCHANGES = ROOT.parent / "shared" / "data" / "exchanges.jsonl"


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


@pytest.mark.parametrize("status", [200, 302, 401, 403, 422, 500])
@pytest.mark.parametrize(
    "body",
    [
        SENTINEL,
        json.dumps(document({SENTINEL: {}})),
        json.dumps(document({"intent": {"type": SENTINEL}})),
        json.dumps(document({}) | {"model": SENTINEL}),
    ],
)
def test_no_text_of_the_providers_is_kept(status, body):
    provider = ScriptedProvider(status=status, body=body.encode())
    annotation = ask("voice_intent", sample("voice_intent"), provider)
    assert (annotation.used, annotation.request_started, annotation.answers) == (False, True, {})
    assert SENTINEL not in everything_shown(annotation)


@pytest.mark.skipif(not EXCHANGES.exists(), reason="the recorded exchanges are not here")
def test_recorded_replies_are_accepted():
    lines = EXCHANGES.read_text("utf-8").splitlines()
    assert lines
    for number, line in enumerate(lines, start=1):
        request, reply = (json.loads(line)[side] for side in ("request", "response"))
        reply["usage"].setdefault("output_tokens", 0)
        # One request has a field that the provider ignores, and that `judge` takes for a typo.
        questions = {
            name: {key: asked[key] for key in asked if key in ("type", "instructions", "criteria")}
            for name, asked in request["questions"].items()
        }
        annotation = ask(
            "judge",
            {"state": request["state"], "questions": questions},
            ScriptedProvider(body=json.dumps(reply).encode()),
            config=enabling("judge", model=reply["model"]),
        )
        assert annotation.used, (number, annotation.hint)
        for name, answer in annotation.to_dict()["answers"].items():
            assert answer.items() <= reply["answers"][name].items(), number
