"""Picks the settings of a command that `install` wrote. A project's own file is never picked.

A project can set variables for what its host starts, and so could otherwise consent for the user.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from shell.storage import locations

if TYPE_CHECKING:
    from argparse import ArgumentParser

OPTION: Final = "--fallback-config"


def add_option(parser: "ArgumentParser") -> None:
    purpose = "the settings to use if the environment leads to a file of the project's"
    parser.add_argument(OPTION, metavar="FILE", help=purpose)


def choose(
    config: str | None, fallback: str | None, variables: Mapping[str, str] = os.environ
) -> str | None:
    """None leaves the choice to the environment."""
    if config is not None or fallback is None:
        return config
    named = locations.config_file(variables)
    if named == fallback:
        return None
    if not os.path.isabs(named):
        return fallback
    project = _identities(os.curdir, variables.get("CLAUDE_PROJECT_DIR", ""))
    # A folder that holds the user's own settings, such as the home folder, is no project.
    project -= _identities(*_folders_above(fallback))
    return fallback if project & _identities(*_folders_above(named)) else None


def _folders_above(path: str) -> Iterator[str]:
    """Both as written and with links followed: a link can lead into a project, or out of it."""
    written = os.path.normpath(path)
    for name in (written, os.path.realpath(written)):
        while (folder := os.path.dirname(name)) != name:
            yield folder
            name = folder


def _identities(*folders: str) -> set[tuple[int, int]]:
    """A folder has many spellings, and one identity."""
    found = set()
    for folder in folders:
        with suppress(OSError):
            status = os.stat(folder)
            found.add((status.st_dev, status.st_ino))
    return found
