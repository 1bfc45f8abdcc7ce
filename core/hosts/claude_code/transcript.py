"""Reads one turn from Claude Code's transcript, and stops where the turn before it ends."""

import re
from collections.abc import Iterable
from typing import Any, Final, Literal

from msgspec import Struct

from core.guards.tool_output import CallState, Source
from core.hosts.calls import FindSecret
from core.hosts.events import ToolRun, Turn
from core.hosts.outputs import text_of
from core.hosts.rows import rows
from core.hosts.sources import source_of

# Written as the user's rows: a command that the user ran with `!`, and a background task's news.
_RELAYED: Final = r"(?s)<(bash-\w+|local-command-std\w+|task-notification)>.*?(?:</\1>|\Z)"
_IN_BACKGROUND: Final = r"Command [^\n]{0,100}\bbackground\b"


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


class MessageRow(Struct, frozen=True, rename="camel"):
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
    for row in rows(newest_first, MessageRow):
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
                source = source_of(block.name, block.input, row.cwd or cwd, find_secret)
                turn.results.append(_result(block, unmatched.pop(block.id), source))
            elif block.type == "text" and from_user and prompt_id in ("", row.prompt_id):
                turn.requests.append(re.sub(_RELAYED, r"(\1, not shown)", block.text))
    return turn


def _result(call: _Block, result: _Block, source: Source) -> ToolRun:
    text = text_of(result.content)
    state: CallState = "finished"
    if source.command and re.match(_IN_BACKGROUND, text):
        state = "running"
    elif call.name == "Bash" and result.is_error and not text.startswith("Exit code"):
        state = "refused"
    return ToolRun(call.name, text, not result.is_error, source, state)
