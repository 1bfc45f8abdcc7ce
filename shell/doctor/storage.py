"""Checks our files, by their modes and by reading them. It creates and repairs nothing."""

import os
import shlex
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from returns.result import Failure

from shell.doctor.diagnosis import Diagnosis, Subject
from shell.storage import cache, history, locations
from shell.storage.store import Store, Trouble

# The bits that a file must not have, by the argument to chmod that clears them.
_FORBIDDEN = {"go-w": 0o022, "go-rwx": 0o077}
# What one transaction may need for its journal and a new page.
_ONE_WRITE_BYTES = 32 * 1024


def file_modes(subject: Subject) -> Diagnosis:
    if os.name != "posix":
        return Diagnosis("skip", "This system has no file modes.")
    loose: dict[str, list[str]] = {}
    for path, change in _guarded_files(subject):
        with suppress(OSError):
            mode = os.stat(path).st_mode
            if mode & _FORBIDDEN[change] and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                loose.setdefault(change, []).append(path)
    if not loose:
        return Diagnosis("ok", "No other user can change the settings, or read a key or store.")
    names = ", ".join(os.path.basename(path) for paths in loose.values() for path in paths)
    commands = (f"`{shlex.join(['chmod', change, *paths])}`" for change, paths in loose.items())
    return Diagnosis("fail", f"Open to other users: {names}.", f"Run {' and '.join(commands)}.")


def _guarded_files(subject: Subject) -> Iterator[tuple[str, str]]:
    # The settings hold no secret, but whoever can write them can give consent.
    yield subject.path, "go-w"
    if subject.settings and subject.settings.jev.api_key_file:
        yield os.path.expanduser(subject.settings.jev.api_key_file), "go-rwx"
    folders = (locations.state_folder(), locations.cache_folder())
    for path in dict.fromkeys((*folders, *history.STORE.beside(""), *cache.STORE.beside(""))):
        yield path, "go-rwx"


def history_store(_: Subject) -> Diagnosis:
    diagnosis = _store(history.STORE, "calls", history.MOST_ROWS)
    if diagnosis.state == "ok" and (copies := history.STORE.damaged_copies()):
        finding = f"A damaged history was set aside, and recording resumed: {', '.join(copies)}."
        return Diagnosis("warn", finding, "Salvage it with `sqlite3 FILE .recover`, or delete it.")
    return diagnosis


def cache_store(subject: Subject) -> Diagnosis:
    if subject.settings and not subject.settings.jev.cache:
        return Diagnosis("skip", "The cache is off.")
    return _store(cache.STORE, "answers", cache.MOST_ROWS)


def _store(store: Store, table: str, most_rows: int) -> Diagnosis:
    counted = store.count(table)
    if isinstance(counted, Failure):
        return _troubled(counted.failure())
    # The journal is made beside the file, so the folder must be writable too.
    for path in map(_nearest_existing, (store.path, os.path.dirname(store.path))):
        if not os.access(path, os.W_OK):
            return _troubled(Trouble("unusable", path, "Read-only"))
    try:
        _try_writing(_nearest_existing(os.path.dirname(store.path)))
    except OSError as error:
        return _troubled(Trouble("unusable", store.path, error.strerror or ""))
    if store.is_absent():
        return Diagnosis("ok", f"There is no {store.path} yet.")
    return Diagnosis(
        "ok", f"{counted.unwrap():,} of at most {most_rows:,} {table} in {store.path}."
    )


def _try_writing(folder: str) -> None:
    """Only a write shows a full disk or a spent quota. The file never has a name."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(os.urandom(_ONE_WRITE_BYTES))
        file.flush()


def _nearest_existing(path: str) -> str:
    parent = os.path.dirname(path)
    return path if os.path.exists(path) or parent == path else _nearest_existing(parent)


def _troubled(trouble: Trouble) -> Diagnosis:
    return Diagnosis("warn" if trouble.kind == "busy" else "fail", trouble.finding, trouble.fix)
