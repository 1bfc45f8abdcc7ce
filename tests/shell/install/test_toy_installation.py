"""The toy host, which one file defines, is installed, checked, guarded and uninstalled."""

import sys

import pytest
from returns.result import Success

from core.install.launch import Launch
from shell.doctor.hosts import agent_hosts
from shell.install import preflight
from tests.support import guarding, toy_host
from tests.support.cli import cli
from tests.support.host_homes import every_file, faults_of, read, read_json, users_hook, write
from tests.support.toy_host import PLUGIN, SETTINGS


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    toy_host.register(monkeypatch)
    # This checkout may be inside the usual temporary folder.
    monkeypatch.setattr("tempfile.tempdir", "/nowhere")


def test_it_is_installed_reported_and_uninstalled(home):
    write(SETTINGS, {"hooks": {"about-to": [{"hooks": [users_hook("mine")]}]}})
    before = every_file()
    shown = cli("install", "toy").out
    assert "Installed for Toy." in shown
    assert "Server:" not in shown
    theirs, ours = read_json(SETTINGS)["hooks"]["about-to"]
    assert theirs == {"hooks": [users_hook("mine")]}
    assert " hook toy " in ours["hooks"][0]["command"]
    assert " hook toy " in read(PLUGIN)
    assert (agent_hosts(None).state, agent_hosts(None).finding) == ("ok", "Installed for Toy.")
    assert "Already installed" in cli("install", "toy").out

    write(PLUGIN, read(PLUGIN) + "// edited\n")
    assert faults_of("toy") == ["outdated"]
    assert "anvil-jev install toy" in agent_hosts(None).fix

    assert "Uninstalled from Toy." in cli("uninstall", "toy").out
    assert every_file() == before
    assert not (home / PLUGIN).parent.exists()


def test_with_no_server_to_greet_the_command_must_still_start(home):
    assert preflight.handshake("toy", Launch(sys.executable)) == Success(None)
    assert "cannot start" in preflight.handshake("toy", Launch(str(home / "gone"))).failure().detail


def test_its_files_and_off_switch_are_guarded(home):
    for call in (guarding.write(home / SETTINGS), guarding.command("toy hooks off")):
        assert guarding.action("tool_guard", call) == "ask"
