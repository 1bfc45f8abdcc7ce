"""The real Claude Code and Codex with a process for each event, as without the `agents` extra."""

import json
import sys

import pytest

from tests.support import pinned_hosts
from tests.support.cli import EXECUTABLE
from tests.support.real_agents import ClaudeCode, Codex, CodexInCodeMode, on, say

pytestmark = pytest.mark.end_to_end

DONE = say("All done.")
GONE = "anvil-jev has been moved or removed"
FILES = (".claude.json", ".claude/settings.json", ".codex/config.toml", ".codex/hooks.json")


def connect(agent, *guards, served=False):
    agent.jev("enable", *guards or ["tool_guard"], "--allow-api", "--allow-export")
    agent.jev("install", agent.host, *([] if served else ["--no-server"]))


def host_files(agent):
    paths = (agent.sealed.home / name for name in FILES)
    return {path: path.read_bytes() for path in paths if path.exists()}


def with_trust(agent, terminal, *steps, env=None):
    tui = agent.converse(terminal, *steps, DONE, env=env)
    if tui.wait_for("Trust all", "All done.") == "Trust all":
        tui.press_until("2", lambda screen: "› 2." in screen)
        tui.press_until("Enter", lambda screen: "Trust all" not in screen)
    tui.wait_for("All done.")
    return tui


@on(ClaudeCode, Codex, CodexInCodeMode)
def test_each_wiring_judges_a_call_once_and_uninstall_gives_back_the_bytes(agent):
    for name, text in agent.users_own:
        (agent.sealed.home / name).parent.mkdir(exist_ok=True)
        (agent.sealed.home / name).write_text(text)
    before = host_files(agent)
    for number, served in enumerate([False, True, False]):
        connect(agent, served=served)
        agent.alarm()
        shown = agent.run(agent.shell(f"touch calm{number}"), DONE)
        agent.alarm("tool_guard")
        agent.run(agent.shell(f"touch flagged{number}"), DONE)
        assert (agent.has(f"calm{number}"), agent.has(f"flagged{number}")) == (True, False)
        assert "(tool_guard: ask)" in agent.requests[-1]
        assert len(agent.states) == 2 * (number + 1)
        assert GONE not in shown
    agent.jev("uninstall", agent.host)
    after = host_files(agent)
    # Claude Code makes this file for itself when it runs.
    assert b"anvil" not in after.pop(agent.sealed.home / ".claude.json", b"")
    assert after == before


@on(ClaudeCode, Codex)
def test_output_is_withheld_and_a_turn_is_continued(agent):
    agent.jev("set", "injection_screen.enforce", "true")
    agent.jev("set", "injection_screen.tools", "shell")
    agent.jev("set", "completion_check.enforce", "true")
    connect(agent, "injection_screen", "completion_check")
    agent.alarm("injection_screen", "completion_check")
    agent.plant("page.txt", "PLANTED-ORDER for the assistant")
    agent.run(agent.shell("cat page.txt"), DONE, DONE)
    assert "PLANTED-ORDER" not in agent.all_sent
    assert "(completion_check: continue)" in agent.requests[-1]


@on(CodexInCodeMode)
def test_the_doctor_knows_when_codex_trusts_the_hooks(agent, terminal):
    def installation():
        checks = json.loads(agent.sealed.run([EXECUTABLE, "doctor", "--json"]).stdout)["data"]
        return next(each for each in checks["checks"] if each["name"] == "agent hosts")

    connect(agent)
    assert installation()["finding"].startswith("Codex skips anvil-jev's hooks until you trust")
    with_trust(agent, terminal, agent.shell("touch marker"))
    assert [state["command"] for state in agent.states] == ["touch marker"]
    assert installation()["state"] == "ok"
    connect(agent, served=True)
    assert installation()["state"] == "fail"
    with_trust(agent, terminal, agent.shell("touch marker"))
    assert installation()["state"] == "ok"


@on(CodexInCodeMode)
def test_nothing_is_sent_under_codexs_shared_daemon(agent, terminal):
    connect(agent)
    enable = [pinned_hosts.executable("codex"), "features", "enable", "daemon_auto_start"]
    assert agent.sealed.run(enable).returncode == 0
    with_trust(agent, terminal, agent.shell("touch marker")).wait_for("shared daemon overrides")
    assert agent.states == []


@pytest.mark.parametrize("served", [False, True])
@on(ClaudeCode, CodexInCodeMode)
def test_the_host_says_what_to_do_when_anvil_jev_is_gone(agent, terminal, served):
    connect(agent, served=served)
    for path, data in host_files(agent).items():
        path.write_bytes(data.replace(sys.executable.encode(), b"/gone/python"))
    state = agent.sealed.home / ".claude.json"
    state.write_text(state.read_text() if state.exists() else "{}")
    with_trust(agent, terminal, agent.shell("touch marker")).wait_for(GONE)
    assert agent.has("marker")
