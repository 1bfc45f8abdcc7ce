"""Reads one turn from Copilot CLI's transcript, which also has its subagents' rows."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from core.guards.tool_output import CallState, Source
from core.hosts.calls import FindSecret
from core.hosts.events import ToolRun, Turn
from core.hosts.outputs import text_of
from core.hosts.rows import rows
from core.hosts.sources import source_of

# Its hooks' names for the tools that its transcripts name otherwise.
_IN_HOOKS: Final = {
    **dict.fromkeys(("edit", "apply_patch", "str_replace_editor"), "Edit"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    "bash": "Bash",
    "create": "Write",
    "view": "Read",
    "glob": "Glob",
    "task": "Agent",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}
# A background agent may write this many rows after the one that we wait for.
_RECENT_ROWS: Final = 256


class _Text(Struct, frozen=True):
    content: str = ""
    message: str = ""
    code: str = ""


class _Shell(Struct, frozen=True, rename="camel"):
    exit_code: int | None = None


class _Place(Struct, frozen=True, rename="camel"):
    path: str = ""
    cwd: str = ""
    git_root: str = ""


class _Data(Struct, frozen=True, rename="camel"):
    """The fields of every kind of row that is read."""

    session_id: str = ""
    context: _Place = _Place()
    cwd: str = ""
    git_root: str = ""
    content: Any = None
    message_id: str = ""
    originating_message_id: str = ""
    delivery: str = ""
    source: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    success: bool = False
    result: _Text = _Text()
    error: _Text = _Text()
    shell_execution: _Shell = _Shell()
    file_edits: tuple[_Place, ...] = ()

    @property
    def tool(self) -> str:
        return _IN_HOOKS.get(self.tool_name, self.tool_name)


class Row(Struct, frozen=True, rename="camel"):
    type: str
    data: _Data
    timestamp: str = ""
    agent_id: str = ""


class _HookInput(Struct, frozen=True):
    # In milliseconds since 1970. The row's own time is later, since it waits to be written.
    timestamp: int


class _Hook(Struct, frozen=True, rename="camel"):
    hook_type: str
    input: _HookInput


class _HookStart(Struct, frozen=True):
    data: _Hook


def has_reached(moment: str, newest_first: Iterable[bytes]) -> bool:
    """Whether the start of the hook that fired at `moment` is there, and so all that led to it."""
    hooks = (row.data for row in rows(islice(newest_first, _RECENT_ROWS), _HookStart))
    stops = (hook.input.timestamp for hook in hooks if hook.hook_type.endswith("Stop"))
    return any(moment.endswith(_time_of_day(each)) for each in stops)


def _time_of_day(milliseconds: int) -> str:
    """As an event gives it."""
    minutes, rest = divmod(milliseconds, 60_000)
    return f"T{minutes // 60 % 24:02}:{minutes % 60:02}:{rest / 1000:06.3f}Z"


def read_turn(
    newest_first: Iterable[bytes], agent_id: str, cwd: str, find_secret: FindSecret
) -> Turn:
    """A reply names the message that began its turn, even after a hook has continued it."""
    turn, reply, origin, ended = Turn(), None, None, dict[str, _Data]()
    for row in rows(newest_first, Row):
        match row.type if row.agent_id == agent_id else None, row.data:
            case "assistant.message", data:
                reply = text_of(data.content) if reply is None else reply
                origin = data.originating_message_id if origin is None else origin
            case "tool.execution_complete", data:
                ended[data.tool_call_id] = data
            case "tool.execution_start", data if data.tool_call_id in ended:
                turn.results.extend(_runs(data, ended.pop(data.tool_call_id), cwd, find_secret))
            case "user.message", data if data.source == "system":
                # It asks for nothing, but carries on the work before it.
                origin = None if origin == data.message_id else origin
            case "user.message", data if origin in ("", data.message_id):
                turn.requests.append(text_of(data.content))
                break
            case "user.message", data if data.delivery == "steering":
                turn.requests.append(text_of(data.content))
    return replace(turn, reply=reply or "")


def _runs(call: _Data, end: _Data, cwd: str, find_secret: FindSecret) -> list[ToolRun]:
    text = text_of(end.result.content or end.error.message)
    if changed := [Source(path=each.path) for each in end.file_edits]:
        return [ToolRun(call.tool, text, end.success, source) for source in changed]
    source = source_of(call.tool, call.arguments, cwd, find_secret)
    exit_code = end.shell_execution.exit_code
    state: CallState = "finished"
    if end.error.code in ("denied", "rejected"):
        state = "refused"
    elif call.tool == "Bash" and end.success and exit_code is None:
        state = "running"
    return [ToolRun(call.tool, text, end.success and not exit_code, source, state)]
