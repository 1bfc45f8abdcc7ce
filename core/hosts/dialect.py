"""How a host's hooks speak: JSON in, and JSON out. Reading an event cannot fail."""

import re
from collections.abc import Mapping
from typing import Final, Protocol, TypeAlias

from msgspec import ValidationError
from returns.result import Failure, Success

from core.hosts.decisions import Decision
from core.hosts.events import BeforeTool, Event
from core.limits import EVENT_BYTES, KIB, size_name
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.reasons import Refusal

Reply: TypeAlias = dict[str, Json]

_OPENING_BYTES: Final = 64 * KIB
_NAMES: Final = ("hook_event_name", "tool_name", "session_id", "tool_use_id")
# The names are written first. From here on, one could be the agent's or a tool's.
_FOREIGN: Final = r'"(?:tool_input|tool_response|tool_result|text|messages)"'
TOO_LARGE: Final = Refusal(
    "input_too_large", f"The host's event is over the limit of {size_name(EVENT_BYTES)}."
)
_NO_MEMORY: Final = Refusal("input_too_large", "The host's event does not fit in memory.")
_NO_OBJECT: Final = Refusal("invalid_input", "The host's event is not a JSON object.")
_MISTYPED: Final = Refusal("invalid_input", "The host's event has a missing or mistyped field.")


class Dialect(Protocol):
    def read(self, fields: Mapping[str, Json], /) -> Event:
        """It may raise msgspec's `ValidationError`."""

    def salvage(self, remains: Mapping[str, Json] | str, fault: Refusal, /) -> Event:
        """From fields that `read` rejected, or the start of JSON that cannot be parsed.

        If its kind cannot be told, it is a `BeforeTool`, which is the least safe to ignore.
        """

    def reply(self, event: Event, decision: Decision, /) -> Reply:
        """Empty when there is nothing to say. It must never allow a call, or rewrite one."""


def from_fields(dialect: Dialect, fields: Mapping[str, Json]) -> Event:
    try:
        return dialect.read(fields)
    except (ValidationError, UnicodeError):
        return dialect.salvage(fields, _MISTYPED)
    except MemoryError:
        return dialect.salvage(fields, _NO_MEMORY)


def from_json(dialect: Dialect, raw: bytes) -> Event:
    try:
        match Failure(TOO_LARGE) if len(raw) > EVENT_BYTES else jsondata.parse(_text(raw)):
            case Success(dict(fields)):
                return from_fields(dialect, fields)
            case other:
                fault = other.swap().value_or(_NO_OBJECT)
    except MemoryError:
        fault = _NO_MEMORY
    return dialect.salvage(_text(raw[:_OPENING_BYTES]), fault)


def names_in(remains: Mapping[str, Json] | str) -> dict[str, str]:
    """For a dialect's `salvage`: which event, tool, session and call it was, as far as is known."""
    if isinstance(remains, str):
        own = re.split(_FOREIGN, remains, maxsplit=1)[0]
        found = (re.search(rf'"({key})"\s*:\s*"([\w.-]+)"', own) for key in _NAMES)
        remains = {each[1]: each[2] for each in found if each}
    known = {key: each for key in _NAMES if isinstance(each := remains.get(key), str) and each}
    return {"hook_event_name": "PreToolUse", **known}


def _text(raw: bytes) -> str:
    return raw.decode("utf-8-sig", "replace")


def reply_to(dialect: Dialect, event: Event, decision: Decision) -> Reply:
    """A question that the host cannot ask goes to it as a denial."""
    if isinstance(event, BeforeTool) and event.leaves_unasked(decision.action):
        decision = decision.unasked()
    return dialect.reply(event, decision)
