"""OpenCode's tools and turns, as our plugin reports them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Final

import msgspec
from msgspec import Struct
from returns.result import Result

from core.guards.tool_output import CallState, Source
from core.hosts.calls import Edit, FindSecret, ToolCall, Write, resolved
from core.hosts.events import ToolRun, Turn, TurnEnd
from core.hosts.opencode.tools import calls_of, folder_of, origin_of
from core.hosts.plugins.dialect import Payload, PluginDialect
from core.hosts.sources import source_of
from core.reasons import Refusal

_SCRIPT_TOOL: Final = "execute"


class _State(Struct, frozen=True):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] = {}


class _Part(Struct, frozen=True):
    type: str
    text: str = ""
    # Our continuations and attached files are the user's parts, and are not the user's words.
    synthetic: bool = False
    tool: str = ""
    state: _State = _State()


class _Info(Struct, frozen=True):
    role: str
    error: Any = None
    finish: str = ""


class _Message(Struct, frozen=True):
    info: _Info
    parts: tuple[_Part, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(it.text for it in self.parts if it.type == "text" and not it.synthetic)


# A session is also idle after an error, an interruption or a call that the user refused.
_ANSWERED: Final = _Info("assistant", finish="stop")


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    return calls_of(sent.tool_name, sent.tool_input, sent.cwd)


def _turn_end(sent: Payload) -> TurnEnd:
    messages = msgspec.convert(sent.messages, list[_Message])
    last = messages[-1] if messages else _Message(_ANSWERED)
    # OpenCode begins some turns by itself, such as for a background task's result.
    was_asked_for = not messages or bool(_requests(messages))
    return TurnEnd(
        reply=last.text,
        record=partial(_turn, messages, sent.cwd),
        # A subagent's parent has already taken its result.
        is_finished=last.info == _ANSWERED and was_asked_for and not sent.is_subagent,
        is_subagent=sent.is_subagent,
    )


def _requests(messages: Sequence[_Message]) -> list[str]:
    return [each.text for each in messages if each.info.role == "user" and each.text]


def _turn(messages: Sequence[_Message], cwd: str, find_secret: FindSecret) -> Turn:
    parts = (part for each in messages for part in each.parts if part.type == "tool")
    results = [run for part in parts for run in _runs(part.tool, part.state, cwd, find_secret)]
    return Turn(_requests(messages)[::-1], results[::-1])


def _runs(tool: str, state: _State, cwd: str, find_secret: FindSecret) -> Iterator[ToolRun]:
    """One for each file of a patch."""
    text, has_run = state.output or state.error, state.status == "completed"
    ok = has_run and state.metadata.get("exit", 0) == 0
    changes = calls_of(tool, state.input, cwd).value_or(()) if tool == "apply_patch" else ()
    paths = [resolved(cwd, each.path) for each in changes if isinstance(each, Write | Edit)]
    if paths:
        # A patch that fails quotes the lines that it looked for, in any of its files.
        secret = find_secret(paths)
        others = (Source(path=secret),) if secret else ()
        yield from (ToolRun(tool, text, ok, Source(path=path), also_from=others) for path in paths)
        return
    folder = folder_of(tool, state.input, cwd)
    source = source_of(tool, origin_of(tool, state.input), folder, find_secret)
    outcome: CallState = "refused" if tool == "bash" and not has_run else "finished"
    is_untraced = tool in (_SCRIPT_TOOL, "apply_patch")
    yield ToolRun(tool, text, ok, source, outcome, (None,) if is_untraced else ())


DIALECT: Final = PluginDialect(
    calls=_calls,
    script_tool=_SCRIPT_TOOL,
    origin=origin_of,
    turn_end=_turn_end,
    folder=lambda sent: folder_of(sent.tool_name, sent.tool_input, sent.cwd),
)
