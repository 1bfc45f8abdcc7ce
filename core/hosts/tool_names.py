"""Whether a name in a guard's `tools` setting can select any tool of any host."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Final

from core.parsing.printable import printable

_FAMILIES: Final = ("shell", "write", "edit", "read", "web", "mcp")
# The hosts' names for tools that the guards know only by their family.
_RENAMED: Final[Mapping[str, str]] = {
    **dict.fromkeys(("Bash", "PowerShell", "bash", "powershell", "exec_command"), "shell"),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "apply_patch"), "edit"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
    "Write": "write",
    "Read": "read",
}
_OTHERS: Final = (
    # Claude Code
    "Agent Artifact AskUserQuestion CronCreate CronDelete CronList EnterPlanMode EnterWorktree "
    "ExitPlanMode ExitWorktree Glob Grep LSP ListMcpResourcesTool Monitor PushNotification "
    "ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage Skill TaskCreate TaskGet "
    "TaskList TaskStop TaskUpdate TodoWrite ToolSearch Workflow "
    # Codex
    "close_agent list_mcp_resources read_mcp_resource request_user_input send_input spawn_agent "
    "update_plan view_image wait_agent "
    # zot
    "codemode glob skill"
)


def meant_by(name: str) -> str | None:
    """The name that was probably meant, where `name` itself selects nothing."""
    from difflib import get_close_matches

    known = [*_FAMILIES, *_OTHERS.split()]
    if name.startswith("mcp__") or any(fnmatchcase(each, name) for each in known):
        return _whole_server(name)
    spellings = {**_RENAMED, **{each: each for each in known}}
    folded = {spelling.lower(): meant for spelling, meant in reversed(spellings.items())}
    matched = [each for each in folded if fnmatchcase(each, name.lower())]
    close = (
        matched
        if matched or _is_pattern(name)
        else get_close_matches(name.lower(), folded, 1, 0.75)
    )
    return folded[close[0]] if close else None


def _whole_server(name: str) -> str | None:
    is_bare = name.startswith("mcp__") and name.count("__") == 1 and not _is_pattern(name)
    return f"{name}__*" if is_bare else None


def _is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def fault_in(name: str) -> str | None:
    """A sentence for the user. A pattern passes unless it is a slip, since plug-ins add tools."""
    unknown = f"No host has a tool that `{printable(name[:128])}` selects."
    if meant := meant_by(name):
        return f"{unknown} Did you mean `{meant}`?"
    if name.startswith("mcp__") or _is_pattern(name) or name in (*_FAMILIES, *_OTHERS.split()):
        return None
    return (
        f"{unknown} Use {', '.join(_FAMILIES)}, or a host's own name for another tool. "
        "For a plug-in's tool, end its name with `*`."
    )
