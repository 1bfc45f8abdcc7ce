"""`evaluate`, `preview`, `bridge` and `demo`, and the envelope that they share."""

import json
import re
import shlex
from functools import partial

import pytest

import shell
from shell.cli.main import COMMANDS
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.asking import SENTINEL
from tests.support.cli import cli
from tests.support.fake_secrets import github_token
from tests.support.samples import SAMPLES, sample

ENVELOPE = {
    "jev": enabling("judge")["jev"],
    "allow_api": True,
    "allow_export": True,
    "capability": "judge",
    "input": sample("judge"),
}


def evaluate(capability, stdin, *flags, provider=None, source="-"):
    cli("enable", capability, "--allow-api")
    words = ("evaluate", capability, "--input", source, "--allow-export", *flags)
    return cli(*words, stdin=stdin, effects=Spies(provider).effects)


def bridge(stdin):
    return cli("jev", "bridge", "--json", stdin=stdin, effects=Spies().effects)


@pytest.mark.parametrize("capability", SAMPLES)
def test_every_capability_completes_and_is_attributed(capability):
    ran = evaluate(capability, sample(capability), "--json")
    assert (ran.code, ran.err, list(ran.json)) == (0, "", ["ok", "command", "data"])
    assert (ran.json["command"], ran.data["status"]) == ("jev evaluate", "completed")
    assert evaluate(capability, sample(capability)).out.startswith(f"Jev advisory | {capability}")


def test_a_failure_exits_0_with_its_cause_and_the_command_that_fixes_it():
    ran = evaluate("judge", sample("judge"), provider=ScriptedProvider(status=401))
    assert ran.code == 0
    for words in (
        "authentication_failed",
        "request sent",
        "refused the API key",
        "anvil-jev doctor",
    ):
        assert words in ran.out


def test_details_add_the_disclosure():
    given = sample("judge", state=github_token())
    brief, full = evaluate("judge", given).out, evaluate("judge", given, "--details").out
    assert "1 github_token" in brief
    for words in ("cloud model jev-1.13.0", "not calibrated", "not proof, approval or permission"):
        assert words in full
        assert words not in brief


@pytest.mark.parametrize("stdin", [b"", f"{{{SENTINEL}".encode(), b"\xff\xff\xff", b"[NaN]"])
def test_input_that_cannot_be_parsed_is_an_error(stdin):
    ran = evaluate("judge", stdin, "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")
    shown = evaluate("judge", stdin)
    assert (shown.code, shown.out, shown.err[:7]) == (1, "", "error: ")
    assert SENTINEL not in ran.out + shown.err


def test_a_missing_file_is_an_error_and_a_wrong_shape_is_an_annotation(tmp_path):
    assert evaluate("judge", b"", "--json", source=tmp_path / "absent").code == 1
    assert evaluate("judge", {}, "--json").data["reason"] == "invalid_input"
    assert evaluate("judge", b" " * (2**20 + 1), "--json").data["reason"] == "input_too_large"


def test_preview_needs_no_enablement_and_touches_no_effect(home):
    spies, given = Spies(hostile=True), sample("judge", state=github_token())
    words = ("preview", "judge", "--input", "-")
    seen = cli(*words, "--json", stdin=given, effects=spies.effects).data
    assert seen["body"] == shell.preview("judge", given).body
    assert seen["masked"] == {"github_token": 1}
    assert seen["body"] in cli(*words, stdin=given).out.splitlines()
    assert spies.untouched
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("capability", "code", "cause"),
    [("jugde", "invalid_capability", "judge"), ("voice_intent", "invalid_input", "`text`")],
)
def test_preview_refuses_with_the_cause(capability, code, cause):
    ran = cli("preview", capability, "--input", "-", "--json", stdin={"text": ""})
    assert (ran.code, ran.json["error"]["code"]) == (1, code)
    assert cause in ran.json["error"]["message"]


def test_bridge_reads_no_settings_and_writes_nothing(home, tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("not TOML")
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(tmp_path / "config.toml"))
    ran = bridge(ENVELOPE)
    assert (ran.json["command"], ran.data["status"]) == ("jev bridge", "completed")
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    "envelope",
    [
        [],
        ENVELOPE | {SENTINEL: 1},
        ENVELOPE | {"allow_export": "true"},
        ENVELOPE | {"allow_api": 1},
        *({key: ENVELOPE[key] for key in ENVELOPE if key != gone} for gone in ENVELOPE),
    ],
)
def test_bridge_takes_exactly_its_five_keys(envelope):
    ran = bridge(envelope)
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")
    assert SENTINEL not in ran.out


def test_bridge_takes_64_kib():
    raw = json.dumps(ENVELOPE).encode()
    assert bridge(raw.ljust(64 * 1024)).data["used"]
    assert "64 KiB" in bridge(raw.ljust(64 * 1024 + 1)).json["error"]["message"]


def test_an_envelope_cannot_name_a_key_file_or_a_proxy():
    for extra in ({"api_key_file": "/srv/key"}, {"proxy": "http://p:1"}):
        ran = bridge(ENVELOPE | {"jev": ENVELOPE["jev"] | extra})
        assert ran.data["reason"] == "invalid_configuration"


def test_demo_shows_each_outcome_and_says_that_it_is_scripted(home):
    spies = Spies(hostile=True)
    scenes = cli("demo", "--json", effects=spies.effects).data["scenes"]
    results = {scene["name"]: scene["result"] for scene in scenes}
    reasons = [results[name]["reason"] for name in ("off", "completed", "malformed", "revoked")]
    assert reasons == ["disabled", "validated", "answer_mismatch", "policy_changed"]
    assert results["masked"]["masked"] == {"github_token": 1}
    lines = cli("demo").out.splitlines()
    assert "scripted, and is not Jev's" in lines[0]
    assert "scripted" in lines[-1]
    assert spies.untouched
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["jev"],
        ["evalute"],
        ["evaluate", "judge"],
        ["evaluate", "judge", "--input=-", "--allow-e"],
    ],
)
def test_bad_usage_exits_2(words):
    ran = cli(*words)
    assert (ran.code, ran.out) == (2, "")
    assert "usage:" in ran.err


def test_help_version_and_a_near_miss():
    assert cli("--version").out.startswith("anvil-jev 0.")
    assert "Did you mean `evaluate`?" in cli("evalute").err
    for words in (["--help"], ["evaluate", "--help"]):
        assert max(map(len, cli(*words).out.splitlines())) <= 80


def test_the_help_opens_with_a_first_command_that_works_and_sets_the_servers_apart():
    shown = cli("--help").out
    first = re.search(r"^  anvil-jev (.*?)  ", shown, re.MULTILINE)[1]
    assert "git.reset-hard" in cli(*shlex.split(first)).out
    for_people, _, for_programs = shown.partition("Started by other programs")
    listed = partial(re.findall, r"^  ([a-z]+) {2,}[A-Z]", flags=re.MULTILINE)
    assert listed(for_programs) == ["bridge", "mcp", "hook", "plugin", "zot"]
    assert sorted(listed(for_people) + listed(for_programs)) == sorted(COMMANDS)


def test_the_demo_gives_the_remedies_of_the_command_line():
    shown = " ".join(cli("demo").out.split())
    assert "Jev is off. Turn it on with `anvil-jev enable evidence_triage --allow-api`." in shown
    assert "`config`" not in shown


def test_an_unquoted_command_is_told_to_use_quotes_and_a_wrong_option_is_not():
    unquoted, wrong = cli("explain", "git", "clean", "-f"), cli("explain", "ls", "--cdw", "/")
    assert (unquoted.code, wrong.code) == (2, 2)
    assert ("in quotes" in unquoted.err, "in quotes" in wrong.err) == (True, False)
