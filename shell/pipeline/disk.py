"""Answers the rules' questions about files, for one call. It opens none, and never raises."""

import os
from contextlib import suppress
from functools import cache
from itertools import islice

from core.guards.paths import Disk
from core.parsing.paths import as_bash
from core.secrets.sources import is_secret_source
from shell.storage import files

# Names that the globs of one call may look at, so that a wide one cannot stall the guard.
_MOST_NAMES = 20_000
_MOST_MATCHES = 256


def look_at_disk() -> Disk:
    return Disk(cache(_names_of), cache(_exists), cache(_Globber().glob))


def _native(path: str) -> str:
    is_drive = os.name == "nt" and path[2:3] in ("", "/")
    return f"{path[1:2]}:/{path[3:]}" if is_drive else path


def _names_of(path: str) -> tuple[str, ...]:
    with suppress(OSError, ValueError):
        if path.startswith("/"):
            return tuple(map(as_bash, files.names_of(_native(path))))
    return (path,)


def _exists(path: str) -> bool:
    return (os.path.isdir if path.endswith("/") else os.path.exists)(_native(path))


class _Globber:
    def __init__(self) -> None:
        self._left = _MOST_NAMES

    def glob(self, pattern: str) -> list[str]:
        from core.commands.machine import fits, is_glob

        found = [""]
        for part in filter(None, pattern.split("/")):
            found = [
                f"{folder}/{name}"
                for folder in found[:_MOST_MATCHES]
                for name in (self._names_in(folder) if is_glob(part) else [part])
                if fits(name, part)
            ]
        if len(found) > _MOST_MATCHES:
            # Those that matter are the ones to keep.
            found.sort(key=is_secret_source, reverse=True)
        return [*filter(_exists, found[:_MOST_MATCHES])]

    def _names_in(self, folder: str) -> list[str]:
        with suppress(OSError, ValueError), os.scandir(_native(f"{folder}/")) as entries:
            names = [entry.name for entry in islice(entries, self._left)]
            self._left -= len(names)
            return names
        return []
