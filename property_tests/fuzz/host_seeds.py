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
    *words("BeforeTool AfterTool AfterAgent run_shell_command replace grep_search dir_path @ %2e"),
    *words("llmContent inlineData old_str new_str file_text view parent_agent_id system steering"),
    *words("AgentReply filePath workdir patchText codemode messages"),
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


def _as(name, event, **changes):
    return event | {"hook_event_name": name, **changes}


def _happening(kind, **data):
    return {"type": kind, "data": data, "agentId": "p"}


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
_PATCH = "".join(_PATCH_LINES)
_RESPONSE = {"functionResponse": {"response": {"output": _TEXT}}}
_GEMINI_CALL = {
    "id": "1",
    "name": "grep_search",
    "args": {"command": _PLAIN},
    "result": [_RESPONSE],
}
_PLUGINS = [
    _before("bash", command=_TEXT, workdir="a"),
    _before("read", path=_PLAIN),
    {"hook_event_name": "AgentReply", "text": _TEXT},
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
    "copilot": [
        _before("Bash", command=_TEXT) | {"parent_agent_id": "s"},
        _before("Write", path="a", file_text=_PLAIN),
        _before("Edit", path="a", old_str="x", new_str=_TEXT),
        _before("Edit", command="view", path="a"),
        _before("Edit") | {"tool_input": _PATCH},
        _as("PostToolUse", _before("a-b"), tool_result={"text_result_for_llm": _TEXT}),
        _as("PostToolUseFailure", _before("Read", path="a"), error=_PLAIN),
        {"hook_event_name": "SubagentStop", "agent_id": "p", "timestamp": "1"},
        [
            _happening("session.start", context={"cwd": "/p"}),
            _happening("user.message", content=_TEXT, messageId="1"),
            _happening("tool.execution_start", toolName="bash", arguments={"command": _PLAIN}),
            _happening("tool.execution_complete", success=True, result={"content": _TEXT}),
            _happening("assistant.message", content=_PLAIN, originatingMessageId="1"),
        ],
    ],
    "gemini": [
        _as("BeforeTool", _before("run_shell_command", command=_TEXT, dir_path="a")),
        _as("BeforeTool", _before("write_file", file_path="@a%2e", content=_PLAIN)),
        _as("BeforeTool", _before("replace", file_path="a", old_string="x", new_string=_TEXT)),
        _as("AfterTool", _after("grep_search", {"llmContent": f"File: a\nL1: {_TEXT}"})),
        _as("AfterTool", _after("mcp_a_b", {"llmContent": _BLOCKS, "error": {"message": _PLAIN}})),
        {"hook_event_name": "AfterAgent", "prompt": "p", "prompt_response": _TEXT},
        [
            {"projectHash": "h", "directories": ["/p"]},
            {"type": "user", "content": [{"text": "p"}], "displayContent": _TEXT},
            {"type": "gemini", "content": _PLAIN, "toolCalls": [_GEMINI_CALL]},
        ],
    ],
    "opencode": [
        *_PLUGINS,
        _before("edit", filePath="a", oldString="x", newString=_TEXT),
        _before("apply_patch", patchText=_PATCH),
        _after("a_b", {"content": _BLOCKS}),
        {"hook_event_name": "Stop", "messages": [{"info": {"role": "user"}, "parts": _BLOCKS}]},
    ],
    "pi": [
        *_PLUGINS,
        _before("edit", path="a", edits=[{"oldText": "x", "newText": _TEXT}]),
        _after("read", {"content": _BLOCKS}),
        {"hook_event_name": "Stop", "messages": [{"role": "user", "content": _BLOCKS}]},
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
