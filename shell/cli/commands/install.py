"""`install` and `uninstall`, which change an agent host's files, and never our settings."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from returns.result import Result

from core.hosts import HOSTS, host_named
from core.install.edits import FileChange
from core.install.launch import Launch
from core.install.review import Summary
from core.reasons import Refusal
from shell.cli import advice
from shell.cli.outcome import Problem, Report, Reported, problem_for
from shell.install import actions, extra
from shell.settings import config_file

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Tone

_TONES: "dict[str, Tone]" = {"+": "good", "-": "bad", " ": "quiet"}


def configure(parser: ArgumentParser) -> None:
    configure_uninstall(parser)
    add_no_server(parser)


def add_no_server(parser: ArgumentParser) -> None:
    purpose = "start a process for each event, in place of a server that stays running"
    parser.add_argument("--no-server", action="store_true", help=purpose)


def configure_uninstall(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", choices=HOSTS, help=f"one of {', '.join(HOSTS)}")
    parser.add_argument(
        "--dry-run", action="store_true", help="show the changes without making them"
    )


def run(arguments: Namespace) -> Reported:
    path, is_named = config_file.path_of(arguments.config), arguments.config is not None
    launch = Launch(sys.executable, path) if is_named else Launch(sys.executable, fallback=path)
    install = partial(actions.install, arguments.host, launch, dry_run=arguments.dry_run)
    return Result.do(
        _report(summary, arguments, "Installed for", "Already installed for")
        for settings in config_file.load(path).settings.alt(problem_for)
        for summary in install(settings, no_server=arguments.no_server).alt(_write_failed)
    )


def run_uninstall(arguments: Namespace) -> Reported:
    done = actions.uninstall(arguments.host, dry_run=arguments.dry_run).alt(_write_failed)
    return done.map(lambda it: _report(it, arguments, "Uninstalled from", "Not installed for"))


def faster(hosts: Sequence[str]) -> list[str]:
    """How to get the server for `hosts`, if only the `agents` extra is in the way."""
    if not hosts or extra.is_installed():
        return []
    commands = " && ".join([extra.command(), *(f"anvil-jev install {host}" for host in hosts)])
    return [f"Each event starts a process. For the faster server, run:\n{commands}"]


def _write_failed(refusal: Refusal) -> Problem:
    return Problem("config_write_failed", refusal.detail)


def _report(summary: Summary, arguments: Namespace, changed: str, unchanged: str) -> Report:
    """Of a host's files, only our own sections are ever shown."""
    dry_run, title = arguments.dry_run, host_named(arguments.host).title
    notes = [*summary.notes, *faster([arguments.host] if summary.could_be_served else [])]

    def show(screen: "Screen") -> None:
        headline = "A dry run: nothing was written." if dry_run else f"{changed} {title}."
        screen.line((headline if summary.changes else f"{unchanged} {title}.", "strong"))
        for change in summary.changes:
            verb = _action(change)
            why = ", which held only anvil-jev's entries" if verb == "delete" else ""
            screen.line(f"Would {verb} " if dry_run else f"{verb.title()}d ", change.path, why)
            for line in change.diff if dry_run else ():
                screen.line((line, _TONES[line[0]]), indent=2)
        if summary.server:
            screen.verbatim(f"Server: {summary.server}")
            screen.verbatim(f"Judge tool, once `judge` is enabled: {summary.judge_tool}")
        for note in notes:
            advice.show(screen, note)
        for warning in summary.warnings:
            screen.line(("warning: ", "caution"), warning)
        heading = "What would remain:" if dry_run else "What remains:"
        advice.show_steps(screen, heading, summary.remaining)

    files = [
        {"path": each.path, "action": _action(each), "diff": each.diff} for each in summary.changes
    ]
    data = {
        "host": arguments.host,
        "dry_run": dry_run,
        "server": summary.server,
        "judge_tool": summary.judge_tool,
        "files": files,
        "notes": notes,
        "remaining": summary.remaining,
        "warnings": summary.warnings,
    }
    return Report(data, show)


def _action(change: FileChange) -> str:
    return "create" if change.before is None else "delete" if change.after is None else "update"
