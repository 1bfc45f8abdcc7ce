"""`explain`: what the tool guard's rules make of a command. Nothing is run or sent."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from core.commands import SimpleCommand, shown
from core.guards import Situation, selects
from core.guards.explanation import Explanation, explain
from core.guards.tool_calls import Input
from core.history.quietening import Part, quietening_for
from core.hosts import HOSTS, host_named
from core.parsing.jsondata import with_valid_unicode
from core.reasons import is_successful
from core.settings import Settings
from shell.cli.outcome import Report
from shell.pipeline.paths import survey
from shell.settings import config_file, overrides

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Span

_ACTIONS: Final[Mapping[str, "Span"]] = {
    "none": ("No rule stops this.", "good"),
    "ask": ("This would be stopped until you approve it.", "caution"),
    "deny": ("This would be refused.", "bad"),
}
_SENDING: Final = {
    None: "With your consent it is sent to Jev, which can only make the verdict stricter.",
    "read_only": "It provably only reads, so it is not sent.",
    "quiet": "One of your quiet rules covers it, so it is not sent.",
    "private": "It is in a private project, so it is not sent.",
    "too_large": "It is too large or complex to read, so it is not sent.",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="COMMAND", help="the command, as one quoted argument")
    parser.add_argument(
        "--cwd", metavar="DIR", default=".", help="the project that it would run in"
    )
    parser.add_argument("--host", choices=HOSTS, help="the agent host that would run it")
    parser.add_argument("--powershell", action="store_true", help="read it as PowerShell, not bash")


def run(arguments: Namespace) -> Report:
    settings = config_file.load_leniently(arguments.config)
    cwd = os.path.abspath(os.path.expanduser(arguments.cwd))
    command, shell = str(with_valid_unicode(arguments.text)), arguments.powershell
    call = Input("shell", cwd, command, shell="powershell" if shell else "bash")
    unwatched = bool(arguments.host) and host_named(arguments.host).unwatched_input
    paths = survey({"cwd": cwd}, settings, Situation(unwatched_input=unwatched))
    found = explain(call, settings.jev.tool_guard, paths)
    offer = quietening_for(found.rules, [Part(call, paths)], paths.project, settings.jev.tool_guard)
    quieten = [*offer.rules]
    notes = _notes(settings, is_valid=is_successful(config_file.load(arguments.config).settings))
    data = {
        "action": found.action,
        "rules": found.rules,
        "sends": found.sends,
        "unsent": found.unsent,
        "reasons": [each.text for each in found.findings],
        "quietened": [*dict.fromkeys(each.rule.id for each in found.quietened)],
        "complete": found.description.complete,
        "commands": [_as_data(each) for each in found.description.commands],
        "quieten": quieten,
        "notes": notes,
    }
    return Report(data, lambda screen: _show(screen, found, quieten, notes))


def _notes(settings: Settings, *, is_valid: bool) -> list[str]:
    """Whatever makes the guard, as it is set now, do less than is shown."""
    jev, notes = settings.jev, []
    if not is_valid:
        notes.append("The settings are invalid, and were read as far as they can be.")
    if overrides.active_override() or not (jev.enabled and "tool_guard" in jev.capabilities):
        notes.append("The guard is off. `anvil-jev enable tool_guard` turns its rules on.")
    elif not selects("tool_guard", "shell", jev):
        notes.append("The setting `tool_guard.tools` leaves commands out.")
    elif not jev.tool_guard.enforce:
        notes.append("The guard only observes, so it would stop nothing.")
    return notes


def _files(command: SimpleCommand) -> dict[str, list[str]]:
    named = [each.path for each in command.files if each.verb == "name"]
    uses = {"reads": command.reads, "writes": command.writes, "deletes": command.deletes}
    return {verb: [*map(shown, paths)] for verb, paths in {**uses, "names": named}.items()}


def _as_data(command: SimpleCommand) -> dict[str, object]:
    return {"words": command.shown(), "folder": shown(command.folder), **_files(command)}


def _show(screen: "Screen", found: Explanation, quieten: list[str], notes: list[str]) -> None:
    screen.line(_ACTIONS[found.action], " ", _SENDING[found.unsent])
    for finding in found.findings:
        screen.line((f"{finding.rule}: " if finding.rule else "", "strong"), finding.text, indent=2)
    for rule in dict.fromkeys(each.rule.id for each in found.quietened):
        screen.line((f"{rule} matches, but one of your rules silences it.", "quiet"), indent=2)
    screen.line()
    screen.line("It was read as:" if found.description.complete else "It was read only in part:")
    for command in found.description.commands:
        ids = ", ".join(each.rule.id for each in found.matches if each.command is command)
        screen.line(command.shown() or "(no program)", (f"  {ids}", "caution"), indent=2)
        for verb, paths in _files(command).items():
            if paths:
                screen.line((f"{verb} {', '.join(paths)}", "quiet"), indent=4)
    if quieten:
        screen.line()
        screen.line("To silence the guard for it:")
    for line in quieten:
        screen.verbatim(f"  {line}")
    for note in notes:
        screen.line()
        screen.line((note, "quiet"))
