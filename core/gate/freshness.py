"""An answer stands only while everything that it was asked under still holds."""

from msgspec import Struct
from returns.result import Failure, Result

from core.gate.policy import Grant
from core.reasons import Refusal
from core.settings import Settings

POLICY_CHANGED = Refusal("policy_changed")
SOURCE_CHANGED = Refusal("source_changed")
SUPERSEDED = Refusal("superseded")


class Witness(Struct, frozen=True):
    """What a call was admitted under.

    `stamp` identifies one writing of the settings file, so that off and on again is a change.
    """

    settings: Settings
    stamp: tuple[int, ...] | None
    generation: object

    def __repr__(self) -> str:
        # A generation is the caller's own value, and may be text.
        return "Witness(...)"


def policy_drift(
    witness: Witness, regranted: Result[Grant, Refusal], stamp: tuple[int, ...] | None
) -> Refusal | None:
    """Compare a second authorization with the first."""
    if isinstance(regranted, Failure):
        return POLICY_CHANGED
    unchanged = stamp == witness.stamp and regranted.unwrap().settings == witness.settings
    return None if unchanged else POLICY_CHANGED
