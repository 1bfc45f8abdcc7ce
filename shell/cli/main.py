"""Finds the command, imports only that one, and prints what it returns."""

import argparse
import json
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Final

from core import __version__
from core.parsing.printable import printable
from shell.cli.outcome import EXIT_PROBLEM, Problem, Report
from shell.effects import REAL, Effects
from shell.pipeline.observing import HISTORY

COMMANDS: Final[Mapping[str, str]] = {
    "demo": "See the whole path on scripted samples, with no key or network",
    "status": "Show the settings in force, and what each enabled capability sends",
    "enable": "Turn capabilities on",
    "disable": "Turn Jev, or some capabilities, off",
    "set": "Change one setting",
    "preview": "Show the exact request for an input, and send nothing",
    "evaluate": "Ask Jev about one input",
    "audit": "Ask about up to 16 inputs at once",
    "assess": "Review the acceptance criteria of a Markdown PRD",
    "verify": "Say whether a saved annotation is current or historical",
    "bridge": "Evaluate one JSON envelope from standard input, for other programs",
    "check": "Judge one input with a guard",
    "install": "Connect the guards to an agent host",
    "uninstall": "Disconnect them",
    "panel": "Adjust the guards, and watch their judgments",
    "mcp": "Serve the judge tool, and a host's hooks, over MCP",
    "hook": "Answer one hook event from an agent host",
    "zot": "Run as a zot extension",
    "history": "List what was asked and what left this machine",
    "stats": "Sum up calls, cost and latency",
    "dismiss": "Mark a result in the history as not useful",
    "cache": "Clear the guards' answer cache",
    "doctor": "Check the settings, key, files and installations",
    "qualify": "Measure the rubrics against labelled cases",
}
_EXIT_INTERRUPTED = 130
# With a fixed width, argparse does not import shutil and three compression libraries.
FORMATTER: Final = partial(argparse.RawDescriptionHelpFormatter, width=79)


def main(argv: Sequence[str], effects: Effects | None = None) -> int:
    """Every command finds the effects to use in `arguments.effects`."""
    effects = effects or REAL
    # Anvil's consumers run `anvil jev COMMAND`, and this executable can stand in for it.
    words = list(argv[1:] if argv and argv[0] == "jev" else argv)
    name = _take_command(words)
    exit_code = 0
    try:
        if name == "hook":
            # To a host, exit 2 blocks the call, so argparse must never see these.
            from shell.cli.commands import hook

            return hook.serve(words, effects)
        if name is None:
            return _explain_usage(words)
        command = import_module(f"shell.cli.commands.{name}")
        parser = _parser(f"anvil-jev {name}", COMMANDS[name] + ".")
        add_common_options(parser)
        command.configure(parser)
        arguments = parser.parse_args(words, argparse.Namespace(effects=effects))
        action = getattr(arguments, "action", None)
        title = " ".join(filter(None, ("jev", name, action)))
        outcome = command.run(arguments)
        if notice := HISTORY.take_notice():
            print(f"warning: {printable(notice)}", file=sys.stderr)
        if isinstance(outcome, int):
            return outcome
        exit_code = EXIT_PROBLEM if isinstance(outcome, Problem) else outcome.exit_code
        _print(outcome, title, as_json=arguments.json)
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return exit_code


def add_common_options(parser: argparse.ArgumentParser, *, nested: bool = False) -> None:
    """A `nested` parser leaves alone what was given before its own word."""
    config, as_json = (argparse.SUPPRESS,) * 2 if nested else (None, False)
    parser.add_argument("--config", metavar="FILE", default=config, help="the settings file to use")
    parser.add_argument("--json", action="store_true", default=as_json, help="print one JSON line")


def _take_command(words: list[str]) -> str | None:
    """Remove the command's name from `words`. Options may stand on either side of it."""
    for index, word in enumerate(words):
        if not word.startswith("-") and (index == 0 or words[index - 1] != "--config"):
            return words.pop(index) if word in COMMANDS else None
    return None


def _parser(program: str, description: str, epilog: str | None = None) -> argparse.ArgumentParser:
    # No abbreviations: `--allow` must not be taken for consent.
    return argparse.ArgumentParser(
        program,
        description=description,
        epilog=epilog,
        formatter_class=FORMATTER,
        allow_abbrev=False,
    )


def _explain_usage(words: list[str]) -> int:
    listing = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
    parser = _parser(
        "anvil-jev",
        "Ask TypeSafe's Jev typed questions.\nOff by default: nothing is sent without consent.",
        f"commands:\n{listing}\n\nStart with `anvil-jev demo`. Each command takes --help.",
    )
    parser.add_argument("command", metavar="COMMAND", nargs="?", help="one of those below")
    parser.add_argument("--version", action="version", version=f"anvil-jev {__version__}")
    add_common_options(parser)
    unknown = parser.parse_known_args(words)[0].command
    if unknown is None:
        parser.exit(2, parser.format_help())

    from difflib import get_close_matches

    guess = "".join(f" Did you mean `{name}`?" for name in get_close_matches(unknown, COMMANDS, 1))
    parser.error(f"there is no command {unknown!a}.{guess} `anvil-jev --help` lists them.")


def _print(outcome: Report | Problem, command: str, *, as_json: bool) -> None:
    failed = isinstance(outcome, Problem)
    if as_json:
        body: dict[str, object]
        if isinstance(outcome, Problem):
            body = {"error": {"code": outcome.code, "message": outcome.message}}
        else:
            body = {"data": outcome.data}
        # ASCII only, so that no character of a label can break the line or reach a terminal raw.
        print(json.dumps({"ok": not failed, "command": command, **body}), flush=True)
    else:
        from shell.cli.screen import Screen

        if isinstance(outcome, Problem):
            Screen(sys.stderr).line(("error: ", "bad"), outcome.message)
        else:
            outcome.show(Screen(sys.stdout))
