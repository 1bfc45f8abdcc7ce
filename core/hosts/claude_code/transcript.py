"""Reads one turn from Claude Code's transcript, and stops where the turn before it ends."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from core.hosts.calls import FindSecret, path_in
from core.hosts.events import ToolRun, Turn
from core.hosts.outputs import text_of
from core.hosts.turns import rows


class _Block(Struct, frozen=True):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Message(Struct, frozen=True):
    content: str | tuple[_Block, ...]


class _Row(Struct, frozen=True, rename="camel"):
    type: Literal["user", "assistant"]
    message: _Message
    prompt_id: str | None = None
    cwd: str | None = None
    # Hook feedback and summaries are written as the user's rows, and are not the user's words.
    is_meta: bool = False
    is_compact_summary: bool = False


def read_turn(
    newest_first: Iterable[bytes], prompt_id: str, cwd: str, find_secret: FindSecret
) -> Turn:
    """With no `prompt_id`, the whole transcript is one turn, as a subagent's is."""
    turn = Turn()
    unmatched: dict[str, _Block] = {}
    for row in rows(newest_first, _Row):
        if prompt_id and row.prompt_id not in (None, prompt_id):
            break
        content = row.message.content
        blocks = (_Block("text", content),) if isinstance(content, str) else content
        from_user = row.type == "user" and not (row.is_meta or row.is_compact_summary)
        for block in reversed(blocks):
            if block.type == "tool_result":
                unmatched[block.tool_use_id] = block
            elif block.type == "tool_use" and block.id in unmatched:
                # A result without its call has no path, so it could be a secret source's.
                path = path_in(block.input, row.cwd or cwd, find_secret)
                turn.results.append(_result(block, unmatched.pop(block.id), path))
            elif block.type == "text" and from_user and prompt_id in ("", row.prompt_id):
                turn.requests.append(block.text)
    return turn


def _result(call: _Block, result: _Block, path: str | None) -> ToolRun:
    text = text_of(result.content)
    match call.input:
        case {"command": str(command)}:
            text = f"$ {command}\n{text}"
    return ToolRun(call.name, text, not result.is_error, path)
