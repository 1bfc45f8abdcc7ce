"""Loads the settings in force, from a mapping, an object, a function or a file. It never raises."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core import limits
from core.parsing.printable import printable
from core.reasons import Refusal, recover
from core.settings import Settings, invalid, parse_anvil_settings, parse_settings
from core.settings.source import OWN_FILE, VALUE, SettingsSource, as_mapping, describe_misplaced
from shell.storage import locations
from shell.storage.files import read_regular

_CLOSED_SWITCHES = ("disabled", "capability_disabled", "api_permission_required")


class HostConfig(Protocol):
    """Such as Anvil's `Config`."""

    @property
    def llm_allow_api(self) -> bool: ...

    @property
    def jev(self) -> object: ...


_Value: TypeAlias = "Mapping[str, Any] | HostConfig"
Config: TypeAlias = "_Value | os.PathLike[str] | str | Callable[[], _Value] | Loaded | None"


class Loaded(Struct, frozen=True):
    """`stamp` changes whenever the file is written, even back to what it was."""

    settings: Result[Settings, Refusal]
    stamp: tuple[int, ...] | None = None
    source: SettingsSource = OWN_FILE
    # What was found in place of the settings that the user probably meant to give.
    finding: str = ""

    def explain(self, refusal: Refusal) -> Refusal:
        """The gate's refusal, with what was found if that may be why a switch is closed."""
        if not self.finding or refusal.detail or refusal.reason not in _CLOSED_SWITCHES:
            return refusal
        # The detail of `disabled` stands in for its cause.
        opening = "Jev is off. " if refusal.reason == "disabled" else ""
        return replace(refusal, detail=opening + self.finding)


def load(config: Config) -> Loaded:
    try:
        if isinstance(config, dict):
            return _loaded(parse_settings(config), VALUE, config)
        if isinstance(config, Loaded):
            return config
        if config is None or isinstance(config, (str, os.PathLike)):
            path = path_of(config)
            return _load_file(path, source_at(path, is_own=config is None))
        document = as_mapping(config() if callable(config) else config)
        return _loaded(parse_settings(document), VALUE, document)
    except Exception:
        # A caller's own function or mapping may raise anything, with any text in it.
        return _loaded(invalid("Reading them raised an exception."), VALUE)


def _loaded(
    parsed: Result[Settings, Refusal], source: SettingsSource, document: object = None
) -> Loaded:
    settings = parsed.value_or(None)
    if settings is not None:
        is_on = settings.llm_allow_api and settings.jev.enabled and settings.jev.capabilities
        return Loaded(parsed, None, source, "" if is_on else describe_misplaced(document))

    def explained(why: Refusal) -> Refusal:
        detail = f"{why.detail} {describe_misplaced(document)}".rstrip()
        return with_remedy(source, replace(why, detail=detail))

    return Loaded(parsed.alt(explained), None, source)


def with_remedy(source: SettingsSource, refusal: Refusal, capability: str | None = None) -> Refusal:
    from core.results import remedies

    return remedies.under(source, refusal, capability)


def load_leniently(config: Config) -> Settings:
    """For the guards' local rules: of invalid settings, whatever can still be read."""
    return recover(load(config).settings, lambda _: salvaged(config))


def salvaged(config: Config) -> Settings:
    from core.settings.salvage import readable_toml, salvage

    try:
        if not (config is None or isinstance(config, (str, os.PathLike))):
            return salvage(as_mapping(config() if callable(config) else config))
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


def source_at(path: str, *, is_own: bool = False) -> SettingsSource:
    """The user's own file is the one that a command edits when it is given no --config."""
    if is_anvils(path):
        return SettingsSource("anvil", path)
    return OWN_FILE if is_own or path == path_of(None) else SettingsSource("named", path)


def _load_file(path: str, source: SettingsSource) -> Loaded:
    try:
        contents = read_regular(path, limits.SETTINGS_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        # Only a file that somebody named is expected to be there.
        is_default = path == locations.default_config_file()
        finding = "" if is_default else f"There is no settings file at {printable(path)}."
        return Loaded(Success(Settings(file=path)), None, source, finding)
    except OSError as error:
        return _loaded(invalid(f"The settings file cannot be read: {error.strerror}."), source)
    status = contents.status
    stamp = (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return replace(_load_bytes(path, contents.data, source), stamp=stamp)


def parse_file(path: str, data: bytes) -> Result[Settings, Refusal]:
    return _load_bytes(path, data, source_at(path)).settings


# Each call loads the file several times, and a resident server makes many calls.
@lru_cache(maxsize=8)
def _load_bytes(path: str, data: bytes, source: SettingsSource) -> Loaded:
    is_yaml = is_anvils(path)
    try:
        document = _decode_yaml(data) if is_yaml else _decode_toml(data)
        parsed = document.bind(parse_anvil_settings if is_yaml else parse_settings)
    except RecursionError:
        return _loaded(invalid("The settings file is nested too deep."), source)
    placed = parsed.map(lambda settings: replace(settings, file=path))
    return _loaded(placed, source, document.value_or(None))


def _decode_toml(data: bytes) -> Result[object, Refusal]:
    from core.parsing import tomldata

    try:
        parsed = tomldata.parse(data.decode())
    except UnicodeDecodeError:
        return invalid("The settings file is not UTF-8. Save it as UTF-8.")
    return parsed.lash(lambda fault: invalid(f"The settings file {fault}."))


def _decode_yaml(data: bytes) -> Result[object, Refusal]:
    import yaml

    try:
        document = yaml.safe_load(data)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        position = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        return invalid(f"The settings file is not valid YAML{position}.")
    return Success({} if document is None else document)
