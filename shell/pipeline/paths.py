"""Gathers what a guard needs to know about this machine. It resolves names, and opens nothing."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import chain

from msgspec.structs import replace

from core.guards import Situation
from core.guards.paths import PathContext, paths_in
from core.hosts import all_hosts
from core.parsing.jsondata import Json, with_valid_unicode
from core.settings import Settings
from shell.pipeline.disk import look_at_disk
from shell.pipeline.links import links_towards, names_through, with_slashes
from shell.settings.overrides import OFF_FILE, user_file
from shell.storage import locations
from shell.storage.environment import current_environment
from shell.storage.files import names_of
from shell.storage.input_files import private_files

_LONGEST_PATH = 4096


def survey(value: Json, settings: Settings, situation: Situation | None) -> PathContext:
    """The project defaults to the input's `cwd`, against which relative paths are resolved.

    There is no `situation` where an annotation is wanted, and not a verdict.
    """
    wants_answer, situation = situation is None, situation or Situation()
    project = situation.project
    given = value.get("cwd") if isinstance(value, dict) else None
    cwd = given if isinstance(given, str) else project or ""
    private, env = private_files(settings), current_environment()
    config = locations.config_folder()
    cached, state = locations.cache_folder(), locations.state_folder()
    ours = (*private, config, cached, state, user_file(), os.path.dirname(OFF_FILE))
    hosts = [host.locator()(env) for host in all_hosts().values()]
    bases = {"XDG_CONFIG_HOME": config, "XDG_CACHE_HOME": cached, "XDG_STATE_HOME": state}
    # Anvil's own YAML file holds more than our settings.
    named = (settings.file, locations.config_file())
    own_settings = tuple(each for each in named if each and each.endswith(".toml"))
    # `login` keeps the key in the state folder, which a search or a copy may take whole.
    secret = tuple(chain(private, [state], *(host.credentials for host in hosts)))
    controls = tuple(chain(ours, *(host.controls for host in hosts)))
    links = links_towards(secret + own_settings + controls)
    # The project, the working directory and a path in the input are often one folder.
    names_for = cache(_names)
    paths = PathContext(
        model=settings.jev.model,
        home="".join(_names("~", "")[-1:]),
        project="".join(names_for(project or cwd, "")[-1:]) if project or cwd else "",
        cwd="".join(names_for(cwd, "")[:1]) if cwd else "",
        names={
            str(with_valid_unicode(path)): names
            for path in set(paths_in(value))
            if (names := names_for(path, "" if path == cwd else cwd))
        },
        private_files=names_through(links, secret),
        settings_files=names_through(links, own_settings),
        private_projects=tuple(chain(*(_names(it, "") for it in settings.jev.private_projects))),
        controls=names_through(links, controls),
        off_switches=tuple(chain(*(host.off_switches for host in hosts))),
        variables={name: os.path.dirname(folder) for name, folder in bases.items()}
        | {name: folder for host in hosts for name, folder in host.variables.items()},
        unwatched_input=situation.unwatched_input,
        wants_answer=wants_answer,
        disk=look_at_disk(),
    )
    if not paths.private_projects:
        return paths
    # A caller that says nothing of where it is, is where this process runs.
    folders = (_names(each, "") for each in (project or cwd or os.curdir, situation.cwd) if each)
    involved = chain(*folders, *paths.names.values())
    return replace(paths, is_private=any(map(paths.is_in_private_project, involved)))


def find_secret(settings: Settings, paths: Sequence[str]) -> str | None:
    """The first that a guard would take for a secret source."""
    around = survey({"arguments": [*paths]}, settings, Situation())
    return next(filter(around.is_secret, paths), None)


def _names(path: str, cwd: str) -> tuple[str, ...]:
    """Empty for a path that no file could have, or that is relative to a deleted folder."""
    try:
        joined = os.path.join(cwd, os.path.expanduser(path))
        if len(joined) > _LONGEST_PATH:
            # A host may tidy a padded path before it opens it.
            joined = os.path.normpath(joined)
        return tuple(map(with_slashes, names_of(joined))) if len(joined) <= _LONGEST_PATH else ()
    except (OSError, ValueError):
        return ()
