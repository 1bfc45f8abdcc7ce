"""All that the rest of the program knows about an agent host.

A record is loaded even while Jev is off, so its code is imported only when it is called for.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from core.guards import Trigger
    from core.hosts.archive import Archive
    from core.hosts.dialect import Dialect
    from core.install.installer import Installer
    from core.install.locations import Environment, Locations


class Ability(Struct, frozen=True):
    """What a guard can enforce on a host. `status` prints it, and the manual tabulates `reach`."""

    reach: Literal["enforces", "partly", "warns"]
    note: str


class Host(Struct, frozen=True, kw_only=True):
    # As on the command line.
    name: str
    title: str
    abilities: "Mapping[Trigger, Ability]"
    installer: "Callable[[], Installer]"
    # Apart from the installer, which is too heavy to load for every guarded call.
    locator: "Callable[[], Callable[[Environment], Locations]]"
    # How its hooks speak, through `anvil-jev hook` or our server. None if it has no hooks.
    dialect: "Callable[[], Dialect] | None" = None
    # Where its transcripts are, and how to read their calls. None if we cannot.
    archive: "Callable[[], Archive] | None" = None

    # The guards' names for the host's tools. Any other tool keeps its own.
    tools: Mapping[str, str]
    # Spells the name of an MCP server's tool as the guards do, starting with `mcp__`.
    mcp_name: Callable[[str], str] = lambda own_name: own_name
    # The name that some of a tool's calls get instead, depending on their arguments.
    also_called: Mapping[str, str] = {}
    # For checking a `tools` setting: the tools that keep their names, and names that no event has.
    other_tools: str = ""
    mistaken_tools: Mapping[str, str] = {}

    # The project's root, from our environment and starting folder. By default, each event's `cwd`.
    project: Callable[[Mapping[str, str], str], str | None] = lambda _environment, _folder: None
    # Whether we see a reply before the user does. If not, it is reviewed when the turn ends.
    previews_replies: bool = False
    # Whether an agent can type into a running command with no further event.
    unwatched_input: bool = False
    # A regular expression for the name of a file, or of a tool, that gives back earlier output.
    saved_output: str = ""
    # Whether its hooks have twins that answer while they cannot reach the server.
    has_standby: bool = False
    # Whether its events tell one turn from the next. If not, we count the turns that end.
    names_turns: bool = True
    # The lines that a hook's process prints for a reply. It words our own failures too.
    printed: Callable[[Mapping[str, object]], Sequence[object]] = lambda reply: [reply]

    def tool(self, own_name: str) -> str:
        return self.tools.get(own_name) or self.mcp_name(own_name)


def lazy(module: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)
