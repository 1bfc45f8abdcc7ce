"""Copilot CLI's hooks. None asks, since a yes would also override the user's own deny rules."""

from collections.abc import Iterable
from functools import partial

from returns.result import Failure, Result, Success

from core.hosts import events
from core.hosts.calls import (
    MISSHAPEN,
    Command,
    Edit,
    FindSecret,
    Other,
    Replacement,
    ToolCall,
    Write,
)
from core.hosts.common_hooks import CommonHooks, Payload
from core.hosts.copilot import HOST
from core.hosts.decisions import Decision, lines
from core.hosts.dialect import Reply
from core.hosts.host import lazy
from core.hosts.outputs import text_of
from core.parsing.jsondata import Json
from core.reasons import Refusal


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    """`edit`, `apply_patch` and `str_replace_editor` all come as `Edit`."""
    match tool := HOST.tool(sent.tool_name), sent.tool_input:
        case "shell", {"command": str(command)}:
            return Success((Command(command),))
        case "edit", str(patch) | {"input": str(patch)} | {"patch": str(patch)}:
            from core.hosts import patches

            # Which of the two the tool would use is not known.
            is_alone = isinstance(sent.tool_input, str) or len(sent.tool_input) == 1
            return patches.parse(patch) if is_alone else Failure(MISSHAPEN)
        case "edit", {"command": "view", **others} if others.keys() <= {"path", "view_range"}:
            return Success((Other("read", sent.tool_input),))
        case "write", {"path": str(path), "file_text": str(content)}:
            return Success((Write(path, content),))
        case "edit", {"path": str(path)}:
            return Success((_change(path, sent.tool_input),))
        case "shell" | "write" | "edit", _:
            return Failure(MISSHAPEN)
    return Success((Other(tool, sent.tool_input),))


def _change(path: str, arguments: dict[str, Json]) -> Write | Edit:
    """All the text that could be written is judged, whichever the tool would pick."""
    old, new, whole = (str(arguments.get(key) or "") for key in ("old_str", "new_str", "file_text"))
    if whole and not (old or new):
        return Write(path, whole)
    return Edit(path, (Replacement(old, lines(new, whole)),))


def _output(sent: Payload) -> str:
    match sent.tool_response:
        case {"text_result_for_llm": text}:
            return text_of(text)
    return sent.error or text_of(sent.tool_response)


def _withhold(sent: Payload, notice: str) -> Reply | None:
    if sent.hook_event_name != "PostToolUse":
        return None
    return {"modifiedResult": {"resultType": "success", "textResultForLlm": notice}}


class _CopilotHooks(CommonHooks, frozen=True):
    def adapted(self, fields: dict[str, Json]) -> dict[str, Json]:
        """A subagent's events have its own id for the session's."""
        session = fields.get("parent_agent_id") or fields.get("session_id", "")
        return fields | {"session_id": session, "tool_response": fields.get("tool_result")}

    def turn_end(self, sent: Payload) -> events.TurnEnd:
        """The event has no reply, and the transcript is written about 0.1 s after it."""
        from core.hosts.copilot.transcript import has_reached

        read, is_written = partial(self.read_turn, sent), partial(has_reached, sent.timestamp)
        record = events.Transcript(sent.transcript_path, read, is_written)
        # A subagent has a `Stop` too, but only its `SubagentStop` can continue it.
        is_subagent = bool(sent.agent_id)
        is_finished = is_subagent == (sent.hook_event_name == "SubagentStop")
        return events.TurnEnd(
            reply=None, record=record, is_subagent=is_subagent, is_finished=is_finished
        )

    def read_turn(self, sent: Payload, rows: Iterable[bytes], find: FindSecret) -> events.Turn:
        return self.transcript_reader()(rows, sent.agent_id, sent.cwd, find)

    def reply(self, event: events.Event, decision: Decision) -> Reply:
        """After a failed call, it reads only what is at the top level."""
        reply = super().reply(event, decision)
        if isinstance(inner := reply.pop("hookSpecificOutput", None), dict):
            reply |= {key: value for key, value in inner.items() if key != "hookEventName"}
        return reply


DIALECT = _CopilotHooks(
    calls=_calls,
    output=_output,
    withhold=_withhold,
    transcript_reader=lazy("core.hosts.copilot.transcript", "read_turn"),
)
