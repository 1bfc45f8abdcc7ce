"""zot's intercepts as events."""

from typing import Final

from msgspec import UNSET
from returns.result import Failure, Result, Success

from core.hosts.calls import Command, Edit, Other, Replacement, ToolCall, Write
from core.hosts.events import AgentReply, BeforeTool, Event
from core.hosts.zot import HOST
from core.hosts.zot.frames import Intercept
from core.parsing.jsondata import Json
from core.reasons import Refusal

_UNREADABLE: Final = Refusal(
    "invalid_input", "The call's arguments are ambiguous, or not the tool's."
)


def event_in(intercept: Intercept, turn: int) -> Event:
    match intercept.event:
        case "tool_call":
            return BeforeTool(
                turn=(intercept.session_id, str(turn)),
                cwd=intercept.cwd,
                tool=intercept.tool_name,
                read_calls=lambda: call_in(intercept).map(lambda call: (call,)),
            )
        case "assistant_message":
            return AgentReply(cwd=intercept.cwd, text=intercept.text)
    return Event()


def fields_of(arguments: object) -> dict[str, Json] | None:
    """By folded name, since zot ignores a name's case. None if two names then clash."""
    if not isinstance(arguments, dict):
        return None
    folded = {name.casefold(): value for name, value in arguments.items()}
    return folded if len(folded) == len(arguments) else None


def call_in(intercept: Intercept) -> Result[ToolCall, Refusal]:
    """A text that is left out is empty, as it is to zot."""
    tool, given = HOST.tool(intercept.tool_name), fields_of(intercept.tool_args) or {}
    match tool, given:
        case "shell", {"command": str(command)}:
            return Success(Command(command))
        case "write", {"path": str(path)} if isinstance(text := given.get("content", ""), str):
            return Success(Write(path, text))
        case "edit", {"path": str(path), "edits": list(listed)}:
            edits = tuple(filter(None, map(_replacement, listed)))
            if len(edits) == len(listed):
                return Success(Edit(path, edits))
        case _ if tool not in ("shell", "write", "edit") and intercept.tool_args is not UNSET:
            return Success(Other(tool, intercept.tool_args))
    return Failure(_UNREADABLE)


def _replacement(edit: object) -> Replacement | None:
    given = fields_of(edit) or {}
    old, new = given.get("oldtext"), given.get("newtext", "")
    return Replacement(old, new) if isinstance(old, str) and isinstance(new, str) else None
