"""`anvil-jev disable` stops every interface of this user, until `anvil-jev enable`."""

import json
import os
from pathlib import Path

import pytest

import shell
from shell.settings import overrides
from shell.storage import locations
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support import hooking
from tests.support.cli import cli
from tests.support.stores import in_namespace, output_of, posix_only
from tests.support.zot import turn_on

GIVEN = {"claim": "Drafts are kept."}
NAME = "proof_contracts"


def embedded(provider=None):
    spies = Spies(provider)
    return shell.run(NAME, GIVEN, config=enabling(NAME), allow_export=True, effects=spies.effects)


def test_it_stops_an_embedder_with_its_own_config_until_enable(home):
    assert cli("disable").code == 0
    provider = ScriptedProvider()
    annotation = embedded(provider)
    assert (annotation.reason, provider.requests) == ("disabled", [])
    assert "`anvil-jev disable`" in annotation.hint
    assert "`anvil-jev enable`" in annotation.hint
    assert cli("enable").code == 0
    assert embedded().used
    assert list(home.iterdir()) == []


def test_it_stops_the_bridge_whatever_xdg_said(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path))
        cli("disable")
    envelope = {"allow_api": True, "allow_export": True, "capability": NAME, "input": GIVEN}
    spies = Spies(hostile=True)
    stdin = {**envelope, "jev": enabling(NAME)["jev"]}
    assert cli("bridge", "--json", stdin=stdin, effects=spies.effects).data["reason"] == "disabled"
    assert spies.untouched


@posix_only
def test_a_process_with_no_environment_looks_in_the_accounts_home(monkeypatch):
    import pwd

    monkeypatch.delenv("HOME")
    assert Path(overrides.user_file()).parent == Path(pwd.getpwuid(os.getuid()).pw_dir)


def test_it_drops_the_answer_of_a_call_in_flight():
    annotation = embedded(ScriptedProvider(during=lambda: cli("disable")))
    assert (annotation.reason, annotation.request_started) == ("policy_changed", True)


def test_it_silences_a_guard_whose_settings_are_broken():
    hooking.configure("tool_guard").write_text("[jev\n")
    assert cli("disable").code == 0
    assert hooking.hook(hooking.CLAUDE, hooking.shell_call(hooking.CLAUDE)) == {}


@pytest.mark.parametrize("words", [["judge"], ["--config", "other.toml"]])
def test_a_name_or_another_file_leaves_other_programs_alone(words, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert cli("disable", *words).code == 0
    assert embedded().used


def test_only_an_enable_of_the_users_own_that_succeeds_lifts_it(tmp_path):
    cli("disable")
    assert cli("enable", "judge").code == 1
    elsewhere = cli("enable", "judge", "--allow-api", "--config", tmp_path / "other.toml")
    assert "Jev is off" in elsewhere.out
    assert embedded().reason == "disabled"
    cli("enable", "judge", "--allow-api")
    assert embedded().used


def test_status_and_doctor_name_it():
    cli("disable")
    assert cli("status", "--json").data["overrides"]["~/.anvil-jev-off"] is True
    for command in ("status", "doctor"):
        assert "`anvil-jev disable` (~/.anvil-jev-off)" in cli(command).out


def test_enabling_one_capability_revives_none_that_a_full_disk_left_listed():
    turn_on("tool_guard")
    overrides.disable_for_user()
    status = cli("enable", "judge", "--json").data
    assert (status["capabilities"], status["export"]) == (["judge"], [])


def test_it_fails_plainly_when_its_file_cannot_be_made(home, monkeypatch):
    monkeypatch.setenv("ANVIL_JEV_CONFIG", turn_on("judge"))
    monkeypatch.setenv("HOME", str(home / "missing"))
    ran = cli("disable")
    assert (ran.code, "ANVIL_JEV_OFF=1" in ran.err, "Nothing is sent" in ran.out) == (
        1,
        True,
        False,
    )
    assert "enabled = false" in Path(locations.config_file()).read_text()


ON_A_FULL_DISK = """
import contextlib, json, os, subprocess
from tests.support.cli import cli
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "none", os.environ["HOME"]], check=True)
cli("enable", "tool_guard", "--allow-api", "--allow-export")
with contextlib.suppress(OSError), open(os.path.expanduser("~/ballast"), "wb") as ballast:
    ballast.write(bytes(100_000))
code, status = cli("disable").code, cli("status", "--json").data
print(json.dumps([code, status["enabled"], status["active"]]))
"""


def test_it_works_on_a_full_disk_where_the_settings_cannot_be_changed():
    under = in_namespace("--map-root-user", "--mount")
    assert json.loads(output_of(ON_A_FULL_DISK, under=under)) == [0, True, False]
