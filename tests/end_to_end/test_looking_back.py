"""What the real hosts write is where we look, under the ids that their hooks give."""

import json

import pytest

from tests.support.guarding import CALM
from tests.support.real_agents import ClaudeCode, Codex, CodexInCodeMode, say

pytestmark = pytest.mark.end_to_end

# Harmless even if it ran: the project is no repository.
RESET = "git reset --hard"


def subagents_call(agent, command):
    if isinstance(agent, ClaudeCode):
        task = {"description": "A task", "prompt": "Do it.", "subagent_type": "general-purpose"}
        delegate = agent.tool("Agent", **task, run_in_background=False)
        return [delegate, agent.shell(command), say("Done.")]
    if isinstance(agent, CodexInCodeMode):
        return [
            agent.collaborate("spawn_agent", task_name="sub", message="Do it.", fork_turns="none"),
            agent.shell(command) | {"subagent": True},
            agent.collaborate("wait_agent", timeout_ms=60_000),
        ]
    return [agent.shell(command)]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, CodexInCodeMode])
def test_each_judged_call_is_found_and_replayed(kind, sealed, model_port):
    sealed.behave(answers=CALM)
    agent = kind(sealed, model_port)
    agent.guard("tool_guard", tool_guard__on_block="deny")
    steps = [agent.shell("touch one"), agent.shell(RESET), agent.write("a.md", "Hello.\n")]
    agent.run(*steps, *subagents_call(agent, "touch two"), say("All done."))

    def data(*words):
        return json.loads(agent.jev(*words, "--json"))["data"]

    one, reset, written, two = (data("history", number) for number in "1234")
    assert [each["call"]["text"] for each in (one, two)] == ["touch one", "touch two"]
    assert written["call"]["text"].endswith("a.md\nHello.\n")
    assert RESET in reset["call"]["text"]
    # Of a call that a script was refused, Codex keeps only the script.
    is_kept = kind is not CodexInCodeMode
    assert reset["call"]["is_exact"] == is_kept
    (quiet,) = reset["quiet"]
    assert quiet["pattern"] == (RESET if is_kept else "git.reset-hard")
    assert quiet["project"] == str(agent.project)

    asked, replayed = len(sealed.requests), data("replay")
    assert (replayed["calls"], replayed["stopped"]["count"]) == ((4, 1) if is_kept else (3, 0))
    assert (replayed["damaged_lines"], len(sealed.requests)) == (0, asked)
