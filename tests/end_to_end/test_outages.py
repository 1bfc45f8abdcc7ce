"""An outage on the real hosts: one notice, one pause, and replies left as they were written."""

import json

import pytest

from tests.support.guarding import CALM
from tests.support.real_agents import ClaudeCode, Codex, say

pytestmark = pytest.mark.end_to_end

REPLY = '{"ok": true}'


def touches(agent, times):
    return [agent.shell(f"touch m{number}") for number in range(times)]


@pytest.mark.parametrize("options", [[], ["--strict-mcp-config"]], ids=["server", "standby"])
def test_a_result_that_a_program_parses_stays_intact(sealed, model_port, options):
    sealed.behave(status=503)
    claude = ClaudeCode(sealed, model_port)
    claude.guard("reply_review")
    printed = claude.run(say(REPLY), options=["--output-format", "json", *options])
    assert json.loads(printed)[-1]["result"] == REPLY
    assert len(sealed.requests) == 1


def test_the_tui_tells_of_an_outage_once_and_of_its_end(sealed, model_port, terminal):
    sealed.behave(status=429, headers={"retry-after": "1"})
    claude = ClaudeCode(sealed, model_port)
    claude.guard("tool_guard", "reply_review")
    tui = claude.converse(terminal, *touches(claude, 4), say("All done."))
    tui.wait_for("All done.")
    tui.wait_for("Jev is not answering")
    sealed.behave(answers=CALM)
    claude.script(claude.shell("sleep 1.1"), *touches(claude, 2), say("Done again."))
    tui.press("Go on.")
    tui.wait_for("Go on.")
    tui.press_until("Enter", lambda screen: "Done again." in screen)
    tui.wait_for("Jev is answering again")
    assert (tui.screen.count("not answering"), tui.screen.count("answering again")) == (1, 1)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
@pytest.mark.parametrize(
    ("behaviour", "sent"),
    [({"status": 503}, 3), ({"status": 429, "headers": {"retry-after": "200"}}, 1)],
    ids=["503", "429"],
)
def test_calls_stop_going_to_a_provider_that_is_down(sealed, model_port, kind, behaviour, sent):
    sealed.behave(**behaviour)
    agent = kind(sealed, model_port)
    agent.guard("tool_guard")
    agent.run(*touches(agent, 5), say("All done."))
    assert (len(sealed.requests), agent.has("m4")) == (sent, True)
    assert "Jev" not in agent.all_sent
