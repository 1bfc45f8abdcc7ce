"""Reads and replaces a host's files. An edit is never laid over a write that it has not seen."""

import errno
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from returns.result import Failure, Result, Success

from core import limits
from core.install import plan
from core.install.plan import Change, Found, Layout, Step
from core.install.shares import unfit
from core.reasons import Refusal
from shell.storage import atomic
from shell.storage.files import read_regular

_MOST_BYTES = 256 * limits.KIB * limits.KIB
_ATTEMPTS = 5
_WRITE_BITS = 0o222
# Claude Code gives up on a lock that is 10 seconds old.
_LOCK_SECONDS = 12


def find(layout: Layout) -> Result[Found, Refusal]:
    texts: dict[str, str | None] = {}
    for path in filter(None, (layout.server, layout.hooks, *layout.spares)):
        text = _read(path)
        if isinstance(text, Failure):
            return text
        texts[path] = text.unwrap()
    return plan.parse(layout, texts)


def check_writable(change: Change) -> Result[Change, Refusal]:
    """Replacing a file would get round its mode, which someone chose."""
    if change.before not in (None, change.after) and _is_read_only(change.path):
        return unfit(f"{change.path}: It is read-only.")
    return Success(change)


def _is_read_only(path: str) -> bool:
    # `access` alone says yes to root, whatever the mode.
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & _WRITE_BITS)


def write(layout: Layout, steps: Sequence[Step]) -> Result[list[Change], Refusal]:
    """If a step fails, those before it are undone."""
    done: list[Change] = []
    for step in steps:
        written = _write(layout, step)
        if isinstance(written, Failure):
            left = (f" {each.path} keeps our edit." for each in done if not _undo(layout, each))
            return unfit(written.failure().detail + "".join(left))
        done.append(written.unwrap())
    return Success(done)


def _undo(layout: Layout, change: Change) -> bool:
    try:
        return _swap(layout, change.path, change.after, change.before)
    except OSError:
        return False


def _write(layout: Layout, step: Step) -> Result[Change, Refusal]:
    for _ in range(_ATTEMPTS):
        planned = _read(step.path).bind(step.apply)
        if isinstance(planned, Failure):
            return planned
        change = planned.unwrap()
        try:
            if _swap(layout, step.path, change.before, change.after):
                return planned
        except OSError as error:
            return unfit(f"{step.path}: It cannot be written: {error.strerror}.")
    return unfit(f"{step.path}: Another program keeps changing it. Close the host and try again.")


def _read(path: str) -> Result[str | None, Refusal]:
    try:
        return Success(read_regular(path, _MOST_BYTES).data.decode())
    except FileNotFoundError:
        return Success(None)
    except OSError as error:
        return unfit(f"{path}: It cannot be read: {error.strerror}.")
    except UnicodeDecodeError:
        return unfit(f"{path}: It is not UTF-8. Save it as UTF-8.")


def _swap(layout: Layout, path: str, expected: str | None, text: str | None) -> bool:
    """False if the file no longer holds `expected`. Raises OSError."""
    if text == expected:
        return True
    real = os.path.realpath(path)
    shared = layout.host == "claude-code" and path == layout.server
    # The slow part, writing to disk, comes before the last look at the file.
    with _staged(real, text) as staged, _claude_codes_lock(path) if shared else nullcontext():
        if _read(path) != Success(expected):
            return False
        if text is None:
            os.unlink(real)
        else:
            os.replace(staged, real)
    return True


@contextmanager
def _staged(path: str, text: str | None) -> Iterator[str]:
    staged = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        if text is not None:
            # As a second name of the file, it hands the file's mode and owner to what replaces it.
            with suppress(OSError):
                os.link(path, staged)
            atomic.replace_file(staged, text.encode())
        yield staged
    finally:
        with suppress(OSError):
            os.unlink(staged)


@contextmanager
def _claude_codes_lock(path: str) -> Iterator[None]:
    """Every running session rewrites this file, while it holds a folder of this name."""
    lock, give_up = f"{path}.lock", time.monotonic() + _LOCK_SECONDS
    while True:
        with suppress(FileExistsError):
            os.mkdir(lock)
            break
        if time.monotonic() > give_up:
            raise OSError(errno.EBUSY, f"{lock} is held. If Claude Code is not running, remove it")
        time.sleep(0.02)
    try:
        yield
    finally:
        with suppress(OSError):
            os.rmdir(lock)
