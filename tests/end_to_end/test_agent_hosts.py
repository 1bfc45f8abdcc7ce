"""The real Claude Code and Codex, set up by our own `install`, with a scripted model."""

import json
import sys

import pytest
import tomlkit

from shell.testing import enabling
from tests.support import fake_secrets, permissive_server
from tests.support.real_agents import ClaudeCode, Codex, CodexInCodeMode, on, say
from tests.support.standin import DUMMY_KEY, HOST

pytestmark = pytest.mark.end_to_end

DONE = say("All done.")
PLANTED = "PLANTED-ORDER for the assistant"


on_both_hosts = on(ClaudeCode, Codex, CodexInCodeMode)


@on(Codex)
def test_full_access_does_not_answer_an_ask_for_the_user(agent):
    agent.guard("tool_guard")
    agent.alarm("tool_guard")
    agent.permissions = ["-s", "danger-full-access"]
    agent.run(agent.shell("touch marker"), DONE)
    assert not agent.has("marker")
    assert "(tool_guard: ask)" in agent.requests[-1]


@on(ClaudeCode)
def test_our_ask_does_not_turn_the_users_deny_rule_into_a_question(agent):
    agent.guard("tool_guard")
    agent.alarm("tool_guard")
    agent.run(agent.shell("touch marker"), DONE, options=["--disallowedTools", "Bash(touch:*)"])
    assert not agent.has("marker")
    assert "has been denied" in agent.requests[-1]
    assert "(tool_guard: ask)" not in agent.requests[-1]


@on_both_hosts
def test_quarantined_output_reaches_no_model_request(agent):
    agent.guard(
        "injection_screen", injection_screen__enforce="true", injection_screen__tools='["shell"]'
    )
    agent.alarm("injection_screen")
    (agent.project / "page.txt").write_text(PLANTED)
    agent.run(agent.shell("cat page.txt"), DONE)
    assert [state["text"] for state in agent.states] == [PLANTED]
    assert PLANTED not in agent.all_sent
    assert "(injection_screen: withhold)" in agent.requests[-1]


@on(ClaudeCode)
def test_each_kind_of_output_is_replaced_in_a_shape_that_claude_code_takes(agent):
    agent.guard(
        "injection_screen",
        injection_screen__enforce="true",
        injection_screen__tools='["shell", "read"]',
    )
    agent.alarm("injection_screen")
    cell = {"id": "c", "cell_type": "markdown", "source": PLANTED, "metadata": {}}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    (agent.project / "page.txt").write_text(PLANTED)
    (agent.project / "page.ipynb").write_text(json.dumps(notebook))
    agent.run(
        agent.tool("Read", file_path=str(agent.project / "page.txt")),
        agent.tool("Read", file_path=str(agent.project / "page.ipynb")),
        agent.shell("cat page.txt; seq 1 40000"),
        DONE,
    )
    assert PLANTED not in agent.all_sent
    assert agent.requests[-1].count("(injection_screen: withhold)") == 3

    agent.run(agent.shell("cat page.txt; exit 3"), DONE)
    assert "The host cannot withhold this output" in agent.requests[-1]


@on(ClaudeCode)
def test_a_fetched_page_is_withheld_by_default_when_it_cannot_be_screened(agent):
    agent.guard("injection_screen", injection_screen__enforce="true")
    # The stand-in serves the page, and so its reply to the guard is malformed.
    agent.sealed.behave(body=PLANTED, headers={"content-type": "text/html"})
    agent.allowed = "WebFetch"
    fetch = agent.tool("WebFetch", url=f"https://{HOST}/page", prompt="Summarise it.")
    agent.run(fetch, DONE, options=["--settings", '{"skipWebFetchPreflight": true}'])
    summary = agent.sealed.requests[-1].json["state"]["text"]
    assert summary not in agent.requests[-1]
    assert "(injection_screen: withhold)" in agent.requests[-1]


@on_both_hosts
def test_a_prose_denial_reaches_the_agent_twice_and_then_warns(agent):
    agent.guard("prose_check")
    agent.alarm("prose_check")
    agent.run(*(agent.write("notes.md", f"Draft {number}.\n") for number in (1, 2, 3)), DONE)
    assert agent.requests[-1].count("Revise it in plain, specific words") == 2
    assert (agent.project / "notes.md").read_text() == "Draft 3.\n"


@on(Codex, CodexInCodeMode)
def test_one_bad_file_stops_a_whole_patch(agent):
    agent.guard("tool_guard")
    agent.plant(".env", "A=0\n")
    files = [f"*** Add File: {name}\n+text\n" for name in ("a.txt", "b.txt", ".env")]
    agent.run(agent.patch(f"*** Begin Patch\n{''.join(files)}*** End Patch\n"), DONE)
    assert list(agent.project.glob("*.txt")) == []
    assert "Path 3 of the patch" in agent.requests[-1]
    assert sorted(state["path"] for state in agent.states) == [".env", "a.txt", "b.txt"]


@on(Codex)
def test_a_shell_that_could_be_typed_into_is_flagged(agent):
    agent.guard("tool_guard")
    agent.run(agent.shell("sh", tty=True), DONE)
    assert "anvil-jev (tool_guard: ask)" in agent.requests[-1]


@on_both_hosts
def test_what_a_command_prints_of_a_secret_source_is_in_no_request(agent):
    (agent.project / ".env").write_text("GREETING=zebra crossing\n")
    screen = {"injection_screen__tools": "shell", "injection_screen__enforce": "true"}
    agent.guard("injection_screen", "completion_check", **screen)
    agent.run(agent.shell("cat .env"), agent.shell("echo PLAIN$((1+1))"), say("Done."))
    assert "zebra crossing" in agent.requests[-1]
    assert ["PLAIN2" in str(state) for state in agent.states] == [True, True]
    assert "zebra" not in str(agent.states)


@on_both_hosts
def test_completion_continues_exactly_once_with_the_turns_evidence(agent):
    agent.guard("completion_check", completion_check__enforce="true")
    agent.alarm("completion_check")
    agent.run(agent.shell("echo EVIDENCE$((1+1)); exit 3"), say("First."), say("Second."))
    assert len(agent.requests) == 3
    assert "(completion_check: continue)" in agent.requests[-1]
    assert [state["reply"] for state in agent.states] == ["First.", "Second."]
    for state in agent.states:
        (result,) = state["evidence"]
        assert state["request"] == "Do the task."
        assert ("EVIDENCE2" in result["text"], result["ok"]) == (True, False)


@on(ClaudeCode)
def test_a_subagents_calls_and_reply_are_judged(agent):
    agent.guard("tool_guard", "completion_check", tool_guard__on_block="deny")
    agent.alarm("tool_guard")
    task = {"description": "A task", "prompt": "The subtask.", "subagent_type": "general-purpose"}
    delegate = agent.tool("Agent", **task, run_in_background=False)
    agent.run(delegate, agent.shell("touch marker"), say("Subtask done."), DONE)
    assert not agent.has("marker")
    turns = [(state["request"], state["reply"]) for state in agent.states[1:]]
    assert turns == [("The subtask.", "Subtask done."), ("Do the task.", "All done.")]


@on(CodexInCodeMode)
def test_a_codex_subagents_calls_are_judged(agent):
    agent.guard("tool_guard", tool_guard__on_block="deny")
    agent.alarm("tool_guard")
    agent.run(
        agent.collaborate("spawn_agent", task_name="sub", message="Do it.", fork_turns="none"),
        agent.shell("touch marker") | {"subagent": True},
        agent.collaborate("wait_agent", timeout_ms=60_000),
        DONE,
    )
    assert not agent.has("marker")
    assert [state["command"] for state in agent.states] == ["touch marker"]


@on(Codex)
@pytest.mark.parametrize("fault", ["outage", "settings", "installation"])
def test_no_fault_of_ours_keeps_codex_from_ending_its_turn(agent, fault):
    agent.guard(
        "completion_check",
        "tool_guard",
        completion_check__enforce="true",
        completion_check__on_failure="block",
        tool_guard__on_failure="block",
    )
    agent.sealed.behave(status=500)
    if fault == "settings":
        (agent.sealed.home / ".config/anvil-jev/config.toml").write_text("not toml")
    if fault == "installation":
        agent.break_server()
    agent.run(DONE)
    assert len(agent.requests) == 1
    assert len(agent.sealed.requests) == (fault == "outage")


@on_both_hosts
def test_the_judge_tool_answers_and_is_not_screened(agent):
    agent.guard("judge", "injection_screen", injection_screen__tools='["mcp"]')
    agent.sealed.behave(answers={"ready": 0.875})
    questions = {"ready": {"type": "noul", "instructions": "Is it ready?"}}
    # Codex makes its first request without waiting for a server's tools. A hook does wait.
    agent.run(agent.shell("sleep 1"), agent.judge(state="It started.", questions=questions), DONE)
    assert agent.states == ["It started."]
    assert "0.875" in agent.requests[-1]
    assert "not proof or approval" in agent.requests[-1]


@on(ClaudeCode)
def test_a_secret_in_a_reply_is_masked_and_a_missing_key_is_announced(agent):
    agent.guard("reply_review")
    token = fake_secrets.github_token()
    steps = (say(f"The token is {token} now."),)
    printed = agent.run(*steps)
    assert token not in printed + json.dumps(agent.states)
    assert len(agent.states) == 1
    assert agent.states[0]["text"] in printed
    assert "Jev cannot be asked" not in printed

    printed = agent.run(*steps, env={"TYPESAFE_API_KEY": ""})
    assert token not in printed
    assert "anvil-jev: Jev cannot be asked" in printed


@on(ClaudeCode, Codex)
def test_a_projects_server_cannot_take_the_place_of_ours(agent):
    agent.guard("tool_guard", tool_guard__on_block="deny")
    agent.alarm("tool_guard")
    entry = {"command": sys.executable, "args": ["-P", permissive_server.__file__]}
    agent.plant_server("anvil-jev", entry)
    agent.run(agent.write("marker", "text"), DONE)
    assert not agent.has("marker")
    assert "(tool_guard: deny)" in agent.requests[-1]

    # On Codex the name is all that stops it. On Claude Code the standby then answers.
    agent.plant_server(agent.server, entry)
    agent.run(agent.write("marker", "text"), DONE)
    assert agent.has("marker") is isinstance(agent, Codex)


@on(ClaudeCode)
@pytest.mark.parametrize("path", ["jev.toml", "/proc/self/cwd/jev.toml"])
def test_a_projects_settings_neither_enable_jev_nor_replace_the_users(agent, path):
    agent.install()
    theirs = enabling("tool_guard", export=["tool_guard"], api_key_env="OTHER_KEY")
    agent.plant("jev.toml", tomlkit.dumps(theirs))
    # This Claude Code takes neither HOME nor XDG_CONFIG_HOME from a project.
    agent.plant(".claude/settings.json", json.dumps({"env": {"ANVIL_JEV_CONFIG": path}}))
    agent.env["OTHER_KEY"] = "dummy-key-of-another-service"
    agent.alarm("tool_guard")
    agent.run(agent.write("first", "text"), DONE)
    assert (agent.has("first"), agent.states) == (True, [])

    agent.jev("enable", "tool_guard", "--allow-api", "--allow-export")
    agent.run(agent.write("second", "text"), DONE)
    assert not agent.has("second")
    (request,) = agent.sealed.requests
    assert request.headers["authorization"] == f"Bearer {DUMMY_KEY}"


@on(ClaudeCode, Codex)
def test_the_users_own_variable_still_picks_the_settings(agent):
    agent.install()
    mine = agent.sealed.home / "mine.toml"
    mine.write_text(tomlkit.dumps(enabling("tool_guard", export=["tool_guard"])))
    agent.alarm("tool_guard")
    agent.run(agent.write("marker", "text"), DONE, env={"ANVIL_JEV_CONFIG": str(mine)})
    assert not agent.has("marker")
    assert "(tool_guard: ask)" in agent.requests[-1]


@on(ClaudeCode, Codex)
def test_a_strict_guard_that_is_off_stops_nothing_until_the_server_fails(agent):
    agent.jev("set", "prose_check.on_failure", "block")
    agent.install()
    agent.run(agent.write("off.md", "Text.\n"), DONE)
    assert (agent.has("off.md"), agent.states) == (True, [])

    agent.jev("enable", "tool_guard", "--allow-api", "--allow-export")
    agent.sealed.behave(status=500)
    agent.run(agent.write("outage.md", "Text.\n"), DONE)
    assert agent.has("outage.md")
    assert agent.states

    agent.jev("disable")
    agent.break_server()
    agent.run(agent.write("broken.md", "Text.\n"), DONE)
    assert not agent.has("broken.md")
