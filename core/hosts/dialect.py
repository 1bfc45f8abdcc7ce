"""What differs between the hosts that call hooks. Each has a module with one `HOST`."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct
from returns.result import Result

from core.hosts.calls import ToolCall
from core.hosts.events import Event
from core.hosts.paths import FindSecret
from core.parsing.jsondata import Json
from core.reasons import Refusal

if TYPE_CHECKING:
    from core.hosts.turns import Turn

Reply: TypeAlias = dict[str, Json]


class Dialect(Struct, frozen=True, kw_only=True):
    # The guards' names for the host's tools. Any other tool keeps its own.
    tools: Mapping[str, str]
    # The name that some of a tool's calls get instead, depending on their arguments.
    also_called: Mapping[str, str]
    # Whether a reply can ask the user. Codex takes that for a failure, and runs the call.
    asks: bool
    # Whether there is an event for a reply on its way to the screen.
    displays: bool
    # Whether an agent can type into a running command with no further event.
    unwatched_input: bool
    # Whether its hooks have twins that answer while they cannot reach the server.
    has_standby: bool = False
    calls: Callable[[Event], Result[tuple[ToolCall, ...], Refusal]]
    output: Callable[[Event], str]
    # The reply that puts a notice in place of a tool's output, if the host would honour one.
    withhold: Callable[[Event, str], Reply | None]
    # From the lines of a transcript, newest first.
    turn: Callable[[Event, Iterable[bytes], FindSecret], "Turn"]

    def can_ask(self, event: Event) -> bool:
        """Claude Code takes an `ask` about a skill's command for a denial."""
        return self.asks and event.hook_event_name == "PreToolUse"

    def tool(self, event: Event) -> str:
        return self.tools.get(event.tool_name, event.tool_name)


def dialect_of(name: str) -> Dialect:
    dialect: Dialect = import_module(f"core.hosts.{name.replace('-', '_')}.hooks").DIALECT
    return dialect
