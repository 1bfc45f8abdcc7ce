"""Reads and replaces a host's files. An edit is never laid over a write that it has not seen."""

import errno
import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

import msgspec
from returns.result import Failure, Result, Success

from core import limits
from core.hosts import host_named
from core.install.edits import FileChange, FileEdit, HostFile, Lock
from core.install.installer import HostConfig
from core.install.json_text import EmptyContainers
from core.reasons import Refusal, bad_input, collect
from shell.storage import atomic, locations
from shell.storage.environment import current_environment
from shell.storage.files import read_regular

_MOST_BYTES = 256 * limits.KIB * limits.KIB
_ATTEMPTS = 5
_WRITE_BITS = 0o222


def load(name: str) -> Result[HostConfig, Refusal]:
    host, env = host_named(name), current_environment()
    installer = host.installer()
    files = collect(_read(file.path).bind(file.holding) for file in installer.files(env))
    return files.map(partial(HostConfig, name, host.title, installer, env))


def apply(edits: Sequence[FileEdit], dry_run: bool) -> Result[Sequence[FileChange], Refusal]:
    planned = collect(_plan(edit).bind(_check_writable) for edit in edits)
    return planned if dry_run else planned.bind(lambda _: write(edits))


def write(edits: Sequence[FileEdit]) -> Result[Sequence[FileChange], Refusal]:
    """If an edit fails, those before it are undone."""
    done: list[FileChange] = []

    def undo(refusal: Refusal) -> Failure[Refusal]:
        left = (f" {change.path} could not be restored." for change in done if not _undo(change))
        return bad_input(refusal.detail + "".join(left))

    def keep(_: object) -> Sequence[FileChange]:
        for edit, change in zip(edits, done, strict=True):
            _update_receipt(edit, change)
        return done

    return collect(_write(edit).map(done.append) for edit in edits).map(keep).lash(undo)


def _plan(edit: FileEdit) -> Result[FileChange, Refusal]:
    return _read(edit.file.path).bind(edit.apply)


def _check_writable(change: FileChange) -> Result[FileChange, Refusal]:
    """Replacing a file would get round its mode, which someone chose."""
    path = change.path
    if change.before in (None, change.after):
        return Success(change)
    # `access` alone says yes to root, whatever the mode.
    is_writable = os.access(path, os.W_OK) and os.stat(path).st_mode & _WRITE_BITS
    return Success(change) if is_writable else bad_input(f"{path}: It is read-only.")


def _write(edit: FileEdit, attempts: int = _ATTEMPTS) -> Result[FileChange, Refusal]:
    def commit(change: FileChange) -> Result[FileChange, Refusal]:
        try:
            is_written = _swap(edit.file, change.before, change.after)
        except OSError as error:
            return bad_input(f"{path}: It cannot be written: {error.strerror}.")
        return Success(change) if is_written else _write(edit, attempts - 1)

    path = edit.file.path
    if not attempts:
        return bad_input(
            f"{path}: Another program keeps changing it. Close the host and try again."
        )
    return _plan(edit).bind(commit)


def _undo(change: FileChange) -> bool:
    try:
        return _swap(change.file, change.after, change.before)
    except OSError:
        return False


def _read(path: str) -> Result[str | None, Refusal]:
    try:
        return Success(read_regular(path, _MOST_BYTES).data.decode())
    except FileNotFoundError:
        return Success(None)
    except OSError as error:
        return bad_input(f"{path}: It cannot be read: {error.strerror}.")
    except UnicodeDecodeError:
        return bad_input(f"{path}: It is not UTF-8. Save it as UTF-8.")


def _swap(file: HostFile, expected: str | None, text: str | None) -> bool:
    """False if the file no longer holds `expected`. Raises OSError."""
    if text == expected:
        return True
    real = os.path.realpath(file.path)
    # The slow part, writing to disk, comes before the last look at the file.
    staging = nullcontext() if text is None else atomic.staging(real, text.encode())
    with staging as staged, _holding(file.lock) if file.lock else nullcontext():
        if _read(file.path) != Success(expected):
            return False
        if staged:
            os.replace(staged, real)
        else:
            os.unlink(real)
    if file.owns_folder:
        with suppress(OSError):
            os.rmdir(os.path.dirname(file.path))
    return True


@contextmanager
def _holding(lock: Lock) -> Iterator[None]:
    give_up = time.monotonic() + lock.wait_seconds
    while True:
        with suppress(FileExistsError):
            os.mkdir(lock.path)
            break
        if time.monotonic() > give_up:
            message = f"{lock.path} is held. If {lock.holder} is not running, remove it"
            raise OSError(errno.EBUSY, message)
        time.sleep(0.02)
    try:
        yield
    finally:
        with suppress(OSError):
            os.rmdir(lock.path)


def read_receipt(path: str) -> EmptyContainers:
    """The empty containers that `install` filled, such as `"hooks": {}`, and no other text.

    Without a receipt `uninstall` removes them too, which means the same to the host. So nothing
    fails for want of one.
    """
    try:
        data = read_regular(_receipt_path(path), limits.SETTINGS_BYTES).data
        return msgspec.json.decode(data, type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}


def _update_receipt(edit: FileEdit, change: FileChange) -> None:
    with suppress(OSError):
        if edit.uninstalls:
            os.unlink(_receipt_path(change.path))
        elif change.empties and change.before != change.after:
            empties = {**read_receipt(change.path), **change.empties}
            atomic.replace_file(_receipt_path(change.path), msgspec.json.encode(empties))


def _receipt_path(path: str) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    return os.path.join(locations.state_folder(), f"install-v1-{digest}.json")
