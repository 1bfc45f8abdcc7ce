"""A private SQLite file that many processes share. No failure with it raises, or waits for long.

It uses the rollback journal, so between two transactions no lock is held and no second file
exists: the file can be deleted under a running server, and reading creates nothing.
"""

# Evaluating generic annotations would cost each hook process a millisecond or so.
from __future__ import annotations

import atexit
import os
import sqlite3
import stat
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from threading import Lock
from typing import Final, Literal, TypeVar

from msgspec import Struct
from returns.result import Failure, Result, Success

from shell.storage.files import (
    NotRegularError,
    create_private,
    is_open_to_others,
    make_private_folder,
)

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
Kind = Literal["busy", "damaged", "newer", "unusable"]

# How long to wait for a lock: when a result is waiting, and when only a person is.
SHORT_WAIT_SECONDS: Final = 0.02
LONG_WAIT_SECONDS: Final = 2.0

# For our own threads: the 16 parts of a long text all come at once.
_TURN_SECONDS = 0.1

_DAMAGED = ".damaged-"
_KINDS: Mapping[int, Kind] = {
    sqlite3.SQLITE_BUSY: "busy",
    sqlite3.SQLITE_CORRUPT: "damaged",
    sqlite3.SQLITE_NOTADB: "damaged",
    # Our statements are fixed, so this means that the tables are not ours.
    sqlite3.SQLITE_ERROR: "damaged",
}
_ADVICE: Mapping[Kind, tuple[str, str]] = {
    "busy": ("is locked by another process", "Try again."),
    "damaged": ("is damaged", "Move it away or delete it, and a new one is started."),
    "newer": ("is from a newer anvil-jev, and is left alone", "Upgrade, or move it away."),
    "unusable": ("cannot be used", "Check its owner and mode, and the free disk space."),
}


class StoreFailure(Struct, frozen=True):
    kind: Kind
    path: str
    cause: str = ""

    @property
    def finding(self) -> str:
        return f"{self.path} {_ADVICE[self.kind][0]}{f' ({self.cause})' if self.cause else ''}."

    @property
    def fix(self) -> str:
        return _ADVICE[self.kind][1]


class StoreFormat(Struct, frozen=True, kw_only=True):
    folder: Callable[[], str]
    name: str
    schema: tuple[str, ...]
    # The statements that lead from each earlier format to the next, starting at format 1.
    upgrades: tuple[tuple[str, ...], ...] = ()
    # How many damaged files are kept beside the store, for their owner to salvage.
    damaged_kept: int

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def statements_from(self, version: int) -> list[str]:
        """Version 0 is a new file."""
        steps = self.upgrades[version - 1 :] if version else (self.schema,)
        return [*chain(*steps), f"PRAGMA user_version = {self.version:d}"]


class _NewerFormatError(Exception):
    """Unwinds a transaction. It never leaves this module."""


class Store:
    """One connection for the process, which its threads take in turn."""

    def __init__(self, store_format: StoreFormat) -> None:
        self._format = store_format
        self._lock = Lock()
        self._connection: sqlite3.Connection | None = None
        self._opened: tuple[str, int, int] | None = None
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            # SQLite forbids carrying a connection across a fork.
            release = self._lock.release
            os.register_at_fork(before=self._hold, after_in_parent=release, after_in_child=release)

    @property
    def path(self) -> str:
        return os.path.join(self._format.folder(), self._format.name)

    def read(self, work: Work[T], wait_seconds: float) -> Result[T | None, StoreFailure]:
        """What `work` finds, or None when there is no store yet."""

        def find(connection: sqlite3.Connection) -> T | None:
            connection.execute("BEGIN")
            return work(connection) if self._version(connection) else None

        if self.is_absent():
            return Success(None)
        return self._transact(self.path, find, wait_seconds, writing=False)

    def write(self, work: Work[T], wait_seconds: float) -> Result[T, StoreFailure]:
        """Do all of `work` or none, in a new store if there was none or it was damaged."""

        def change(connection: sqlite3.Connection) -> T:
            connection.execute("BEGIN IMMEDIATE")
            if (version := self._version(connection)) < self._format.version:
                for statement in self._format.statements_from(version):
                    connection.execute(statement)
            return work(connection)

        path = self.path
        attempt = partial(self._transact, path, change, wait_seconds, writing=True)
        # A damaged file has been set aside by then.
        return attempt().lash(lambda why: attempt() if why.kind == "damaged" else Failure(why))

    def count(self, table: str) -> Result[int, StoreFailure]:
        query = f"SELECT count(*) FROM {table} NOT INDEXED"
        found = self.read(lambda store: store.execute(query).fetchone()[0], LONG_WAIT_SECONDS)
        return found.map(lambda rows: rows or 0)

    def is_absent(self) -> bool:
        """Unlike `not os.path.exists`, false when its folder may not be looked into."""
        try:
            os.stat(self.path)
        except OSError as error:
            return isinstance(error, FileNotFoundError)
        return False

    def beside(self, prefix: str | tuple[str, ...]) -> list[str]:
        """The files in its folder whose names start with `prefix`, in order of name."""
        folder = self._format.folder()
        try:
            names = sorted(name for name in os.listdir(folder) if name.startswith(prefix))
        except OSError:
            return []
        return [os.path.join(folder, name) for name in names]

    def damaged_copies(self) -> list[str]:
        return self.beside(self._format.name + _DAMAGED)

    def is_private(self) -> bool:
        """Whether it exists, and no other user can have put anything in it."""
        path = self.path
        try:
            return not any(map(is_open_to_others, map(os.stat, (path, os.path.dirname(path)))))
        except OSError:
            return False

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _hold(self) -> None:
        self._lock.acquire()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = self._opened = None

    def _transact(
        self, path: str, work: Work[T], wait_seconds: float, *, writing: bool
    ) -> Result[T, StoreFailure]:
        if not self._lock.acquire(timeout=max(wait_seconds, _TURN_SECONDS)):
            return Failure(StoreFailure("busy", path))
        try:
            status = _prepare(path) if writing else os.stat(path)
            # Leaving the block commits, or rolls back.
            with self._connect(path, status, wait_seconds) as connection:
                return Success(work(connection))
        except (sqlite3.Error, OSError, _NewerFormatError) as error:
            failure, opened = _failure_of(error, path), self._opened
            self._disconnect()
            if writing and failure.kind == "damaged":
                self._set_aside(path, opened)
            return Failure(failure)
        finally:
            self._lock.release()

    def _connect(
        self, path: str, status: os.stat_result, wait_seconds: float
    ) -> sqlite3.Connection:
        """The open connection, unless the name has come to mean another file."""
        if not stat.S_ISREG(status.st_mode):
            raise NotRegularError
        if self._connection is None or self._opened != _identity(path, status):
            self._disconnect()
            self._connection = sqlite3.connect(
                path, timeout=wait_seconds, isolation_level=None, check_same_thread=False
            )
            self._opened = _identity(path, status)
            self._connection.text_factory = bytes
            # The journal still undoes a killed process's write. Only a power cut can beat it.
            self._connection.execute("PRAGMA synchronous = OFF")
        self._connection.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
        return self._connection

    def _version(self, connection: sqlite3.Connection) -> int:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > self._format.version:
            raise _NewerFormatError
        return max(0, int(version))

    def _set_aside(self, path: str, opened: tuple[str, int, int] | None) -> None:
        with suppress(OSError):
            # Another process may have met the same damage first, and started a new file.
            if _identity(path, os.stat(path)) == opened:
                os.replace(path, f"{path}{_DAMAGED}{time.time_ns()}")
            for older in self.damaged_copies()[::-1][self._format.damaged_kept :]:
                os.unlink(older)


def _prepare(path: str) -> os.stat_result:
    """See that the file exists and is private. SQLite gives the journal the same mode."""
    folder = os.path.dirname(path)
    if not os.path.exists(path):
        make_private_folder(folder)
        with suppress(FileExistsError):
            create_private(path)
    for each, is_expected in ((folder, stat.S_ISDIR), (path, stat.S_ISREG)):
        status = os.stat(each)
        if is_expected(status.st_mode) and is_open_to_others(status):
            os.chmod(each, status.st_mode & 0o700)
    return status


def _identity(path: str, status: os.stat_result) -> tuple[str, int, int]:
    # While we hold the file open, no other can be given its inode.
    return path, status.st_dev, status.st_ino


def _failure_of(error: Exception, path: str) -> StoreFailure:
    if isinstance(error, _NewerFormatError):
        return StoreFailure("newer", path)
    if isinstance(error, OSError):
        return StoreFailure("unusable", path, error.strerror or "")
    # The low byte is the primary result code.
    kind = _KINDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    return StoreFailure(kind, path) if kind else StoreFailure("unusable", path, str(error))
