"""Finds the command, imports only that one, and prints what it returns."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Final

from returns.result import Result

from core import __version__
from core.parsing.printable import printable
from core.reasons import recover
from shell.cli.commands import PARSER_STYLE, add_common_options
from shell.cli.outcome import EXIT_INTERRUPTED, EXIT_PROBLEM, Problem, Report
from shell.effects import REAL, Effects
from shell.pipeline.observing import HISTORY

# For each command: its module in `shell.cli.commands`, and its purpose.
COMMANDS: Final[Mapping[str, tuple[str, str]]] = {
    "setup": ("setup", "Guard your coding agents, step by step"),
    "demo": ("demo", "See the whole path on scripted samples, with no key or network"),
    "status": ("status", "Show the settings in force, and what each enabled capability sends"),
    "enable": ("settings", "Turn capabilities on"),
    "disable": ("settings", "Turn Jev, or some capabilities, off"),
    "set": ("settings", "Change one setting"),
    "login": ("login", "Store your TypeSafe API key"),
    "logout": ("login", "Remove the stored key"),
    "ask": ("ask", "Ask your own question about a text"),
    "batch": ("batch", "Ask your own questions about every row of a CSV or JSONL file"),
    "preview": ("asking", "Show the exact request for an input, and send nothing"),
    "evaluate": ("asking", "Ask Jev about one input"),
    "audit": ("audits", "Ask about up to 16 inputs at once"),
    "assess": ("audits", "Review the acceptance criteria of a Markdown PRD"),
    "verify": ("asking", "Say whether a saved annotation is current or historical"),
    "bridge": ("asking", "Evaluate one JSON envelope from standard input, for other programs"),
    "check": ("asking", "Judge one input with a guard"),
    "explain": ("explain", "Show what the tool guard's rules make of a command"),
    "rule": ("rule", "Add, list or remove your own rules for the tool guard"),
    "install": ("install", "Connect the guards to an agent host"),
    "uninstall": ("install", "Disconnect them"),
    "panel": ("settings", "Adjust the guards, and watch their judgments"),
    "mcp": ("mcp", "Serve the judge tool, and a host's hooks, over MCP"),
    "hook": ("hook", "Answer one hook event from an agent host"),
    "plugin": ("plugin", "Answer the events of our plugin in OpenCode or pi"),
    "zot": ("zot", "Run as a zot extension"),
    "history": ("stores", "List what was asked and what left this machine"),
    "stats": ("stats", "Sum up calls, cost and latency"),
    "replay": ("replay", "Show what the tool guard would have done in past agent sessions"),
    "dismiss": ("stores", "Mark a result in the history as not useful"),
    "cache": ("stores", "Clear the guards' answer cache"),
    "doctor": ("doctor", "Check the settings, key, files and installations"),
    "qualify": ("qualify", "Measure the rubrics against labelled cases"),
}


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
        home, purpose = COMMANDS[name]
        module = import_module(f"shell.cli.commands.{home}")
        suffix = "" if home == name else f"_{name}"
        parser = ArgumentParser(f"anvil-jev {name}", description=f"{purpose}.", **PARSER_STYLE)
        add_common_options(parser)
        getattr(module, f"configure{suffix}")(parser)
        arguments = parser.parse_args(words, Namespace(effects=effects))
        action = getattr(arguments, "action", None)
        title = " ".join(filter(None, ("jev", name, action)))
        outcome = getattr(module, f"run{suffix}")(arguments)
        if isinstance(outcome, Result):
            outcome = recover(outcome, lambda problem: problem)
        if notice := HISTORY.take_notice():
            print(f"warning: {printable(notice)}", file=sys.stderr)
        if isinstance(outcome, int):
            return outcome
        exit_code = EXIT_PROBLEM if isinstance(outcome, Problem) else outcome.exit_code
        _print(outcome, title, as_json=arguments.json)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return exit_code


def _take_command(words: list[str]) -> str | None:
    """Remove the command's name from `words`. Options may stand on either side of it."""
    for index, word in enumerate(words):
        if not word.startswith("-") and (index == 0 or words[index - 1] != "--config"):
            return words.pop(index) if word in COMMANDS else None
    return None


def _explain_usage(words: list[str]) -> int:
    listing = "\n".join(f"  {name:<11}{purpose}" for name, (_, purpose) in COMMANDS.items())
    parser = ArgumentParser(
        "anvil-jev",
        description="Ask TypeSafe's Jev typed questions.\n"
        "Off by default: nothing is sent without consent.",
        epilog=f"commands:\n{listing}\n\nStart with `anvil-jev demo`. Each command takes --help.",
        **PARSER_STYLE,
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
    if as_json:
        body: dict[str, object] = {"ok": isinstance(outcome, Report), "command": command}
        if isinstance(outcome, Report):
            body["data"] = outcome.data
        else:
            body["error"] = {"code": outcome.code, "message": outcome.message}
        # ASCII only, so that no character of a label can break the line or reach a terminal raw.
        print(json.dumps(body), flush=True)
        return

    from shell.cli.screen import Screen

    if isinstance(outcome, Report):
        outcome.show(Screen(sys.stdout))
    else:
        Screen(sys.stderr).line(("error: ", "bad"), outcome.message)
