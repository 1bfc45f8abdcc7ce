"""Interactive Codex, whose shared daemon would give each session an earlier one's environment."""

import json

import pytest

from tests.support import pinned_hosts
from tests.support.cli import EXECUTABLE
from tests.support.guarding import CALM
from tests.support.real_agents import CodexInCodeMode, say
from tests.support.standin import DUMMY_KEY

pytestmark = pytest.mark.end_to_end

OFF = {"ANVIL_JEV_OFF": "1"}
TOLD = "Codex's shared daemon overrides"


@pytest.fixture
def codex(sealed, model_port):
    sealed.behave(answers=CALM)
    return CodexInCodeMode(sealed, model_port)


def session(codex, terminal, command, env=None):
    """Runs `command` in a session of its own, trusting our hooks as a user would."""
    tui = codex.converse(terminal, codex.shell(command), say("All done."), env=env)
    if tui.wait_for("Trust all", "All done.") == "Trust all":
        tui.press_until("2", lambda screen: "› 2." in screen)
        tui.press_until("Enter", lambda screen: "Trust all" not in screen)
    tui.wait_for("Worked for")
    screen = tui.screen
    tui.press_until("C-d", lambda screen: "[exited]" in screen)
    return screen


def sent(codex):
    return [
        (each.json["state"]["command"], each.headers["authorization"].removeprefix("Bearer "))
        for each in codex.sealed.requests
    ]


def doctor(codex):
    report = codex.sealed.run([EXECUTABLE, "doctor", "--json"]).stdout
    return json.dumps(json.loads(report)["data"])


def test_each_session_has_its_own_off_switch_and_key(codex, terminal):
    codex.guard("tool_guard")
    assert "Jev" not in session(codex, terminal, "touch first", OFF)
    session(codex, terminal, "touch second")
    assert "Jev" not in session(codex, terminal, "touch third", OFF)
    assert "No API key" not in session(
        codex, terminal, "touch new", {"TYPESAFE_API_KEY": "dummy-2"}
    )
    keyless = session(codex, terminal, "touch keyless", {"TYPESAFE_API_KEY": ""})
    assert "Jev cannot be asked" in keyless
    assert sent(codex) == [("touch second", DUMMY_KEY), ("touch new", "dummy-2")]
    assert all(map(codex.has, ["first", "second", "third", "new", "keyless"]))
    assert "daemon" not in doctor(codex)


def test_a_daemon_from_0_1_0_sends_nothing_and_says_so_until_it_is_stopped(codex, terminal):
    codex.jev("enable", "tool_guard", "--allow-api", "--allow-export")
    codex.install_as_released()
    assert "Codex starts a shared daemon" in doctor(codex)
    assert TOLD in session(codex, terminal, "touch first")
    session(codex, terminal, "touch second", OFF)

    assert "codex app-server daemon stop" in codex.jev("install", "codex")
    assert "Codex starts a shared daemon" not in doctor(codex)
    assert "Codex is running a shared daemon" in doctor(codex)
    assert TOLD in session(codex, terminal, "touch third")
    assert sent(codex) == []

    stop = [pinned_hosts.executable("codex"), "app-server", "daemon", "stop"]
    terminal(stop, codex.project, {}).wait_for("[exited]")
    assert "daemon" not in doctor(codex)
    assert TOLD not in session(codex, terminal, "touch fourth")
    assert sent(codex) == [("touch fourth", DUMMY_KEY)]


def test_a_daemon_that_the_user_turned_back_on_keeps_the_local_rules(codex, terminal):
    codex.guard("tool_guard", tool_guard__on_block="deny")
    enable = [pinned_hosts.executable("codex"), "features", "enable", "daemon_auto_start"]
    assert codex.sealed.run(enable).returncode == 0
    assert "Codex starts a shared daemon" in doctor(codex)
    session(codex, terminal, "touch first", OFF)

    secrets = codex.plant(".env", "A=0\n")
    tui = codex.converse(terminal, codex.write(".env", "A=1\n"), say("All done."))
    tui.wait_for("anvil-jev (tool_guard: ")
    tui.wait_for(TOLD)
    assert (secrets.read_text(), sent(codex)) == ("A=0\n", [])

    codex.jev("uninstall", "codex")
    assert "daemon_auto_start = true\n" in (codex.sealed.home / codex.servers).read_text()
