"""Codex's hooks. It runs the call after any reply that it does not understand, such as `ask`."""

from returns.result import Failure, Result, Success

from core.hosts.calls import MISSHAPEN, Command, Other, ToolCall
from core.hosts.common_hooks import CommonHooks, Payload
from core.hosts.host import lazy
from core.hosts.outputs import result_text
from core.reasons import Refusal


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    match sent.tool_name, sent.tool_input:
        case "Bash", {"command": str(command)} if "apply_patch" in command:
            from core.hosts import patches

            return Success((Command(command, patches.in_command(command)),))
        case "Bash", {"command": str(command)} if sent.cwd[1:3] == ":\\":
            # On Windows the tool keeps its name, and runs PowerShell.
            return Success((Command(command, shell="powershell"),))
        case "Bash", {"command": str(command)}:
            return Success((Command(command),))
        case "apply_patch", {"command": str(patch)}:
            from core.hosts import patches

            return patches.parse(patch)
        case "Bash" | "apply_patch", _:
            return Failure(MISSHAPEN)
    return Success((Other(sent.tool_name, sent.tool_input),))


DIALECT = CommonHooks(
    calls=_calls,
    output=lambda sent: result_text(sent.tool_response),
    # The only form that replaces the output in code mode too.
    withhold=lambda _, notice: {"decision": "block", "reason": notice},
    transcript_reader=lazy("core.hosts.codex.transcript", "read_turn"),
)
