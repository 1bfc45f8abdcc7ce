"""Replaces a file whole or not at all, keeping its mode, its owner and any link to it."""

import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from shell.storage.files import make_private_folder

_LOCK_SECONDS = 30
_WINDOWS_RETRIES = 50


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Keep our other processes from editing `path` meanwhile. Raises OSError."""
    real = os.path.realpath(path)
    make_private_folder(os.path.dirname(real))
    with FileLock(f"{real}.lock", timeout=_LOCK_SECONDS, mode=0o600):
        yield


def replace_file(path: str, data: bytes) -> None:
    """A new file is owner-only. Raises OSError, and then leaves the old file as it was."""
    real = os.path.realpath(path)
    with staging(real, data) as temporary:
        _move_over(temporary, real)


@contextmanager
def staging(real: str, data: bytes) -> Iterator[str]:
    """A file that holds `data` and is ready to be moved over `real`. If it is not, it goes."""
    folder, name = os.path.split(real)
    make_private_folder(folder)
    descriptor, temporary = tempfile.mkstemp(dir=folder, prefix=f".{name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        with suppress(FileNotFoundError):
            _copy_access(os.stat(real), temporary)
        yield temporary
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _move_over(temporary: str, path: str) -> None:
    # Windows refuses while anyone has the file open, as a running guard often has for a moment.
    for _ in range(_WINDOWS_RETRIES if os.name == "nt" else 0):
        with suppress(PermissionError):
            return os.replace(temporary, path)
        time.sleep(0.02)
    return os.replace(temporary, path)


def _copy_access(original: os.stat_result, path: str) -> None:
    os.chmod(path, stat.S_IMODE(original.st_mode))
    if hasattr(os, "chown"):
        # Only root may give a file away, and only root needs to.
        with suppress(PermissionError):
            os.chown(path, original.st_uid, original.st_gid)
