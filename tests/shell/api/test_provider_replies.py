"""What a caller gets of the provider's reply."""

import json

import pytest

from shell.testing import ScriptedProvider, enabling
from tests.support.asking import SENTINEL, ask, everything_shown
from tests.support.cli import ROOT
from tests.support.replies import document
from tests.support.samples import sample

EXCHANGES = ROOT.parent / "shared" / "data" / "exchanges.jsonl"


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
