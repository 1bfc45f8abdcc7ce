"""What hook processes and servers share: the pause, and what each session has been told.

It exists only once there has been something to keep. If it cannot be read or written, nothing is
paused, and a notice is repeated and not lost.
"""

from collections.abc import Callable
from hashlib import sha256
from sqlite3 import Connection
from typing import Final

import msgspec

from core.hosts.pauses import Pause
from shell.storage import locations
from shell.storage.store import Store, StoreFormat

_SCHEMA = (
    "CREATE TABLE pause (id INTEGER PRIMARY KEY, state TEXT NOT NULL)",
    # `held` is a notice of our own that waits for an event whose reply can show it.
    "CREATE TABLE notices (session TEXT, topic TEXT, held TEXT, UNIQUE (session, topic))",
)
STORE: Final = Store(
    StoreFormat(folder=locations.state_folder, name="hosts.sqlite3", schema=_SCHEMA, damaged_kept=0)
)
_WAIT_SECONDS: Final = 0.25
_MOST_NOTICES: Final = 1024


def read_pause() -> Pause:
    return STORE.read(_pause_in, _WAIT_SECONDS).value_or(None) or Pause()


def change_pause(change: Callable[[Pause], Pause]) -> Pause | None:
    """In one transaction. The result is the pause from before, or None if nothing was kept."""

    def swap(store: Connection) -> Pause:
        state = msgspec.json.encode(change(before := _pause_in(store))).decode()
        store.execute("INSERT OR REPLACE INTO pause VALUES (1, ?)", (state,))
        return before

    return STORE.write(swap, _WAIT_SECONDS).value_or(None)


def _pause_in(store: Connection) -> Pause:
    row = store.execute("SELECT state FROM pause").fetchone()
    try:
        return msgspec.json.decode(row[0], type=Pause) if row else Pause()
    except (ValueError, TypeError):
        return Pause()


def is_news(session: str, topic: str) -> bool:
    """True for just one of those who ask, until it is forgotten."""
    return not _has(session, topic) and _add(session, topic, None)


def forget(session: str, topic: str) -> bool:
    """True for just one of those who ask, if the session had been told."""

    def delete(store: Connection) -> int:
        query = "DELETE FROM notices WHERE session = ? AND topic = ?"
        return store.execute(query, _digests(session, topic)).rowcount

    return _has(session, topic) and bool(STORE.write(delete, _WAIT_SECONDS).value_or(0))


def hold(session: str, notice: str) -> None:
    _add(session, notice, notice)


def take_held(session: str) -> list[str]:
    def select(store: Connection) -> list[bytes]:
        query = "SELECT held FROM notices WHERE session = ? AND held IS NOT NULL ORDER BY rowid"
        return [bytes(held) for (held,) in store.execute(query, _digests(session))]

    found = STORE.read(select, _WAIT_SECONDS).value_or(None) or []
    notices = (each.decode(errors="replace") for each in found)
    return [each for each in notices if forget(session, each)]


def _has(session: str, topic: str) -> bool:
    query, key = "SELECT 1 FROM notices WHERE session = ? AND topic = ?", _digests(session, topic)
    found = STORE.read(lambda store: store.execute(query, key).fetchone(), _WAIT_SECONDS)
    return bool(found.value_or(None))


def _add(session: str, topic: str, held: str | None) -> bool:
    def insert(store: Connection) -> bool:
        values = (*_digests(session, topic), held)
        added = store.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, ?)", values).rowcount
        oldest = "DELETE FROM notices WHERE rowid <= (SELECT max(rowid) FROM notices) - ?"
        store.execute(oldest, (_MOST_NOTICES,))
        return bool(added)

    return STORE.write(insert, _WAIT_SECONDS).value_or(True)


def _digests(*texts: str) -> list[str]:
    return [sha256(ascii(each).encode()).hexdigest() for each in texts]
