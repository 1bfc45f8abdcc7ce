"""A hook event from Claude Code or Codex. Reading one cannot fail: a bad one carries its fault."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Final

import msgspec
from msgspec import Meta, Struct
from returns.result import Failure, Result

from core import limits
from core.hosts.wiring import EVENT_BYTES
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.reasons import Refusal

_NAMES: Final = ("hook_event_name", "tool_name")
# From here on, a name could be one that the agent or a tool wrote.
_FOREIGN: Final = re.compile(r'"tool_(?:input|response)"')
# Claude Code's `mcp_tool` templates turn these into JSON text.
_STRUCTURES: Final = ("tool_input", "background_tasks")
_OPENING_BYTES: Final = 64 * limits.KIB
_TOO_LARGE: Final[Result[Json, Refusal]] = Failure(
    Refusal(
        "input_too_large", f"The host's event is over the limit of {limits.size_name(EVENT_BYTES)}."
    )
)
_NO_MEMORY: Final = Refusal("input_too_large", "The host's event does not fit in memory.")


class Event(Struct, frozen=True, kw_only=True):
    hook_event_name: str
    session_id: str = ""
    prompt_id: str = ""
    turn_id: str = ""
    agent_id: str = ""
    agent_type: str = ""
    cwd: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    error: str = ""
    message_id: str = ""
    index: Annotated[int, Meta(ge=0)] = 0
    final: bool = False
    delta: str = ""
    transcript_path: str = ""
    agent_transcript_path: str = ""
    stop_hook_active: bool = False
    last_assistant_message: str = ""
    background_tasks: tuple[Any, ...] = ()
    fault: Refusal | None = None

    def __repr__(self) -> str:
        return "Event(...)"

    @property
    def is_before_call(self) -> bool:
        """Claude Code has an event of its own for a command inside a skill or a slash command."""
        return self.hook_event_name in ("PreToolUse", "PreSkillShellCommand")

    @property
    def turn(self) -> tuple[str, str, str]:
        """The same for every event of one agent's turn, continuations included."""
        return self.session_id, self.prompt_id or self.turn_id, self.agent_id


def decoded(value: Json) -> Json:
    """The structure that a template turned into text, or else `value` itself."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        return jsondata.parse(value).value_or(value)
    return value


def from_fields(fields: Mapping[str, Json]) -> Event:
    """A missing field is null, or from a template the empty text."""
    try:
        return _from_fields(fields)
    except MemoryError:
        return _faulty(_NO_MEMORY, *map(fields.get, _NAMES))


def _from_fields(fields: Mapping[str, Json]) -> Event:
    given = {
        name: decoded(value) if name in _STRUCTURES else value
        for name, value in fields.items()
        if value is not None and value != "" and name != "fault"
    }
    try:
        event = msgspec.convert(given, Event, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        fault = Refusal("invalid_input", "The host's event has a missing or mistyped field.")
        return _faulty(fault, given.get("hook_event_name"), given.get("tool_name"))
    if event.is_before_call and not event.tool_name:
        fault = Refusal("invalid_input", "The host's event names no tool.")
        return _faulty(fault, event.hook_event_name)
    return event


def from_json(raw: bytes) -> Event:
    try:
        parsed = _TOO_LARGE if len(raw) > EVENT_BYTES else jsondata.parse(_text(raw))
    except MemoryError:
        parsed = Failure(_NO_MEMORY)
    if isinstance(parsed, Failure):
        fault = parsed.failure()
    elif isinstance(fields := parsed.unwrap(), dict):
        return from_fields(fields)
    else:
        fault = Refusal("invalid_input", "The host's event is not a JSON object.")
    return unreadable(_text(raw[:_OPENING_BYTES]), fault)


def _text(raw: bytes) -> str:
    return raw.decode("utf-8-sig", "replace")


def unreadable(opening: str, fault: Refusal) -> Event:
    """From the start of its JSON. Both hosts write the names before any text of the agent's."""
    own = _FOREIGN.split(opening, maxsplit=1)[0]
    names = (re.search(rf'"{key}"\s*:\s*"([\w.-]+)"', own) for key in _NAMES)
    return _faulty(fault, *(found and found[1] for found in names))


def _faulty(fault: Refusal, name: object = None, tool: object = None) -> Event:
    """An event with no name is taken for the one that it is least safe to ignore."""
    return Event(
        hook_event_name=name if isinstance(name, str) else "PreToolUse",
        tool_name=tool if isinstance(tool, str) else "",
        fault=fault,
    )
