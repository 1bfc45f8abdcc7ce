"""What `install` and `uninstall` print. Of a host's files, only our own entries are ever shown."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from returns.result import Failure, Result

from core.install.names import judge_tool_name
from core.install.plan import Change
from core.install.wanted import TITLES
from core.reasons import Refusal
from shell.cli.outcome import Outcome, Problem, Report
from shell.install.actions import Done

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Tone

_TONES: "dict[str, Tone]" = {"+": "good", "-": "bad", " ": "quiet"}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", choices=TITLES, help=", ".join(TITLES))
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def outcome_of(
    result: Result[Done, Refusal], arguments: Namespace, *, changed: str, unchanged: str
) -> Outcome:
    if isinstance(result, Failure):
        return Problem("config_write_failed", result.failure().detail)
    done, dry_run = result.unwrap(), arguments.dry_run
    judge_tool = done.server and judge_tool_name(arguments.host, done.server)

    def show(screen: "Screen") -> None:
        headline = "A dry run: nothing was written." if dry_run else changed
        screen.line((headline if done.changes else unchanged, "strong"))
        for change in done.changes:
            verb = _action(change)
            screen.line(f"Would {verb} " if dry_run else f"{verb.title()}d ", change.path)
            for line in change.diff if dry_run else ():
                screen.line((line, _TONES[line[0]]), indent=2)
        if done.server:
            screen.verbatim(f"Server: {done.server}")
            screen.verbatim(f"Judge tool, once `judge` is enabled: {judge_tool}")
        for note in done.notes:
            screen.verbatim(note)
        for warning in done.warnings:
            screen.line(("warning: ", "caution"), warning)
        if done.remaining:
            screen.line()
            screen.line(("What would remain:" if dry_run else "What remains:", "strong"))
        for number, step in enumerate(done.remaining, 1):
            screen.verbatim(f"  {number}. {step}")

    files = [
        {"path": each.path, "action": _action(each), "diff": each.diff} for each in done.changes
    ]
    data = {
        "host": arguments.host,
        "dry_run": dry_run,
        "server": done.server,
        "judge_tool": judge_tool,
        "files": files,
        "notes": done.notes,
        "remaining": done.remaining,
        "warnings": done.warnings,
    }
    return Report(data, show)


def _action(change: Change) -> str:
    return "create" if change.before is None else "delete" if change.after is None else "update"
