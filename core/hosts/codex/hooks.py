"""Codex's hooks. It runs the call after any reply that it does not understand, such as `ask`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from returns.result import Failure, Result, Success

from core.hosts.calls import Command, Other, ToolCall
from core.hosts.common_hooks import CommonHooks, Payload
from core.hosts.dialect import Reply
from core.hosts.outputs import result_text
from core.hosts.paths import FindSecret
from core.reasons import Refusal

if TYPE_CHECKING:
    from core.hosts.turns import Turn

_MISSHAPEN: Final = Refusal("invalid_input", "The tool's arguments are not those of Codex's.")


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    match sent.tool_name, sent.tool_input:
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
    return Success((Other(sent.tool_name, sent.tool_input),))


def _output(sent: Payload) -> str:
    return result_text(sent.tool_response)


def _withhold(_: Payload, notice: str) -> Reply:
    # The only form that replaces the output in both modes.
    return {"decision": "block", "reason": notice}


def _read_turn(sent: Payload, newest_first: Iterable[bytes], find_secret: FindSecret) -> "Turn":
    from core.hosts.codex.transcript import read_turn

    return read_turn(newest_first, sent.turn_id, sent.cwd, find_secret)


DIALECT = CommonHooks(calls=_calls, output=_output, withhold=_withhold, read_turn=_read_turn)
