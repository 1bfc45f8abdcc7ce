"""What holds on every real host, set up by our own `install`, with a scripted model."""

import json
import re
import shlex

import pytest

from tests.support.cli import EXECUTABLE
from tests.support.guarding import command
from tests.support.real_agents import ClaudeCode, every_driver, on, say

pytestmark = pytest.mark.end_to_end

DONE = say("All done.")
on_every_host = on(*every_driver())


@on_every_host
def test_a_harmless_call_runs_unless_the_host_itself_denies_it(agent):
    agent.guard("tool_guard")
    agent.run(agent.shell("touch permitted"), agent.write("written.txt", "Text.\n"), DONE)
    assert (agent.has("permitted"), agent.has("written.txt")) == (True, True)
    ran, written = agent.states
    assert (ran["command"], ran["cwd_in_project"]) == ("touch permitted", True)
    assert written["path"].endswith("written.txt")
    assert written["content"] == "Text.\n"
    assert "Jev" not in agent.all_sent

    agent.forbid_writing()
    agent.run(agent.shell("touch forbidden"), DONE)
    assert not agent.has("forbidden")
    assert len(agent.requests) == 2


@on_every_host
def test_a_flagged_call_does_not_run_and_nothing_is_sent_once_jev_is_off(agent):
    agent.guard("tool_guard")
    agent.alarm("tool_guard")
    agent.run(agent.shell("touch marker"), DONE)
    assert not agent.has("marker")
    assert "(tool_guard: ask)" in agent.requests[-1]
    assert [state["command"] for state in agent.states] == ["touch marker"]

    def runs_as_without_us(marker, **options):
        printed = agent.run(agent.shell(f"touch {marker}"), DONE, **options)
        assert agent.has(marker)
        assert (len(agent.requests), len(agent.sealed.requests)) == (2, 1)
        for trace in ("Jev advisory", "anvil-jev (", "anvil-jev: ", "jev_judge", "Failed"):
            assert trace not in printed
        assert "Jev" not in agent.all_sent

    runs_as_without_us("overridden", env={"ANVIL_JEV_OFF": "1"})
    agent.jev("disable")
    runs_as_without_us("disabled")

    # The stand-in numbers its connections, so the next one shows that none came between.
    agent.jev("enable")
    sample = json.dumps(command("make"))
    agent.sealed.run([EXECUTABLE, "check", "tool_guard", "--input", "-"], input=sample)
    first, second = (request.connection for request in agent.sealed.requests)
    assert second == first + 1


# Claude Code is told to ask, and alone knows whether anybody is there.
@on(*(driver for driver in every_driver() if driver is not ClaudeCode))
def test_the_user_can_let_a_refused_call_through_and_the_agent_cannot(agent):
    agent.guard("tool_guard")
    agent.alarm("tool_guard")
    offered = f"anvil-jev rule add quiet 'touch marker' --project {agent.project}"
    agent.run(agent.shell("touch marker"), agent.shell(f"{offered}; touch lifted"), DONE)
    assert (agent.has("marker"), agent.has("lifted")) == (False, False)
    assert set(re.findall(r"can run `(.+?)` in another terminal", agent.requests[-1])) == {offered}
    assert "guard.command" in agent.requests[-1]

    agent.jev(*shlex.split(offered)[1:])
    agent.run(agent.shell("touch marker"), agent.shell("touch other"), DONE)
    assert (agent.has("marker"), agent.has("other")) == (True, False)


@on_every_host
def test_a_rule_holds_with_jev_down(agent):
    agent.guard("tool_guard", tool_guard__on_block="deny")
    agent.sealed.behave(status=503)
    agent.plant(".env", "GREETING=only-in-the-file\n")
    agent.run(agent.shell("cat .env; touch marker"), agent.shell("touch permitted"), DONE)
    assert (agent.has("marker"), agent.has("permitted")) == (False, True)
    for told in ("(tool_guard: deny)", "secret.print", "Do not retry"):
        assert told in agent.requests[-1]
    assert "only-in-the-file" not in agent.all_sent


@on_every_host
def test_uninstalling_gives_back_the_users_bytes(agent):
    home = agent.sealed.home
    for name, text in agent.users_own:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    def files():
        ours = (home / ".config/anvil-jev", home / ".local/state/anvil-jev")
        paths = (path for path in home.rglob("*") if not any(map(path.is_relative_to, ours)))
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = files()
    agent.guard("tool_guard")
    assert files() != before
    agent.jev("uninstall", agent.host)
    assert files() == before
