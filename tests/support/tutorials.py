"""Follows a tutorial in a terminal inside `sealed`, as a reader with no key or settings would.

Each `sh` block is run by `bash -e`, and keeps the folder and exported variables of the one before.
The first starts in a folder that holds a copy of `docs`. A `text` block is what the last `sh` block
printed: its lines must appear in order, spacing aside, and `...` stands for anything.

A comment `<!-- test: DIRECTIVE -->` on its own line says more about the next block:

    exit 3                  It ends with this code, and not with 0.
    type PROMPT => TEXT     Once PROMPT has appeared, TEXT and Enter are typed. May be repeated.
    save NAME               The reader saves the block, which is in any language, as this file.
    elsewhere PATH          It needs a package index or a person, and the test in PATH runs it.

These act where they stand:

    standin JSON            The stand-in's `Behaviour` from here on.
    needs NAME              `anvil`, or a pinned agent host such as `claude`, goes on PATH.
    run COMMAND             A step that the page describes in words.
"""

import json
import os
import re
import select
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import pinned_hosts
from tests.support.cli import ROOT
from tests.support.environments import anvil_beside_us

_PART = re.compile(r"^<!-- test: (\w+) (.*?) -->$|^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PATIENCE_SECONDS = 120


def shows(printed, expected):
    printed, place = " ".join(printed.split()), 0
    for piece in re.split(r"\n|\.\.\.", expected):
        piece = " ".join(piece.split())
        if (place := printed.find(piece, place)) < 0:
            return False
        place += len(piece)
    return True


class Reader:
    def __init__(self, sealed, scratch):
        self._sealed, self._scratch = sealed, scratch
        self._state = sealed.folder / "shell-state"
        self._programs = sealed.home / ".local/bin"
        self._programs.mkdir(parents=True)
        self._printed = None
        self.commands = 0
        folder = sealed.home / "anvil-jev"
        shutil.copytree(ROOT / "docs", folder / "docs")
        self._state.write_text(f"cd {folder}")
        del sealed.env["TYPESAFE_API_KEY"]
        # No other folder, so that an agent host of this machine's is never found.
        path = f"{self._programs}:{Path(sys.executable).parent}:/usr/bin:/bin"
        sealed.env |= {"PATH": path, "TERM": "xterm", "LC_ALL": "C.UTF-8", "COLUMNS": "100"}
        # `setup` refuses a copy in the temporary folder, which is where a checkout may be.
        (temporary := sealed.home / "temporary").mkdir()
        sealed.env["TMPDIR"] = str(temporary)

    def follow(self, page):
        about_block, typed = {}, []
        for directive, value, language, block in _PART.findall(page):
            match directive:
                case "":
                    self._read(language, block, about_block, typed)
                    about_block, typed = {}, []
                case "exit" | "save" | "elsewhere":
                    about_block[directive] = value
                case "type":
                    typed.append(value.split(" =>"))
                case "standin":
                    self._sealed.behave(**json.loads(value))
                case "needs":
                    self._provide(value)
                case "run":
                    self._run(value)
                case _:
                    raise AssertionError(f"there is no directive {directive}")

    def _read(self, language, block, about, typed):
        if "save" in about:
            self._run(f"cat > {about['save']} <<'END_OF_FILE'\n{block}END_OF_FILE")
        elif "elsewhere" in about:
            assert (ROOT / about["elsewhere"]).is_file()
            self._printed = None
        elif language == "sh":
            self._printed = self._run(block, int(about.get("exit", 0)), typed)
            self.commands += 1
        elif language == "text" and self._printed is not None:
            assert shows(self._printed, block), f"expected:\n{block}\nprinted:\n{self._printed}"
        else:
            assert language not in ("", "bash", "shell", "console"), f"not marked sh:\n{block}"

    def _provide(self, name):
        if name == "anvil":
            self._run(f"export PATH={anvil_beside_us(self._scratch)}:$PATH")
        elif reason := pinned_hosts.why_unavailable():
            pytest.skip(reason)
        else:
            (self._programs / name).symlink_to(pinned_hosts.executable(name))

    def _run(self, commands, exit_code=0, typed=()):
        keep = f"""trap '{{ export -p; printf "cd %q" "$PWD"; }} > {self._state}' EXIT"""
        script = f". {self._state}\n{keep}\n{commands}"
        ours, theirs = os.openpty()
        argv = ["setsid", "--ctty", "--wait", "bash", "-e", "-o", "pipefail", "-c", script]
        with self._sealed.popen(argv, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            with open(ours, "r+b", buffering=0) as terminal:
                printed = _converse(terminal, list(typed))
                process.wait(_PATIENCE_SECONDS)
        assert process.returncode == exit_code, f"{commands}\n{printed}"
        return printed


def _converse(terminal, typed):
    received, printed, answered = b"", "", 0
    # Linux ends a terminal's output with an error.
    with suppress(OSError):
        while True:
            assert select.select([terminal], [], [], _PATIENCE_SECONDS)[0], f"stuck at:\n{printed}"
            received += terminal.read(65536)
            printed = _ESCAPE.sub("", received.decode(errors="replace"))
            if typed and shows(printed[answered:], typed[0][0]):
                answered = len(printed)
                terminal.write(typed.pop(0)[1].strip().encode() + b"\n")
    assert not typed, f"never asked {typed[0][0]!r}:\n{printed}"
    return printed
