"""Where the settings in force came from, and what in them is not where it counts."""

from collections.abc import Iterator, Mapping
from typing import Final, Literal

from msgspec import Struct

from core.settings import TOP_KEYS

# Not `model` or the like, which a host may well have at the top for its own use.
_SWITCHES: Final = ("enabled", "capabilities")


class SettingsSource(Struct, frozen=True):
    """The user's own file, another TOML file, Anvil's YAML, a value in Python, or an envelope."""

    kind: Literal["own", "named", "anvil", "value", "envelope"]
    path: str = ""


OWN_FILE: Final = SettingsSource("own")
VALUE: Final = SettingsSource("value")
ENVELOPE: Final = SettingsSource("envelope")


def as_mapping(config: object) -> object:
    """An object with a `jev` attribute, such as Anvil's `Config`, as a mapping. Else unchanged."""
    if isinstance(config, Mapping) or not hasattr(config, "jev"):
        return config
    return {
        "llm_allow_api": getattr(config, "llm_allow_api", False),
        "jev": getattr(config.jev, "__dict__", config.jev),
    }


def describe_misplaced(document: object) -> str:
    """Each key of ours that is missing where it counts, and is at another level. Or nothing."""
    if not isinstance(document, Mapping) or not document:
        return ""
    absent = "" if "jev" in document else "The settings have no `jev` at the top level."
    return " ".join(_misplaced(document)) or absent


def _misplaced(document: Mapping[object, object]) -> Iterator[str]:
    tables = {name: each for name, each in document.items() if isinstance(each, Mapping)}
    jev = tables.get("jev", {})
    for key in _SWITCHES:
        if key not in jev and (found := {key, f"jev.{key}"} & document.keys()):
            yield f"`{min(found)}` is a top-level key, but `{key}` belongs inside `jev`."
    for key in TOP_KEYS:
        if key not in document and any(key in table for table in tables.values()):
            # The name of any other table is the user's text.
            holder = "`jev`" if key in jev else "another key"
            yield f"`{key}` is inside {holder}, but belongs at the top level."
