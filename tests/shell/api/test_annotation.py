import hashlib
import json
import re

import msgspec
import pytest
from jsonschema import Draft202012Validator

import shell
from core.catalog import CATALOG
from core.reasons import STATUS_OF, Refusal
from core.results.annotation import WireAnnotation, blank
from shell.cli.main import COMMANDS
from shell.testing import ScriptedProvider, enabling
from tests.support.annotation_schema import schema
from tests.support.asking import ask
from tests.support.cli import ROOT
from tests.support.samples import SAMPLES, sample

PUBLISHED = json.loads((ROOT / "docs" / "annotation.schema.json").read_text("utf-8"))
VALIDATOR = Draft202012Validator(PUBLISHED)
FAILURES = [reason for reason in STATUS_OF if reason != "validated"]


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(PUBLISHED)
    assert schema() == PUBLISHED, "write it again with tests.support.annotation_schema"


@pytest.mark.parametrize("capability", SAMPLES)
def test_real_annotations_fit_the_schema_and_read_back(capability):
    given = sample(capability)
    for annotation in (
        ask(capability, given),
        ask(capability, given, config={}),
        ask(capability, []),
        ask(capability, given, ScriptedProvider(status=429)),
        ask(capability, given, ScriptedProvider(body=b"{}")),
    ):
        wire = json.loads(json.dumps(annotation.to_dict()))
        VALIDATOR.validate(wire)
        assert len(wire) == 15
        assert msgspec.convert(wire, WireAnnotation).to_dict() == wire


@pytest.mark.parametrize(
    "change",
    [{"extra": 1}, {"reason": "fine"}, {"input_digest": "abc"}, {"answers": {"q": {"noul": 2}}}],
)
def test_the_schema_refuses_what_we_never_write(change):
    assert not VALIDATOR.is_valid(ask("judge", sample("judge")).to_dict() | change)


def reply(**fields):
    return json.dumps({"model": "jev-1.13.0", "answers": {}, **fields}).encode()


COUNTS = {"input_tokens": 7, "output_tokens": 0}


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ({"failure": "dns_failed"}, "not_received"),
        ({"failure": "timeout"}, "not_received"),
        ({"status": 500, "body": reply(usage=COUNTS)}, "not_received"),
        ({"body": b"{"}, "not_received"),
        ({"body": b"[]"}, "not_received"),
        ({"body": reply()}, "invalid"),
        ({"body": reply(usage={"input_tokens": 7})}, "invalid"),
        ({"body": reply(usage=COUNTS | {"output_tokens": True})}, "invalid"),
        ({"body": reply(usage=COUNTS)}, "validated"),
        ({"body": reply(usage=COUNTS, model="jev-9.0.0")}, "validated"),
    ],
)
def test_a_failed_call_has_the_receipt_that_arrived(script, state):
    wire = ask("judge", sample("judge"), ScriptedProvider(**script)).to_dict()
    counts = COUNTS if state == "validated" else dict.fromkeys(COUNTS)
    assert (wire["used"], wire["usage_receipt"]) == (False, {"state": state, **counts})
    VALIDATOR.validate(wire)


def test_an_answer_that_is_dropped_keeps_its_receipt():
    config = enabling("judge")
    late = ask("judge", sample("judge"), ScriptedProvider(during=config.clear), config=config)
    assert late.reason == "policy_changed"
    assert late.to_dict()["usage_receipt"] == {"state": "validated", **late.usage}


def test_an_annotation_saved_without_a_receipt_verifies_and_is_given_none():
    saved = ask("judge", sample("judge")).to_dict()
    del saved["usage_receipt"]
    VALIDATOR.validate(saved)
    assert shell.verify(saved, sample("judge"), config=enabling("judge"))
    assert msgspec.convert(saved, WireAnnotation).to_dict() == saved


def test_the_rubric_digest_is_of_the_questions_as_sent():
    seen = shell.preview("judge", sample("judge"))
    questions = seen.body.partition(',"questions":')[2].removesuffix("}")
    assert seen.rubric_digest == hashlib.sha256(questions.encode()).hexdigest()


@pytest.mark.parametrize("reason", FAILURES)
def test_each_reason_is_attributed_and_its_hint_names_real_commands(reason):
    annotation = blank("jev-1.13.0", "judge", requested=True).refused(Refusal(reason))
    assert annotation.attribution.startswith("Jev advisory")
    assert reason in annotation.attribution
    assert annotation.hint.count(".") >= 2
    assert set(re.findall(r"`anvil-jev (\w+)", annotation.hint)) <= set(COMMANDS)


def test_a_longer_deadline_is_suggested_only_where_it_would_count():
    def hint(capability):
        return ask(capability, sample(capability), ScriptedProvider(failure="timeout")).hint

    assert "timeout_seconds" in hint("judge")
    assert "timeout_seconds" not in hint("voice_intent")
    assert "at most 1 s" in hint("voice_intent")


@pytest.mark.parametrize(("failure", "sent"), [("timeout", True), ("dns_failed", False)])
def test_the_disclosure_never_denies_or_invents_egress(failure, sent):
    annotation = ask("judge", sample("judge"), ScriptedProvider(failure=failure))
    assert ("cannot be recalled" in annotation.disclosure) is sent
    assert annotation.attribution.endswith("request sent" if sent else "nothing sent")


@pytest.mark.parametrize(
    ("page", "names"),
    [("annotation", [*STATUS_OF, *WireAnnotation.__struct_fields__]), ("capabilities", CATALOG)],
)
def test_the_manual_lists_every_name(page, names):
    text = (ROOT / f"docs/reference/{page}.md").read_text("utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []
