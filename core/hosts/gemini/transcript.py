"""Reads one turn from Gemini CLI's transcript, in which a message is written again as it grows."""

import re
from collections.abc import Iterable
from typing import Any, Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from core.guards.tool_output import CallState
from core.hosts.calls import FindSecret
from core.hosts.events import ToolRun, Turn
from core.hosts.gemini.tools import as_opened, output_text
from core.hosts.rows import rows
from core.hosts.sources import source_of

# A command that fails is still a `success` of its tool's.
_FAILED: Final = r"\n(?:Exit Code: -?\d+|Signal: \w+)(?:\n(?:Background PIDs|Process Group).*)*\Z"
_IN_BACKGROUND: Final = r"Command [^\n]{0,100}\bbackground\b"


class Part(Struct, frozen=True):
    text: str = ""


class _Response(Struct, frozen=True):
    response: dict[str, Any] = {}


class _Result(Struct, frozen=True, rename="camel"):
    function_response: _Response = _Response()


class Call(Struct, frozen=True):
    id: str
    name: str
    args: Any = None
    status: str = ""
    timestamp: str = ""
    result: tuple[_Result, ...] | None = None


class MessageRow(Struct, frozen=True, rename="camel"):
    type: Literal["user", "gemini"]
    content: str | tuple[Part, ...] = ""
    # What the user typed, where `content` also has the files and output that it brought in.
    display_content: str | tuple[Part, ...] = ""
    tool_calls: tuple[Call, ...] = ()


def text_in(content: str | tuple[Part, ...]) -> str:
    return content if isinstance(content, str) else "".join(part.text for part in content)


def read_turn(
    newest_first: Iterable[bytes], prompt: str, cwd: str, find_secret: FindSecret
) -> Turn:
    """`prompt` is the turn's first message, which is all that tells it from a hook's."""
    turn, reply, seen = Turn(), None, set[str]()
    for row in rows(newest_first, MessageRow):
        if row.type == "gemini":
            reply = text_in(row.content) if reply is None else reply
            for call in reversed(row.tool_calls):
                if call.id not in seen and call.result:
                    seen.add(call.id)
                    turn.results.append(_run(call, cwd, find_secret))
        elif (opening := _opening(row.content)) and prompt.startswith(opening):
            turn.requests.append(text_in(row.display_content) or opening)
            break
    return replace(turn, reply=reply or "")


def _opening(content: str | tuple[Part, ...]) -> str:
    return text_in(content if isinstance(content, str) else content[:1])


def _run(call: Call, cwd: str, find_secret: FindSecret) -> ToolRun:
    said = [each for part in call.result or () for each in part.function_response.response.values()]
    text, ok = output_text(call.name, said), call.status == "success"
    source = source_of(call.name, as_opened(call.args), cwd, find_secret)
    if not source.command:
        return ToolRun(call.name, text, ok, source)
    return ToolRun(call.name, text, ok and not re.search(_FAILED, text), source, _state(call, text))


def _state(call: Call, text: str) -> CallState:
    if call.status != "success":
        # Output that a hook withheld came from a command that did run.
        return "finished" if text.startswith("Tool result blocked") else "refused"
    return "running" if re.match(_IN_BACKGROUND, text) else "finished"
