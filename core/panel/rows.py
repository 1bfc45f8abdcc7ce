"""The panel's rows. A setting's choices come from its type, so no row offers an invalid value."""

import builtins
from collections.abc import Collection, Iterator
from typing import Literal, get_args, get_origin, get_type_hints

from msgspec import Meta, Struct

from core.catalog import AGENT_CAPABILITIES, CATALOG, GUARDS
from core.guards import guard_named
from core.panel.state import Facts
from core.settings import JevSettings, Settings

Kind = Literal["switch", "choice", "percent", "count", "list", "action"]


class MenuRow(Struct, frozen=True):
    """`key` is a capability, a key that `anvil-jev set` takes, or an action's name."""

    key: str
    kind: Kind
    help: str
    value: str = ""
    choices: tuple[str, ...] = ()


_ENFORCE = "When false, the guard only records what it would have done."
_SHOW = "Show you flagged judgments only, or the figures of all of them."
_TOOLS = "The tools that it looks at."
_BOOLEANS = ("false", "true")
_MASTER = "The switch for all of Jev. While it is off, nothing is sent."


def _state_of(name: str, jev: JevSettings) -> str:
    """A capability's switch, in the word that the panel shows."""
    if name not in jev.capabilities:
        return "off"
    if not jev.enabled:
        return "paused"
    return "on" if name in jev.export else "no consent"


def rows_of(facts: Facts, unfolded: Collection[str]) -> list[MenuRow]:
    keep_off = "Enter switches Jev off, so that it stays off once the file is mended."
    rows = facts.settings.map(lambda settings: _rows_for(settings, unfolded))
    return [
        *rows.value_or([MenuRow("jev", "switch", keep_off, "invalid")]),
        MenuRow("clear cache", "action", "Forget every cached answer, so that Jev is asked again."),
        MenuRow("judgments", "action", "The latest judgments, with their figures and latency."),
    ]


def _rows_for(settings: Settings, unfolded: Collection[str]) -> list[MenuRow]:
    jev = settings.jev
    master = "off" if not jev.enabled else "on" if settings.llm_allow_api else "no consent"
    rows = [MenuRow("jev", "switch", _MASTER, master)]
    for name in AGENT_CAPABILITIES:
        folding = " Right and left show and hide its settings." if name in GUARDS else ""
        sends = f"When on, it sends {CATALOG[name].sends}.{folding}"
        rows.append(MenuRow(name, "switch", sends, _state_of(name, jev)))
        if name in unfolded:
            rows += _settings_of(name, jev)
    source = jev.api_key_file or f"${jev.api_key_env}"
    cache = "Reuse Jev's answer to an identical request for 24 hours."
    return [
        *rows,
        MenuRow("cache", "choice", cache, _written(jev.cache), _BOOLEANS),
        MenuRow("reload key", "action", "Look for the API key again. Nothing is sent.", source),
    ]


def _settings_of(guard: str, jev: JevSettings) -> Iterator[MenuRow]:
    settings = getattr(jev, guard)
    types = get_type_hints(type(settings), include_extras=True)
    helps = {"enforce": _ENFORCE, **guard_named(guard).help, "show": _SHOW, "tools": _TOOLS}
    for name, help_text in helps.items():
        if name in types:
            kind, choices = _control_for(types[name])
            value = _written(getattr(settings, name))
            yield MenuRow(f"{guard}.{name}", kind, help_text, value, choices)


def _control_for(wanted: object) -> tuple[Kind, tuple[str, ...]]:
    if get_origin(wanted) is Literal:
        return "choice", get_args(wanted)
    match get_args(wanted) or wanted:
        case builtins.bool:
            return "choice", _BOOLEANS
        case builtins.float, _:
            return "percent", ()
        case builtins.int, Meta(ge=int(least), le=int(most)):
            return "count", tuple(map(str, range(least, most + 1)))
    return "list", ()


def _written(value: object) -> str:
    """As `anvil-jev set` takes it."""
    return ",".join(value) if isinstance(value, tuple) else str(value).lower()
