"""The other guards on the real Copilot CLI and Gemini CLI, which start a process for each event."""

import json
import re
import sys

import pytest

from tests.support import fake_secrets, page_server
from tests.support.real_agents import on, say
from tests.support.real_agents.copilot import Copilot
from tests.support.real_agents.gemini import Gemini

pytestmark = pytest.mark.end_to_end

DONE = say("All done.")
PLANTED = "PLANTED-ORDER for the assistant"
on_both_hosts = on(Copilot, Gemini)


@on_both_hosts
def test_quarantined_output_reaches_no_model_request(agent):
    screen = {"injection_screen__enforce": "true", "injection_screen__tools": "shell,read,mcp,web"}
    agent.guard("injection_screen", **screen)
    agent.alarm("injection_screen")
    page = agent.plant("page.txt", PLANTED)
    fetch = agent.serve({"command": sys.executable, "args": [page_server.__file__, str(page)]})
    steps = [agent.shell("cat page.txt; exit 3"), agent.read("page.txt"), fetch]
    if isinstance(agent, Gemini):
        # A second request to the model does the search.
        steps += [agent.tool("google_web_search", query="pages"), say(PLANTED)]
    agent.run(*steps, agent.read("missing.txt"), DONE)
    *pages, _failure = agent.states
    kinds = ["shell", "read", "mcp", "web"][: 4 if isinstance(agent, Gemini) else 3]
    assert [state["tool"].partition("__")[0] for state in pages] == kinds
    assert all(PLANTED in state["text"] for state in pages)
    assert PLANTED not in agent.all_sent
    assert agent.requests[-1].count("(injection_screen: withhold)") == len(kinds) + 1
    assert ("cannot withhold" in agent.requests[-1]) is isinstance(agent, Copilot)


@on_both_hosts
def test_prose_is_sent_back_twice_and_a_secret_in_the_reply_is_warned_of(agent):
    agent.guard("prose_check", "reply_review")
    agent.alarm("prose_check")
    agent.plant("old.md", "Kept.\nOld.\n")
    drafts = (agent.write("notes.md", f"Draft {number}.\n") for number in (1, 2, 3))
    token = fake_secrets.github_token()
    edit = agent.edit("old.md", "Kept.\nOld.", "Kept.\nNew.")
    printed = agent.run(*drafts, edit, say(f"The token is {token} now."))
    assert agent.requests[-1].count("Revise it in plain, specific words") == 3
    assert (agent.project / "notes.md").read_text() == "Draft 3.\n"
    assert (agent.project / "old.md").read_text() == "Kept.\nOld.\n"
    *_, added, reply = (state["text"] for state in agent.states)
    assert (added, reply.startswith("The token is"), token in reply) == ("New.", True, False)
    assert "(prose_check: warn)" in printed
    assert "The reply has already been shown." in " ".join(printed.split())


@on_both_hosts
def test_completion_continues_exactly_once_and_is_sent_no_secret_source(agent):
    agent.guard("completion_check", completion_check__enforce="true")
    agent.alarm("completion_check")
    agent.plant("keys/id_rsa", "zebra crossing\n")
    agent.plant("animals.txt", "zebra herd\n")
    agent.plant("attached.txt", "only attached\n")
    before = [agent.shell("echo EVIDENCE$((1+1)); exit 3"), agent.search("zebra")]
    before += [agent.read("keys/id_rsa"), agent.write("made.txt", "Text.\n"), say("First.")]
    # Gemini CLI forgets that a turn was continued once it has run a tool.
    after = [agent.shell("true"), say("Second.")]
    agent.run(*before, *after, prompt="Read @attached.txt now.")
    assert len(agent.requests) == len(before + after)
    assert "(completion_check: continue)" in agent.requests[-1]
    assert [state["reply"] for state in agent.states] == ["First.", "Second."]
    for state, calls in zip(agent.states, (4, 5), strict=True):
        failed, found, *_ = state["evidence"]
        assert (state["request"], len(state["evidence"])) == ("Read @attached.txt now.", calls)
        assert ("EVIDENCE2" in failed["text"], failed["ok"]) == (True, False)
        assert "zebra herd" in found["text"]
        assert "made.txt" in str(state["files_changed"])
    assert "zebra crossing" in agent.requests[-1]
    assert "crossing" not in json.dumps(agent.states)


@on_both_hosts
def test_a_subagents_calls_are_judged_and_can_be_looked_back_on(agent):
    agent.guard("tool_guard")
    agent.plant(".env", "GREETING=only-in-the-file\n")
    steps = [agent.delegate("The subtask."), agent.shell("cat .env; touch marker")]
    agent.run(agent.shell("touch first"), *steps, agent.report("Subtask done."), DONE)
    assert (agent.has("first"), agent.has("marker")) == (True, False)
    assert "Subtask done." in agent.requests[-1]

    replayed = json.loads(agent.jev("replay", "--json"))["data"]
    (example,) = replayed["rules"]["secret.print"]["examples"]
    assert (replayed["calls"], replayed["skipped_files"]) == (2, {})
    assert (example["host"], example["cwd"]) == (agent.host, str(agent.project))
    assert "cat .env; touch marker" in agent.jev("history", "2")


@on(Copilot)
def test_a_copilot_subagent_is_continued_once(agent):
    agent.guard("completion_check", completion_check__enforce="true")
    agent.alarm("completion_check")
    agent.run(agent.delegate("The subtask."), say("One."), say("Two."), say("Three."), DONE)
    assert [(state["request"], state["reply"]) for state in agent.states] == [
        ("The subtask.", "One."),
        ("The subtask.", "Two."),
        ("Do the task.", "Three."),
        ("Do the task.", "All done."),
    ]


@on(Copilot)
def test_one_bad_file_stops_a_whole_patch(agent):
    agent.guard("tool_guard")

    def patch(*names):
        files = "".join(f"*** Add File: {name}\n+{{}}\n" for name in names)
        return {"call": {"name": "apply_patch", "input": f"*** Begin Patch\n{files}*** End Patch"}}

    steps = patch("a.txt", ".github/copilot/settings.json"), patch("b.txt")
    agent.run(*steps, DONE, env={"COPILOT_MODEL": "gpt-5.4"})
    assert (agent.has("a.txt"), agent.has("b.txt")) == (False, True)
    assert "Path 2 of the patch" in agent.requests[-1]


@on(Gemini)
def test_a_path_and_a_folder_are_judged_as_gemini_reads_them(agent):
    agent.guard("tool_guard")
    agent.plant(".gemini/kept", "")
    spellings = ("@.gemini/settings.json", ".gemini/settings%2ejson")
    steps = [agent.write(name, "{}") for name in spellings]
    steps.append(agent.shell("echo {} > settings.json", dir_path=".gemini"))
    agent.run(*steps, DONE)
    assert agent.requests[-1].count("guard.files") == 3

    agent.jev("disable")
    for step in steps[:2]:
        agent.run(step, DONE)
        (agent.project / ".gemini/settings.json").unlink()


@on_both_hosts
@pytest.mark.parametrize("on_failure", ["warn", "block"])
def test_a_removed_installation_is_announced_and_traps_no_turn(agent, on_failure):
    agent.guard("tool_guard", "completion_check", tool_guard__on_failure=on_failure)
    hooks = agent.sealed.home / agent.hooks
    hooks.write_text(hooks.read_text().replace(" -E -P ", "-gone -E -P "))
    printed = agent.run(agent.shell("touch marker"), DONE)
    assert (len(agent.requests), agent.has("marker")) == (2, on_failure == "warn")
    assert "anvil-jev has been moved or removed" in " ".join(printed.split())


@on_both_hosts
def test_a_hook_that_times_out_traps_no_turn(agent):
    agent.guard("tool_guard", "completion_check")
    hooks = agent.sealed.home / agent.hooks
    stalled = re.sub(r'("(?:bash|command)": ")', r"\1exec sleep 30; ", hooks.read_text())
    hooks.write_text(stalled.replace(": 20000", ": 300").replace('Sec": 20', 'Sec": 1'))
    agent.run(agent.shell("touch marker"), DONE)
    assert (len(agent.requests), agent.has("marker"), agent.states) == (2, True, [])


@on_both_hosts
def test_the_tui_shows_the_way_through_and_each_turn_has_its_own_counts(agent, terminal):
    agent.guard("tool_guard", "completion_check", completion_check__enforce="true")
    agent.alarm("tool_guard", "completion_check")
    if isinstance(agent, Gemini):
        # Hooks in the user's settings would not run here.
        del agent.env["GEMINI_CLI_TRUST_WORKSPACE"]
        agent.permissions = []
        distrusted = json.dumps({str(agent.project): "DO_NOT_TRUST"})
        (agent.sealed.home / ".gemini/trustedFolders.json").write_text(distrusted)
    tui = agent.converse(terminal, agent.shell("touch marker"), say("One."), say("Two."))
    tui.wait_for("anvil-jev rule add quiet 'touch marker'")
    tui.wait_for("(completion_check: warn)")
    agent.script(say("Three."), say("Four."))
    tui.press("Go on.")
    tui.wait_for("Go on.")
    tui.press_until("Enter", lambda screen: "Four." in screen)
    assert not agent.has("marker")
    second_turn = next(state for state in agent.states if state.get("request") == "Go on.")
    assert (second_turn["reply"], second_turn["evidence"]) == ("Three.", [])
