"""What a person sees, on a terminal and down a pipe."""

import io
import os
import re
import subprocess

import pytest

from shell.cli.results import show_annotation
from shell.cli.screen import Screen
from shell.testing import ScriptedProvider
from tests.support.asking import ask
from tests.support.cli import EXECUTABLE, cli, process
from tests.support.samples import SAMPLES, sample

HOSTILE = "[bold red]a[/]:smile:\x1b[2J\x1b]0;t\x07\r\n\u202e\x9b\ue000"
AS_TEXT = r"[bold red]a[/]:smile:\x1b[2J\x1b]0;t\x07\r\n\u202e\x9b\ue000"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def _terminal_of_80_columns(home, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLUMNS", "80")


def drawn(annotation, stream, details=False):
    show_annotation(Screen(stream), annotation, details)
    return stream.getvalue()


def test_colour_is_for_a_terminal_without_no_color(monkeypatch):
    annotation = ask("judge", sample("judge"))
    assert "\x1b[" in drawn(annotation, Terminal())
    assert "\x1b" not in drawn(annotation, io.StringIO())
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in drawn(annotation, Terminal())


@pytest.mark.parametrize("capability", SAMPLES)
def test_at_80_columns_each_bar_keeps_its_label_and_figure(capability, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    annotation = ask(capability, sample(capability))
    shown = drawn(annotation, Terminal(), details=True)
    assert max(map(len, shown.splitlines())) <= 80
    assert "not proof or approval" in shown
    assert not re.search(r"(?m)^\s*\d+%", shown)
    for answer in annotation.answers.values():
        for label in getattr(answer, "probabilities", ()):
            assert re.search(rf"{label} +[█░]{{20}} +\d+%", shown)


def test_a_command_to_copy_is_never_broken(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    annotation = ask("judge", {}, allow_export=False)
    for columns in range(50, 100):
        monkeypatch.setenv("COLUMNS", str(columns))
        assert "`anvil-jev preview judge --input FILE`" in drawn(annotation, Terminal())


@pytest.mark.parametrize(("before", "after"), [("From ", " on Monday."), ("", ""), ("From ", "")])
def test_a_path_wider_than_the_terminal_is_never_broken(before, after, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    path, terminal = "/folder" * 20, Terminal()
    Screen(terminal).line(before, (path, "strong"), after, indent=2)
    lines = [f"  {piece.strip()}" for piece in (before, path, after) if piece]
    assert terminal.getvalue().splitlines() == lines


def test_a_bar_is_as_long_as_its_probability():
    annotation = ask("judge", sample("judge"), ScriptedProvider({"outage": 0.25}))
    assert "█" * 5 + "░" * 15 + "  25%" in drawn(annotation, io.StringIO())


def test_hostile_labels_print_as_text():
    question = {"type": "choice", "criteria": {HOSTILE: None, "b": None}}
    given = {"state": HOSTILE, "questions": {HOSTILE: question}}
    shown = drawn(ask("judge", given), io.StringIO())
    assert shown.count(AS_TEXT) == 2
    words = ("preview", "judge", "--input", "-")
    for text in (shown, cli(*words, stdin=given).out, cli(*words, "--json", stdin=given).out):
        assert text.replace("\n", "").isprintable()


def test_an_ascii_stream_gets_ascii_bars():
    ran = process("demo", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ran.code, ran.err) == (0, "")
    assert "#################...  83%" in ran.out


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
@pytest.mark.parametrize(("words", "code"), [(["status"], 0), (["enable", "x", "--json"], 1)])
def test_a_closed_pipe_keeps_the_exit_code_and_is_silent(words, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([EXECUTABLE, *words], stdout=writer, stderr=subprocess.PIPE, timeout=120)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")
