"""Codex's transcripts: `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`, one for each thread.

A call is written when the model asks for it, and again as an item if it ran. In code mode the model
asks only for a script, so the calls that the script made are known from their items alone.
"""

from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct

from core.hosts.archive import Archive, Damaged, PastCall, marked_rows
from core.hosts.bounded import keep
from core.hosts.calls import resolved
from core.hosts.codex.locations import in_home
from core.hosts.codex.transcript import FileChange, Item, command_source
from core.parsing import jsondata
from core.parsing.jsondata import Json

_MARKS: Final = (b'_call"', b'"item_completed"', b'"cwd"')
_SCRIPT: Final = "exec"
# The user's own `!` command, and input typed into a running one. Neither reaches a hook.
_UNHOOKED: Final = ("user_shell", "unified_exec_interaction")
_MOST_RUNNING: Final = 1024


class _Ran(Item, frozen=True):
    id: str = ""
    source: str = ""


class _Payload(Struct, frozen=True):
    type: str = ""
    id: str | None = None
    session_id: str = ""
    cwd: str = ""
    call_id: str = ""
    name: str = ""
    namespace: str | None = None
    arguments: str = ""
    input: str = ""
    item: _Ran | None = None


class _Row(Struct, frozen=True):
    type: str
    payload: _Payload
    timestamp: str = ""


class _Call(Struct, frozen=True):
    id: str
    tool: str
    arguments: Json
    workdir: str = ""


def _read_calls(lines: Iterable[bytes], _path: str) -> Iterator[PastCall | Damaged]:
    folder = session = ""
    asked: dict[str, None] = {}
    # A transcript that has lost its opening names no folder until a command has run.
    waiting: list[tuple[_Call, str]] = []

    def released() -> Iterator[PastCall]:
        yield from (_past(call, at, folder, session) for call, at in waiting)
        waiting.clear()

    for row in marked_rows(lines, _MARKS, _Row):
        if isinstance(row, Damaged):
            yield row
            continue
        payload = row.payload
        if row.type in ("session_meta", "turn_context"):
            folder, session = payload.cwd or folder, session or payload.session_id
        elif call := _requested(payload):
            keep(asked, call.id, None, _MOST_RUNNING)
            waiting.append((call, row.timestamp))
        elif payload.type == "item_completed" and payload.item and (call := _ran(payload.item)):
            folder = folder or call.workdir
            if call.id not in asked:
                waiting.append((call, row.timestamp))
        if waiting and (folder or len(waiting) >= _MOST_RUNNING):
            yield from released()
    yield from released()


def _past(call: _Call, at: str, folder: str, session: str) -> PastCall:
    # A patch given through the shell reaches the hooks a second time, under a new id.
    patches = call.tool == "Bash" and "apply_patch" in str(call.arguments)
    return PastCall(
        id=call.id,
        tool=call.tool,
        arguments=call.arguments,
        cwd=resolved(folder, call.workdir) if call.workdir else folder,
        project=folder,
        session=session,
        at=at,
        is_wrapper=call.tool == _SCRIPT or patches,
    )


def _requested(payload: _Payload) -> _Call | None:
    if payload.type == "custom_tool_call":
        return _Call(payload.call_id, payload.name, {"command": payload.input})
    if payload.type != "function_call":
        return None
    arguments = jsondata.parse(payload.arguments).value_or(payload.arguments)
    match payload.name, arguments:
        case "exec_command", {"cmd": str(command), **rest}:
            workdir = str(rest.get("workdir") or "")
            return _Call(payload.call_id, "Bash", {"command": command}, workdir)
    name = "__".join(filter(None, (payload.namespace, payload.name)))
    return _Call(payload.call_id, name, arguments)


def _ran(item: _Ran) -> _Call | None:
    match item.type:
        case "CommandExecution" if item.source not in _UNHOOKED:
            ran = command_source(item, "")
            return _Call(item.id, "Bash", {"command": ran.command}, ran.cwd or "")
        case "FileChange":
            sections = (_section(path, change) for path, change in item.changes.items())
            patch = "\n".join(["*** Begin Patch", *sections, "*** End Patch"])
            return _Call(item.id, "apply_patch", {"command": patch})
        case "McpToolCall":
            return _Call(item.id, f"mcp__{item.server}__{item.tool}", item.arguments)
    return None


def _section(path: str, change: FileChange) -> str:
    """One file's part of the patch that would have made this change."""
    lines = [f"*** {change.type.capitalize()} File: {path}"]
    if change.type == "add":
        lines += (f"+{line}" for line in change.content.removesuffix("\n").split("\n"))
    if change.move_path:
        lines.append(f"*** Move to: {change.move_path}")
    diff = change.unified_diff.split("\n")
    return "\n".join([*lines, *(line for line in diff if line.startswith(("@@", " ", "+", "-")))])


ARCHIVE: Final = Archive(
    folders=lambda env: (in_home(env, "sessions"), in_home(env, "archived_sessions")),
    keys=frozenset({"payload"}),
    read_calls=_read_calls,
    has_session_header=True,
)
