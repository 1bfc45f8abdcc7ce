"""A tool call in the guards' own terms, whichever host made it."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.hosts.outputs import left_to_the_guard
from core.jsondata import Json
from core.reasons import Refusal


class Replacement(Struct, frozen=True):
    old: str
    new: str


class Write(Struct, frozen=True):
    path: str
    content: str


class Edit(Struct, frozen=True):
    path: str
    edits: tuple[Replacement, ...]
    # For the target of a move, the file whose lines `edits` quote.
    moved_from: str | None = None


class Command(Struct, frozen=True):
    command: str
    # What it changes, if the command is a patch and nothing else.
    changes: tuple[Write | Edit, ...] = ()


class Other(Struct, frozen=True):
    tool: str
    arguments: Json


ToolCall = Command | Write | Edit | Other
_TOOLS: Final = {Command: "shell", Write: "write", Edit: "edit"}


def tool_of(call: ToolCall) -> str:
    """Its name in the guards' `tools` settings."""
    return call.tool if isinstance(call, Other) else _TOOLS[type(call)]


def guard_input(call: ToolCall, cwd: str) -> dict[str, Json]:
    """The input of `tool_guard`."""
    facts: dict[str, Json] = {"tool": tool_of(call), "cwd": cwd}
    match call:
        case Command(command):
            return {**facts, "command": command}
        case Write(path, content):
            return {**facts, "path": path, "content": content}
        case Edit(path, edits):
            pairs: list[Json] = [{"old": each.old, "new": each.new} for each in edits]
            return {**facts, "path": path, "edits": pairs}
        case Other(_, arguments):
            return {**facts, "arguments": arguments}


def prose_input(call: Write | Edit, path: str) -> Result[Json, Refusal]:
    """The lines that `call` adds, so that an agent is not sent back for what was already there."""
    if isinstance(call, Write):
        return Success({"path": path, "text": call.content})

    from core.guards.parts import oversize
    from core.secrets import Masker

    sides = [(edit.old, edit.new) for edit in call.edits]
    if refusal := oversize(*(side for pair in sides for side in pair)):
        return Failure(refusal)
    # Masked first: an unchanged line can be the marker that shows the next one to be a key.
    masker = Masker()
    masked = _added((masker.mask(old), masker.mask(new)) for old, new in sides)
    return Success({"path": path, "text": left_to_the_guard(_added(sides), masked)})


def adds_text(call: Write | Edit) -> bool:
    if isinstance(call, Write):
        return bool(call.content)
    return any(_added([(edit.old, edit.new)]) for edit in call.edits)


def _added(sides: Iterable[tuple[str, str]]) -> str:
    added: list[str] = []
    for old, new in sides:
        kept = set(old.splitlines())
        added += [line for line in new.splitlines() if line not in kept]
    return "\n".join(added)
