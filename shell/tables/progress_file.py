"""A run's answers so far, beside its output. Each is saved as it arrives, so a kill loses none.

It is an SQLite file that one run at a time holds locked. Its errors are `sqlite3.Error`s.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Final

import msgspec
from returns.result import Result

from core.reasons import PASSED, Refusal
from core.tables.outcomes import Outcome
from core.tables.resuming import Identity, Saved, check_same
from shell.storage.files import create_private

ENDING: Final = ".jev-progress"

# SQLite keeps an application's id at this place in the file. A new format takes a new id.
_ID: Final = b"JEV1"
_ID_OFFSET: Final = 68
_SCHEMA: Final = """BEGIN;
    CREATE TABLE IF NOT EXISTS identity (id INTEGER PRIMARY KEY, identity BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS outputs (digest TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS outcomes (
        number INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        is_answered INTEGER NOT NULL,
        outcome BLOB NOT NULL
    );
COMMIT"""
_PAGE_ROWS: Final = 1_000
_DECODER: Final = msgspec.json.Decoder(Outcome)


class ProgressFile:
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._connection, self._name = connection, name
        query = "SELECT count(*), total(is_answered), coalesce(max(run), 0) + 1 FROM outcomes"
        tried, answered, self._run = connection.execute(query).fetchone()
        # As earlier runs left it.
        self.answered: int = int(answered)
        self.failed: int = tried - self.answered

    def check_resumable(self, identity: Identity) -> Result[None, Refusal]:
        """With no answer saved, there is nothing that a change could be mixed with."""
        saved = self._identity()
        return check_same(saved, identity, self._name) if saved and self.answered else PASSED

    def begin(self, identity: Identity) -> None:
        if identity != self._identity():
            self.failed, encoded = 0, msgspec.json.encode(identity)
            with self._connection as store:
                store.execute("DELETE FROM outcomes")
                store.execute("INSERT OR REPLACE INTO identity VALUES (1, ?)", (encoded,))

    def _identity(self) -> Identity | None:
        row = self._connection.execute("SELECT identity FROM identity").fetchone()
        return msgspec.json.decode(row[0], type=Identity) if row else None

    def save(self, outcomes: Iterable[tuple[int, Outcome]]) -> None:
        rows = ((n, self._run, each.is_answered, msgspec.json.encode(each)) for n, each in outcomes)
        with self._connection as store:
            store.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?)", rows)

    def saved(self) -> Iterator[Saved]:
        """In order, a page at a time, so that more can be saved meanwhile."""
        query = "SELECT number, run, outcome FROM outcomes WHERE number > ? ORDER BY number LIMIT ?"
        last = 0
        while page := self._connection.execute(query, (last, _PAGE_ROWS)).fetchall():
            for number, run, outcome in page:
                yield Saved(number, _DECODER.decode(outcome), run == self._run)
            last = page[-1][0]

    def note_output(self, digest: str) -> None:
        with self._connection as store:
            store.execute("INSERT OR IGNORE INTO outputs VALUES (?)", (digest,))

    def wrote(self, digest: str) -> bool:
        query = "SELECT 1 FROM outputs WHERE digest = ?"
        return self._connection.execute(query, (digest,)).fetchone() is not None


@contextmanager
def opening(path: str | None) -> Iterator[ProgressFile]:
    """It is made if it is not there. With no path, it is an empty one. Raises OSError too."""
    if path is not None:
        with suppress(FileExistsError):
            create_private(path)
        if not _is_ours(path):
            raise sqlite3.DatabaseError("it is not a progress file of this version")
    with closing(sqlite3.connect(path or ":memory:", timeout=0)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute(f"PRAGMA application_id = {int.from_bytes(_ID):d}")
        # A commit is then one write and no wait for the disk. A power cut loses only the last few.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.executescript(_SCHEMA)
        yield ProgressFile(connection, os.path.basename(path or ""))


def _is_ours(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        head = file.read(_ID_OFFSET + len(_ID))
    return not head or head[_ID_OFFSET:] == _ID
