"""The guards' answers, by digest of the request as sent. Any doubt about one makes it a miss.

A request's body holds the model and the questions as well as the masked text.
"""

from __future__ import annotations

import time
from sqlite3 import Connection
from typing import Final

import msgspec
from returns.result import Result, Success

from core.protocol.answers import Answers
from core.protocol.request import Request, digest
from core.protocol.response import read_answers
from shell.storage import locations
from shell.storage.store import (
    LONG_WAIT_SECONDS,
    SHORT_WAIT_SECONDS,
    Store,
    StoreFailure,
    StoreFormat,
)

LIFETIME_SECONDS: Final = 24 * 60 * 60
MOST_ROWS: Final = 10_000

_SCHEMA = (
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        request_digest TEXT NOT NULL UNIQUE,
        at REAL NOT NULL,
        answers TEXT NOT NULL
    )""",
)
STORE: Final = Store(
    StoreFormat(
        folder=locations.cache_folder,
        name="answers.sqlite3",
        schema=_SCHEMA,
        damaged_kept=0,
    )
)


def get(request: Request) -> Answers | None:
    def select(connection: Connection) -> list[tuple[bytes]]:
        now = time.time()
        return connection.execute(
            "SELECT answers FROM answers WHERE request_digest = ? AND at > ? AND at <= ?",
            (digest(request.body), now - LIFETIME_SECONDS, now),
        ).fetchall()

    # A planted answer would pass for Jev's.
    if not STORE.is_private():
        return None
    for (text,) in STORE.read(select, SHORT_WAIT_SECONDS).value_or(None) or ():
        try:
            given = msgspec.json.decode(text)
        except (ValueError, TypeError, RecursionError):
            return None
        return read_answers(given, request.rubric.questions).value_or(None)
    return None


def put(request: Request, answers: Answers) -> None:
    """Never raises."""

    def insert(connection: Connection) -> None:
        now = time.time()
        number = connection.execute(
            "INSERT OR REPLACE INTO answers (request_digest, at, answers) VALUES (?, ?, ?)",
            (digest(request.body), now, msgspec.json.encode(answers).decode()),
        ).lastrowid
        # Rows are in order of age, so the search for the first fresh one stops early.
        connection.execute(
            "DELETE FROM answers WHERE id < max(? - ? + 1,"
            " (SELECT id FROM answers WHERE at > ? ORDER BY id LIMIT 1))",
            (number, MOST_ROWS, now - LIFETIME_SECONDS),
        )

    STORE.write(insert, SHORT_WAIT_SECONDS)


def clear() -> Result[int, StoreFailure]:
    """Forget every answer, and say how many there were."""

    def delete(connection: Connection) -> int:
        connection.execute("PRAGMA secure_delete = ON")
        return connection.execute("DELETE FROM answers").rowcount

    return Success(0) if STORE.is_absent() else STORE.write(delete, LONG_WAIT_SECONDS)
