"""The guards: answers and settings in, a verdict out. No verdict grants anything."""

from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from core.catalog import load_guard
from core.settings import JevSettings

if TYPE_CHECKING:
    from core.guards.guard import Guard

Trigger = Literal["tool_call", "added_text", "tool_output", "reply", "turn_end"]
"""The moment at which a guard runs, which also fixes the shape of its input."""


def guard_named(name: str) -> "Guard[Any, Any]":
    guard: Guard[Any, Any] = load_guard(name)
    return guard


def trigger_of(guard: str) -> Trigger:
    return guard_named(guard).trigger


def selects(guard: str, tool: str, jev: JevSettings) -> bool:
    """Whether the guard looks at this tool, which goes by the guards' own name for it."""
    return guard_named(guard).selects(tool, getattr(jev, guard))


class Situation(Struct, frozen=True, kw_only=True):
    # The project's root, which is the input's `cwd` by default.
    project: str | None = None
    # Where the agent is working, for a guard whose input does not say.
    cwd: str | None = None
    # How often this guard has already stopped this path, or continued, in the current turn.
    repeats: int = 0
    # Whether the agent can type into a running command with no further check.
    unwatched_input: bool = False
    # Whether the agent made so many calls at once that they could crowd each other out.
    crowded: bool = False
