"""What the commands on the two stores share. JSON is in UTC, and a person sees local time."""

from argparse import ArgumentParser
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec

from core.catalog import CATALOG
from core.history.record import Entry
from core.reasons import Refusal
from shell.cli.outcome import Problem, problem_for
from shell.storage import history
from shell.storage.store import Trouble

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def add_filter(parser: ArgumentParser) -> None:
    parser.add_argument("--capability", metavar="NAME", help="only this capability or guard")


def filter_problem(capability: str | None) -> Problem | None:
    if capability is None or capability in CATALOG:
        return None
    return problem_for(Refusal("unsupported_capability"))


def store_problem(trouble: Trouble) -> Problem:
    return Problem("invalid_input", f"{trouble.finding} {trouble.fix}")


def in_utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def in_local_time(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC).astimezone()


def entry_data(entry: Entry) -> dict[str, object]:
    fields = msgspec.to_builtins(entry.record)
    return {"id": entry.id, **fields, "at": in_utc(entry.record.at), "dismissed": entry.dismissed}


def show_empty(screen: "Screen", capability: str | None) -> None:
    screen.line(f"No calls {f'of {capability} ' if capability else ''}are recorded.")
    screen.line(
        ("Commands and guards are recorded here. `bridge` and the library are not.", "quiet")
    )


def show_gaps(screen: "Screen", rows: int) -> None:
    if history.is_losing_records():
        lost = "The latest calls could not be recorded. `anvil-jev doctor` says why."
        screen.line(("warning: ", "caution"), lost)
    if rows:
        screen.line(("warning: ", "caution"), f"Damaged rows were left out: {rows:,}.")
