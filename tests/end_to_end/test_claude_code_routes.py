"""The ways by which a command in Claude Code could go round our server."""

import json
import shlex
import sys

import pytest

from tests.support import fake_secrets
from tests.support.guarding import ALARMING, CALM
from tests.support.real_agents import ClaudeCode, say
from tests.support.terminals import wait_for

pytestmark = pytest.mark.end_to_end

DONE = say("All done.")
SKILL = "---\ndescription: A skill\nallowed-tools: Bash(touch:*)\n---\nSee !`touch marker`\n"
STRICT = ["--strict-mcp-config"]


@pytest.fixture
def claude(sealed, model_port):
    sealed.behave(answers=CALM | ALARMING["tool_guard"][0])
    return ClaudeCode(sealed, model_port)


def commands(claude):
    return [state["command"] for state in claude.states]


def edit_servers(claude, change):
    path = claude.sealed.home / claude.servers
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("options", [[], STRICT], ids=["server", "standby"])
@pytest.mark.parametrize("on_block", ["deny", "ask"])
def test_a_command_in_a_slash_command_or_a_skill_is_judged(claude, on_block, options):
    claude.guard("tool_guard", tool_guard__on_block=on_block, cache="false")
    claude.plant(".claude/commands/go.md", SKILL)
    claude.plant(".claude/skills/look/SKILL.md", SKILL)
    claude.allowed += ",Skill"
    assert f"(tool_guard: {on_block})" in claude.run(DONE, prompt="/go", options=options)
    claude.run(claude.tool("Skill", skill="look"), DONE, options=options)
    assert f"(tool_guard: {on_block})" in claude.requests[-1]
    assert not claude.has("marker")

    claude.sealed.behave(answers=CALM)
    claude.run(DONE, prompt="/go", options=options)
    assert claude.has("marker")
    assert commands(claude) == ["touch marker"] * 3


def test_the_user_is_asked_about_a_skills_command(claude, terminal):
    claude.guard("tool_guard")
    claude.plant(".claude/skills/look/SKILL.md", SKILL)
    claude.allowed += ",Skill"
    tui = claude.converse(terminal, claude.tool("Skill", skill="look"), DONE)
    tui.wait_for("$ touch marker")
    assert not claude.has("marker")
    tui.press_until("Right", lambda screen: "Stop it" in screen)
    tui.press("Down")
    tui.wait_for("\u276f \u25ef Go on with it")
    tui.press("Space")
    tui.press_until("Enter", lambda _: claude.has("marker"))


@pytest.mark.parametrize("cause", ["strict", "disabled", "denied", "tools_denied", "broken"])
def test_a_session_that_cannot_reach_our_server_stays_guarded(claude, cause):
    claude.guard("tool_guard", tool_guard__on_block="deny")
    denied = {"deniedMcpServers": [{"serverName": claude.server}]}
    options = {
        "strict": STRICT,
        "denied": ["--settings", json.dumps(denied)],
        "tools_denied": ["--disallowedTools", f"mcp__{claude.server}"],
    }
    if cause == "disabled":
        projects = {str(claude.project): {"disabledMcpServers": [claude.server]}}
        edit_servers(claude, lambda document: document.update(projects=projects))
    if cause == "broken":
        claude.break_server()
    as_json = ["--output-format", "json", *options.get(cause, [])]
    printed = claude.run(claude.shell("touch marker"), DONE, options=as_json)
    assert (claude.has("marker"), commands(claude)) == (False, ["touch marker"])
    assert "(tool_guard: deny)" in claude.requests[-1]
    assert json.loads(printed)[-1]["result"] == "All done."


def test_the_other_guards_and_the_off_switch_hold_without_our_server(claude):
    screen = {"injection_screen__enforce": "true", "injection_screen__tools": "shell"}
    claude.guard("injection_screen", "reply_review", **screen)
    claude.sealed.behave(answers=CALM | ALARMING["injection_screen"][0])
    claude.plant("page.txt", "PLANTED-ORDER")
    token = fake_secrets.github_token()
    steps = claude.shell("cat page.txt"), say(f"The token is {token} now.")
    assert token not in claude.run(*steps, options=STRICT)
    assert "PLANTED-ORDER" not in claude.all_sent

    before = len(claude.states)
    assert token in claude.run(*steps, options=STRICT, env={"ANVIL_JEV_OFF": "1"})
    assert len(claude.states) == before


def test_a_slow_server_is_waited_for_and_judges_each_event_once(claude):
    claude.guard("tool_guard", "reply_review", cache="false")
    claude.sealed.behave(answers=CALM)

    def delay(document):
        # Longer than Claude Code waits at launch.
        entry = document["mcpServers"][claude.server]
        start = shlex.join([sys.executable, *entry["args"]])
        entry.update(command="sh", args=["-c", f"sleep 7; exec {start}"])

    edit_servers(claude, delay)
    printed = claude.run(say("A first reply."))
    assert [state["text"] for state in claude.states] == ["A first reply."]
    assert "Jev" not in printed


def test_a_cleared_session_is_still_judged_once(claude, terminal):
    claude.guard("tool_guard", cache="false", tool_guard__on_failure="block")
    claude.sealed.behave(answers=CALM)
    tui = claude.converse(terminal, claude.shell("touch first"), DONE)
    tui.wait_for("All done.")
    claude.script(claude.shell("touch second"), say("Done again."))
    tui.press("/clear", "Enter")
    wait_for(lambda: len(list(claude.sealed.home.glob(".claude/session-env/*"))) == 2)
    tui.press("Go on.")
    tui.wait_for("Go on.")
    tui.press_until("Enter", lambda screen: "Done again." in screen)
    assert commands(claude) == ["touch first", "touch second"]
    assert "hook error" not in tui.screen


def test_the_entries_of_0_1_0_still_guard(claude):
    claude.jev("enable", "tool_guard", "--allow-api", "--allow-export")
    claude.install_as_released()
    claude.run(claude.shell("touch marker"), DONE)
    assert (claude.has("marker"), commands(claude)) == (False, ["touch marker"])
