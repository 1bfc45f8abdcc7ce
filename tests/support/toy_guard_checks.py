"""Run by tests/test_toy_guard.py, against a copy of core that has the toy guard."""

import pytest

import shell
from core.panel import model
from core.panel.rows import rows_of
from core.panel.state import Assign
from core.protocol.answers import NoulAnswer
from core.qualification import thresholds
from shell.panel.commands import PanelCommands
from shell.settings import config_file
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli
from tests.support.hooking import CLAUDE, all_captured, hook

RUDE = {"rude": 0.8}


@pytest.fixture(autouse=True)
def enabled():
    return cli("enable", "toy_guard", "--allow-api", "--allow-export", effects=Spies().effects)


def action():
    effects = Spies(ScriptedProvider(RUDE)).effects
    return shell.check("toy_guard", {"tool": "web", "text": "Go away."}, effects=effects).action


def test_enable_and_status_say_what_it_sends(enabled):
    assert "toy_guard sends TypeSafe each page that is fetched." in enabled.out
    status = cli("status", "--json").data
    assert status["toy_guard"]["rudeness"] == 0.9
    assert status["hosts"][CLAUDE]["toy_guard"] == status["hosts"][CLAUDE]["injection_screen"]


def test_set_checks_a_value_and_check_follows_it():
    assert "from 0 to 1" in cli("set", "toy_guard.rudeness", "2").err
    assert action() == "none"
    assert cli("set", "toy_guard.rudeness", "0.5").code == 0
    assert action() == "withhold"


def test_the_panel_shows_its_rows_and_help():
    panel = model.opened(PanelCommands(config_file.path_of(None), Spies().effects).facts())
    rows = {row.key: row for row in rows_of(panel.facts, panel.unfolded) if "toy" in row.key}
    kinds = [row.kind for row in rows.values()]
    assert kinds == ["switch", "choice", "percent", "count", "choice", "list"]
    assert rows["toy_guard.rudeness"].help == "Withhold a page this likely to be rude."
    patience = model.updated(panel, selected="toy_guard.patience")
    assert model.press(patience, "left")[1] == Assign("toy_guard.patience", "2")
    assert model.press(patience, "right")[1] is None


def test_qualification_records_and_tries_its_threshold():
    recorded = thresholds.in_force("toy_guard", config_file.load(None).settings.unwrap().jev)
    tried = thresholds.parse_tried(["toy_guard.rudeness=0.5"], ["toy_guard"]).unwrap()
    answers = {"rude": NoulAnswer(0.8)}
    assert recorded == {"rudeness": 0.9}
    assert not thresholds.flags("toy_guard", answers, recorded)
    assert thresholds.flags("toy_guard", answers, tried["toy_guard"])


def test_a_hook_event_reaches_it_for_the_tools_that_it_selects():
    event = next(
        e
        for e in all_captured(CLAUDE).values()
        if e["hook_event_name"] == "PostToolUse" and e["tool_name"] == "Bash"
    )
    cli("set", "toy_guard.rudeness", "0.5")
    assert hook(CLAUDE, event, ScriptedProvider(RUDE)) == {}
    cli("set", "toy_guard.tools", "shell")
    assert "The page is rude." in str(hook(CLAUDE, event, ScriptedProvider(RUDE)))
