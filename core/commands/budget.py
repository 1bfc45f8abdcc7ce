"""The limits that keep the time spent on any command proportional to its length."""

from typing import Final

from core import limits
from core.reasons import Refusal

COMMAND_BYTES: Final = 24 * limits.KIB
# tree-sitter is quadratic in the length of a broken pipeline, so this is what bounds its time.
MOST_TOKENS: Final = 2000
MOST_STEPS: Final = 10_000
MOST_CHARACTERS: Final = 32 * COMMAND_BYTES


OVER_THE_LIMIT: Final = Refusal(
    "input_too_large",
    f"The command is over the command limit of {limits.size_name(COMMAND_BYTES)}.",
)


class UnreadableError(Exception):
    """Ends a reading. It never leaves the package."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def malformed(cause: str) -> UnreadableError:
    return UnreadableError(Refusal("invalid_input", f"The command does not parse: {cause}."))


def too_large(cause: str) -> UnreadableError:
    return UnreadableError(Refusal("input_too_large", f"The command {cause}."))


class Budget:
    """What one command may still use, with all that is nested in it. `with` goes a level down."""

    def __init__(self) -> None:
        self._steps, self._characters, self._depth = MOST_STEPS, MOST_CHARACTERS, 0

    def spend(self, characters: int, steps: int = 1) -> None:
        self._steps -= steps
        self._characters -= characters
        if self._steps < 0 or self._characters < 0:
            raise too_large("expands to more than can be followed")

    def __enter__(self) -> None:
        if self._depth >= limits.NESTING:
            raise too_large(f"is nested more than {limits.NESTING} deep")
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
