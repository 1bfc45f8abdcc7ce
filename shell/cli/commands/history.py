"""`history`: each call, and what left the machine for it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from returns.result import Failure

from core.history.record import Entry, Record, notes_on, outcome_of, tone_of
from shell.cli import history_view
from shell.cli.history_view import in_local_time
from shell.cli.outcome import Outcome, Report
from shell.storage import history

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


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--count", type=_count, default=20, metavar="N", help="how many calls (default: 20)"
    )
    history_view.add_filter(parser)
    parser.add_argument("--details", action="store_true", help="show each model and digest")


def run(arguments: Namespace) -> Outcome:
    if problem := history_view.filter_problem(arguments.capability):
        return problem
    entries: list[Entry] = []
    scanned = history.scan(entries.append, arguments.count, capability=arguments.capability)
    if isinstance(scanned, Failure):
        return history_view.store_problem(scanned.failure())

    def show(screen: "Screen") -> None:
        if entries:
            _show(screen, entries, arguments.details)
        else:
            history_view.show_empty(screen, arguments.capability)
        history_view.show_gaps(screen, scanned.unwrap())

    listed = [history_view.entry_data(entry) for entry in entries]
    return Report({"entries": listed, "damaged_rows": scanned.unwrap()}, show)


def _count(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise ArgumentTypeError("takes a whole number, 1 or more")
    return int(word)


def _show(screen: "Screen", entries: Sequence[Entry], details: bool) -> None:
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
            notes = filter(None, ["; ".join(notes_on(entry)), *_details(entry.record) * details])
            for note in notes:
                screen.line((note, "quiet"), indent=indent)


def _day(record: Record) -> str:
    return f"{in_local_time(record.at):%a %Y-%m-%d (%Z)}"


def _cells(entry: Entry) -> list[str]:
    record = entry.record
    unsent = "cached" if record.cached else "nothing"
    return [
        str(entry.id),
        f"{in_local_time(record.at):%H:%M}",
        _shortened(record.capability or "unknown"),
        outcome_of(record),
        f"{record.bytes_sent:,} B" if record.requests else unsent,
        f"{record.input_tokens:,}" if record.input_tokens else "-",
        f"{record.elapsed_ms:,}",
    ]


def _shortened(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else name[: _NAME_WIDTH - 3] + "..."


def _details(record: Record) -> list[str]:
    digests = {"input ": record.input_digest, "rubric": record.rubric_digest}
    return [
        f"{in_local_time(record.at):%H:%M:%S}; {record.model}; requests {record.requests}; "
        f"output tokens {record.output_tokens:,}",
        *(f"{name} {digest}" for name, digest in digests.items() if digest),
    ]
