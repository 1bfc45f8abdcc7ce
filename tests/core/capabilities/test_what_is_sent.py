"""Whatever the capability, no secret is sent and no refusal quotes the input."""

import json
import re

import pytest

import shell
from core.catalog import CATALOG
from core.secrets import mask_json
from shell.testing import ScriptedProvider, Spies
from tests.support.asking import SENTINEL, ask, changed, everything_shown, places
from tests.support.fake_secrets import github_token, noise, password
from tests.support.samples import QUESTION_SAMPLES, SAMPLES, sample

TOKEN = github_token()
PROSE = {"text", "claim", "observation", "intent", "description", "instructions", "ticket"}


def sent_by(capability, given):
    provider = ScriptedProvider()
    return ask(capability, given, provider), json.dumps(provider.requests)


def test_there_is_a_sample_for_every_capability():
    assert list(SAMPLES) == list(CATALOG)


@pytest.mark.parametrize("capability", SAMPLES)
def test_a_secret_in_any_string_is_masked_or_refused(capability):
    given = sample(capability)
    for path, value in places(given):
        if isinstance(value, str) or value is None:
            annotation, sent = sent_by(capability, changed(given, path, TOKEN))
            assert TOKEN not in sent + everything_shown(annotation), path
            if path[-1] in PROSE:
                assert annotation.masked == {"github_token": 1}, path
                assert "[masked:github_token]" in sent, path


@pytest.mark.parametrize("capability", QUESTION_SAMPLES)
def test_a_secret_in_any_key_is_refused(capability):
    given = sample(capability)
    for path, value in places(given):
        if isinstance(value, dict):
            renamed = value | {TOKEN: next(iter(value.values()))}
            annotation, sent = sent_by(capability, changed(given, path, renamed))
            assert (annotation.status, sent) == ("blocked", "[]"), path
            assert TOKEN not in everything_shown(annotation)


@pytest.mark.parametrize(
    ("capability", "path"),
    [
        ("prd_review", ("criteria", 0, "id")),
        ("skill_suggestion", ("candidates", 1, "id")),
        ("context_ranking", ("candidates", 0, "id")),
        ("browser_element_resolution", ("entities", 0, "id")),
        ("browser_element_resolution", ("scope", "root")),
        ("browser_element_resolution", ("request_id",)),
    ],
)
def test_a_secret_in_an_id_is_a_sensitive_source(capability, path):
    assert ask(capability, changed(sample(capability), path, TOKEN)).reason == "sensitive_source"


@pytest.mark.parametrize(
    "question",
    [
        {"type": "noul", "criteria": {"true": [{"example": TOKEN}]}},
        {"type": "score", "criteria": ["low", {"like": [TOKEN]}]},
        {"type": "choice", "criteria": {"a": None, "b": [TOKEN]}},
        {"type": "noul", "instructions": {"password": password()}},
    ],
)
def test_structured_wording_is_masked(question):
    annotation, sent = sent_by("judge", {"state": "", "questions": {"q": question}})
    assert sum(annotation.masked.values()) == sent.count("[masked:") == 1
    assert TOKEN not in sent
    assert password() not in sent


def test_an_option_named_like_a_secret_keeps_its_description():
    question = {"type": "choice", "criteria": {"password": "Reset4Login", "other": None}}
    seen = shell.preview("judge", {"state": "", "questions": {"q": question}})
    assert json.loads(seen.body)["questions"] == {"q": question}


@pytest.mark.parametrize("key", ["plain-key-of-no-format", 'odd"key\\of-no-format'])
def test_a_body_that_holds_the_api_key_is_refused(key):
    spies = Spies(key=key)
    annotation = ask("voice_intent", {"text": f"use {key} now"}, effects=spies.effects)
    assert (annotation.reason, spies.counts["transport"]) == ("sensitive_source", 0)
    assert "of-no-format" not in everything_shown(annotation)


@pytest.mark.parametrize("capability", SAMPLES)
def test_preview_shows_the_very_bytes_that_are_sent(capability):
    spies = Spies()
    annotation = ask(capability, sample(capability), effects=spies.effects)
    seen = shell.preview(capability, sample(capability))
    ((_, _, body, _, _),) = spies.transport.calls
    assert seen.body.encode() == body
    assert seen.input_digest == annotation.input_digest
    assert seen.rubric_digest == annotation.rubric_digest
    assert seen.size == annotation.bytes_sent == len(body)


@pytest.mark.parametrize("capability", SAMPLES)
def test_our_rubrics_survive_masking_and_the_providers_firewall(capability):
    questions = json.loads(shell.preview(capability, sample(capability)).body)["questions"]
    for _, wording in places(questions):
        if isinstance(wording, str):
            assert mask_json(wording).unwrap().value == wording
            assert not re.search(r"\b(curl|wget|sudo|rm -)|(^|\s)/(etc|bin|usr)\b", wording)


@pytest.mark.parametrize("capability", SAMPLES)
def test_no_refusal_quotes_the_input(capability):
    given, refused = sample(capability), 0
    for path, value in places(given):
        wrong = [f"{SENTINEL} ", [SENTINEL], {SENTINEL: SENTINEL}, f"{SENTINEL}\ud800"]
        if isinstance(value, dict):
            wrong += [value | {key: 1} for key in (SENTINEL, f"x` - at `$.{SENTINEL}")]
        for each in wrong:
            altered = changed(given, path, each)
            annotation = ask(capability, altered, ScriptedProvider(status=422))
            seen = shell.preview(capability, altered)
            assert SENTINEL not in everything_shown(annotation) + repr(seen) + seen.hint, path
            refused += annotation.reason == "invalid_input"
    assert refused >= 5


ID, OTHER_ID = "q" + noise(24), "q" + noise(24, seed=1)


@pytest.mark.parametrize(
    ("capability", "changes", "answered"),
    [
        ("context_ranking", {"candidates": [{"id": ID, "text": "a"}]}, [ID]),
        ("prd_review", {"criteria": [{"id": ID, "text": "a"}]}, [f"{ID}_success", f"{ID}_failure"]),
        ("judge", {"questions": {ID: {"type": "noul", "instructions": "Is it?"}}}, [ID]),
    ],
)
def test_an_id_that_looks_generated_is_not_sent_and_still_gets_its_answer(
    capability, changes, answered
):
    annotation, sent = sent_by(capability, sample(capability, **changes))
    assert ID[4:] not in sent
    assert list(annotation.answers) == answered


def test_an_option_that_looks_generated_reads_the_same_in_the_state_and_comes_back_as_given():
    question = {"type": "choice", "instructions": "Which?", "criteria": {ID: None, OTHER_ID: None}}
    annotation, sent = sent_by("judge", {"state": f"Use {OTHER_ID}", "questions": {"a": question}})
    (request,) = json.loads(sent)
    assert list(request["questions"]["a"]["criteria"])[1] == request["state"].removeprefix("Use ")
    assert ID[4:] not in sent
    assert annotation.answers["a"].choice == ID
    assert list(annotation.answers["a"].probabilities) == [ID, OTHER_ID]
