"""One short example of each thing that a host sends. A list is the rows of a transcript."""

from property_tests.fuzz.inputs import SENTINEL_MARK, TOKEN_MARK, words
from tests.support.hook_tables import HOOKS

_TEXT = f"{SENTINEL_MARK} {TOKEN_MARK}"
_PLAIN = f"a {SENTINEL_MARK}"
_PATCH_LINES = [
    "*** Begin Patch\n",
    f"*** Add File: a\n+{_TEXT}\n",
    "*** Update File: b\n",
    "*** Move to: c\n",
    "@@\n-x\n+y\n z\n",
    "*** Delete File: d\n",
    "*** End Patch\n",
]
WORDS = [
    *(hook.event for hook in HOOKS["claude-code"]),
    *dict.fromkeys(field for hooks in HOOKS.values() for hook in hooks for field in hook.fields),
    *words("Bash Monitor Write Edit NotebookEdit Read WebFetch WebSearch apply_patch mcp__a__b"),
    *words("command Command path file_path content ws isImage data edit_mode delete insert"),
    *words("bash write edit tool_args args queued isMeta task_started fault .env ~ .claude"),
    *_PATCH_LINES,
    *["*** End of File\n", "<<EOF\n", "\n", "\r\n", " ", "{", "[", '"', "\\", "A" * 256],
    SENTINEL_MARK,
    TOKEN_MARK,
]


def _before(tool, **arguments):
    return {
        "hook_event_name": "PreToolUse",
        "cwd": "/p",
        "tool_name": tool,
        "tool_input": arguments,
    }


def _after(tool, response):
    called = _before(tool, file_path="a")
    return called | {"hook_event_name": "PostToolUse", "tool_response": response}


def _row(kind, *blocks):
    return {"type": kind, "promptId": "p", "message": {"content": blocks}}


def _item(kind, **fields):
    payload = {"type": "item_completed", "turn_id": "p", "item": {"type": kind, **fields}}
    return {"type": "event_msg", "payload": payload}


def _intercept(tool, **arguments):
    frame = {"type": "event_intercept", "id": "1", "event": "tool_call"}
    return frame | {"tool_name": tool, "tool_args": arguments}


_BLOCKS = [{"type": "text", "text": _TEXT}]
_BOTH = [
    _before("Bash", command=_TEXT),
    _before("mcp__a__b", query=[_PLAIN]),
    _after("mcp__a__b", {"content": _BLOCKS, "more": {"data": "AA=="}}),
    {"hook_event_name": "Stop", "stop_hook_active": "false", "last_assistant_message": _PLAIN},
]
_PAYLOADS = {
    "claude-code": [
        *_BOTH,
        _before("Write", file_path="a", content=_PLAIN),
        _before("Edit", file_path="a", old_string="x", new_string=_TEXT),
        _before("NotebookEdit", notebook_path="a", new_source=_PLAIN, edit_mode="insert"),
        _before("Monitor", ws={"url": _PLAIN}),
        _before("Bash") | {"tool_input": '{"command": "ls"}'},
        _after("Bash", {"stdout": _TEXT, "stderr": "", "structuredContent": []}),
        _after("Read", {"type": "text", "file": {"content": _PLAIN}}),
        _after(
            "WebFetch", {"bytes": 1, "code": 200, "durationMs": 1, "url": "u", "result": _PLAIN}
        ),
        _after("WebSearch", {"query": "q", "durationSeconds": 1, "results": [_PLAIN]}),
        _before("Bash") | {"hook_event_name": "PostToolUseFailure", "error": _PLAIN},
        {"hook_event_name": "MessageDisplay", "index": 0, "final": True, "delta": _TEXT},
        {"hook_event_name": "SubagentStop", "agent_type": "a", "agent_transcript_path": "t"},
        [
            _row("user", *_BLOCKS),
            _row("assistant", {"type": "tool_use", "id": "1", "input": {"command": _PLAIN}}),
            _row("user", {"type": "tool_result", "tool_use_id": "1", "content": _TEXT}),
        ],
    ],
    "codex": [
        *_BOTH,
        _before("apply_patch", command="".join(_PATCH_LINES)),
        _after("Bash", _TEXT),
        [
            _item("UserMessage", content=_BLOCKS),
            _item("CommandExecution", command=["sh", _PLAIN], aggregated_output=_TEXT, exit_code=1),
            _item("FileChange", changes={"a": {"type": "add"}}),
            _item("McpToolCall", arguments={"path": "a"}, result=_BLOCKS),
        ],
    ],
    "zot": [
        _intercept("bash", command=_TEXT),
        _intercept("write", path="a", content=_PLAIN),
        _intercept("edit", path="a", edits=[{"oldText": "x", "newText": _PLAIN}]),
        _intercept("read", path=_PLAIN),
        '{"type":"event_intercept","id":"1","event":"tool_call","tool_name":"bash","tool_args":{',
        {"type": "event_intercept", "id": "1", "event": "assistant_message", "text": _TEXT},
        {"type": "event", "event": "user_prompt_submit", "text": _PLAIN},
        _intercept("read")
        | {"type": "event", "event": "tool_result", "result": {"content": _BLOCKS}},
        {"type": "request_transform", "id": "1", "segments": [{"id": "m.r.c", "text": _TEXT}]},
        {"type": "command_invoked", "id": "1", "args": _PLAIN},
    ],
}


def payloads(host):
    return _PAYLOADS[host]
