"""Installing into Copilot CLI and Gemini CLI, each of which lets us keep files of our own."""

import sys

import pytest

from shell.install import host_files
from tests.support.host_homes import (
    every_file,
    faults_of,
    install,
    read,
    read_json,
    uninstall,
    write,
)

HOOKS = {
    "copilot": ".copilot/hooks/anvil-jev.json",
    "gemini": ".gemini/extensions/anvil-jev/hooks/hooks.json",
}
on_both_hosts = pytest.mark.parametrize("host", HOOKS)


def python_of(host):
    return host_files.load(host).unwrap().launch.python


@on_both_hosts
def test_it_is_read_back_left_alone_when_current_and_mended_when_edited(host):
    python = "/opt/it's || printf '%s\\n' here/python"
    install(host, python=python).unwrap()
    assert python_of(host) == python

    install(host).unwrap()
    written = read(HOOKS[host])
    assert faults_of(host) == []
    write(HOOKS[host], written.replace("SessionStart", "SessionEnd"))
    assert faults_of(host)
    install(host).unwrap()
    assert (read(HOOKS[host]), python_of(host)) == (written, sys.executable)


@on_both_hosts
def test_a_file_of_the_same_name_that_is_not_ours_is_never_changed(host):
    write(HOOKS[host], {"hooks": {"Stop": []}})
    before = every_file()
    assert "did not write it" in install(host).failure().detail
    uninstall(host)
    assert every_file() == before


@on_both_hosts
@pytest.mark.parametrize("settings", ["", "{}", '{"a": 1, /* mine */ "b": 2,}', "[1]"])
def test_the_users_settings_are_never_written_whatever_they_hold(host, settings, home):
    path = write(f".{host}/settings.json", settings)
    path.chmod(0o400)
    before = path.stat().st_mtime_ns, path.stat().st_ino
    install(host).unwrap()
    assert faults_of(host) == []
    uninstall(host).unwrap()
    assert (path.stat().st_mtime_ns, path.stat().st_ino) == before
    assert [each for each in (home / f".{host}").rglob("*") if each.is_file()] == [path]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".copilot/settings.json", {"disableAllHooks": True}),
        (".copilot/config.json", '// Managed automatically.\n{"disableAllHooks": true}'),
        (".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        (".gemini/settings.json", {"hooksConfig": {"disabled": ["anvil-jev"]}}),
        (".gemini/extensions/extension-enablement.json", {"anvil-jev": {"overrides": ["!/a/*"]}}),
    ],
)
def test_a_setting_that_switches_our_hooks_off_is_reported(name, content):
    host = name.split("/")[0].removeprefix(".")
    install(host).unwrap()
    write(name, content)
    assert faults_of(host) == ["switched_off"]


@pytest.mark.parametrize(
    ("host", "variable", "name"),
    [
        ("copilot", "COPILOT_HOME", "moved/hooks/anvil-jev.json"),
        ("gemini", "GEMINI_CLI_HOME", f"moved/{HOOKS['gemini']}"),
    ],
)
def test_it_follows_the_hosts_own_variable(host, variable, name, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "moved"))
    install(host).unwrap()
    assert "SessionStart" in read_json(name)["hooks"]
