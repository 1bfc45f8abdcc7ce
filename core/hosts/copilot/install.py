"""Copilot CLI's installation: one file of our own among the user's hooks."""

from collections.abc import Iterator
from typing import Final

from core.hosts.copilot.locations import SETTINGS, in_folder
from core.install.edits import HostFile
from core.install.hook_file import OwnFile, WatchedFile, hook_groups, system_faults
from core.install.hooks import Hook
from core.install.installer import Fault, HostConfig, Installer
from core.install.locations import Environment
from core.install.sections import InstallOptions, Table


def _handler(command: str) -> Table:
    # Not `command`, which PowerShell would be given too. Its failure would deny every call.
    return {"type": "command", "bash": command, "timeoutSec": Hook("").timeout}


def _denial(notice: str) -> Table:
    return {"permissionDecision": "deny", "permissionDecisionReason": notice}


def _hooks(options: InstallOptions) -> Table:
    # Under its own spellings, such as `preToolUse`, an event would not say which one it is.
    groups = hook_groups(
        options,
        _handler,
        at_start=("SessionStart", lambda notice: {"type": "progress", "message": notice}),
        before_tool=("PreToolUse", _denial),
        others=("PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop"),
    )
    return {"version": 1, "hooks": groups}


def _files(env: Environment) -> list[HostFile]:
    return [
        HostFile(in_folder(env, "hooks/anvil-jev.json"), OwnFile(_hooks)),
        *(HostFile(in_folder(env, name), WatchedFile()) for name in SETTINGS),
    ]


def _obstacles(config: HostConfig, _key_variable: str | None) -> Iterator[Fault]:
    for file in config.files:
        if file.document.get("disableAllHooks") is True:
            yield config.switched_off(file, "`disableAllHooks`")
    yield from system_faults(config)


INSTALLER: Final = Installer(
    _files, obstacles=_obstacles, executables=("copilot",), folder=in_folder
)
