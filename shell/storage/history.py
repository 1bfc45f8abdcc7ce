"""The user's record of calls: bounded, free of text, and never in the way of a result.

A request is recorded before it leaves, and the same row is completed when its call ends.
A record that finds the store locked does not wait for it. It is left beside the store in a file
of its own, and the next process to get the lock takes it in.
The rows of runs, such as a table's, have a bound of their own, so that they push out no others.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import Final

import msgspec
from returns.result import Failure, Result, Success

from core.history.record import HistoryEntry, Record
from core.settings import JevSettings
from shell.storage import locations
from shell.storage.files import create_private, read_regular
from shell.storage.store import (
    LONG_WAIT_SECONDS,
    SHORT_WAIT_SECONDS,
    Store,
    StoreFailure,
    StoreFormat,
)

MOST_OF_A_KIND: Final = 100_000
MOST_ROWS: Final = 2 * MOST_OF_A_KIND
MOST_WAITING: Final = 1_000

# `place` is a row's number among those of its kind, so that the oldest is found without counting.
_BY_PLACE = "CREATE INDEX by_place ON calls (in_run, place)"
_SCHEMA = (
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        capability TEXT,
        is_verdict INTEGER NOT NULL,
        dismissed INTEGER NOT NULL DEFAULT 0,
        call_id TEXT,
        record TEXT NOT NULL,
        in_run INTEGER NOT NULL DEFAULT 0,
        place INTEGER NOT NULL
    )""",
    "CREATE UNIQUE INDEX taken_in ON calls (call_id) WHERE call_id IS NOT NULL",
    _BY_PLACE,
)
# Format 1 kept the digest of an input that was masked or withheld, which confirms a guess at it.
_FROM_FORMAT_1 = (
    "PRAGMA secure_delete = ON",
    "ALTER TABLE calls RENAME COLUMN waited_as TO call_id",
    """UPDATE calls SET record = json_set(record, '$.input_digest', NULL)
    WHERE CASE WHEN json_valid(record) THEN
        json_extract(record, '$.masked') != '{}'
        OR json_extract(record, '$.requests') + json_extract(record, '$.cached') = 0
        OR json_extract(record, '$.decision.basis') = 'local'
        OR capability = 'completion_check'
    END""",
    "ALTER TABLE calls ADD COLUMN in_run INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE calls ADD COLUMN place INTEGER NOT NULL DEFAULT 0",
    "UPDATE calls SET place = id",
    _BY_PLACE,
)
_LAST_PLACE = "(SELECT max(place) FROM calls WHERE in_run = :in_run)"
_DROP_OLDEST = f"DELETE FROM calls WHERE in_run = :in_run AND place <= {_LAST_PLACE} - :most"
# A waiting file is deleted only after its row is committed, so it can be offered twice, or late.
_SAVE = f"""INSERT INTO calls (capability, is_verdict, call_id, record, in_run, place)
    VALUES (:capability, :is_verdict, :call_id, :record, :in_run, coalesce({_LAST_PLACE}, 0) + 1)
    ON CONFLICT (call_id) WHERE call_id IS NOT NULL
    DO UPDATE SET is_verdict = excluded.is_verdict, record = excluded.record WHERE :finished"""
STORE: Final = Store(
    StoreFormat(
        folder=locations.state_folder,
        name="history.sqlite3",
        schema=_SCHEMA,
        upgrades=(_FROM_FORMAT_1,),
        damaged_kept=2,
    )
)
_WAITING = "waiting-"
_OF_A_RUN = ".run.json"
# An empty file, which even a full disk has room for. It lasts until a record is kept again.
_LOSING = "history-not-recording"
_SELECT = "SELECT id, dismissed, record FROM calls"
_PAGE_ROWS = 2_000
_RECENT_ROWS = 256
_LARGEST_ID = 2**63 - 1
_LARGEST_RECORD_BYTES = 65_536
_ABANDONED_SECONDS = 60

_Row = tuple[int, int, bytes]


class _NewRow(msgspec.Struct, frozen=True):
    record: Record
    call_id: str | None
    in_run: bool


def append(
    record: Record, call_id: str | None = None, *, in_run: bool = False
) -> Result[int | None, StoreFailure]:
    """Add a row, or complete the one of that call. A failure means that the record is lost.

    The result is the row's id, which a record that has to wait does not have yet.
    """
    row = _NewRow(record, call_id, in_run)

    def wait_if_busy(failure: StoreFailure) -> Result[int | None, StoreFailure]:
        is_waiting = failure.kind == "busy" and _save_for_later(row)
        return Success(None) if is_waiting else Failure(failure)

    return _write(row, SHORT_WAIT_SECONDS).lash(wait_if_busy)


def is_losing_records() -> bool:
    return bool(STORE.beside(_LOSING))


def is_first_to_tell() -> bool:
    """False if some process has already told the user that records are being lost."""
    try:
        create_private(os.path.join(locations.state_folder(), _LOSING))
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def recent(count: int, *, guards_only: bool = False) -> list[HistoryEntry]:
    """The newest entries, newest first. A store that cannot be read has none."""
    found: list[HistoryEntry] = []
    scan(found.append, count, guards_only=guards_only)
    return found


def scan(
    visit: Callable[[HistoryEntry], object],
    count: int = MOST_ROWS,
    *,
    capability: str | None = None,
    guards_only: bool = False,
    where: Callable[[Record], bool] | None = None,
) -> Result[int, StoreFailure]:
    """Visit `count` entries, newest first, and say how many rows were too damaged to read.

    It reads a page at a time, so memory stays flat and no writer is held up.
    """
    _take_in_waiting()
    damaged, highest = 0, _LARGEST_ID
    while count > 0:
        size = _PAGE_ROWS if where else min(count, _PAGE_ROWS)
        page = _select(highest, size, capability, guards_only)
        if not (rows := page.value_or(None)):
            return Result.do(damaged for _ in page)
        entries = list(filter(None, map(_decode, rows)))
        wanted = [each for each in entries if not where or where(each.record)][:count]
        for entry in wanted:
            visit(entry)
        damaged += len(rows) - len(entries)
        highest, count = rows[-1][0] - 1, count - len(wanted)
    return Success(damaged)


def request_times(since: float, now: float) -> list[float]:
    """When each request since then ended. One that is unfinished is given the latest it could."""
    _take_in_waiting()
    times: list[float] = []
    highest = _LARGEST_ID
    # Rows are in about the order of their starts, so the search ends at a page of old ones.
    while rows := _select(highest, _RECENT_ROWS, None, guards_only=False).value_or(None):
        records = [entry.record for entry in filter(None, map(_decode, rows))]
        ends = ((min(now, _latest_end(each)), each.requests) for each in records if each.at <= now)
        if not (fresh := [(end, requests) for end, requests in ends if end >= since]):
            break
        times += [end for end, requests in fresh for _ in range(requests)]
        highest = rows[-1][0] - 1
    return times


def _latest_end(record: Record) -> float:
    return record.at if record.finished else record.at + JevSettings().timeout_seconds


def find(number: int) -> Result[HistoryEntry | None, StoreFailure]:
    """None when there is no such entry, or it is damaged."""
    if not 0 < number <= _LARGEST_ID:
        return Success(None)
    _take_in_waiting()
    return _select(number, 1, None, guards_only=False).map(
        lambda rows: _decode(rows[0]) if rows and rows[0][0] == number else None
    )


def _take_in_waiting() -> None:
    if STORE.beside(_WAITING):
        _write(None, LONG_WAIT_SECONDS)


def dismiss(number: int) -> Result[HistoryEntry | None, StoreFailure]:
    """Mark an entry as not useful, and return it. None when there is no such entry."""

    def mark(connection: Connection) -> HistoryEntry | None:
        connection.execute("UPDATE calls SET dismissed = 1 WHERE id = ?", (number,))
        row = connection.execute(f"{_SELECT} WHERE id = ?", (number,)).fetchone()
        return _decode(row) if row else None

    if STORE.is_absent() or not 0 < number <= _LARGEST_ID:
        return Success(None)
    return STORE.write(mark, LONG_WAIT_SECONDS)


def _select(
    highest: int, count: int, capability: str | None, guards_only: bool
) -> Result[list[_Row] | None, StoreFailure]:
    query = (
        f"{_SELECT} WHERE id <= ? AND is_verdict >= ? AND capability IS coalesce(?, capability)"
        " ORDER BY id DESC LIMIT ?"
    )
    values = (highest, guards_only, capability, count)
    return STORE.read(lambda store: store.execute(query, values).fetchall(), LONG_WAIT_SECONDS)


def _decode(row: _Row) -> HistoryEntry | None:
    number, dismissed, text = row
    try:
        return HistoryEntry(number, bool(dismissed), msgspec.json.decode(text, type=Record))
    except (ValueError, TypeError):
        return None


def _write(row: _NewRow | None, wait_seconds: float) -> Result[int | None, StoreFailure]:
    """Store the records that are waiting, and then this one."""

    def insert_all(connection: Connection) -> tuple[list[str], int | None]:
        spent = [
            path
            for path in STORE.beside((_WAITING, _LOSING))
            if path.endswith(_LOSING) or _insert_waiting(connection, path)
        ]
        return spent, None if row is None else _insert(connection, row)

    written = STORE.write(insert_all, wait_seconds)
    for path in written.map(lambda each: each[0]).value_or(()):
        with suppress(OSError):
            os.unlink(path)
    return written.map(lambda each: each[1])


def _insert(connection: Connection, row: _NewRow) -> int:
    values = {
        "capability": row.record.capability,
        "is_verdict": row.record.decision is not None,
        "call_id": row.call_id,
        "record": msgspec.json.encode(row.record).decode(),
        "in_run": row.in_run,
        "finished": row.record.finished,
    }
    connection.execute(_SAVE, values)
    connection.execute(_DROP_OLDEST, {"in_run": row.in_run, "most": MOST_OF_A_KIND})
    # After an update, SQLite's last row id is some other row's.
    query = "SELECT coalesce((SELECT id FROM calls WHERE call_id = ?), last_insert_rowid())"
    return int(connection.execute(query, (row.call_id,)).fetchone()[0])


def _save_for_later(row: _NewRow) -> bool:
    ending = _OF_A_RUN if row.in_run else ".json"
    name = f"{_WAITING}{time.time_ns()}-{row.call_id or os.urandom(8).hex()}{ending}"
    path = os.path.join(locations.state_folder(), name)
    if len(STORE.beside(_WAITING)) >= MOST_WAITING:
        return False
    try:
        create_private(path, msgspec.json.encode(row.record))
    except OSError:
        return False
    return True


def _insert_waiting(connection: Connection, path: str) -> bool:
    """Whether the file is finished with."""
    try:
        contents = read_regular(path, _LARGEST_RECORD_BYTES)
    except OSError:
        return False
    try:
        record = msgspec.json.decode(contents.data, type=Record)
    except ValueError:
        # It is still being written, unless its writer was killed.
        return time.time() - contents.status.st_mtime > _ABANDONED_SECONDS
    call_id = path.rpartition("-")[2].partition(".")[0]
    _insert(connection, _NewRow(record, call_id, path.endswith(_OF_A_RUN)))
    return True
