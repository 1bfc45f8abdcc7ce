"""The record and the page on disk. A record is only added to, and no other file is overwritten."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import BinaryIO, Final

from filelock import FileLock, Timeout
from returns.result import Result, Success

from core import limits
from core.qualification.cases import invalid
from core.qualification.page import OPENING
from core.qualification.record import Attempt, RunRecord, RunStart, encode_line, parse_record
from core.reasons import Refusal
from shell.storage import atomic
from shell.storage.files import NotRegularError, TooLargeError, read_regular

MOST_BYTES: Final = 64 * limits.KIB * limits.KIB


def explain(error: OSError) -> str:
    if isinstance(error, Timeout):
        return "another run is writing it"
    if isinstance(error, TooLargeError):
        return f"it is over the limit of {limits.size_name(MOST_BYTES)}"
    return error.strerror or "the system refused"


def read_record(path: str) -> Result[RunRecord, Refusal]:
    try:
        return parse_record(read_regular(path, MOST_BYTES).data)
    except OSError as error:
        return invalid(f"The record cannot be read: {explain(error)}.")


def _existing(path: str) -> bytes:
    try:
        return read_regular(path, MOST_BYTES).data
    except FileNotFoundError:
        return b""


@contextmanager
def claiming(path: str) -> Iterator[bytes]:
    """What the file holds, while no other run can write it. Raises OSError."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise NotRegularError
    folder, name = os.path.split(os.path.realpath(path))
    # Not `NAME.lock`, which could be a file of the user's.
    lock = os.path.join(folder, f".{name}.anvil-jev-lock")
    with FileLock(lock, timeout=0, mode=0o600):
        try:
            yield _existing(path)
        finally:
            with suppress(OSError):
                os.unlink(lock)


class Appender:
    """Takes lines from any thread. Each has left the process by the time that `add` returns."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = Lock()

    def add(self, line: RunStart | Attempt) -> None:
        with self._lock:
            self._file.write(encode_line(line))
            self._file.flush()


@contextmanager
def appending(path: str, opening: bytes) -> Iterator[Appender]:
    """A new record is owner-only. Raises OSError."""
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(opening)
        yield Appender(file)
        os.fsync(file.fileno())


def write_page(path: str, page: str) -> Result[None, Refusal]:
    try:
        if (before := _existing(path)) and not before.startswith(OPENING.encode()):
            return invalid("The --html file exists and is no report of ours. It was left as it is.")
        atomic.replace_file(path, page.encode())
    except OSError as error:
        return invalid(f"The page cannot be written: {explain(error)}.")
    return Success(None)
