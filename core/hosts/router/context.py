"""What the router is given, and the keys under which it counts what a turn has seen."""

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from msgspec import Struct
from returns.result import Result

from core.guards import Situation, Trigger, trigger_of
from core.guards.verdict import Verdict
from core.hosts.calls import FindSecret
from core.hosts.events import Event, Transcript, Turn
from core.hosts.host import Host
from core.parsing.jsondata import Json
from core.reasons import Refusal
from core.settings import JevSettings

Key: TypeAlias = tuple[str, ...]
"""Names a turn and something that is counted in it, such as one guard's denials of one path."""

BROKEN: Final = Refusal("invalid_input", "anvil-jev met an error of its own on this event.")


class Context(Struct, frozen=True, kw_only=True):
    """The settings, and what only the shell can look up."""

    host: Host
    # Those that are switched on.
    guards: Sequence[str]
    jev: JevSettings
    settings_fault: Refusal | None = None
    # None where each event's `cwd` is the project's root.
    project: str | None = None
    find_secret: FindSecret
    count: Callable[[Key], int]
    read_transcript: Callable[[Transcript, FindSecret], Result[Turn, Refusal]]

    def guards_on(self, *triggers: Trigger) -> list[str]:
        return [guard for each in triggers for guard in self.guards if trigger_of(guard) == each]

    def tools_of(self, guard: str) -> tuple[str, ...] | None:
        """None for a guard that has no such setting."""
        return getattr(getattr(self.jev, guard), "tools", None)

    def enforces(self, trigger: Trigger) -> bool:
        return any(getattr(self.jev, guard).enforce for guard in self.guards_on(trigger))


class Check(Struct, frozen=True):
    """One guard's work on one input."""

    guard: str
    # Called under the guard's watchdog, since it may mask. A refusal goes to the failure policy.
    make_input: Callable[[], Result[Json, Refusal]]
    # What the guard's stops are counted under, if it may limit them.
    counted: Key = ()
    # The position of the path in a patch that has several.
    position: int | None = None
    situation: Situation = Situation()

    def __repr__(self) -> str:
        return f"Check({self.guard!r})"


Judged: TypeAlias = Sequence[tuple[Check, Verdict]]


def turn_of(event: Event, context: Context) -> Key:
    if context.host.names_turns:
        return event.turn
    return (*event.turn, str(context.count(ended(event))))


def ended(event: Event) -> Key:
    return (*event.turn, "ended")


def unreviewed(event: Event) -> Key:
    """Counted for a reply that could not be reviewed on its way to the screen."""
    return (*event.turn, "unreviewed")
