"""The record and the page on disk. A record is only added to, and no other file is overwritten."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Final

from filelock import FileLock, Timeout
from returns.result import Result, Success

from core import limits
from core.qualification.cases import invalid
from core.qualification.page import OPENING
from core.qualification.record import Attempt, RunRecord, RunStart, encode_line, parse_record
from core.reasons import Refusal
from shell.storage import atomic
from shell.storage.files import NotRegularError, TooLargeError, open_private, read_regular

MOST_BYTES: Final = 64 * limits.KIB * limits.KIB
# Takes a line from any thread. It has left the process by the time that this returns.
Append = Callable[[RunStart | Attempt], None]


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


@contextmanager
def appending(path: str, opening: bytes) -> Iterator[Append]:
    """A new record is owner-only. Raises OSError."""

    def append(line: RunStart | Attempt) -> None:
        # A buffered file has a lock of its own, so lines from different threads never mix.
        file.write(encode_line(line))
        file.flush()

    with open(path, "ab", opener=open_private) as file:
        file.write(opening)
        yield append
        os.fsync(file.fileno())


def write_page(path: str, page: str) -> Result[None, Refusal]:
    try:
        if (before := _existing(path)) and not before.startswith(OPENING.encode()):
            return invalid("The --html file exists and is no report of ours. It was left as it is.")
        atomic.replace_file(path, page.encode())
    except OSError as error:
        return invalid(f"The page cannot be written: {explain(error)}.")
    return Success(None)
