"""Reads files without ever blocking on a FIFO or opening a device, and makes private ones."""

import errno
import os
import stat
from contextlib import suppress
from functools import partial

from msgspec import Struct

_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_MOST_LINKS = 40
# An `opener` whose new files are owner-only.
open_private = partial(os.open, mode=0o600)


class NotRegularError(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EINVAL, "Not a regular file")


class TooLargeError(OSError):
    def __init__(self) -> None:
        super().__init__(errno.EFBIG, "File too large")


class Contents(Struct, frozen=True):
    data: bytes
    status: os.stat_result

    def __repr__(self) -> str:
        return f"Contents({len(self.data)} bytes)"


def _require_regular(status: os.stat_result) -> os.stat_result:
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "Is a directory")
    if not stat.S_ISREG(status.st_mode):
        raise NotRegularError
    return status


def read_regular(path: str, limit: int) -> Contents:
    """Raises OSError, whose `strerror` is safe to show."""
    if "\0" in path:
        raise OSError(errno.EINVAL, "The path holds a NUL")
    _require_regular(os.stat(path))
    with open(os.open(path, _FLAGS), "rb", buffering=0) as file:
        # The name may have come to mean something else since it was looked at.
        status = _require_regular(os.fstat(file.fileno()))
        if status.st_size > limit:
            raise TooLargeError
        data = b""
        while len(data) <= limit and (more := file.read(max(status.st_size + 1, 4096))):
            data += more
    if len(data) > limit:
        raise TooLargeError
    return Contents(data, status)


def names_of(path: str) -> tuple[str, ...]:
    """`path`, then each name that following its links leads through. The last is the real one."""
    names = [os.path.abspath(path)]
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        names.append(os.path.normpath(path))
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return tuple(names)


def create_private(path: str, data: bytes = b"") -> None:
    """Make a new owner-only file, whatever the umask. Raises OSError."""
    with open(path, "xb", opener=open_private) as file:
        os.chmod(path, 0o600)
        file.write(data)


def make_private_folder(path: str) -> None:
    """Owner-only, as is each folder above it that is missing. Raises OSError."""
    if not os.path.isdir(parent := os.path.dirname(path)) and parent != path:
        make_private_folder(parent)
    with suppress(FileExistsError):
        os.mkdir(path, 0o700)
        os.chmod(path, 0o700)


def is_open_to_others(status: os.stat_result) -> bool:
    # Windows keeps permissions elsewhere, and reports every file as open.
    return os.name == "posix" and bool(status.st_mode & 0o077)
