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

# The commands by job. Each has its module in `shell.cli.commands`, and its purpose.
_GROUPS: Final[Mapping[str, Mapping[str, tuple[str, str]]]] = {
    "Ask your own questions": {
        "ask": ("ask", "Ask your own question about a text"),
        "batch": ("batch", "Ask your own questions about every row of a CSV or JSONL file"),
        "qualify": ("qualify", "Measure how often Jev's answers agree with your labels"),
    },
    "Guard a coding agent": {
        "setup": ("setup", "Find your coding agents and guard them, step by step"),
        "explain": ("explain", "Show whether the offline rules would stop a command, and why"),
        "replay": ("replay", "Show what the tool guard would have done in past sessions"),
        "rule": ("rule", "Add, list or remove your own rules for the tool guard"),
        "panel": ("settings", "Adjust the guards and watch their verdicts, full screen"),
        "check": ("asking", "Get a guard's verdict on one input"),
        "install": ("install", "Connect one coding agent to the guards"),
        "uninstall": ("install", "Disconnect one coding agent from the guards"),
    },
    "Ask the built-in questions": {
        "demo": ("demo", "See sample calls with scripted answers, with no key or network"),
        "evaluate": ("asking", "Ask a capability's questions about one JSON input"),
        "preview": ("asking", "Show the exact request for such an input, and send nothing"),
        "audit": ("audits", "Evaluate up to 16 inputs at once"),
        "assess": ("audits", "Review the acceptance criteria in a requirements document"),
        "verify": ("asking", "Say whether a saved result still fits its input and settings"),
    },
    "Change the settings": {
        "status": ("status", "Show what is on, what it sends, and which agents are connected"),
        "enable": ("settings", "Turn on capabilities, such as judge or tool_guard"),
        "disable": ("settings", "Turn off Jev, or only the capabilities that you name"),
        "set": ("settings", "Change one setting"),
        "login": ("login", "Store your TypeSafe API key"),
        "logout": ("login", "Remove the stored key"),
        "doctor": ("doctor", "Find problems with the settings, key, files and agents"),
    },
    "See what happened": {
        "history": ("stores", "List what was asked and what left this machine"),
        "stats": ("stats", "Sum up the calls, their cost and their latency"),
        "dismiss": ("stores", "Mark a result in the history as not useful"),
        "cache": ("stores", "Clear the answers that the guards have cached"),
    },
    "Started by other programs, so you need not run them": {
        "bridge": ("asking", "Evaluate one JSON request that carries its own settings"),
        "mcp": ("mcp", "Serve the judge tool and an agent's hooks over MCP"),
        "hook": ("hook", "Answer one hook event from a coding agent"),
        "plugin": ("plugin", "Answer the events of the plugin in OpenCode or pi"),
        "zot": ("zot", "Run as a zot extension"),
    },
}
COMMANDS: Final = {name: each for group in _GROUPS.values() for name, each in group.items()}

_INTRODUCTION: Final = """\
Ask TypeSafe's Jev model yes/no, choice and score questions, and guard coding
agents. Nothing is sent until you turn it on and give your consent.

Start here (none of these sends anything):
  anvil-jev explain 'git reset --hard'    Try the guard's offline rules
  anvil-jev setup                         Guard your coding agents
  anvil-jev ask --help                    Learn how to ask your own question"""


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
        arguments, extra = parser.parse_known_args(words, Namespace(effects=effects))
        if extra:
            parser.error(_unrecognized(extra))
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


def _unrecognized(words: list[str]) -> str:
    message = f"unrecognized arguments: {printable(' '.join(words))}"
    if words[0].startswith("--"):
        return message
    return f"{message}\nIf a command or a question has several words, put it in quotes."


def _explain_usage(words: list[str]) -> int:
    listing = "\n\n".join(
        "\n".join([f"{job}:", *(f"  {name:<11}{purpose}" for name, (_, purpose) in group.items())])
        for job, group in _GROUPS.items()
    )
    parser = ArgumentParser(
        "anvil-jev",
        description=f"{_INTRODUCTION}\n\n{listing}",
        epilog="Run `anvil-jev COMMAND --help` to see a command's options.",
        **PARSER_STYLE,
    )
    parser.add_argument("command", metavar="COMMAND", nargs="?", help="one of the commands above")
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
