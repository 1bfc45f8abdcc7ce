"""Install, uninstall and inspect. Every edit is checked before any file is written."""

import os
import sys
from collections.abc import Callable

from msgspec.structs import replace
from returns.result import Result

from core.hosts import HOSTS, host_named
from core.install import names, review
from core.install.edits import FileEdit
from core.install.installer import Fault, HostConfig
from core.install.launch import Launch
from core.install.review import Installation, Summary
from core.reasons import Refusal, recover
from core.settings import Settings
from shell.install import extra, host_files, preflight
from shell.settings import config_file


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


def _installation(host: str) -> Installation:
    absent = Installation(host, host_named(host).title, installed=False)
    found = host_files.load(host).map(lambda it: _inspect(it) if it.is_installed else absent)
    return recover(found, lambda why: replace(absent, faults=(Fault("unreadable", why.detail),)))


def _inspect(config: HostConfig) -> Installation:
    launch = config.launch
    settings = config_file.load(launch.config if launch else None).settings
    starts = launch is None or launch.python == sys.executable or preflight.starts(launch)
    return review.inspect(config, settings.map(lambda it: it.jev).value_or(None), starts=starts)
