import asyncio
import hashlib
import json

import pytest

import shell
from core.catalog import ANVIL_CAPABILITIES, GUARDS
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.asking import SENTINEL, ask, everything_shown
from tests.support.cli import cli
from tests.support.samples import sample

NAME = "evidence_triage"
STATE = {"observation": "It started.", "claim": "It is ready."}
QUESTIONS = {
    "z": {"type": "choice", "instructions": "Which?", "criteria": {"yes": "It is.", "no": "Not."}},
    "a": {"type": "noul", "instructions": "Is it prêt?"},
}


def noul(instructions):
    return {"q": {"type": "noul", "instructions": instructions}}


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(value):
    return hashlib.sha256(canonical(value).encode()).hexdigest()


@pytest.mark.parametrize("name", ANVIL_CAPABILITIES)
def test_they_are_sent_in_sorted_order_and_the_input_is_the_state(name):
    spies = Spies(ScriptedProvider({"z": "yes"}))
    annotation = ask(name, STATE, questions=QUESTIONS, effects=spies.effects)
    assert (annotation.capability, annotation.answers["z"].choice) == (name, "yes")
    assert (annotation.input_digest, annotation.rubric_digest) == (digest(STATE), digest(QUESTIONS))
    body = spies.transport.calls[0][2].decode()
    assert body.endswith(f'"state":{canonical(STATE)},"questions":{canonical(QUESTIONS)}}}')
    assert shell.preview(name, STATE, questions=QUESTIONS).body == body


def test_run_async_takes_them_and_verify_needs_the_same_ones():
    config = enabling(NAME)
    options = {"config": config, "allow_export": True, "effects": Spies().effects}
    annotation = asyncio.run(shell.run_async(NAME, STATE, questions=QUESTIONS, **options))
    for held in (annotation, annotation.to_dict()):
        assert shell.verify(held, STATE, questions=QUESTIONS, config=config)
        for other in (None, noul("Is it?")):
            assert shell.verify(held, STATE, questions=other, config=config).mismatches == [
                "rubric"
            ]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"config": enabling("judge")}, "capability_disabled"),
        ({"config": enabling(NAME) | {"llm_allow_api": False}}, "api_permission_required"),
        ({"allow_export": False}, "export_permission_required"),
        ({"disabled": True}, "disabled"),
    ],
)
def test_every_gate_applies(options, reason):
    spies = Spies(hostile=True)
    assert ask(NAME, STATE, questions=QUESTIONS, effects=spies.effects, **options).reason == reason
    assert spies.untouched


def test_both_are_masked_and_the_key_is_refused_in_either():
    token, provider = "ghp_" + "aB3dE6gH9" * 4, ScriptedProvider()
    annotation = ask(NAME, f"Use {token}", provider, questions=noul(f"Is {token} live?"))
    assert annotation.used
    assert token not in json.dumps(provider.requests)
    spies = Spies(key=SENTINEL)
    for state, questions in ((SENTINEL, QUESTIONS), (STATE, noul(SENTINEL))):
        refused = ask(NAME, state, questions=questions, effects=spies.effects)
        assert refused.reason == "sensitive_source"
    assert spies.transport.calls == []


def test_the_reply_is_checked_against_them():
    provider = ScriptedProvider({"z": "supports"})
    assert not ask(NAME, STATE, provider, questions=QUESTIONS).used


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ({}, "`questions` must be"),
        (SENTINEL, "`questions` must be"),
        ({SENTINEL: {"type": "noul", "instructions": " "}}, "`questions[0].instructions` is blank"),
        (noul(object()), "In `questions`: "),
        (noul("\ud800"), "lone surrogate"),
        ({f"q{index}": QUESTIONS["a"] for index in range(33)}, "over the limit of 32"),
    ],
)
def test_bad_questions_are_refused_with_their_cause(questions, cause):
    refused = ask(NAME, STATE, questions=questions)
    assert (refused.status, refused.request_started) == ("blocked", False)
    assert cause in refused.hint
    assert SENTINEL not in everything_shown(refused)


@pytest.mark.parametrize("name", ["judge", *GUARDS])
def test_no_other_capability_takes_them(name):
    refused = ask(name, sample(name), questions=QUESTIONS)
    assert (refused.reason, refused.request_started) == ("invalid_input", False)
    assert "`questions` is taken only for" in refused.hint


@pytest.mark.parametrize("given", [{"state": STATE}, STATE])
def test_no_input_can_bring_them(given):
    spies, config, asking = Spies(), enabling(NAME), given | {"questions": QUESTIONS}
    assert ask(NAME, asking, effects=spies.effects).reason == "invalid_input"
    envelope = {"jev": config["jev"], "allow_api": True, "allow_export": True, "capability": NAME}
    inside = cli("bridge", "--json", stdin=envelope | {"input": asking}, effects=spies.effects)
    assert inside.data["reason"] == "invalid_input"
    beside = envelope | {"input": STATE, "questions": QUESTIONS}
    assert not cli("bridge", "--json", stdin=beside, effects=spies.effects).json["ok"]
    item = {"id": "a", "capability": NAME, "input": STATE, "questions": QUESTIONS}
    audited = shell.audit([item], config=config, allow_export=True, effects=spies.effects)
    assert audited.reason == "invalid_input"
    assert spies.transport.calls == []
