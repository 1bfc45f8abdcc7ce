"""Gemini CLI's hooks. None asks: that would override the user's deny rules, and hang under `-p`."""

from collections.abc import Iterable
from posixpath import join, normpath
from typing import Final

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
from core.hosts.decisions import Decision, lines
from core.hosts.dialect import Reply
from core.hosts.gemini import HOST
from core.hosts.gemini.tools import as_opened, output_text
from core.hosts.host import lazy
from core.hosts.outputs import text_of
from core.parsing.jsondata import Json
from core.reasons import Refusal

_EVENTS: Final = {"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse", "AfterAgent": "Stop"}


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    match tool := HOST.tool(sent.tool_name), sent.tool_input:
        case "shell", {"command": str(command)}:
            return Success((Command(command),))
        case "write", {"file_path": str(path), "content": str(content)}:
            return Success((Write(path, content),))
        case "edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            return Success((Edit(path, (Replacement(old, new),)),))
        case "shell" | "write" | "edit", _:
            return Failure(MISSHAPEN)
    return Success((Other(tool, sent.tool_input),))


def _output(sent: Payload) -> str:
    match sent.tool_response:
        case {"llmContent": content, "error": {"message": error}}:
            return lines(output_text(sent.tool_name, content), text_of(error))
        case {"llmContent": content}:
            return output_text(sent.tool_name, content)
    return text_of(sent.tool_response)


class _GeminiHooks(CommonHooks, frozen=True):
    def adapted(self, fields: dict[str, Json]) -> dict[str, Json]:
        name = fields.get("hook_event_name")
        name = _EVENTS.get(name, name) if isinstance(name, str) else name
        arguments = as_opened(fields.get("tool_input"))
        fields = fields | {"hook_event_name": name, "tool_input": arguments}
        match fields:
            case {"prompt_response": reply}:
                fields["last_assistant_message"] = reply
            case {
                "hook_event_name": "PreToolUse",
                "tool_name": "run_shell_command",
                "tool_input": {"dir_path": str(folder)},
                "cwd": str(cwd),
            } if folder:
                fields["cwd"] = normpath(join(cwd, folder))
        return fields

    def read_turn(self, sent: Payload, rows: Iterable[bytes], find: FindSecret) -> events.Turn:
        return self.transcript_reader()(rows, sent.prompt, sent.cwd, find)

    def reply(self, event: events.Event, decision: Decision) -> Reply:
        if isinstance(event, events.BeforeTool) and decision.action in ("ask", "deny"):
            told = lines(decision.for_user, decision.notice)
            return {"decision": "deny", "reason": decision.for_agent, "systemMessage": told}
        return super().reply(event, decision)


DIALECT = _GeminiHooks(
    calls=_calls,
    output=_output,
    withhold=lambda _, notice: {"decision": "deny", "reason": notice},
    transcript_reader=lazy("core.hosts.gemini.transcript", "read_turn"),
)
