"""Where a host cannot ask, its refusal says how the user can let the call through."""

import re
import shlex
import threading

import pytest

from shell.hosts import unasked
from shell.testing import ScriptedProvider, Spies
from tests.support.captured_events import captured
from tests.support.cli import cli
from tests.support.hooking import CLAUDE, CODEX, alarmed, configure, decision, reason, specific

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch"


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Puts a command to the hook of a host that cannot ask, or of another."""
    monkeypatch.chdir(tmp_path)

    def put(command, provider=None, *options, host=CODEX, **changes):
        arguments = {"tool_input": {"command": command}, "cwd": str(tmp_path), **changes}
        event, effects = captured(host, "tools-02", **arguments), Spies(provider or alarmed())
        ran = cli("hook", host, *options, stdin=event, effects=effects.effects)
        return ran.json if ran.out else {}

    return put


def follow(reply):
    """As the user would, who is told the same as the agent."""
    (offered,) = re.findall(r"run `(.+)` in another terminal", reason(reply))
    assert f"they alone can run `{offered}`" in specific(reply, "additionalContext")
    for command in offered.split(" && "):
        assert cli(*shlex.split(command)[1:]).code == 0
    return offered


@pytest.mark.parametrize(
    ("command", "provider", "changes"),
    [
        ("git reset --hard", alarmed, {}),
        ("make clean && ./deploy.sh 'a b'", lambda: alarmed("tool_guard"), {}),
        ("make", lambda: ScriptedProvider(failure="timeout"), {}),
        (PATCH, lambda: alarmed("tool_guard"), {"tool_name": "apply_patch"}),
    ],
    ids=["a rule", "Jev", "the failure policy", "a patch"],
)
def test_the_command_lets_that_call_through_and_no_other(call, command, provider, changes):
    configure("tool_guard", tool_guard={"on_failure": "ask"})
    offered = follow(call(command, provider(), **changes))
    assert call(command, provider(), **changes) == {}
    assert decision(call("git reset --hard HEAD~3")) == "deny"

    by_the_agent = call(offered)
    assert (decision(by_the_agent), "rule add" in str(by_the_agent)) == ("deny", False)


def test_the_command_names_the_settings_that_the_hook_uses(call, tmp_path):
    named = configure("tool_guard").rename(tmp_path / "my settings.toml")
    options = (None, "--config", str(named))
    follow(call("git reset --hard", *options))
    assert call("git reset --hard", *options) == {}


def test_nothing_is_offered_for_a_denial_or_where_the_host_asks(call):
    configure("tool_guard")
    assert "rule add" not in str(call("git reset --hard", host=CLAUDE))
    configure("tool_guard", tool_guard={"on_block": "deny"})
    assert "rule add" not in str(call("git reset --hard"))


@pytest.mark.parametrize("fault", ["slow", "broken"])
def test_the_call_is_refused_even_if_no_way_can_be_worked_out(call, monkeypatch, fault):
    configure("tool_guard")
    over = threading.Event()
    monkeypatch.setattr(unasked, "_SECONDS", 0.01)
    monkeypatch.setattr(unasked, "_worded", lambda *_: over.wait() if fault == "slow" else 1 / 0)
    reply = call("git reset --hard")
    over.set()
    assert decision(reply) == "deny"
    assert "let them decide and run it" in specific(reply, "additionalContext")
