"""Claude Code's hooks. It ignores a replacement that lacks the shape of the tool's own output."""

from returns.result import Failure, Result, Success

from core.hosts.calls import (
    MISSHAPEN,
    Command,
    Edit,
    Other,
    Replacement,
    ToolCall,
    Write,
    plain_path,
)
from core.hosts.claude_code import HOST
from core.hosts.common_hooks import CommonHooks, Payload, specific
from core.hosts.dialect import Reply
from core.hosts.host import lazy
from core.hosts.outputs import decoded, text_of
from core.parsing.jsondata import Json
from core.reasons import Refusal


def _calls(sent: Payload) -> Result[tuple[ToolCall, ...], Refusal]:
    call = _call(HOST.tool(sent.tool_name), sent)
    return Failure(MISSHAPEN) if call is None else Success((call,))


def _call(tool: str, sent: Payload) -> ToolCall | None:
    match tool, sent.tool_input:
        case "shell", {"command": str(command)}:
            return Command(
                command, shell="powershell" if sent.tool_name == "PowerShell" else "bash"
            )
        case "shell", {"ws": dict()}:
            # A monitor that listens to a WebSocket runs no command.
            return Other(sent.tool_name, sent.tool_input)
        case "write", {"file_path": str(path), "content": str(content)}:
            return Write(path, content)
        case "edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)}:
            return Edit(path, (Replacement(old, new),))
        case "edit", {"notebook_path": str(path), "edit_mode": "delete"}:
            return Edit(path, (Replacement("(a whole cell, which is deleted)", ""),))
        case "edit", {"notebook_path": str(path), "new_source": str(new), **rest}:
            old = "" if rest.get("edit_mode") == "insert" else "(a whole cell)"
            return Edit(path, (Replacement(old, new),))
        case "shell" | "write" | "edit", _:
            return None
    return Other(tool, sent.tool_input)


def _output(sent: Payload) -> str:
    if sent.hook_event_name == "PostToolUseFailure":
        return sent.error
    match HOST.tools.get(sent.tool_name), decoded(sent.tool_response):
        case "shell", {"isImage": True}:
            return ""
        case "shell", {"stdout": stdout, "stderr": stderr, "structuredContent": list(blocks)}:
            return text_of([stdout, stderr, *blocks])
        case "shell", {"stdout": str(stdout), "stderr": str(stderr)}:
            return f"{stdout}\n{stderr}" if stderr else stdout
        case "read", {"type": "text", "file": {"content": str(content)}}:
            return content
        case "read", output:
            return text_of([output])
        case "web", {"result": str(result)}:
            return result
        case _, output:
            return text_of(output)


def _withhold(sent: Payload, notice: str) -> Reply | None:
    output = _in_place_of(sent, notice) if sent.hook_event_name == "PostToolUse" else None
    return None if output is None else specific("PostToolUse", updatedToolOutput=output)


def _in_place_of(sent: Payload, notice: str) -> Json:
    """Built afresh, so that no text of the original rides along in another field."""
    if sent.tool_name.startswith("mcp__"):
        return [{"type": "text", "text": notice}]
    match sent.tool_name, decoded(sent.tool_response):
        case "Bash" | "PowerShell", _:
            return {"stdout": notice, "stderr": "", "interrupted": False, "isImage": False}
        case "Read", _:
            lines = {"numLines": 1, "startLine": 1, "totalLines": 1}
            path = plain_path(sent.tool_input) or ""
            return {"type": "text", "file": {"filePath": path, "content": notice, **lines}}
        case "WebFetch", {"bytes": size, "code": code, "durationMs": duration, "url": url}:
            figures = {"bytes": size, "code": code, "durationMs": duration}
            return {**figures, "codeText": "", "result": notice, "url": url}
        case "WebSearch", {"query": query, "durationSeconds": duration}:
            return {"query": query, "results": [notice], "durationSeconds": duration}
    return None


DIALECT = CommonHooks(
    # It takes an `ask` about a skill's command for a denial.
    asks_on=("PreToolUse",),
    calls=_calls,
    output=_output,
    withhold=_withhold,
    transcript_reader=lazy("core.hosts.claude_code.transcript", "read_turn"),
)
