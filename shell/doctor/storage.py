"""Checks our files, by their modes and by reading them. It creates and repairs nothing."""

import os
import shlex
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from returns.result import Failure, Result, Success

from core.reasons import recover
from shell.doctor.diagnosis import Diagnosis, Setup
from shell.storage import cache, history, locations
from shell.storage.store import Store, StoreFailure

# The bits that a file must not have, by the argument to chmod that clears them.
_FORBIDDEN = {"go-w": 0o022, "go-rwx": 0o077}
# What one transaction may need for its journal and a new page.
_ONE_WRITE_BYTES = 32 * 1024


def file_modes(setup: Setup) -> Diagnosis:
    if os.name != "posix":
        return Diagnosis("skip", "This system has no file modes.")
    loose: dict[str, list[str]] = {}
    for path, change in _guarded_files(setup):
        with suppress(OSError):
            mode = os.stat(path).st_mode
            if mode & _FORBIDDEN[change] and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                loose.setdefault(change, []).append(path)
    if not loose:
        return Diagnosis("ok", "No other user can change the settings, or read a key or store.")
    names = ", ".join(os.path.basename(path) for paths in loose.values() for path in paths)
    commands = (f"`{shlex.join(['chmod', change, *paths])}`" for change, paths in loose.items())
    return Diagnosis("fail", f"Open to other users: {names}.", f"Run {' and '.join(commands)}.")


def _guarded_files(setup: Setup) -> Iterator[tuple[str, str]]:
    # The settings hold no secret, but whoever can write them can give consent.
    yield setup.path, "go-w"
    if setup.settings and setup.settings.jev.api_key_file:
        yield os.path.expanduser(setup.settings.jev.api_key_file), "go-rwx"
    folders = (locations.state_folder(), locations.cache_folder())
    for path in dict.fromkeys((*folders, *history.STORE.beside(""), *cache.STORE.beside(""))):
        yield path, "go-rwx"


def history_store(_: Setup) -> Diagnosis:
    diagnosis = _store(history.STORE, "calls", history.MOST_ROWS)
    if diagnosis.state == "ok" and (copies := history.STORE.damaged_copies()):
        finding = f"A damaged history was set aside, and recording resumed: {', '.join(copies)}."
        return Diagnosis("warn", finding, "Salvage it with `sqlite3 FILE .recover`, or delete it.")
    return diagnosis


def cache_store(setup: Setup) -> Diagnosis:
    if setup.settings and not setup.settings.jev.cache:
        return Diagnosis("skip", "The cache is off.")
    return _store(cache.STORE, "answers", cache.MOST_ROWS)


def _store(store: Store, table: str, most_rows: int) -> Diagnosis:
    def healthy(rows: int) -> Diagnosis:
        if store.is_absent():
            return Diagnosis("ok", f"There is no {store.path} yet.")
        return Diagnosis("ok", f"{rows:,} of at most {most_rows:,} {table} in {store.path}.")

    checked: Result[Diagnosis, StoreFailure] = Result.do(
        healthy(rows) for rows in store.count(table) for _ in _check_writable(store)
    )
    return recover(checked, _unhealthy)


def _check_writable(store: Store) -> Result[None, StoreFailure]:
    # The journal is made beside the file, so the folder must be writable too.
    folder = _nearest_existing(os.path.dirname(store.path))
    for path in (_nearest_existing(store.path), folder):
        if not os.access(path, os.W_OK):
            return Failure(StoreFailure("unusable", path, "Read-only"))
    try:
        # Only a write shows a full disk or a spent quota. The file never has a name.
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(_ONE_WRITE_BYTES))
            file.flush()
    except OSError as error:
        return Failure(StoreFailure("unusable", store.path, error.strerror or ""))
    return Success(None)


def _nearest_existing(path: str) -> str:
    parent = os.path.dirname(path)
    return path if os.path.exists(path) or parent == path else _nearest_existing(parent)


def _unhealthy(failure: StoreFailure) -> Diagnosis:
    return Diagnosis("warn" if failure.kind == "busy" else "fail", failure.finding, failure.fix)
