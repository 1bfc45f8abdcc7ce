"""Loads the settings in force, from a mapping, a function or a file. It never raises."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core import limits
from core.reasons import Refusal, recover
from core.settings import Settings, invalid, parse_anvil_settings, parse_settings
from shell.storage import locations
from shell.storage.files import read_regular

Config: TypeAlias = (
    "Mapping[str, Any] | os.PathLike[str] | str | Callable[[], Mapping[str, Any]] | Loaded | None"
)


class Loaded(Struct, frozen=True):
    """`stamp` changes whenever the file is written, even back to what it was."""

    settings: Result[Settings, Refusal]
    stamp: tuple[int, ...] | None = None


def load(config: Config) -> Loaded:
    try:
        if isinstance(config, dict):
            return Loaded(parse_settings(config))
        if isinstance(config, Loaded):
            return config
        if config is None or isinstance(config, (str, os.PathLike)):
            return _load_file(path_of(config))
        return Loaded(parse_settings(config() if callable(config) else config))
    except Exception:
        # A caller's own function or mapping may raise anything, with any text in it.
        return Loaded(invalid("Reading them raised an exception."))


def load_leniently(config: Config) -> Settings:
    """For the guards' local rules: of invalid settings, whatever can still be read."""
    return recover(load(config).settings, lambda _: salvaged(config))


def salvaged(config: Config) -> Settings:
    from core.settings.salvage import readable_toml, salvage

    try:
        if not (config is None or isinstance(config, (str, os.PathLike))):
            return salvage(config() if callable(config) else config)
        path = path_of(config)
        text = read_regular(path, limits.SETTINGS_BYTES).data.decode(errors="replace")
        if is_anvils(path):
            import yaml

            return replace(salvage(yaml.safe_load(text)), file=path)
        return replace(salvage(readable_toml(text)), file=path)
    except Exception:
        return Settings()


def path_of(config: "os.PathLike[str] | str | None") -> str:
    return os.path.abspath(locations.config_file() if config is None else os.fspath(config))


def is_anvils(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def _load_file(path: str) -> Loaded:
    try:
        contents = read_regular(path, limits.SETTINGS_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return Loaded(Success(Settings(file=path)))
    except OSError as error:
        return Loaded(invalid(f"The settings file cannot be read: {error.strerror}."))
    status = contents.status
    stamp = (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return Loaded(parse_file(path, contents.data), stamp)


# Each call loads the file several times, and a resident server makes many calls.
@lru_cache(maxsize=8)
def parse_file(path: str, data: bytes) -> Result[Settings, Refusal]:
    try:
        parsed = _parse_yaml(data) if is_anvils(path) else _parse_toml(data)
    except RecursionError:
        return invalid("The settings file is nested too deep.")
    return parsed.map(lambda settings: replace(settings, file=path))


def _parse_toml(data: bytes) -> Result[Settings, Refusal]:
    from core.parsing import tomldata

    try:
        parsed = tomldata.parse(data.decode())
    except UnicodeDecodeError:
        return invalid("The settings file is not UTF-8. Save it as UTF-8.")
    return parsed.lash(lambda fault: invalid(f"The settings file {fault}.")).bind(parse_settings)


def _parse_yaml(data: bytes) -> Result[Settings, Refusal]:
    import yaml

    try:
        document = yaml.safe_load(data)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        position = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        return invalid(f"The settings file is not valid YAML{position}.")
    return parse_anvil_settings({} if document is None else document)
