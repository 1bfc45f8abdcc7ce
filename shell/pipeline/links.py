"""Every name that the protected files go by, since a link may stand anywhere on the way to one.

The disk is asked afresh for each call. Only what follows from its answers is remembered.
"""

import os
import stat
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from shell.storage.files import names_of

Paths = tuple[str, ...]
# Each link, with the names that following it leads through.
Links = tuple[tuple[str, Paths], ...]


def links_towards(paths: Paths) -> Links:
    """Those among the absolute `paths`, and among the folders above them."""
    links, absent = [], set()
    for folder, path in _steps(paths):
        # Most hosts are not installed, so one answer stands for all of a host's files.
        if folder in absent:
            absent.add(path)
            continue
        try:
            if stat.S_ISLNK(os.lstat(path).st_mode):
                links.append((path, names_of(path)))
        except FileNotFoundError:
            absent.add(path)
        except (OSError, ValueError):
            continue
    return tuple(links)


@lru_cache(maxsize=8)
def _steps(paths: Paths) -> tuple[tuple[str, str], ...]:
    """Each folder and an entry of it, once, from the root down."""

    def down_to(path: str) -> Iterator[tuple[str, str]]:
        if (folder := os.path.dirname(path)) != path:
            yield from down_to(folder)
            yield folder, path

    return tuple(dict.fromkeys(chain(*map(down_to, filter(os.path.isabs, paths)))))


@lru_cache(maxsize=16)
def names_through(links: Links, paths: Paths) -> Paths:
    """With forward slashes. A relative path has only its own name."""
    followed = dict(links)

    @cache
    def names(path: str) -> Paths:
        folder, separator, name = path.rpartition(os.sep)
        if path in followed:
            return followed[path]
        return (path, names(folder)[-1] + separator + name) if folder else (path,)

    found = chain.from_iterable(names(each) if os.path.isabs(each) else (each,) for each in paths)
    return tuple(map(with_slashes, dict.fromkeys(found)))


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")
