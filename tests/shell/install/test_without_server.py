"""Without the `agents` extra, each hook starts a process."""

import json
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from core.install.hooks import hooks_in, is_our_hook
from core.install.launch import Launch
from core.settings import JevSettings
from shell.install import extra, host_files
from shell.storage.environment import current_environment
from tests.support.cli import cli
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    CODEX_HOOKS,
    every_file,
    faults_of,
    install,
    read_json,
    state_of,
    uninstall,
    users_hook,
    write,
)
from tests.support.stores import posix_only

HOOK_FILES = {"claude-code": CLAUDE_HOOKS, "codex": CODEX_HOOKS}


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/nowhere")
    return lambda: monkeypatch.setattr(extra, "is_installed", lambda: False)


@pytest.mark.parametrize("host", HOOK_FILES)
def test_install_wires_processes_and_gives_the_command_for_the_server(host, no_extra):
    no_extra()
    data = cli("install", host, "--json").data
    assert (data["server"], data["judge_tool"]) == (None, None)
    assert data["notes"][-1].endswith(f"\n{extra.command()} && anvil-jev install {host}")
    assert {each["type"] for _, each in hooks_in(read_json(HOOK_FILES[host]))} == {"command"}
    assert not state_of(host).needs_reinstall
    assert not install(host).unwrap().changes


def test_a_server_that_needs_no_extra_is_kept(no_extra):
    no_extra()
    assert cli("install", "zot", "--json").data["notes"] == []
    assert (state_of("zot").served, faults_of("zot")) == (True, [])


def test_losing_the_extra_is_reported_and_mended(no_extra):
    install("claude-code").unwrap()
    no_extra()
    assert faults_of("claude-code") == ["extra_gone"]
    install("claude-code").unwrap()
    assert faults_of("claude-code") == []


def test_a_changed_failure_policy_is_noticed():
    install("claude-code", no_server=True).unwrap()
    cli("set", "tool_guard.on_failure", "block")
    assert faults_of("claude-code") == ["failure_policy_changed"]


@pytest.mark.parametrize("order", [(False, True), (True, False), (False, True, False)])
def test_switching_keeps_even_the_users_empty_containers(order):
    write(CLAUDE_SERVERS, '{"mcpServers": { }}')
    write(CLAUDE_HOOKS, '{"hooks": {"UserPromptSubmit": [ ]}}')
    before = every_file()
    for no_server in order:
        install("claude-code", no_server=no_server).unwrap()
    uninstall("claude-code").unwrap()
    assert every_file() == before


def test_the_server_goes_only_after_the_hooks_that_call_it():
    install("claude-code").unwrap()
    changes = install("claude-code", no_server=True).unwrap().changes
    assert [each.path.endswith(CLAUDE_SERVERS) for each in changes] == [False, True]


def test_codex_on_windows_is_given_no_check_for_a_posix_shell_and_needs_the_server(monkeypatch):
    windows = replace(current_environment(), platform="win32")
    monkeypatch.setattr(host_files, "current_environment", lambda: windows)
    edits = host_files.load("codex").unwrap().installing(Launch("/p"), JevSettings(), "name")
    assert '"command"' not in json.dumps(edits[1].content)
    assert "only through the server" in install("codex", no_server=True).unwrap().warnings[0]


@posix_only
@pytest.mark.parametrize(
    ("python", "is_gone"), [(sys.executable, False), ("/no such/it's", True), ("/bin/false", True)]
)
def test_the_presence_check_speaks_only_when_we_do_not_start(python, is_gone):
    command = Launch(python).presence_check("it's \\n gone %s")
    ran = subprocess.run(["sh", "-c", command], input="{}", capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout == ("it's \\n gone %s\n" if is_gone else "")
    assert is_our_hook(users_hook(command))
    assert not is_our_hook(users_hook(f"{command}; mine"))


@pytest.mark.parametrize(
    ("source", "requirement"),
    [
        (None, "anvil-jev[agents]"),
        ({"url": "file:///a%20b", "dir_info": {}}, "anvil-jev[agents] @ file:///a%20b"),
        (
            {"url": "https://example.com/r", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "anvil-jev[agents] @ git+https://example.com/r@abc",
        ),
    ],
)
@pytest.mark.parametrize(
    ("mark", "tool"), [("uv-receipt.toml", "uv"), ("pipx_metadata.json", "pipx")]
)
def test_the_command_uses_the_same_tool_and_source(source, requirement, mark, tool, monkeypatch):
    recorded = SimpleNamespace(read_text=lambda _: source and json.dumps(source))
    monkeypatch.setattr("importlib.metadata.distribution", lambda _: recorded)
    first, *_, last = shlex.split(extra.command(str(write(mark, "").parent)))
    assert (first, last) == (tool, requirement)
