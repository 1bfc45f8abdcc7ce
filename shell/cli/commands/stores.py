"""The commands on the two stores: `history`, `dismiss` and `cache`, and what `stats` shares."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec
from returns.result import Failure, Result, Success

from core.catalog import CATALOG
from core.history.judgment import paragraphs_of
from core.history.record import HistoryEntry, Record, describe, notes_on, outcome_of, tone_of
from core.history.selection import Selection, origin_of
from core.parsing.phrases import shortened
from core.reasons import Refusal
from shell.cli.outcome import Problem, Report, Reported, problem_for
from shell.cli.times import moment
from shell.history.times import in_local_time, in_utc
from shell.storage import history
from shell.storage.store import StoreFailure

if TYPE_CHECKING:
    from shell.cli.screen import Screen

_COLUMNS = {
    "ID": ">",
    "Time": "<",
    "Capability": "<",
    "Outcome": "<",
    "Sent": ">",
    "Tokens": ">",
    "ms": ">",
}
# With this, the widest row fits in 80 columns.
_NAME_WIDTH = 18
_OUTCOME = list(_COLUMNS).index("Outcome")


def configure_history(parser: ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", nargs="?", type=int, help="show the call with this number in full"
    )
    parser.add_argument(
        "-n", "--count", type=_count, default=20, metavar="N", help="how many to list (default: 20)"
    )
    parser.add_argument("--flagged", action="store_true", help="list only warnings and stops")
    add_filters(parser)
    parser.add_argument("--details", action="store_true", help="show each model and digest")


def run_history(arguments: Namespace) -> Reported:
    if arguments.id is not None:
        found = history.find(arguments.id).alt(_store_problem).bind(partial(_known, arguments.id))
        return found.map(partial(_judgment_report, arguments))
    selection = Selection(arguments.capability, arguments.since, arguments.flagged)
    entries: list[HistoryEntry] = []

    def show(damaged: int, screen: "Screen") -> None:
        if entries:
            _show_history(screen, entries, arguments.details)
        else:
            show_empty(screen, selection)
        show_gaps(screen, damaged)

    return Result.do(
        Report(
            {"entries": [*map(_entry_data, entries)], "damaged_rows": damaged},
            partial(show, damaged),
        )
        for damaged in scan(entries.append, selection, arguments.count)
    )


def _judgment_report(arguments: Namespace, entry: HistoryEntry) -> Report:
    from shell.history.judgments import look_up

    judgment = look_up(entry, arguments.config)

    def show(screen: "Screen") -> None:
        screen.line((judgment.title, "strong"))
        for text, kind in paragraphs_of(judgment):
            if kind == "heading":
                screen.line()
                screen.line((text, "strong"))
            elif kind == "quote":
                screen.quote(text, indent=2)
            elif kind == "command":
                screen.verbatim(f"  {text}")
            else:
                screen.line((text, kind), indent=2)
        if arguments.details:
            screen.line()
            for note in _details(entry.record):
                screen.line((note, "quiet"))

    quiet = [
        {"pattern": rule.pattern, "project": rule.project, "command": command}
        for command, rule in judgment.quietening.rules.items()
    ]
    data = {
        **_entry_data(entry),
        "sentences": judgment.rules,
        "call": msgspec.to_builtins(judgment.call),
        "call_missing": judgment.missing or None,
        "quiet": quiet,
        "quiet_note": judgment.quietening.note or None,
    }
    return Report(data, show)


def _count(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise ArgumentTypeError("takes a whole number, 1 or more")
    return int(word)


def _show_history(screen: "Screen", entries: Sequence[HistoryEntry], details: bool) -> None:
    """Laid out by hand, because a row's notes run under all of its columns."""
    rows = [_cells(entry) for entry in entries]
    widths = [max(map(len, column)) for column in zip(_COLUMNS, *rows, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(_COLUMNS.values(), widths, strict=True)]
    indent = widths[0] + 2

    screen.line(("  ".join(map(format, _COLUMNS, formats)), "strong"))
    for day, calls in groupby(zip(entries, rows, strict=True), lambda each: _day(each[0].record)):
        screen.line((day, "strong"), indent=indent)
        for entry, row in calls:
            cells = [f"{cell}  " for cell in map(format, row, formats)]
            outcome = (cells[_OUTCOME], tone_of(entry.record))
            screen.line(*cells[:_OUTCOME], outcome, "".join(cells[_OUTCOME + 1 :]).rstrip())
            notes = [_subject(entry.record), "; ".join(notes_on(entry))]
            if details:
                notes += _details(entry.record)
            for note in filter(None, notes):
                screen.line((note, "quiet"), indent=indent)


def _subject(record: Record) -> str:
    return ": ".join(filter(None, (origin_of(record), ", ".join(record.rules))))


def _day(record: Record) -> str:
    return f"{in_local_time(record.at):%a %Y-%m-%d (%Z)}"


def _cells(entry: HistoryEntry) -> list[str]:
    record = entry.record
    unsent = "cached" if record.cached else "nothing"
    return [
        str(entry.id),
        f"{in_local_time(record.at):%H:%M}",
        shortened(record.capability or "unknown", _NAME_WIDTH),
        outcome_of(record),
        f"{record.bytes_sent:,} B" if record.requests else unsent,
        f"{record.input_tokens:,}" if record.input_tokens else "-",
        f"{record.elapsed_ms:,}",
    ]


def _details(record: Record) -> list[str]:
    digests = {"input ": record.input_digest, "rubric": record.rubric_digest}
    return [
        f"{in_local_time(record.at):%H:%M:%S}; {record.model}; requests {record.requests}; "
        f"output tokens {record.output_tokens:,}",
        *(f"{name} {digest}" for name, digest in digests.items() if digest),
    ]


def configure_dismiss(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", type=int, help="a number that `history` shows")


def run_dismiss(arguments: Namespace) -> Reported:
    """A dismissal is only counted, and lifts no verdict."""

    def report(entry: HistoryEntry) -> Report:
        return Report(_entry_data(entry), lambda screen: screen.line(describe(entry)))

    dismissed = history.dismiss(arguments.id).alt(_store_problem)
    return dismissed.bind(partial(_known, arguments.id)).map(report)


def configure_cache(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["clear"], help="forget every cached answer")


def run_cache(arguments: Namespace) -> Reported:
    from shell.storage import cache

    def report(removed: int) -> Report:
        message = f"The cache is empty. Answers removed: {removed:,}."
        return Report({"removed": removed}, lambda screen: screen.line(message))

    return cache.clear().alt(_store_problem).map(report)


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--capability", metavar="NAME", help="only this capability or guard")
    parser.add_argument(
        "--since", metavar="WHEN", type=moment, help="such as 2h, 7d or 2027-01-02, in local time"
    )


def scan(
    visit: Callable[[HistoryEntry], object], selection: Selection, count: int = history.MOST_ROWS
) -> Result[int, Problem]:
    """Visit the newest entries, and say how many rows were damaged."""
    capability = selection.capability
    if capability is not None and capability not in CATALOG:
        return Failure(problem_for(Refusal("unsupported_capability")))
    where = selection.includes if selection.is_narrowed else None
    return history.scan(visit, count, capability=capability, where=where).alt(_store_problem)


def _store_problem(failure: StoreFailure) -> Problem:
    return Problem("invalid_input", f"{failure.finding} {failure.fix}")


def _known(number: int, entry: HistoryEntry | None) -> Result[HistoryEntry, Problem]:
    message = f"The history has no call {number}. `anvil-jev history` lists them."
    return Success(entry) if entry else Failure(Problem("invalid_input", message))


def _entry_data(entry: HistoryEntry) -> dict[str, object]:
    fields = msgspec.to_builtins(entry.record)
    return {"id": entry.id, **fields, "at": in_utc(entry.record.at), "dismissed": entry.dismissed}


def show_empty(screen: "Screen", selection: Selection) -> None:
    calls = "flagged calls" if selection.flagged else "calls"
    if selection.capability:
        calls += f" of {selection.capability}"
    if selection.since is not None:
        calls += f" since {in_local_time(selection.since):%Y-%m-%d %H:%M %Z}"
    screen.line(f"No {calls} are recorded.")
    screen.line(
        (
            "A call is recorded when a command asks Jev, or when a guard asks Jev or flags it.",
            "quiet",
        )
    )


def show_gaps(screen: "Screen", rows: int) -> None:
    if history.is_losing_records():
        lost = "The latest calls could not be recorded. `anvil-jev doctor` says why."
        screen.line(("warning: ", "caution"), lost)
    if rows:
        screen.line(("warning: ", "caution"), f"Damaged rows were left out: {rows:,}.")
