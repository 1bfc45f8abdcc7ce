"""The record and the page on disk. A record is only added to, and no other file is overwritten."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO, Final, TypeVar

from filelock import FileLock, Timeout
from returns.result import Result, Success

from core import limits
from core.qualification.page import OPENING
from core.qualification.record import Attempt, RunRecord, RunStart, encode_line, parse_record
from core.reasons import Refusal, bad_input
from shell.storage import atomic
from shell.storage.files import NotRegularError, open_private

T = TypeVar("T")
# Of one line. A record may have any number of them.
_MOST_BYTES: Final = 64 * limits.KIB * limits.KIB
# The line has left the process by the time that this returns.
Append = Callable[[RunStart | Attempt], None]


def explain(error: OSError) -> str:
    if isinstance(error, Timeout):
        return "another run is writing it"
    return error.strerror or "the system refused"


class _Lines:
    """An open file's lines, from the top each time that they are read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(partial(self._file.readline, _MOST_BYTES), b"")


def _open(path: str) -> BinaryIO:
    # Opening a FIFO would wait for ever.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise NotRegularError
    return open(path, "rb")


def _open_if_there(path: str) -> BinaryIO:
    return _open(path) if os.path.exists(path) else io.BytesIO()


def with_record(path: str, use: Callable[[RunRecord], Result[T, Refusal]]) -> Result[T, Refusal]:
    """The record's outcomes can be read only inside `use`."""
    try:
        with _open(path) as file:
            return parse_record(_Lines(file)).bind(use)
    except OSError as error:
        return bad_input(f"The record cannot be read: {explain(error)}.")


@contextmanager
def locked(path: str) -> Iterator[Iterable[bytes]]:
    """The lines that the file holds, while no other run can write it. Raises OSError."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise NotRegularError
    folder, name = os.path.split(os.path.realpath(path))
    # Not `NAME.lock`, which could be a file of the user's.
    lock = os.path.join(folder, f".{name}.anvil-jev-lock")
    with FileLock(lock, timeout=0, mode=0o600):
        try:
            with _open_if_there(path) as file:
                yield _Lines(file)
        finally:
            with suppress(OSError):
                os.unlink(lock)


@contextmanager
def appending(path: str, opening: bytes) -> Iterator[Append]:
    """A new record is owner-only. Raises OSError."""

    def append(line: RunStart | Attempt) -> None:
        file.write(encode_line(line))
        file.flush()

    with open(path, "ab", opener=open_private) as file:
        file.write(opening)
        yield append
        os.fsync(file.fileno())


def write_page(path: str, page: str) -> Result[None, Refusal]:
    try:
        with _open_if_there(path) as file:
            opening = file.read(len(OPENING))
        if opening not in (b"", OPENING.encode()):
            return bad_input(
                "The --html file exists and is not an earlier report. It was left as it is."
            )
        atomic.replace_file(path, page.encode())
    except OSError as error:
        return bad_input(f"The page cannot be written: {explain(error)}.")
    return Success(None)
