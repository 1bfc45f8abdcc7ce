"""Install, uninstall and inspect. Every edit is checked before any file is written."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping

from msgspec.structs import replace
from returns.result import Result

from core.hosts import HOSTS, host_named
from core.install import names, review
from core.install.edits import FileEdit
from core.install.installer import Fault, HostConfig, Installer
from core.install.launch import Launch
from core.install.review import Installation, SettingsInUse, Summary
from core.reasons import Refusal, recover
from core.settings import Settings
from shell.install import extra, host_files, preflight
from shell.settings import config_file, fallback
from shell.storage import locations
from shell.storage.environment import current_environment


def install(
    host: str,
    launch: Launch,
    settings: Settings,
    *,
    dry_run: bool,
    no_server: bool = False,
    attempt: Callable[[str, Launch, bool], Result[None, Refusal]] = preflight.check,
) -> Result[Summary, Refusal]:
    """With `no_server`, or without the `agents` extra, each hook starts a process if it can."""
    new_name = names.server_name(os.urandom(names.RANDOM_BYTES))
    allow_optional = not no_server and extra.is_installed()

    def edits(config: HostConfig) -> list[FileEdit]:
        empties_of = host_files.read_receipt
        return config.installing(
            launch, settings.jev, new_name, empties_of, allow_optional=allow_optional
        )

    return Result.do(
        review.summarize_install(config, made, settings, dry_run=dry_run)
        # This is slow, so the files are read after it.
        for _ in attempt(host, launch, allow_optional)
        for config in host_files.load(host)
        for made in host_files.apply(edits(config), dry_run)
    )


def uninstall(host: str, *, dry_run: bool) -> Result[Summary, Refusal]:
    return Result.do(
        review.summarize(config, made)
        for config in host_files.load(host)
        for made in host_files.apply(config.uninstalling(host_files.read_receipt), dry_run)
    )


def installations() -> list[Installation]:
    """One for each host, each judged against the settings that it uses itself."""
    return [*map(_installation, HOSTS)]


def _installation(name: str) -> Installation:
    host = host_named(name)
    absent = Installation(name, host.title, installed=False, found=_is_present(host.installer()))

    def unreadable(why: Refusal) -> Installation:
        message = f"A file of {host.title} cannot be used. {why.detail}"
        return replace(absent, faults=(Fault("unreadable", message),))

    loaded = host_files.load(name)
    return recover(
        loaded.map(lambda it: _inspect(it, absent) if it.is_installed else absent), unreadable
    )


def _is_present(installer: Installer) -> bool:
    has_folder = installer.folder and os.path.isdir(installer.folder(current_environment()))
    return bool(has_folder) or any(map(shutil.which, installer.executables))


def _inspect(config: HostConfig, absent: Installation) -> Installation:
    launch, given = config.launch, config.variables
    in_use = SettingsInUse(_settings(launch, {**os.environ, **given}), _settings(launch, given))
    jev = config_file.load(in_use.from_here).settings.map(lambda it: it.jev).value_or(None)
    is_this_copy = launch is not None and launch.python == sys.executable
    starts = launch is None or is_this_copy or preflight.starts(launch)
    faults, server = review.faults(config, jev, starts=starts), config.server
    if is_this_copy and server and server.is_optional and not extra.is_installed():
        what = f"{config.title} cannot start the server, since the `agents` extra is gone."
        faults += (config.mendable("extra_gone", what),)
    return replace(absent, installed=True, faults=faults, served=bool(server), settings=in_use)


def _settings(launch: Launch | None, variables: Mapping[str, str]) -> str:
    """The file that the installed command picks, when it is started with `variables`."""
    chosen = launch and fallback.choose(launch.config, launch.fallback, variables)
    return config_file.path_of(chosen or locations.config_file(variables))
