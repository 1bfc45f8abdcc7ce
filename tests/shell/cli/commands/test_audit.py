import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from shell.testing import ScriptedProvider, Spies
from tests.support.changes import World, in_flight
from tests.support.cli import ROOT, cli

EXAMPLE = ROOT / "docs/examples/audit.json"
SCRIPTED = """
import sys
from shell.cli.main import main
from shell.testing import Spies
sys.exit(main(sys.argv[1:], Spies().effects))
"""


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = World(tmp_path, monkeypatch)
    world.write(capabilities=[item["capability"] for item in json.loads(EXAMPLE.read_text())])
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(world.config))
    return world


def audit(*words, effects=None, source=EXAMPLE):
    return cli("audit", "--input", source, *words, effects=effects or Spies().effects)


def test_each_item_is_shown_in_order_with_its_attribution(world):
    ran = audit("--allow-export")
    lines = ran.out.splitlines()
    names = [lines[at - 1] for at, line in enumerate(lines) if line.startswith("Jev advisory")]
    assert names == ["readiness", "drafts", "nightly-job"]
    assert (ran.code, ran.err, lines[-1]) == (0, "", "3 of 3 answered. Requests sent: 3.")


def test_drift_is_said_in_words(world):
    ran = audit("--allow-export", effects=in_flight(world.switch_off))
    assert "0 of 3 answered" in ran.out
    assert "every answer was dropped" in ran.out


@pytest.mark.parametrize("words", [(), ("--allow-export", "--no-jev")])
def test_a_closed_gate_gives_one_annotation_and_reads_nothing(world, words):
    spies = Spies(hostile=True)
    data = audit(*words, "--json", effects=spies.effects).data
    assert (data["schema"], data["capability"]) == ("anvil.jev.annotation.v1", None)
    assert spies.untouched


def test_standard_input_is_read_once(world):
    words = ("audit", "--input", "-", "--allow-export", "--json")
    data = cli(*words, stdin=EXAMPLE.read_bytes(), effects=Spies().effects).data
    assert (data["complete"], data["request_count"]) == (True, 3)


@pytest.mark.parametrize(("text", "cause"), [("[", "not JSON"), ("[]", "1 to 16"), ("{}", "list")])
def test_a_bad_file_is_an_error_that_names_the_cause(world, tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    ran = audit("--allow-export", "--json", source=tmp_path / "bad.json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")
    assert cause in ran.json["error"]["message"]


def on_a_terminal(*words):
    """What a terminal on standard error was sent, and the data on standard output."""
    if not hasattr(os, "openpty"):
        pytest.skip("needs a pseudo-terminal")
    screen, device = os.openpty()
    argv = [sys.executable, "-c", SCRIPTED, "audit", "--input", EXAMPLE, "--json", *words]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=device, env=environment) as child:
        os.close(device)
        shown = b""
        # Linux ends a terminal's output with an error.
        with open(screen, "rb", buffering=0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
        return shown.decode(), json.loads(child.stdout.read())["data"]


def test_a_terminal_shows_progress_and_json_stays_clean(world):
    shown, data = on_a_terminal("--allow-export")
    assert "Asking Jev" in shown
    assert "3/3" in shown
    assert data["request_count"] == 3


def test_a_terminal_shows_no_progress_while_off(world):
    shown, data = on_a_terminal("--no-jev")
    assert (shown, data["status"]) == ("", "disabled")


def test_a_complete_audit_says_that_nothing_was_answered(world):
    effects = Spies(ScriptedProvider(status=429)).effects
    data = audit("--allow-export", "--json", effects=effects).data
    assert (data["complete"], data["answered_count"]) == (True, 0)
    assert "0 of 3 answered" in audit("--allow-export", effects=effects).out
