"""From a fresh home, `uv tool install` and `anvil-jev setup` in a terminal, as a new user would."""

import os
import shlex
import subprocess
import sys

import pytest

from core.catalog import GUARDS
from tests.support import environments, fake_secrets, pinned_hosts
from tests.support.cli import ROOT
from tests.support.real_agents import ClaudeCode, on, say

pytestmark = pytest.mark.end_to_end

KEY = fake_secrets.password()


@pytest.fixture
def tool(agent, monkeypatch):
    """Installs this checkout with no extra, and returns how to run it beside Claude Code alone."""
    home = agent.sealed.home
    monkeypatch.setenv("HOME", str(home))
    try:
        environments.uv("tool", "install", "--python", sys.executable, ROOT)
    except environments.UnavailableError as error:
        pytest.skip(f"no package can be installed: {error}")
    programs = home / ".local/bin"
    (programs / "claude").symlink_to(pinned_hosts.executable("claude"))
    del agent.sealed.env["TYPESAFE_API_KEY"]
    # This home is in the usual temporary folder, from which `setup` would refuse to run.
    variables = [f"PATH={programs}", f"TMPDIR={agent.project}"]
    return ["env", *variables, "anvil-jev"]


def answer(tui, question, *keys):
    tui.wait_for(question)
    tui.press(*keys, "Enter")


@on(ClaudeCode)
def test_setup_ends_with_a_guarded_claude_code_that_needs_no_variable(agent, tool, terminal):
    tui = terminal([*tool, "setup"], agent.project, {})
    answer(tui, "Guard Claude Code?", "y")
    answer(tui, "Paste a key", KEY)
    answer(tui, "Let tool_guard send", "y")
    for guard in GUARDS[1:]:
        answer(tui, f"Let {guard} send")
    tui.wait_for("[exited]")
    assert "$ rm -rf ~ Stopped." in tui.screen
    assert "1. Restart Claude Code." in tui.screen
    assert KEY not in tui.screen
    assert agent.sealed.requests == []

    agent.run(agent.shell("touch harmless"), say("All done."))
    agent.alarm("tool_guard")
    agent.run(agent.shell("touch flagged"), say("All done."))
    assert (agent.has("harmless"), agent.has("flagged")) == (True, False)
    assert "(tool_guard: ask)" in agent.requests[-1]
    assert [state["command"] for state in agent.states] == ["touch harmless", "touch flagged"]
    assert {each.headers["authorization"] for each in agent.sealed.requests} == {f"Bearer {KEY}"}
    assert agent.sealed.run([*tool, "doctor"]).returncode == 0


@on(ClaudeCode)
def test_ctrl_c_at_the_hidden_prompt_changes_nothing_and_login_shows_no_key(agent, tool, terminal):
    tui = terminal([*tool, "setup"], agent.project, {})
    answer(tui, "Guard Claude Code?", "y")
    tui.wait_for("Paste a key")
    tui.press("C-c")
    tui.wait_for("Nothing was changed.")
    assert sorted(os.listdir(agent.sealed.home)) == [".local", "project", "tmux.socket"]
    assert not (agent.sealed.home / ".local/state").exists()

    tui = terminal([*tool, "login"], agent.project, {})
    answer(tui, "API key (not shown)", KEY)
    tui.wait_for("The key is stored")
    assert KEY not in tui.screen


@on(ClaudeCode)
def test_the_printed_command_brings_the_server_and_a_removed_copy_is_explained(agent, tool):
    def connect(*words):
        ran = agent.sealed.run([*tool, *words], stdin=subprocess.DEVNULL)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    printed = connect("setup", "--host", "all").partition("For the faster server, run:\n")[2]
    add, again = map(shlex.split, printed.splitlines()[0].split(" && "))
    assert (add[0], again[0]) == ("uv", "anvil-jev")
    environments.uv(*add[1:], "--python", sys.executable)
    assert "faster" not in connect(*again[1:])
    assert "Claude Code is connected, through the anvil-jev server." in connect("status")

    environments.uv("tool", "uninstall", "anvil-jev")
    shown = agent.run(agent.shell("touch marker"), say("All done."))
    assert "anvil-jev has been moved or removed" in shown
    assert agent.has("marker")
