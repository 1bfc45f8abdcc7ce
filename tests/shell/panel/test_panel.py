"""The panel's commands on real files, and the real program in a pseudo-terminal."""

import os
import re
import subprocess
import sys
import threading
import time

import pytest
from returns.result import Success

import shell
from core.install.launch import Launch
from core.panel import model
from core.panel.state import Assign, ClearCache, ReloadKey
from shell.effects import REAL, Effects
from shell.install.actions import install
from shell.panel.commands import PanelCommands
from shell.pipeline.observing import HISTORY
from shell.settings import config_file
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import EXECUTABLE, cli, process
from tests.support.guarding import command
from tests.support.zot import PATIENCE, turn_on


def commands(effects=None):
    return PanelCommands(config_file.path_of(None), effects or Spies().effects)


def jev():
    return config_file.load(None).settings.unwrap().jev


def consent_to(*names):
    return model.press(model.ask_to_enable(model.opened(commands().facts()), names), "y")[1]


def test_consent_writes_what_enable_does(tmp_path):
    assert commands().perform(consent_to("tool_guard")) == ("Turned on: tool_guard.", "good")
    other = tmp_path / "other.toml"
    cli("enable", "tool_guard", "--allow-api", "--allow-export", "--config", other)
    with open(config_file.path_of(None)) as ours:
        assert ours.read() == other.read_text()


@pytest.mark.parametrize("names", [(), ("tool_guard",)])
def test_no_edit_undoes_a_disable_that_came_in_between(names):
    turn_on("tool_guard")
    consent = consent_to("tool_guard", "reply_review")
    cli("disable", *names)
    disabled = jev()
    note, tone = commands().perform(consent)
    assert (jev(), tone) == (disabled, "bad")
    assert "Another command changed the switches" in note
    commands().perform(Assign("tool_guard.level", "strict"))
    assert jev().tool_guard.level == "strict"
    assert (jev().enabled, jev().export) == (disabled.enabled, disabled.export)


def test_the_key_is_read_only_when_asked_for_and_authorized(monkeypatch):
    spies = Spies()
    assert "only while Jev is on" in commands(spies.effects).perform(ReloadKey())[0]
    turn_on("tool_guard")
    commands(spies.effects).facts()
    monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    commands(spies.effects).perform(ReloadKey())
    assert spies.untouched
    monkeypatch.delenv("ANVIL_JEV_OFF")
    assert "cannot see a variable change" in commands(spies.effects).perform(ReloadKey())[0]
    assert spies.counts == {"credentials": 1, "sources": 0, "resolver": 0, "transport": 0}


def test_a_failure_policy_that_a_host_must_be_told_of_says_so():
    turn_on("tool_guard")
    stricter = Assign("tool_guard.on_failure", "block")
    settings = config_file.load(None).settings.unwrap()
    assert commands().perform(stricter)[1] == "good"
    launch = Launch(sys.executable)
    install("claude-code", launch, settings, dry_run=False, attempt=lambda *_: Success(None))
    assert "`anvil-jev install claude-code` again" in commands().perform(stricter)[0]


def test_a_key_file_made_later_is_found(tmp_path):
    key = tmp_path / "key"
    turn_on("tool_guard", api_key_file=str(key))
    panel = commands(Effects())
    assert "does not exist" in panel.perform(ReloadKey())[0]
    key.touch(0o600)
    key.write_text("dummy-key-in-a-file\n")
    note, tone = panel.perform(ReloadKey())
    assert tone == "good"
    assert "dummy" not in note


def test_clearing_the_cache_makes_jev_be_asked_again_and_20_judgments_are_listed():
    turn_on("tool_guard")
    provider = ScriptedProvider()
    effects = Effects(credentials=Spies().credentials, transport=provider, cache=REAL.cache)
    for _ in range(21):
        shell.check("tool_guard", command("make"), effects=effects, observer=HISTORY)
    assert commands().perform(ClearCache()) == ("The cache is empty. Answers removed: 1.", "good")
    shell.check("tool_guard", command("make"), effects=effects, observer=HISTORY)
    assert len(provider.requests) == 2
    assert [each.record.cached for each in commands().facts().judgments] == [False] + [True] * 19


def test_without_a_terminal_or_the_extra_it_says_what_to_do():
    ran = process("panel")
    assert (ran.code, ran.out) == (1, "")
    assert "needs a terminal" in ran.err
    program = (
        "import sys; sys.modules['prompt_toolkit'] = None\n"
        "from shell.cli.main import main; sys.exit(main(['panel']))"
    )
    bare = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert bare.returncode == 1
    assert "anvil-jev[agents]" in bare.stderr


class Terminal:
    """The panel in a pseudo-terminal of 80 by 24."""

    def __init__(self):
        import termios

        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        environment = {**os.environ, "TERM": "xterm-256color", "PYTHONUTF8": "1"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.program = subprocess.Popen([EXECUTABLE, "panel"], env=environment, **streams)
        os.close(theirs)
        self.output = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        try:
            while chunk := os.read(self._ours, 65536):
                self.output += chunk
        except OSError:
            return

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def shows(self, text):
        """Only changed cells are drawn, so this has the whole screen drawn again."""
        import signal

        def drawn():
            self.program.send_signal(signal.SIGWINCH)
            plain = re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]|\s", b"", self.output[start:])
            return "".join(text.split()).encode() in plain

        start = len(self.output)
        wait_until(drawn)

    def close(self):
        self.program.kill()
        self.program.wait()
        self._reader.join()
        os.close(self._ours)


def wait_until(condition):
    ends_at = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < ends_at
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_real_program_in_a_terminal(request):
    terminal = Terminal()
    request.addfinalizer(terminal.close)
    terminal.shows("Jev is off")
    terminal.type("j\r")
    terminal.shows("tool_guard sends TypeSafe")
    terminal.type("\x1b[200~y\x1b[201~n")
    terminal.shows("Nothing was changed")
    assert not jev().enabled

    terminal.type(" y")
    terminal.shows("There is no key")
    terminal.type("\x1b[B\x1b[Bj\x1b[C+")
    terminal.shows("block_destructive 80%")
    assert (jev().export, jev().tool_guard.block_destructive) == (("tool_guard",), 0.8)

    cli("disable")
    terminal.shows("tool_guard paused")
    terminal.type("\x1b[F\r")
    terminal.shows("Nothing has been judged yet")
    terminal.type("\x1b")
    assert terminal.program.wait(PATIENCE) == 0
    # The user's own screen is given back.
    wait_until(lambda: b"\x1b[?1049l" in terminal.output)
