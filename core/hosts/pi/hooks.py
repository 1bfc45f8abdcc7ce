"""pi's tools and turns, as our extension reports them."""

from functools import partial
from posixpath import normpath
from typing import Final
from urllib.parse import unquote, urlsplit

import msgspec
from returns.result import Failure, Result, Success

from core.hosts.calls import MISSHAPEN, Command, Edit, Other, Replacement, ToolCall, Write
from core.hosts.events import TurnEnd
from core.hosts.pi import HOST
from core.hosts.pi.messages import SCRIPT_TOOL, Message, turn_of
from core.hosts.plugins.dialect import Payload, PluginDialect
from core.parsing.jsondata import Json
from core.reasons import Refusal, collect


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    match sent.tool_name, sent.tool_input:
        case "bash", {"command": str(command)}:
            return Success((Command(command),))
        case "powershell", {"command": str(command)}:
            return Success((Command(command, shell="powershell"),))
        case "write", {"path": str(path), "content": str(content)}:
            return Success((Write(_file(path), content),))
        case "edit", {"path": str(path), "edits": list(edits)}:
            made = collect(map(_replacement, edits))
            return made.map(lambda each: (Edit(_file(path), tuple(each)),))
        case "bash" | "powershell" | "write" | "edit", _:
            return Failure(MISSHAPEN)
    return Success((Other(HOST.tool(sent.tool_name), sent.tool_input),))


def _replacement(edit: Json) -> Result[Replacement, Refusal]:
    match edit:
        case {"oldText": str(old), "newText": str(new)}:
            return Success(Replacement(old, new))
    return Failure(MISSHAPEN)


def _file(path: str) -> str:
    """pi takes a `file:` URL for a path, in which a backslash is a slash."""
    if not path.startswith("file://"):
        return path
    _host, _, rest = path.removeprefix("file://").replace("\\", "/").partition("/")
    return normpath("/" + unquote(urlsplit(f"file:///{rest}").path).lstrip("/"))


def _turn_end(sent: Payload) -> TurnEnd:
    messages = msgspec.convert(sent.messages, list[Message])
    last = next((each for each in reversed(messages) if each.role == "assistant"), Message(""))
    # Another extension can begin a turn.
    was_asked_for = not messages or any(each.role == "user" for each in messages)
    return TurnEnd(
        reply=last.text,
        record=partial(turn_of, messages, sent.cwd),
        is_finished=last.stop_reason == "stop" and was_asked_for,
    )


DIALECT: Final = PluginDialect(calls=_calls, script_tool=SCRIPT_TOOL, turn_end=_turn_end)
