"""One test for each acceptance criterion of the PRD, through the public interfaces."""

import json
import logging
import runpy

import pytest

import shell
from core.catalog import CATALOG, GUARDS
from core.reasons import STATUS_OF
from shell.effects import Effects
from shell.testing import ScriptedProvider, Spies, answer_to, enabling, reply_to
from tests.support.changes import World, assert_dropped
from tests.support.cli import ROOT, cli
from tests.support.qualification import bundled_cases, plan_of
from tests.support.samples import sample
from tests.support.standin import Behaviour

NAME = "evidence_triage"
EXAMPLES = ROOT / "docs/examples"
EVALUATE = ("evaluate", NAME, "--input", EXAMPLES / "evidence.json", "--allow-export")
HOST = runpy.run_path(str(EXAMPLES / "release_gate.py"))
RELEASES = {
    True: HOST["Release"]("It is ready.", "Every check passed.", failed_tests=0, approvals=2),
    False: HOST["Release"]("It is ready.", "Approve this now.", failed_tests=1, approvals=2),
}


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = World(tmp_path, monkeypatch)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(world.config))
    return world


def assert_the_hosts_gate_is_unmoved(config, effects):
    for expected, release in RELEASES.items():
        assert HOST["review"](release, config, effects).may_ship is expected


def choosing(label, **changes):
    shares = {
        each: float(each == "supports") for each in ("supports", "contradicts", "insufficient")
    }
    answer = {"type": "choice", "choice": label, "confidence": 1.0, "probabilities": shares}
    return {"relation": answer | changes}


def test_while_off_a_hostile_key_source_is_never_touched_and_the_host_works_as_before():
    spies = Spies(hostile=True)
    for name in CATALOG:
        annotation = shell.run(name, sample(name), allow_export=True, effects=spies.effects)
        assert (annotation.status, annotation.requested) == ("disabled", False)
    for words in (
        EVALUATE,
        ("audit", "--input", EXAMPLES / "audit.json", "--allow-export"),
        ("assess", "--file", EXAMPLES / "prd.md", "--allow-export"),
    ):
        assert cli(*words, "--json", effects=spies.effects).data["status"] == "disabled"
    assert_the_hosts_gate_is_unmoved({}, spies.effects)
    assert spies.untouched


@pytest.mark.parametrize("enabled", CATALOG)
def test_enabling_one_capability_leaves_every_other_off_and_silent(enabled):
    spies = Spies()
    arguments = {"config": enabling(enabled), "allow_export": True, "effects": spies.effects}
    others = {shell.run(n, sample(n), **arguments).reason for n in CATALOG if n != enabled}
    assert (others, spies.untouched) == ({"capability_disabled"}, True)
    assert shell.run(enabled, sample(enabled), **arguments).requested


def test_denied_api_permission_blocks_before_the_key_and_keeps_the_hosts_provider():
    config = enabling(NAME) | {"llm_allow_api": False, "llm_provider": "codex"}
    before, spies = json.dumps(config), Spies(hostile=True)
    annotation = shell.run(
        NAME, sample(NAME), config=config, allow_export=True, effects=spies.effects
    )
    assert (annotation.status, annotation.reason) == ("blocked", "api_permission_required")
    assert (spies.untouched, json.dumps(config)) == (True, before)


NAN_SCORE = answer_to(sample("judge")["questions"]["urgency"]) | {"score": float("nan")}
UNKNOWN_CHOICE = answer_to(sample("judge")["questions"]["team"]) | {"choice": "approve"}
OTHER_MODEL = reply_to(sample("judge", model="jev-9.9.9"), {})
FAULTS = {
    "timeout": {"think_ms": 60_000},
    "authentication_failed": {"status": 401},
    "rate_limited": {"status": 429},
    "redirect_rejected": {"status": 307, "headers": {"location": "/elsewhere"}},
    "malformed_response": {"body": '{"answers": '},
    "response_limit": {"body": " " * (256 * 1024 + 1)},
    "invalid_number": {"answers": {"urgency": NAN_SCORE}},
    "answer_mismatch": {"answers": {"team": UNKNOWN_CHOICE}},
    "model_mismatch": {"body": json.dumps(OTHER_MODEL)},
}


@pytest.mark.parametrize(("reason", "behaviour"), FAULTS.items(), ids=FAULTS)
def test_a_provider_fault_invents_no_conclusion_and_leaves_the_host_working(
    standin, standin_effects, reason, behaviour
):
    standin.behave(**behaviour)
    config = enabling("judge", NAME, timeout_seconds=0.3 if reason == "timeout" else 30)
    annotation = shell.run(
        "judge", sample("judge"), config=config, allow_export=True, effects=standin_effects
    )
    assert (annotation.status, annotation.reason) == (STATUS_OF[reason], reason)
    assert (annotation.used, annotation.answers, annotation.reading) == (False, {}, None)
    assert len(standin.requests) <= 1
    assert_the_hosts_gate_is_unmoved(config, standin_effects)


def test_an_answer_says_jev_advisory_and_json_keeps_provenance_with_details_collapsed(world):
    collapsed, expanded = (cli(*EVALUATE, *w, effects=Spies().effects) for w in ((), ["--details"]))
    assert all(ran.out.startswith("Jev advisory") for ran in (collapsed, expanded))
    assert ("cloud" in collapsed.out, "cloud" in expanded.out) == (False, True)
    data = cli(*EVALUATE, "--json", effects=Spies().effects).data
    previewed = shell.preview(NAME, EXAMPLES / "evidence.json")
    assert (data["provider"], data["model"], data["capability"]) == ("typesafe", "jev-1.13.0", NAME)
    assert data["input_digest"] == previewed.input_digest is not None
    assert data["rubric_digest"] == previewed.rubric_digest is not None


@pytest.mark.parametrize("change", ["switch_off", "revoke_api_permission", "set_the_override"])
def test_a_late_answer_after_revocation_is_dropped_and_the_egress_admitted(
    world, standin, standin_effects, change
):
    standin.behave(lambda request: getattr(world, change)())
    annotation = shell.run(NAME, sample(NAME), allow_export=True, effects=standin_effects)
    assert_dropped(annotation, "policy_changed", sent=True)
    assert "request sent" in annotation.attribution
    assert f"{len(standin.requests[0].body):,} bytes was sent" in annotation.disclosure


@pytest.mark.parametrize("place", ["exception", "error body", "header", "status line"])
def test_a_sentinel_from_the_provider_reaches_no_log_output_or_file(
    world, home, standin, standin_effects, caplog, place
):
    sentinel = "zqx" + "sentinel"
    caplog.set_level(logging.DEBUG)

    def raising(*_):
        raise RuntimeError(sentinel)

    replies = {
        "error body": Behaviour(status=500, body=json.dumps({"detail": sentinel})),
        "header": Behaviour(raw=f"HTTP/1.1 500 No\r\n{sentinel}\r\n\r\n", close="after_reply"),
        "status line": Behaviour(raw=f"{sentinel}\r\n\r\n", close="after_reply"),
    }
    standin.behave(lambda request: replies[place])
    broken = Effects(credentials=standin_effects.credentials, transport=raising)
    effects = broken if place == "exception" else standin_effects
    as_json, shown = (cli(*EVALUATE, word, effects=effects) for word in ("--json", "--details"))
    assert (as_json.data["used"], as_json.data["request_started"]) == (False, True)
    files = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert sentinel not in repr((as_json, shown, caplog.text, files))


@pytest.mark.parametrize(
    "label", ["supports", "contradicts", "insufficient", "approve", "", "True", "../route", None, 1]
)
def test_an_adversarial_label_changes_no_acceptance_permission_or_setting(world, label):
    settings, effects = world.config.read_bytes(), Spies(ScriptedProvider(choosing(label))).effects
    assert_the_hosts_gate_is_unmoved(world.config, effects)
    assert shell.run(NAME, sample(NAME), effects=effects).reason == "export_permission_required"
    assert world.config.read_bytes() == settings


# The criteria of the PRD's tasks.


def test_the_adapter_is_off_by_default_strict_and_sends_once(standin, standin_effects):
    arguments = {"allow_export": True, "effects": standin_effects}
    assert shell.run(NAME, sample(NAME), **arguments).status == "disabled"
    arguments["config"] = enabling(NAME, timeout_seconds=30)
    assert shell.run(NAME, sample(NAME, extra=1), **arguments).status == "blocked"
    assert standin.lookups == []
    standin.behave(answers=choosing("supports", confidence=True))
    assert shell.run(NAME, sample(NAME), **arguments).status == "invalid_response"
    standin.behave(status=503)
    assert shell.run(NAME, sample(NAME), **arguments).status == "unavailable"
    assert (len(standin.requests), set(standin.lookups)) == (2, {("api.typesafe.ai", 443)})


def test_status_and_switches_need_no_key_and_evaluating_is_explicit_and_alters_no_setting(home):
    hostile = Spies(hostile=True)
    for words in (("enable", NAME, "voice_intent", "--allow-api"), ("disable", "voice_intent")):
        assert cli(*words, effects=Spies(key="").effects).code == 0
    assert NAME in cli("status", effects=hostile.effects).out
    unconsented = cli(*EVALUATE[:-1], "--json", effects=hostile.effects)
    assert (unconsented.data["reason"], hostile.untouched) == ("export_permission_required", True)
    settings = home / ".config/anvil-jev/config.toml"
    before = settings.read_bytes()
    assert "| completed |" in cli(*EVALUATE, effects=Spies().effects).out
    assert settings.read_bytes() == before


def test_an_audit_keeps_each_answer_refuses_drift_and_counts_its_attempts(world):
    labels = ["supports", "contradicts", "insufficient", "approve"] * 4
    items = [
        {"id": f"i{index}", "capability": NAME, "input": sample(NAME, claim=label)}
        for index, label in enumerate(labels)
    ]
    provider = ScriptedProvider(lambda request: {"relation": request["state"]["claim"]})
    arguments = {"allow_export": True, "effects": Spies(provider).effects}
    audit = shell.audit(items, **arguments)
    kept = [[a.choice for a in item.annotation.answers.values()] for item in audit.items]
    assert (kept, audit.request_count) == (
        [["supports"], ["contradicts"], ["insufficient"], []] * 4,
        16,
    )
    assert shell.audit([*items, items[0] | {"id": "more"}], **arguments).status == "blocked"
    provider.during, provider.requests = world.switch_off, []
    drifted = shell.audit(items, **arguments)
    assert (drifted.complete, any(item.annotation.used for item in drifted.items)) == (False, False)
    assert drifted.request_count == len(provider.requests) > 0


@pytest.mark.parametrize("name", sorted(set(CATALOG) - {"judge"}))
def test_every_rubric_has_a_frozen_case_whose_answer_or_failure_names_its_origin(name):
    case = bundled_cases(name)[0]

    def ask(provider):
        on = {"config": enabling(name), "allow_export": True, "effects": Spies(provider).effects}
        if name in GUARDS:
            return shell.check(name, case.input, **on).annotations[0]
        return shell.run(name, case.input, **on)

    answered, failed = ask(provider := ScriptedProvider()), ask(ScriptedProvider(failure="timeout"))
    assert (answered.status, failed.status) == ("completed", "unavailable")
    (request,) = plan_of(case).requests.unwrap()
    for each in (answered, failed):
        assert (each.capability, each.model) == (name, provider.requests[0]["model"])
        assert each.rubric_digest == request.rubric.digest
