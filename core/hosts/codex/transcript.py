"""Reads one turn from Codex's transcript. Only completed items show code mode and exit codes."""

import re
import shlex
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from core.guards.paths import paths_named
from core.guards.tool_output import CallState, Source
from core.hosts.calls import FindSecret, resolved
from core.hosts.events import ToolRun, Turn
from core.hosts.outputs import result_text, text_of
from core.hosts.rows import rows
from core.hosts.sources import source_of


class FileChange(Struct, frozen=True):
    type: str
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class Item(Struct, frozen=True):
    type: str
    status: str = "completed"
    content: tuple[dict[str, Any], ...] = ()
    command: tuple[str, ...] = ()
    cwd: str = ""
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: dict[str, FileChange] = {}
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: Any = None
    error: Any = None


class _Payload(Struct, frozen=True):
    type: Literal["task_started", "item_completed"]
    turn_id: str
    item: Item = Item("")


class _Row(Struct, frozen=True):
    type: Literal["event_msg"]
    payload: _Payload


def read_turn(
    newest_first: Iterable[bytes], turn_id: str, cwd: str, find_secret: FindSecret
) -> Turn:
    turn = Turn()
    for row in rows(newest_first, _Row):
        item = row.payload.item
        if row.payload.type == "task_started":
            break
        # An earlier turn's command can finish during this one.
        if row.payload.turn_id != turn_id:
            continue
        if item.type == "UserMessage":
            turn.requests.append(text_of([part.get("text") for part in item.content]))
        else:
            turn.results.extend(_results(item, cwd, find_secret))
    return turn


def _results(item: Item, cwd: str, find_secret: FindSecret) -> list[ToolRun]:
    ok = item.status == "completed" and not item.exit_code
    match item.type:
        case "CommandExecution":
            text = f"{item.aggregated_output or ''}\nExit code {item.exit_code}"
            state: CallState = "refused" if item.status == "declined" else "finished"
            return [ToolRun("shell", text, ok, command_source(item, cwd), state)]
        case "FileChange":
            return [
                ToolRun(
                    "apply_patch",
                    f"{change.type}: {item.status}",
                    ok,
                    Source(path=resolved(cwd, path)),
                )
                for path, change in item.changes.items()
            ]
        case "McpToolCall":
            name, text = f"mcp__{item.server}__{item.tool}", result_text(item.result or item.error)
            return [ToolRun(name, text, ok, source_of(item.tool, item.arguments, cwd, find_secret))]
    return []


def command_source(item: Item, cwd: str) -> Source:
    folder = next(paths_named(item.cwd), cwd)
    match item.command:
        case (shell, *_, script) if re.search(r"(?i)(?:pwsh|powershell|\bcmd)(?:\.exe)?\Z", shell):
            return Source(command=script, cwd=folder, shell="powershell")
        case (shell, "-c" | "-lc", script) if shell.endswith(("sh", "sh.exe")):
            return Source(command=script, cwd=folder)
    return Source(command=shlex.join(item.command), cwd=folder)
