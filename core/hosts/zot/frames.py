"""The frames that zot sends, one JSON object a line, and their events. Reading one never raises.

An intercept that gets no answer runs, so one whose arguments cannot be read is still a frame.
"""

import json
from typing import Any, Final, TypeAlias

import msgspec
from msgspec import UNSET, Struct
from returns.result import Failure, Result, Success

from core.hosts.calls import Command, Edit, Other, Replacement, ToolCall, Write
from core.hosts.events import AgentReply, BeforeTool, Event
from core.hosts.zot import HOST
from core.parsing.jsondata import Json
from core.reasons import Refusal

# zot writes its own fields first, and copies the model's arguments in after one of these.
_ARGUMENT_KEYS = (',"tool_args":', ',"args":')
_UNREADABLE: Final = Refusal(
    "invalid_input", "The call's arguments are ambiguous, or not the tool's."
)


class _Received(Struct, frozen=True, tag_field="type"):
    def __repr__(self) -> str:
        # Most hold the agent's or the user's text.
        return f"{type(self).__name__}(...)"


class HelloAck(_Received, frozen=True, tag="hello_ack"):
    cwd: str = ""
    capabilities: tuple[str, ...] = ()


class Intercept(_Received, frozen=True, tag="event_intercept"):
    id: str
    event: str = ""
    session_id: str = ""
    cwd: str = ""
    tool_id: str = ""
    tool_name: str = ""
    tool_args: Any = UNSET
    text: str = ""


class Block(Struct, frozen=True):
    text: str = ""


class Output(Struct, frozen=True):
    content: tuple[Block, ...] | None = None
    is_error: bool = False


class Notification(_Received, frozen=True, tag="event"):
    event: str = ""
    session_id: str = ""
    cwd: str = ""
    step: int = 0
    stop: str = ""
    text: str = ""
    queued: bool = False
    tool_id: str = ""
    tool_name: str = ""
    tool_args: Any = UNSET
    executed: bool = True
    result: Output = Output()

    @property
    def texts(self) -> list[str]:
        return [block.text for block in self.result.content or () if block.text]


class Segment(Struct, frozen=True):
    id: str
    text: str = ""


class Transform(_Received, frozen=True, tag="request_transform"):
    id: str
    segments: tuple[Segment, ...] | None = None

    @property
    def outputs(self) -> dict[str, str]:
        """The tools' outputs among the segments, by segment id."""
        return {
            each.id: each.text for each in self.segments or () if ".r." in each.id and each.text
        }


class JudgeCall(_Received, frozen=True, tag="tool_call"):
    id: str
    args: Any = None


class Invoked(_Received, frozen=True, tag="command_invoked"):
    id: str
    args: str = ""


class PanelKey(_Received, frozen=True, tag="panel_key"):
    panel_id: str
    key: str
    text: str = ""


class PanelResize(_Received, frozen=True, tag="panel_resize"):
    panel_id: str
    width: int
    height: int


class PanelClose(_Received, frozen=True, tag="panel_close"):
    panel_id: str


class Shutdown(_Received, frozen=True, tag="shutdown"):
    pass


UserFrame: TypeAlias = Invoked | PanelKey | PanelResize | PanelClose
"""What only the person at the keyboard brings about."""

Incoming: TypeAlias = (
    HelloAck | Intercept | Notification | Transform | JudgeCall | UserFrame | Shutdown
)


def read_frame(line: bytes) -> Incoming | None:
    """None for a line that is no frame of ours."""
    # Not msgspec's parser, which refuses the lone surrogates that a model can write.
    text = line.decode(errors="replace")
    if frame := _parsed(text):
        return frame
    heads = (text.partition(key)[0] for key in _ARGUMENT_KEYS if key in text)
    return _parsed(min(heads, key=len, default="") + "}")


def _parsed(text: str) -> Incoming | None:
    try:
        frame: Incoming = msgspec.convert(json.loads(text, object_pairs_hook=_object), Incoming)
    except (ValueError, RecursionError, MemoryError):
        return None
    return frame


def _object(pairs: list[tuple[str, Any]]) -> object:
    """One with a repeated key stays a list of pairs, so that no value hides another."""
    members = dict(pairs)
    return members if len(members) == len(pairs) else pairs


def event_in(intercept: Intercept, turn: int) -> Event:
    match intercept.event:
        case "tool_call":
            return BeforeTool(
                turn=(intercept.session_id, str(turn)),
                call_id=intercept.tool_id,
                cwd=intercept.cwd,
                tool=intercept.tool_name,
                read_calls=lambda: call_in(intercept).map(lambda call: (call,)),
            )
        case "assistant_message":
            return AgentReply(
                turn=(intercept.session_id, str(turn)), cwd=intercept.cwd, text=intercept.text
            )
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
            is_powershell = intercept.tool_name == "powershell"
            return Success(Command(command, shell="powershell" if is_powershell else "bash"))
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
