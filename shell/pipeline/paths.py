"""Gathers what a guard needs to know about this machine. It resolves names, and opens nothing."""

import os
from collections.abc import Mapping

from core.guards.paths import PathContext, paths_in
from core.guards.situation import Situation
from core.parsing.jsondata import Json, with_valid_unicode
from core.settings import Settings
from shell.settings.overrides import user_file
from shell.storage import locations
from shell.storage.files import names_of
from shell.storage.input_files import private_files

_LONGEST_PATH = 4096
# Variables that move a host's hooks, and the files that hold them there.
_HOST_FILES = {
    "CLAUDE_CONFIG_DIR": ("settings.json", ".claude.json", ".config.json"),
    "CODEX_HOME": ("hooks.json", "config.toml"),
}
_HOST_CREDENTIALS = {"CLAUDE_CONFIG_DIR": (".credentials.json",), "CODEX_HOME": ("auth.json",)}


def survey(value: Json, settings: Settings, situation: Situation) -> PathContext:
    """The project defaults to the input's `cwd`, against which relative paths are resolved."""
    project = situation.project
    given = value.get("cwd") if isinstance(value, dict) else None
    cwd = given if isinstance(given, str) else project or ""
    private = private_files(settings)
    controls = (
        *private,
        locations.cache_folder(),
        locations.state_folder(),
        user_file(),
        *_moved(_HOST_FILES),
    )
    return PathContext(
        model=settings.jev.model,
        home=_real("~"),
        project=_real(project or cwd) if project or cwd else "",
        names={
            str(with_valid_unicode(path)): names
            for path in set(paths_in(value))
            if (names := _names(path, "" if path == cwd else cwd))
        },
        private_files=tuple(map(_with_slashes, (*private, *_moved(_HOST_CREDENTIALS)))),
        controls=tuple(map(_with_slashes, controls)),
        unwatched_input=situation.unwatched_input,
    )


def _moved(files: Mapping[str, tuple[str, ...]]) -> list[str]:
    folders = ((os.environ.get(variable), names) for variable, names in files.items())
    return [os.path.join(folder, name) for folder, names in folders if folder for name in names]


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def _names(path: str, cwd: str) -> tuple[str, ...]:
    """Empty for a path that no file could have, or that is relative to a deleted folder."""
    try:
        joined = os.path.join(cwd, os.path.expanduser(path))
        if len(joined) > _LONGEST_PATH:
            # A host may tidy a padded path before it opens it.
            joined = os.path.normpath(joined)
        return tuple(map(_with_slashes, names_of(joined))) if len(joined) <= _LONGEST_PATH else ()
    except (OSError, ValueError):
        return ()


def _real(path: str) -> str:
    return "".join(_names(path, "")[-1:])
