"""`status`: the settings in force. It reads no key."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import msgspec
from returns.result import Failure

from core.catalog import CATALOG, GUARDS
from core.hosts import HOSTS, abilities_of
from core.settings import Settings
from shell.cli import settings_view
from shell.cli.outcome import Outcome, Report
from shell.settings import config_file, overrides

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(arguments: Namespace) -> Outcome:
    path = config_file.path_of(arguments.config)
    configured = config_file.load(path).settings
    if isinstance(configured, Failure):
        return settings_view.invalid_settings(path, configured.failure())
    settings = configured.unwrap()
    abilities = {host: {guard: abilities_of(guard)[host] for guard in GUARDS} for host in HOSTS}
    data = {**settings_view.describe(settings), "hosts": msgspec.to_builtins(abilities)}
    return Report(data, lambda screen: _show(screen, path, settings))


def _show(screen: "Screen", path: str, settings: Settings) -> None:
    jev = settings.jev
    settings_view.show_state(screen, settings)
    bundle = os.environ.get("SSL_CERT_FILE")
    facts = {
        "settings": path if os.path.exists(path) else f"{path} (not there yet)",
        "API calls": "permitted" if settings.llm_allow_api else "not permitted",
        "model": jev.model,
        "key": f"the file {jev.api_key_file}" if jev.api_key_file else f"${jev.api_key_env}",
        "deadline": f"{jev.timeout_seconds:g} s",
        "proxy": jev.proxy or "none",
        "TLS trust": f"SSL_CERT_FILE={bundle}" if bundle else "the system's CA store",
        overrides.OFF_VARIABLE: "set" if overrides.variable_is_set() else "not set",
        overrides.OFF_FILE: "present" if overrides.file_exists() else "absent",
        overrides.USER_FILE: "present" if overrides.user_has_disabled() else "absent",
    }
    screen.line()
    screen.table([(name, "quiet"), fact] for name, fact in facts.items())
    for guard in (name for name in jev.capabilities if name in GUARDS):
        screen.line()
        screen.line("What ", (guard, "strong"), " can do on each host:")
        by_host = abilities_of(guard).items()
        screen.table(([host, each.reach, (each.note, "quiet")] for host, each in by_host), indent=2)
    if others := [name for name in CATALOG if name not in jev.capabilities]:
        screen.line()
        screen.line("Off, until `anvil-jev enable NAME --allow-api`:")
        screen.table(([name, (CATALOG[name].purpose, "quiet")] for name in others), indent=2)
