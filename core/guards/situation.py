"""What an agent host knows about a call, beyond a guard's input."""

from msgspec import Struct


class Situation(Struct, frozen=True, kw_only=True):
    # The project's root, which is the input's `cwd` by default.
    project: str | None = None
    # How often this guard has already stopped this path, or continued, in the current turn.
    repeats: int = 0
    # Whether the agent can type into a running command with no further check.
    unwatched_input: bool = False
    # Whether the agent made so many calls at once that they could crowd each other out.
    crowded: bool = False
