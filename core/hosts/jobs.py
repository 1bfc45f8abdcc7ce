"""Which guards a tool's event goes to, with what input. One that is unreadable still goes."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from posixpath import normpath
from typing import Final

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.guards.paths import is_within
from core.guards.tools import is_selected
from core.hosts.calls import (
    Command,
    Edit,
    Replacement,
    ToolCall,
    Write,
    adds_text,
    guard_input,
    prose_input,
    tool_of,
)
from core.hosts.dialect import Dialect
from core.hosts.events import Event
from core.hosts.paths import FindSecret, path_in, resolved
from core.parsing.jsondata import Json
from core.reasons import Refusal
from core.settings import JevSettings

_FROM_SECRET: Final = Replacement("(any file here, which a file of secrets overwrites)", "")
_SECRET_PATCH: Final = Refusal("sensitive_source", "The command patches a secret source.")


class Job(Struct, frozen=True):
    guard: str
    # Called under the guard's watchdog, since it may mask. A refusal goes to the failure policy.
    make_input: Callable[[], Result[Json, Refusal]]
    # What the guard's stops are counted under, if it limits them.
    counted: tuple[str, ...] = ()
    # The position of the path in a patch that has several.
    position: int | None = None

    def __repr__(self) -> str:
        return f"Job({self.guard!r})"


def before_tool(
    host: Dialect,
    event: Event,
    on: Container[str],
    jev: JevSettings,
    find_secret: FindSecret,
    project: str,
) -> list[Job]:
    """In the order to run them: if time is short, prose and the project's files go unjudged."""
    tools = jev.tool_guard.tools if "tool_guard" in on else ()
    read = Failure(event.fault) if event.fault else host.calls(event)
    if isinstance(read, Failure):
        applies = {
            "tool_guard": may_select(host, event, tools),
            "prose_check": "prose_check" in on and host.tool(event) in ("write", "edit"),
        }
        return [Job(guard, lambda: read) for guard in applies if applies[guard]]

    calls, safety, prose = read.unwrap(), [], []
    match calls:
        case [Command(_, changes) as command] if changes:
            calls = changes
            # Someone who guards commands, and not all of these changes, keeps that cover.
            are_guarded = all(is_selected(tool_of(each), tools) for each in changes)
            if is_selected("shell", tools) and not are_guarded:
                make = partial(_patch_as_command, command, event.cwd, find_secret)
                safety, tools = [Job("tool_guard", make)], ()

    numbered = sorted(enumerate(calls, 1), key=lambda each: _is_in(project, each[1], event.cwd))
    for number, call in numbered:
        position = number if len(calls) > 1 else None
        if is_selected(tool_of(call), tools):
            make = partial(_safety_input, call, event.cwd, find_secret)
            safety.append(Job("tool_guard", make, position=position))
        if "prose_check" in on and isinstance(call, Write | Edit) and adds_text(call):
            counted = (*event.turn, "prose_check", resolved(event.cwd, call.path))
            make = partial(_prose_input, call, event.cwd, find_secret)
            prose.append(Job("prose_check", make, counted, position))
    return safety + prose


def may_select(host: Dialect, event: Event, tools: Sequence[str]) -> bool:
    """Whether `tools` could select a call whose arguments are unknown, and perhaps its name."""
    if not event.tool_name:
        return bool(tools)
    names = (host.tool(event), host.also_called.get(event.tool_name))
    return any(is_selected(name, tools) for name in names if name)


def _is_in(project: str, call: ToolCall, cwd: str) -> bool:
    """By the path's text. This only sets an order, and the guard itself follows links."""
    return isinstance(call, Write | Edit) and is_within(normpath(resolved(cwd, call.path)), project)


def _names_secret(paths: Iterable[str], cwd: str, find_secret: FindSecret) -> bool:
    return find_secret([resolved(cwd, path) for path in paths]) is not None


def _patch_as_command(command: Command, cwd: str, find_secret: FindSecret) -> Result[Json, Refusal]:
    if _names_secret((each.path for each in command.changes), cwd, find_secret):
        return Failure(_SECRET_PATCH)
    return Success(guard_input(command, cwd))


def _without_secret_lines(call: Write | Edit, cwd: str, find_secret: FindSecret) -> Write | Edit:
    source = call.moved_from if isinstance(call, Edit) else None
    is_secret = source and _names_secret([source], cwd, find_secret)
    return Edit(call.path, (_FROM_SECRET,)) if is_secret else call


def _safety_input(call: ToolCall, cwd: str, find_secret: FindSecret) -> Result[Json, Refusal]:
    if isinstance(call, Edit):
        call = _without_secret_lines(call, cwd, find_secret)
    return Success(guard_input(call, cwd))


def _prose_input(call: Write | Edit, cwd: str, find_secret: FindSecret) -> Result[Json, Refusal]:
    return prose_input(_without_secret_lines(call, cwd, find_secret), resolved(cwd, call.path))


def after_tool(
    host: Dialect, event: Event, on: Container[str], jev: JevSettings, find_secret: FindSecret
) -> list[Job]:
    if "injection_screen" not in on:
        return []

    from core.guards.injection_screen import is_screened

    tool = host.tool(event)
    if tool and not is_screened(tool, jev.injection_screen):
        return []

    def output() -> Result[Json, Refusal]:
        if event.fault:
            return Failure(event.fault)
        path = path_in(event.tool_input, event.cwd, find_secret)
        return Success({"tool": tool, "text": host.output(event), "path": path})

    return [Job("injection_screen", output)]


def is_finished(event: Event) -> bool:
    """Whether a stop ends work that was asked for, and is neither a pause nor the host's own."""
    if event.hook_event_name == "SubagentStop":
        return bool(event.agent_type and event.agent_transcript_path)
    return not event.background_tasks
