"""Codex. It runs the call after any reply that it does not fully understand."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from returns.result import Failure, Result, Success

from core.hosts.calls import Command, Other, ToolCall
from core.hosts.dialect import Dialect, Reply
from core.hosts.events import Event
from core.hosts.outputs import result_text
from core.hosts.paths import FindSecret
from core.reasons import Refusal

if TYPE_CHECKING:
    from core.hosts.turns import Turn

# Code mode's nested calls come with the same names.
_TOOLS: Final = {"Bash": "shell", "apply_patch": "edit"}
_MISSHAPEN: Final = Refusal("invalid_input", "The tool's arguments are not those of Codex's.")


def _calls(event: Event) -> Result[tuple[ToolCall, ...], Refusal]:
    match event.tool_name, event.tool_input:
        case "Bash", {"command": str(command)} if "apply_patch" in command:
            from core.hosts.codex import patches

            return Success((Command(command, patches.in_command(command)),))
        case "Bash", {"command": str(command)}:
            return Success((Command(command),))
        case "apply_patch", {"command": str(patch)}:
            from core.hosts.codex import patches

            return patches.parse(patch)
        case "Bash" | "apply_patch", _:
            return Failure(_MISSHAPEN)
    return Success((Other(event.tool_name, event.tool_input),))


def _output(event: Event) -> str:
    return result_text(event.tool_response)


def _withhold(_: Event, notice: str) -> Reply:
    # The only form that replaces the output in both modes.
    return {"decision": "block", "reason": notice}


def _turn(event: Event, newest_first: Iterable[bytes], find_secret: FindSecret) -> "Turn":
    from core.hosts.codex.transcript import read_turn

    return read_turn(newest_first, event.turn_id, event.cwd, find_secret)


DIALECT = Dialect(
    tools=_TOOLS,
    also_called={"apply_patch": "write"},
    asks=False,
    displays=False,
    unwatched_input=True,
    calls=_calls,
    output=_output,
    withhold=_withhold,
    turn=_turn,
)
