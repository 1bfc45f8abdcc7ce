"""Reads a descriptor that the command was started with: a pipe, a redirect or the terminal."""

import os
import stat
import sys
from contextlib import suppress

from returns.result import Failure, Result, Success

from core.parsing import jsondata
from core.reasons import Refusal, bad_input

STANDARD_INPUT = 0


def redirected_file(descriptor: int) -> str | None:
    """The path of the file or device behind `descriptor`, where the system tells it."""
    with suppress(OSError):
        status = os.fstat(descriptor)
        is_piped = stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)
        if is_piped or os.isatty(descriptor) or os.path.samestat(status, os.stat(os.devnull)):
            return None
        return _path_of(descriptor)
    return None


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    else:  # noqa: RET505 - mypy skips another platform's code only in a branch.
        return os.readlink(f"/proc/self/fd/{descriptor}").removesuffix(" (deleted)")


def read_stream(descriptor: int, limit: int) -> Result[bytes, Refusal]:
    try:
        data = _read(descriptor, limit + 1)
    except OSError as error:
        return bad_input(f"The input cannot be read: {error.strerror}.")
    if data is None:
        name = "Standard input" if descriptor == STANDARD_INPUT else f"Descriptor {descriptor}"
        return bad_input(f"{name} is closed.")
    return Success(data) if len(data) <= limit else Failure(jsondata.too_large(limit))


def _read(descriptor: int, most: int) -> bytes | None:
    if descriptor == STANDARD_INPUT:
        return None if sys.stdin is None else sys.stdin.buffer.read(most)
    # One that Python opened is a file of our own, such as the history, and not the caller's.
    if not os.get_inheritable(descriptor):
        return None
    with open(descriptor, "rb", closefd=False) as stream:
        return stream.read(most)
