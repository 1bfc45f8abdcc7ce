"""`shell.check` and the `check` command: gates, standing consent, deadlines and the envelope."""

import time

import pytest

import shell
from core.catalog import GUARDS
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.cli import cli
from tests.support.guarding import CARRYING, command, consenting, judged


def unreadable():
    raise AssertionError("a guard that is off must read nothing")


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("config", [{}, enabling("judge")])
def test_a_guard_that_is_off_touches_nothing(guard, config):
    spies, records = Spies(hostile=True), []
    verdict = shell.check(
        guard, unreadable, config=config, effects=spies.effects, observer=records.append
    )
    assert (verdict.action, verdict.observed, verdict.basis) == ("none", "none", "off")
    assert spies.untouched
    assert not records
    assert not verdict.shown


@pytest.mark.parametrize("failure", [None, "timeout"])
def test_a_guard_switched_off_during_a_call_gives_none_and_admits_the_request(failure):
    config, records = consenting("tool_guard", on_failure="block"), []
    provider = ScriptedProvider(
        {"destructive": 1}, failure=failure, during=lambda: config["jev"].update(enabled=False)
    )
    verdict = shell.check(
        "tool_guard",
        command("make"),
        config=config,
        effects=Spies(provider).effects,
        observer=records.append,
    )
    assert (verdict.action, verdict.basis) == ("none", "off")
    assert verdict.annotations[0].request_started
    assert [record.requests for record in records] == [1]


def test_any_other_change_during_a_call_cannot_buy_a_pass():
    config = consenting("tool_guard")
    provider = ScriptedProvider(
        {"destructive": 1}, during=lambda: config["jev"].update(cache=False)
    )
    verdict = shell.check(
        "tool_guard", command("make"), config=config, effects=Spies(provider).effects
    )
    assert (verdict.action, verdict.basis) == ("ask", "failure_policy")


def test_standing_consent_is_for_one_guard_and_run_ignores_it():
    config = enabling("tool_guard", "reply_review", export=["tool_guard"])
    options = {"config": config, "effects": Spies().effects}
    assert shell.check("tool_guard", command("make"), **options).basis == "jev"
    refused = shell.check("reply_review", {"text": "Done."}, **options).annotations[0]
    assert refused.reason == "export_permission_required"
    assert shell.run("tool_guard", command("make"), **options).reason == refused.reason
    assert shell.run("tool_guard", command("make"), allow_export=True, **options).used


def test_a_name_that_is_no_guard_sends_nothing():
    spies = Spies(hostile=True)
    verdict = shell.check(
        "judge", {}, config=enabling("judge"), allow_export=True, effects=spies.effects
    )
    assert (verdict.action, verdict.annotations[0].reason) == ("warn", "unsupported_capability")
    assert spies.untouched


def test_show_all_shows_the_figures_of_an_unflagged_call():
    assert not judged("tool_guard", command("make"))[0].shown
    verdict, _ = judged("tool_guard", command("make"), {"destructive": 0.12}, show="all")
    assert verdict.shown
    assert "destructive 0.12" in verdict.message


def test_parts_are_sent_at_once_under_one_deadline(standin, standin_effects):
    standin.behave(think_ms=60_000)
    began = time.monotonic()
    verdict = shell.check(
        "tool_guard",
        CARRYING["tool_guard"]("Some words. " * 20_000),
        config=consenting("tool_guard"),
        effects=standin_effects,
    )
    assert time.monotonic() - began < 4
    assert (verdict.action, verdict.basis) == ("warn", "failure_policy")
    assert len(standin.requests) == len(verdict.annotations) > 7


@pytest.mark.parametrize(
    "fault",
    [
        {"drip_ms": 200},
        {"status": 503, "drip_ms": 200, "drip_from": "body"},
        {"close": "mid_body"},
        {"gzip": True},
        {"raw": "nonsense"},
    ],
    ids=str,
)
def test_a_provider_fault_gives_a_verdict_within_four_seconds(standin, standin_effects, fault):
    standin.behave(**fault)
    config = enabling("tool_guard", export=["tool_guard"], timeout_seconds=60)
    began = time.monotonic()
    verdict = shell.check("tool_guard", command("make"), config=config, effects=standin_effects)
    assert time.monotonic() - began < 4
    assert (verdict.action, verdict.basis) == ("warn", "failure_policy")


@pytest.mark.parametrize(
    ("destructive", "action", "code"), [(0, "none", 0), (0.5, "warn", 0), (1, "ask", 3)]
)
def test_the_command_prints_the_verdict_and_exits_by_it(destructive, action, code):
    effects = Spies(ScriptedProvider({"destructive": destructive})).effects
    cli("enable", "tool_guard", "--allow-api", "--allow-export")
    words = ("check", "tool_guard", "--input", "-")
    ran = cli(*words, "--json", stdin=command("make"), effects=effects)
    assert (ran.code, ran.json["command"], ran.data["action"]) == (code, "jev check", action)
    assert list(ran.data) == [
        "schema",
        "action",
        "observed",
        "basis",
        "rules",
        "message",
        "next_step",
        "replacement",
        "cached",
        "annotations",
    ]
    assert ran.data["message"] in cli(*words, stdin=command("make"), effects=effects).out


def test_the_command_asks_about_input_that_is_not_json():
    cli("enable", "tool_guard", "--allow-api", "--allow-export")
    ran = cli("check", "tool_guard", "--input", "-", "--json", stdin=b"{", effects=Spies().effects)
    assert (ran.code, ran.data["action"]) == (3, "ask")


def test_disable_withdraws_standing_consent():
    spies = Spies()
    cli("enable", "tool_guard", "--allow-api", "--allow-export")
    cli("disable", "tool_guard")
    cli("enable", "tool_guard")
    ran = cli(
        "check",
        "tool_guard",
        "--input",
        "-",
        "--json",
        stdin=command("make"),
        effects=spies.effects,
    )
    assert ran.data["annotations"][0]["reason"] == "export_permission_required"
    assert spies.untouched


def test_the_command_refuses_a_name_that_is_no_guard():
    ran = cli("check", "judge", "--input", "-", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_capability")


def test_status_says_what_an_enabled_guard_can_enforce_on_each_host():
    assert "codex" not in cli("status").out
    cli("enable", "reply_review", "--allow-api")
    assert "The final reply is shown before it is reviewed." in cli("status").out
    assert cli("status", "--json").data["hosts"]["codex"]["reply_review"]["reach"] == "warns"


@pytest.mark.parametrize("guard", GUARDS)
def test_a_mistyped_file_name_is_never_a_pass(guard, tmp_path):
    cli("enable", guard, "--allow-api", "--allow-export")
    ran = cli("check", guard, "--input", tmp_path / "typo.json", effects=Spies().effects)
    assert ran.code == (3 if guard == "tool_guard" else 1)


@pytest.mark.parametrize(("words", "requests"), [(1, 1), (10_000, 2)])
def test_a_check_ended_by_ctrl_c_is_recorded_as_sent(words, requests):
    def interrupt():
        raise KeyboardInterrupt

    records = []
    with pytest.raises(KeyboardInterrupt):
        shell.check(
            "reply_review",
            {"text": "word " * words},
            config=consenting("reply_review"),
            effects=Spies(ScriptedProvider(during=interrupt)).effects,
            observer=records.append,
        )
    assert [(record.reason, record.requests) for record in records] == [("superseded", requests)]
