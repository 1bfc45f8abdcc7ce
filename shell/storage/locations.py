"""Where our files live. Nothing is ever looked for in the working directory."""

import os
from collections.abc import Mapping

_FOLDER = "anvil-jev"


def _base(variable: str, default: str, variables: Mapping[str, str] = os.environ) -> str:
    # The XDG specification says to ignore a relative value, which a repository could supply.
    value = variables.get(variable, "")
    if value and os.path.isabs(value):
        return value
    # The usual answer, at a fraction of the cost of `expanduser`: each call asks a dozen times.
    if os.name == "posix" and (home := os.environ.get("HOME", "")).startswith("/"):
        return os.path.normpath(home.rstrip("/") + default[1:])
    # Joined to the root in case there is no home folder, and `~` stays a relative name.
    return os.path.normpath(os.path.join(os.sep, os.path.expanduser(default)))


def config_file(variables: Mapping[str, str] = os.environ) -> str:
    named = variables.get("ANVIL_JEV_CONFIG")
    return os.path.expanduser(named) if named else default_config_file(variables)


def default_config_file(variables: Mapping[str, str] = os.environ) -> str:
    return os.path.join(config_folder(variables), "config.toml")


def config_folder(variables: Mapping[str, str] = os.environ) -> str:
    return os.path.join(_base("XDG_CONFIG_HOME", "~/.config", variables), _FOLDER)


def state_folder() -> str:
    return os.path.join(_base("XDG_STATE_HOME", "~/.local/state"), _FOLDER)


def cache_folder() -> str:
    return os.path.join(_base("XDG_CACHE_HOME", "~/.cache"), _FOLDER)
