"""Claude Code's installation: a server in its state file, and hooks in its settings."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from core.hosts.claude_code.locations import in_folder, settings_file, state_files
from core.hosts.claude_code.standby import UNLESS_SERVED
from core.install.edits import HostFile, Lock
from core.install.hooks import Hook, HookList
from core.install.installer import Fault, HostConfig, Installer, mcp_server
from core.install.locations import Environment
from core.install.sections import InstallOptions, JsonEntry, Table, table_at
from core.limits import ASKING_HOOK_SECONDS

_SERVER = mcp_server("claude-code", lambda name: f"mcp__{name}__jev_judge")
# Claude Code gives up on a lock that is 10 seconds old.
_LOCK_SECONDS = 12
_TURN = ("session_id", "prompt_id", "agent_id", "cwd")
_CALL = (*_TURN, "tool_name", "tool_use_id", "tool_input")
_STOP = (*_TURN, "transcript_path", "stop_hook_active", "last_assistant_message")
_judging = partial(Hook, has_standby=True)

HOOKS: Final = (
    # Claude Code skips an `mcp_tool` hook at launch.
    Hook("SessionStart", type="command", reports_gone=True),
    # Judges nothing. It waits for a slow server, which then knows that it has this session.
    Hook("UserPromptSubmit", ("session_id",), needs_server=True),
    _judging("PreToolUse", _CALL, may_fail_closed=True),
    _judging("PreSkillShellCommand", _CALL, timeout=ASKING_HOOK_SECONDS, may_fail_closed=True),
    _judging("PostToolUse", (*_CALL, "tool_response")),
    _judging("PostToolUseFailure", (*_CALL, "error")),
    _judging("MessageDisplay", (*_TURN, "message_id", "index", "final", "delta")),
    _judging("Stop", (*_STOP, "background_tasks")),
    _judging("SubagentStop", (*_STOP, "agent_type", "agent_transcript_path")),
)


def _files(env: Environment) -> list[HostFile]:
    usual, older = state_files(env)
    state = older if env.exists(older) else usual
    # Every running session rewrites this file.
    lock = Lock(f"{state}.lock", "Claude Code", _LOCK_SECONDS)
    return [
        HostFile(state, JsonEntry("mcpServers", _server_entry), lock),
        HostFile(settings_file(env), HookList(HOOKS, standby=UNLESS_SERVED)),
    ]


def _server_entry(options: InstallOptions, _installed: Table) -> Table:
    return {
        "type": "stdio",
        "command": options.launch.python,
        "args": [*options.launch.arguments(*_SERVER.words)],
        # This makes it wait longer for us at launch.
        "alwaysLoad": True,
    }


def _obstacles(config: HostConfig, _key_variable: str | None) -> Iterator[Fault]:
    _, settings = config.files
    if settings.document.get("disableAllHooks") is True:
        yield config.switched_off(settings, "`disableAllHooks`")


INSTALLER: Final = Installer(
    _files,
    _SERVER,
    obstacles=_obstacles,
    executables=("claude",),
    folder=in_folder,
    variables=lambda config: table_at(config.files[1].document, "env"),
)
