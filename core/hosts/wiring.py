"""How Claude Code and Codex are connected: the hooks that an installer writes out.

No hook has a matcher or holds a setting. Settings choose the tools, and so changing them needs no
reinstall and does not revoke Codex's trust.
"""

from collections.abc import Mapping
from typing import Final, Literal

from msgspec import Struct

SERVER_NAME: Final = "anvil-jev"
HOOK_TOOL: Final = "hook"
EVENT_BYTES: Final = 8 * 1024 * 1024

# At a hook's timeout Codex runs the command, so an unanswered question is denied well before.
ASK_SECONDS: Final = 100
# Also the server's `tool_timeout_sec` on Codex, whose default is shorter than the wait.
ASKING_HOOK_SECONDS: Final = 120
# How long an event's guards may take, masking included, before we answer without them.
ANSWER_SECONDS: Final = 10
# That, and our own start and reading of the event on a busy machine.
_HOOK_SECONDS: Final = 20


class Hook(Struct, frozen=True):
    event: str
    # Only these reach the server. Codex fails a hook that names a field which its event lacks.
    fields: tuple[str, ...] = ()
    # A `command` hook runs `anvil-jev hook HOST`, and is given the whole event.
    type: Literal["mcp_tool", "command"] = "mcp_tool"
    timeout: int = _HOOK_SECONDS
    # Whether `onFailure: "block"` may be set. On Stop it would loop Codex for ever.
    may_fail_closed: bool = False
    # Whether a `command` hook answers in its place while it cannot reach the server.
    has_standby: bool = False

    @property
    def input(self) -> dict[str, str]:
        """The `input` template of an `mcp_tool` hook."""
        return {name: f"${{{name}}}" for name in ("hook_event_name", *self.fields)}


_CALL = ("tool_name", "tool_input")
_STOP = ("transcript_path", "stop_hook_active", "last_assistant_message")
_CLAUDE_TURN = ("session_id", "prompt_id", "agent_id", "cwd")
_CODEX_TURN = ("session_id", "turn_id", "cwd")


def _claude_hook(
    event: str, *fields: str, timeout: int = _HOOK_SECONDS, may_fail_closed: bool = False
) -> Hook:
    named = (*_CLAUDE_TURN, *fields)
    return Hook(event, named, timeout=timeout, may_fail_closed=may_fail_closed, has_standby=True)


HOOKS: Final[Mapping[str, tuple[Hook, ...]]] = {
    "claude-code": (
        # Claude Code skips an `mcp_tool` hook at launch.
        Hook("SessionStart", type="command"),
        # Judges nothing. It waits for a slow server, which then knows that it has this session.
        Hook("UserPromptSubmit", ("session_id",)),
        _claude_hook("PreToolUse", *_CALL, may_fail_closed=True),
        _claude_hook(
            "PreSkillShellCommand", *_CALL, timeout=ASKING_HOOK_SECONDS, may_fail_closed=True
        ),
        _claude_hook("PostToolUse", *_CALL, "tool_response"),
        _claude_hook("PostToolUseFailure", *_CALL, "error"),
        _claude_hook("MessageDisplay", "message_id", "index", "final", "delta"),
        _claude_hook("Stop", *_STOP, "background_tasks"),
        _claude_hook("SubagentStop", *_STOP, "agent_type", "agent_transcript_path"),
    ),
    "codex": (
        Hook("SessionStart"),
        Hook(
            "PreToolUse", (*_CODEX_TURN, *_CALL), timeout=ASKING_HOOK_SECONDS, may_fail_closed=True
        ),
        Hook("PostToolUse", (*_CODEX_TURN, *_CALL, "tool_response")),
        Hook("Stop", (*_CODEX_TURN, *_STOP)),
    ),
}
