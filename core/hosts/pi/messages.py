"""pi's messages, as its events and its transcripts both have them, and a turn of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Final

from msgspec import Struct

from core.guards.tool_output import CallState, Source, Sources
from core.hosts.calls import FindSecret
from core.hosts.events import ToolRun, Turn
from core.hosts.sources import joined, source_of

SCRIPT_TOOL: Final = "codemode"
_GIVEN_TO_SCRIPT: Final = "(given to the script that follows)"
# How a command's result ends, if it ran and failed.
_FAILED: Final = r"Command (?:exited|timed out|aborted|terminated)[^\n]*\Z"


class Block(Struct, frozen=True):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class _NestedCall(Struct, frozen=True):
    id: str
    name: str
    status: str = ""
    # Left out when they are long.
    arguments: Any = None


class _NestedCalls(Struct, frozen=True):
    calls: tuple[_NestedCall, ...] = ()
    complete: bool = True


class Message(Struct, frozen=True, rename="camel"):
    role: str
    content: str | tuple[Block, ...] = ""
    stop_reason: str = "stop"
    tool_call_id: str = ""
    is_error: bool = False
    nested_calls: _NestedCalls = _NestedCalls()

    def blocks(self, kind: str) -> list[Block]:
        every = (Block("text", self.content),) if isinstance(self.content, str) else self.content
        return [block for block in every if block.type == kind]

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks("text"))


def turn_of(messages: Sequence[Message], cwd: str, find_secret: FindSecret) -> Turn:
    """Our continuations have a role of their own, and so are not taken for requests."""
    calls: dict[str, Block] = {}
    results: list[ToolRun] = []
    for message in messages:
        calls |= {call.id: call for call in message.blocks("toolCall")}
        if call := calls.get(message.tool_call_id):
            results += _runs(call, message, cwd, find_secret)
    requests = [message.text for message in messages if message.role == "user"]
    return Turn(requests[::-1], results[::-1])


def _runs(call: Block, result: Message, cwd: str, find_secret: FindSecret) -> Iterator[ToolRun]:
    sources: list[Source | None] = []
    for inner in result.nested_calls.calls:
        sources.append(source := source_of(inner.name, inner.arguments, cwd, find_secret))
        yield ToolRun(inner.name, _GIVEN_TO_SCRIPT, inner.status == "ok", source)
    # A script can `load` what an earlier one read.
    loads = call.name == SCRIPT_TOOL and re.search(r"\bload\b", str(call.arguments))
    unknown: Sources = (None,) if loads or not result.nested_calls.complete else ()
    source, text = source_of(call.name, call.arguments, cwd, find_secret), result.text
    was_refused = source.command and result.is_error and not re.search(_FAILED, text[-200:])
    state: CallState = "refused" if was_refused else "finished"
    yield ToolRun(call.name, text, not result.is_error, source, state, joined(sources, unknown))
