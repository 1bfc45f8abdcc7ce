"""Counts what has happened in a turn, such as denials of one path. Bounded, and keeps no text."""

import os
import threading
from contextlib import suppress
from hashlib import sha256
from typing import Final

from core.hosts.bounded import keep
from core.hosts.router import Key
from shell.storage import locations
from shell.storage.files import make_private_folder, open_private

_MOST_KEYS: Final = 1024


def _digest(key: Key) -> str:
    return sha256(ascii(key).encode()).hexdigest()


class MemoryCounter:
    """For a process that lasts as long as the agent's session. Safe across threads."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._lock = threading.Lock()

    def count(self, key: Key) -> int:
        return self._counts.get(_digest(key), 0)

    def add(self, key: Key) -> bool:
        name = _digest(key)
        with self._lock:
            keep(self._counts, name, self._counts.get(name, 0) + 1, _MOST_KEYS)
        return True


class StoredCounter:
    """For a process per event. A count is a file's length, since an append needs no lock."""

    def __init__(self, name: str) -> None:
        self._folder = os.path.join(locations.state_folder(), f"{name}-v1")

    def count(self, key: Key) -> int:
        try:
            return os.path.getsize(os.path.join(self._folder, _digest(key)))
        except OSError:
            return 0

    def add(self, key: Key) -> bool:
        """Count one more. False if that could not be kept."""
        try:
            make_private_folder(self._folder)
            with open(os.path.join(self._folder, _digest(key)), "ab", opener=open_private) as file:
                file.write(b".")
        except OSError:
            return False
        # Another process may be doing the same.
        with suppress(OSError):
            self._forget_oldest()
        return True

    def _forget_oldest(self) -> None:
        paths = [os.path.join(self._folder, name) for name in os.listdir(self._folder)]
        if len(paths) > _MOST_KEYS:
            for path in sorted(paths, key=os.path.getmtime)[: _MOST_KEYS // 2]:
                os.unlink(path)
