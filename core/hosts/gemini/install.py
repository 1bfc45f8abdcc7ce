"""Gemini CLI's installation: an extension, whose hooks run in an untrusted folder too.

Hooks in the user's settings would not.
"""

from collections.abc import Iterator
from typing import Final

from core.hosts.gemini.locations import ENABLEMENT, EXTENSION, SETTINGS, in_folder
from core.install.edits import HostFile
from core.install.hook_file import OwnFile, WatchedFile, hook_groups, system_faults
from core.install.hooks import Hook
from core.install.installer import Fault, HostConfig, Installer
from core.install.locations import Environment
from core.install.names import SERVER_NAME
from core.install.sections import InstallOptions, Table, list_at, table_at

_MANIFEST: Final[Table] = {"name": SERVER_NAME, "version": "1.0.0"}
_DISABLED: Final = Fault(
    "switched_off",
    "Gemini CLI has the anvil-jev extension disabled, for some folders or for all. "
    f"Run `gemini extensions enable {SERVER_NAME}`.",
)


def _handler(command: str) -> Table:
    milliseconds = Hook("").timeout * 1000
    return {"type": "command", "name": SERVER_NAME, "command": command, "timeout": milliseconds}


def _hooks(options: InstallOptions) -> Table:
    groups = hook_groups(
        options,
        _handler,
        at_start=("SessionStart", lambda notice: {"systemMessage": notice}),
        before_tool=("BeforeTool", lambda notice: {"decision": "deny", "reason": notice}),
        others=("AfterTool", "AfterAgent"),
    )
    return {"hooks": groups}


def _files(env: Environment) -> list[HostFile]:
    def ours(name: str, section: OwnFile) -> HostFile:
        return HostFile(in_folder(env, f"{EXTENSION}/{name}"), section, owns_folder=True)

    return [
        ours("gemini-extension.json", OwnFile(lambda _: _MANIFEST)),
        ours("hooks/hooks.json", OwnFile(_hooks)),
        *(HostFile(in_folder(env, name), WatchedFile()) for name in (SETTINGS, ENABLEMENT)),
    ]


def _obstacles(config: HostConfig, _key_variable: str | None) -> Iterator[Fault]:
    *_, settings, enablement = config.files
    switches = table_at(settings.document, "hooksConfig")
    if switches.get("enabled") is False:
        yield config.switched_off(settings, "`hooksConfig.enabled` set to false")
    if SERVER_NAME in list_at(switches, "disabled"):
        yield config.switched_off(settings, f"`{SERVER_NAME}` in `hooksConfig.disabled`")
    overrides = list_at(table_at(enablement.document, SERVER_NAME), "overrides")
    if any(str(each).startswith("!") for each in overrides):
        yield _DISABLED
    yield from system_faults(config)


INSTALLER: Final = Installer(
    _files, obstacles=_obstacles, executables=("gemini",), folder=in_folder
)
