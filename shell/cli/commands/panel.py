"""`panel`: the guards' switches, settings and latest judgments, full screen."""

import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from shell.cli.outcome import Outcome, Problem
from shell.settings import config_file

_INSTEAD = "`anvil-jev status`, `enable`, `set` and `history` do the same without it."


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(arguments: Namespace) -> Outcome:
    if find_spec("prompt_toolkit") is None:
        install = "pip install 'anvil-jev[agents]'"
        return Problem("invalid_input", f"The panel needs the agents extra: {install}. {_INSTEAD}")
    if arguments.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Problem("invalid_input", f"The panel needs a terminal, and has no JSON. {_INSTEAD}")

    from shell.panel.commands import PanelCommands
    from shell.panel.terminal import TerminalPanel

    TerminalPanel(PanelCommands(config_file.path_of(arguments.config), arguments.effects)).run()
    return 0
