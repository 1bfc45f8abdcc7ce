"""Transcripts in the hosts' own shapes, with only the fields that we read."""

import json

from tests.support.cli import ROOT

CLAUDE_SAMPLES = ROOT / "tests" / "data" / "claude-code-2.1.358"
CODEX_SAMPLES = ROOT / "tests" / "data" / "codex-0.177.4"
PROJECT = "/home/dev/project"
AT = "2026-01-15T11:59:59.000Z"


def claude_call(tool, arguments, call_id="toolu_0", cwd=PROJECT):
    block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
    place = {"cwd": str(cwd), "sessionId": "session-1", "timestamp": AT}
    return {"type": "assistant", "message": {"content": [block]}, **place}


def claude_shell(command, call_id="toolu_0", cwd=PROJECT):
    return claude_call("Bash", {"command": command}, call_id, cwd)


def codex_row(kind, at=AT, **payload):
    return {"timestamp": at, "type": kind, "payload": payload}


def codex_opening(cwd=PROJECT, session="session-1"):
    return codex_row("session_meta", session_id=session, cwd=str(cwd))


def codex_shell(command, call_id="call_0", **more):
    call = {"name": "exec_command", "arguments": json.dumps({"cmd": command, **more})}
    return codex_row("response_item", type="function_call", call_id=call_id, **call)


def codex_script(script, call_id="call_0", at=AT):
    call = {"name": "exec", "input": script, "call_id": call_id}
    return codex_row("response_item", at, type="custom_tool_call", **call)


def codex_item(kind, call_id, **fields):
    item = {"type": kind, "id": call_id, **fields}
    return codex_row("event_msg", type="item_completed", item=item)


def lines_of(*rows):
    return [row if isinstance(row, bytes) else json.dumps(row).encode() + b"\n" for row in rows]


def write_transcript(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(lines_of(*rows)))
    return path
