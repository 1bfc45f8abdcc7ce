"""What a host supplies in order to be installed: a list of files, each with a section of ours.

They are written in order and emptied in reverse, and the host must work after each. So the first
says how to start our server, and hooks follow: one that fails closed would block every call
without it. A host that has no server lists only its hooks, each of which starts a process.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from core import __version__
from core.catalog import GUARDS
from core.guards import trigger_of
from core.install.edits import FileEdit, HostFile
from core.install.json_text import EmptyContainers
from core.install.launch import Launch
from core.install.locations import Environment
from core.install.names import is_server_name
from core.install.sections import InstallOptions, Table, table_at
from core.settings import JevSettings


class Fault(Struct, frozen=True):
    """`message` says in its first sentence what is wrong, then what to do. It quotes no file."""

    code: str
    message: str
    # A `step` is an ordinary part of installing that is left to the user, and no cause to warn.
    remedy: Literal["reinstall", "step", "user"] = "user"

    @property
    def cause(self) -> str:
        return self.message.removesuffix(self.fix).rstrip()

    @property
    def fix(self) -> str:
        return self.message.partition(". ")[2]

    @property
    def needs_reinstall(self) -> bool:
        return self.remedy == "reinstall"


class Server(Struct, frozen=True):
    """The process of ours that a host keeps running."""

    words: tuple[str, ...]
    # From the server's name, what the host's permission rules and events call the judge tool.
    judge_tool: Callable[[str], str]
    # The handshake: what the host says first, and where the reply has our name.
    opening: str = ""
    introduction: tuple[str, ...] = ()
    # Whether it needs the `agents` extra. Without that, the host's hooks start a process instead.
    is_optional: bool = False


def mcp_server(host: str, judge_tool: Callable[[str], str]) -> Server:
    client = {"name": "anvil-jev install", "version": __version__}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    words, introduction = ("mcp", "--host", host), ("result", "serverInfo")
    return Server(words, judge_tool, request + "\n", introduction, is_optional=True)


class Installer(Struct, frozen=True):
    files: Callable[[Environment], Sequence[HostFile]]
    server: Server | None = None
    # Adds to the edits, of which there is one for each file.
    extra_edits: Callable[["HostConfig", list[FileEdit]], list[FileEdit]] = lambda _, edits: edits
    # What else stops the host from running us, given the key's variable if the settings are valid.
    obstacles: Callable[["HostConfig", str | None], Iterable[Fault]] = lambda _config, _key: ()
    # The host is on this machine if one of these is on PATH, or if its own folder exists.
    executables: tuple[str, ...] = ()
    folder: Callable[[Environment], str] | None = None
    # The variables that the host's own settings give to whatever it starts.
    variables: Callable[["HostConfig"], Table] = lambda _: {}

    def server_to_use(self, *, allow_optional: bool) -> Server | None:
        server = self.server
        return server if server and (allow_optional or not server.is_optional) else None


class HostConfig(Struct, frozen=True):
    """A host's files as they stand, parsed and of the expected shape."""

    host: str
    title: str
    installer: Installer
    environment: Environment
    files: Sequence[HostFile]

    @property
    def name(self) -> str:
        """What `install` called our server, or empty. If the entry is lost, our hooks still say."""
        names = (name for file in self.files for name in file.section.server_names(file.document))
        return next(names, "")

    @property
    def launch(self) -> Launch | None:
        launches = (file.section.launch(file.installed(self.name)) for file in self.files)
        return next(filter(None, launches), None)

    @property
    def server(self) -> Server | None:
        """The one that it is installed with. An optional server has a name only while it is."""
        return self.installer.server_to_use(allow_optional=bool(self.name))

    @property
    def entry(self) -> Table:
        """Our server's, with whatever the user has added to it. It is never shown."""
        file = self.files[0]
        is_there = self.name and file.installed(self.name)
        return table_at(file.document, *file.section.place(self.name)) if is_there else {}

    @property
    def variables(self) -> dict[str, str]:
        """Those that the host's files set for us, over the ones that it was started with."""
        given = self.installer.variables(self) | table_at(self.entry, "env")
        return {name: value for name, value in given.items() if isinstance(value, str)}

    @property
    def is_installed(self) -> bool:
        """Whether any part of ours is there."""
        return any(file.installed(self.name) for file in self.files)

    def installing(
        self,
        launch: Launch,
        jev: JevSettings,
        new_name: str,
        empties_of: Callable[[str], EmptyContainers] = lambda _: {},
        *,
        allow_optional: bool = True,
    ) -> list[FileEdit]:
        """`new_name` is used only by a first install. Another name could revoke a host's trust."""
        name = self.name if is_server_name(self.name) else new_name
        is_served = self.installer.server_to_use(allow_optional=allow_optional) is not None
        closed, key_variable = fails_closed(jev), jev.api_key_env
        options = InstallOptions(self.host, launch, name, closed, key_variable, is_served)

        def edit(file: HostFile) -> FileEdit:
            content = file.section.content(options, file.installed(name))
            return FileEdit(file, name, content, empties_of(file.path))

        edits = self.installer.extra_edits(self, [*map(edit, self.files)])
        # A server that is no longer wanted goes last, when no hook calls it any more.
        return sorted(edits, key=lambda each: not each.content)

    def uninstalling(self, empties_of: Callable[[str], EmptyContainers]) -> list[FileEdit]:
        edits = [
            FileEdit(file, self.name, {}, empties_of(file.path), uninstalls=True)
            for file in self.files
        ]
        return self.installer.extra_edits(self, edits)[::-1]

    def mendable(self, code: str, what: str) -> Fault:
        advice = (self.launch or Launch("")).advice("install", self.host)
        return Fault(code, f"{what} Run {advice}.", "reinstall")

    def switched_off(self, file: HostFile, setting: str) -> Fault:
        what = f"{self.title} runs no guard while {file.path} has {setting}."
        return Fault("switched_off", f"{what} Take that setting out.")


def fails_closed(jev: JevSettings) -> bool:
    """Whether a call should stop when we cannot answer, as a guard before a tool may ask.

    One that is off counts too, since enabling it needs no reinstall.
    """
    before_tool = (name for name in GUARDS if trigger_of(name) in ("tool_call", "added_text"))
    guards = (getattr(jev, name) for name in before_tool)
    return any(guard.enforce and guard.on_failure != "warn" for guard in guards)
