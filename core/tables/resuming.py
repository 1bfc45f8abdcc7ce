"""Whether a run may go on from saved progress, and which rows it then has to ask about."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from returns.result import Result

from core.reasons import PASSED, Refusal, bad_input
from core.tables.outcomes import EMPTY, NOT_REACHED, Outcome
from core.tables.packing import Entry
from core.tables.rows import Row


class Identity(Struct, frozen=True):
    """What the answers are answers to. The output holds every row that `rows` is the digest of."""

    rows: str
    columns: tuple[str, ...]
    # Of the questions as they are sent, so that it confirms no secret that was masked in them.
    questions: str


class Saved(Struct, frozen=True):
    number: int
    outcome: Outcome
    is_from_this_run: bool


def check_same(saved: Identity, now: Identity, progress_file: str) -> Result[None, Refusal]:
    if saved.questions != now.questions:
        changed = "The questions have"
    elif saved.rows != now.rows:
        changed = "The input has"
    elif saved.columns != now.columns:
        changed = "The columns to send have"
    else:
        return PASSED
    return bad_input(
        f"{changed} changed since this output was begun. Name another --out, or delete the "
        f"output and {progress_file} to start again."
    )


def with_outcomes(
    rows: Iterable[Row], saved: Iterable[Saved], columns: Sequence[str]
) -> Iterator[tuple[Row, Outcome]]:
    """Both are in the order of their numbers."""
    for row, found in _paired(rows, saved):
        yield row, found.outcome if found else EMPTY if row.is_empty_in(columns) else NOT_REACHED


def untried(
    rows: Iterable[Row],
    saved: Iterable[Saved],
    columns: Sequence[str],
    on_empty: Callable[[], object],
) -> Iterator[Entry]:
    for row, found in _paired(rows, saved):
        if row.is_empty_in(columns):
            on_empty()
        elif not found:
            yield Entry(row.number, row.line, row.select(columns))


def failed_before(
    rows: Iterable[Row], saved: Iterable[Saved], columns: Sequence[str]
) -> Iterator[Entry]:
    """These go last, so that rows which always fail can never keep a run from the others."""
    for row, found in _paired(rows, saved):
        if found and not (found.outcome.is_answered or found.is_from_this_run):
            yield Entry(row.number, row.line, row.select(columns), found.outcome.goes_alone)


def _paired(rows: Iterable[Row], saved: Iterable[Saved]) -> Iterator[tuple[Row, Saved | None]]:
    remaining = iter(saved)
    coming = next(remaining, None)
    for row in rows:
        if coming and coming.number == row.number:
            yield row, coming
            coming = next(remaining, None)
        else:
            yield row, None
