import json
import os
import signal
import sys
import threading
import time

import pytest
from msgspec.structs import replace

from core.qualification.cases import QUALIFIABLE
from shell.qualification import files
from shell.settings import config_editor
from shell.testing import ScriptedProvider, Spies, Spy
from tests.support.cli import EXECUTABLE, cli
from tests.support.qualification import (
    as_labelled,
    bundled_cases,
    limiting,
    permit,
    qualify,
    report,
)

VOICE = "voice_intent"
ONE_BY_ONE = (VOICE, "--concurrency", 1)
CASES = sum(case.split == "tuning" for case in bundled_cases(VOICE))


@pytest.fixture
def out(tmp_path):
    permit()
    return tmp_path / "run.jsonl"


def on_request(number, action):
    """A provider that gives the labels back, and does `action` during one request."""
    provider = ScriptedProvider(as_labelled)
    provider.during = lambda: len(provider.requests) == number and action(provider)
    return provider


@pytest.mark.parametrize("split", ["tuning", "holdout"])
def test_the_labels_given_back_agree_and_are_marked_as_a_stand_ins(out, split):
    settings = permit().read_bytes()
    ran = qualify(out, "all", split=split)
    assert (ran.code, ran.json["command"], ran.data["stand_in"]) == (0, "jev qualify run", True)
    scored = report(out)
    assert (scored.code, scored.data["origins"]) == (0, ["replaced_effects"])
    assert tuple(scored.data["capabilities"]) == QUALIFIABLE
    assert scored.data["agreement"]["count"] == ran.data["cases"]
    lines = cli("qualify", "report", out).out.splitlines()
    assert lines[0] == lines[-1]
    assert lines[0].startswith("STAND-IN RUN")
    assert permit().read_bytes() == settings


@pytest.mark.parametrize(
    ("settings", "consent", "override", "code", "cause"),
    [
        ("llm_allow_api = true", False, "", 3, "export_permission_required"),
        ("llm_allow_api = true\njev.export = ['tool_guard']", False, "", 3, "export_permission"),
        ("", True, "", 1, "api_permission_required"),
        ("llm_allow_api = true", True, "1", 3, "disabled"),
        ("llm_allow_api = true\njev.model = 'jev-latest'", True, "", 1, "invalid_config"),
    ],
)
def test_a_closed_gate_touches_nothing(out, monkeypatch, settings, consent, override, code, cause):
    permit().write_text(settings)
    monkeypatch.setenv("ANVIL_JEV_OFF", override)
    spies = Spies(hostile=True)
    words = ["tool_guard", "--split", "tuning", "--out", out, "--cases", out.with_name("own.json")]
    ran = cli(
        "qualify", "run", *words, "--json", *["--allow-export"] * consent, effects=spies.effects
    )
    assert (ran.code, spies.untouched, os.listdir(out.parent)) == (code, True, [])
    assert cause in ran.out


def test_the_estimate_is_shown_without_consent_and_before_the_first_request(out):
    spies = Spies(hostile=True)
    asked = cli("qualify", "run", VOICE, "--split", "tuning", "--out", out, effects=spies.effects)
    assert f"Requests: {CASES}." in asked.out
    assert spies.untouched
    seen = []
    qualify(out, *ONE_BY_ONE, provider=on_request(1, lambda _: seen.append(written_to_stderr())))
    assert f"Requests: {CASES}." in seen[0]
    assert "Cost: about $" in seen[0]


def written_to_stderr():
    return sys.stderr.buffer.getvalue().decode()


@pytest.mark.parametrize("name", ["judge", "nonsense"])
def test_only_our_rubrics_can_be_qualified(out, name):
    assert qualify(out, VOICE, name).json["error"]["code"] == "invalid_capability"


def test_concurrency_is_reached_and_bounded(out):
    together, threads = threading.Barrier(3, timeout=20), set()

    def meet():
        if threading.get_ident() not in threads:
            threads.add(threading.get_ident())
            together.wait()

    provider = ScriptedProvider(as_labelled, during=meet)
    assert qualify(out, "evidence_triage", "--concurrency", 3, provider=provider).code == 0
    assert len(threads) == 3
    assert report(out).data["latency"][0]["sitting"]["concurrency"] == 3


def test_a_guard_skips_the_cache_and_every_call_is_in_the_history(out):
    class Cache:
        get = put = Spy(lambda *_: None)

    spies = Spies(ScriptedProvider(as_labelled))
    spies.effects = replace(spies.effects, cache=Cache())
    cases = qualify(out, "prose_check", spies=spies).data["cases"]
    assert (spies.counts["transport"], Cache.get.calls) == (cases, [])
    assert cli("stats", "--json").data["total"]["requests"] == cases


@pytest.mark.parametrize("enabled", ["true", "false"])
@pytest.mark.parametrize("change", ["disable", "model", "override"])
def test_switching_off_or_changing_settings_stops_the_run(out, monkeypatch, change, enabled):
    path = str(permit(f"[jev]\nenabled = {enabled}\n"))
    changes = {
        "disable": lambda _: config_editor.disable(path, []),
        "model": lambda _: config_editor.assign(path, "model", "jev-1.14.0"),
        "override": lambda _: monkeypatch.setenv("ANVIL_JEV_OFF", "1"),
    }
    provider = on_request(3, changes[change])
    ran = qualify(out, *ONE_BY_ONE, provider=provider)
    assert (ran.code, ran.data["stopped"], len(provider.requests)) == (3, "policy_changed", 3)
    assert (ran.data["completed"], ran.data["remaining"]) == (2, CASES - 2)
    scored = report(out)
    assert (scored.code, scored.data["agreement"]["of"]) == (3, CASES)


def test_a_stopped_run_resumes_where_it_was_and_keeps_the_failure(out):
    unpaid = on_request(4, lambda provider: setattr(provider, "status", 402))
    assert qualify(out, *ONE_BY_ONE, provider=unpaid).data["stopped"] == "payment_required"
    before = out.read_bytes()
    provider = ScriptedProvider(as_labelled)
    assert qualify(out, *ONE_BY_ONE, provider=provider).code == 0
    assert len(provider.requests) == CASES - 3
    assert out.read_bytes().startswith(before)
    assert report(out).data["failures"] == {"payment_required": 1}


def test_a_rate_limit_pauses_the_run_and_its_case_is_asked_on_resuming(out):
    provider = ScriptedProvider(as_labelled)
    ran = qualify(out, *ONE_BY_ONE, provider=limiting(provider, 2))
    assert (ran.code, ran.data["stopped"], ran.data["remaining"]) == (3, None, 1)
    assert qualify(out, VOICE, provider=provider).code == 0
    assert len(provider.requests) == CASES
    scored = report(out)
    assert (scored.code, scored.data["failures"]) == (0, {"rate_limited": 1})


def test_a_failed_case_is_final_and_a_finished_record_is_left_alone(out):
    ran = qualify(out, VOICE, provider=ScriptedProvider(status=500))
    assert (ran.code, ran.data["failed"], ran.data["stopped"]) == (3, CASES, None)
    before, spies = out.read_bytes(), Spies(hostile=True)
    assert qualify(out, VOICE, spies=spies).code == 3
    assert (spies.untouched, out.read_bytes()) == (True, before)


def test_a_line_cut_short_is_asked_again(out):
    qualify(out, VOICE)
    out.write_bytes(out.read_bytes()[:-30])
    provider = ScriptedProvider(as_labelled)
    assert qualify(out, VOICE, provider=provider).code == 0
    assert len(provider.requests) == 1
    scored = report(out)
    assert scored.code == 0
    assert "cut short" in " ".join(scored.data["notes"])


def test_a_holdout_keeps_the_thresholds_that_it_began_with(out):
    qualify(out, "tool_guard", split="holdout", provider=ScriptedProvider(status=402))
    permit("jev.tool_guard.level = 'strict'")
    assert "frozen" in qualify(out, "tool_guard", split="holdout").json["error"]["message"]
    changed = report(out).data["thresholds_changed"]
    assert changed == {"tool_guard": ["level from relaxed to strict"]}


def test_no_other_file_is_written_over(out):
    notes = out.with_name("notes.txt")
    notes.write_text("mine")
    spies = Spies(hostile=True)
    for target in (notes, out.parent):
        assert qualify(target, VOICE, spies=spies).code == 1
    qualify(out, VOICE)
    before = out.read_bytes()
    assert [report(out, "--html", target).code for target in (notes, out)] == [1, 1]
    assert (notes.read_text(), out.read_bytes(), spies.untouched) == ("mine", before, True)
    page = out.with_name("page.html")
    assert [report(out, "--html", page).code for _ in range(2)] == [0, 0]
    assert "STAND-IN RUN" in page.read_text(encoding="utf-8")
    assert sorted(os.listdir(out.parent)) == ["notes.txt", "page.html", "run.jsonl"]
    assert os.name != "posix" or out.stat().st_mode & 0o077 == 0


def test_two_runs_cannot_share_a_record(out):
    with files.locked(str(out)):
        assert "another run" in qualify(out, VOICE).json["error"]["message"]


def test_a_new_pin_is_compared_with_the_old(out):
    qualify(out, VOICE)
    permit("jev.model = 'jev-1.14.0'")
    newer = out.with_name("newer.jsonl")
    qualify(newer, VOICE, provider=ScriptedProvider({"intent": "conversation"}))
    compared = report(newer, "--against", out)
    change = compared.data["comparison"]["capabilities"][VOICE]
    assert (compared.code, change["differs_in"], len(change["lost"])) == (3, ["model"], CASES - 3)
    assert "--against" in report(newer, "--against", out.parent).json["error"]["message"]


def test_the_real_transport_against_a_stand_in(out, standin, standin_effects):
    standin.behave(answers=lambda request: as_labelled(request.json))
    words = ("evidence_triage", "--split", "tuning", "--out", out, "--allow-export")
    assert cli("qualify", "run", *words, "--concurrency", 4, effects=standin_effects).code == 0
    assert standin.connections <= 4
    scored = report(out).data
    assert scored["stand_in"]
    assert "SSL_CERT_FILE" in " ".join(scored["notes"])


@pytest.mark.end_to_end
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGINT"])
def test_an_unmodified_process_sees_the_stand_in_and_survives_a_signal(out, sealed, signal_name):
    words = ["incident_triage", "--split", "tuning", "--out", out, "--allow-export"]
    words += ["--concurrency", "4"]
    command = [EXECUTABLE, "qualify", "run", *words, "--config", permit(), "--json"]
    sealed.behave(think_ms=400)
    with sealed.popen(command) as process:
        while len(sealed.requests) < 6 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(getattr(signal, signal_name))
    assert process.returncode in (130, -signal.SIGKILL)
    sealed.behave()
    data = json.loads(sealed.run(command).stdout)["data"]
    assert (data["completed"], data["stand_in"], data["origins"]) == (16, True, ["private_address"])
    # Only the calls that were in flight are sent twice, and Ctrl-C waits for those.
    lost = 4 if signal_name == "SIGKILL" else 0
    assert data["estimate"]["requests"] < 16 <= len(sealed.requests) <= 16 + lost
