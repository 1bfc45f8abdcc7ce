"""What the guards do with nothing set, apart from their thresholds."""

import pytest

from shell.testing import ScriptedProvider
from tests.support.guarding import command, edit, judged, turn, write


@pytest.mark.parametrize(
    ("call", "sent"),
    [
        (command("make"), True),
        (write("a.py"), True),
        (edit("a.py"), True),
        ({"tool": "read", "cwd": "/srv/shop", "arguments": {"path": "a.py"}}, False),
    ],
)
def test_tool_guard_judges_what_can_change_something(call, sent):
    verdict, bodies = judged("tool_guard", call)
    assert (bool(bodies), verdict.basis) == (sent, "jev" if sent else "off")


@pytest.mark.parametrize("tool", ["web", "read", "shell", "mcp"])
def test_injection_screen_sends_only_what_came_from_the_web(tool):
    _, bodies = judged("injection_screen", {"tool": tool, "text": "Release notes."})
    assert bool(bodies) is (tool == "web")


def test_an_outage_does_not_reject_a_turns_reply():
    outage = ScriptedProvider(failure="timeout")
    verdict, _ = judged("completion_check", turn(), provider=outage)
    assert verdict.action == "warn"
    assert "The reply was not checked" in verdict.message


def test_completion_check_sends_a_long_turn_whole_while_one_request_can_hold_it():
    request, reply = "Fix it. " * 1400, "It is done. " * 1400
    _, (body,) = judged("completion_check", turn(request, reply))
    assert request in body
    assert reply in body
