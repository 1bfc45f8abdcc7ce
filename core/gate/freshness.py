"""An answer stands only while everything that it was asked under still holds."""

from msgspec import Struct
from returns.result import Failure, Result

from core.gate.policy import OffSwitch
from core.reasons import Reason, Refusal, require
from core.settings import Settings

POLICY_CHANGED = Refusal("policy_changed")
SOURCE_CHANGED = Refusal("source_changed")
SUPERSEDED = Refusal("superseded")


class Snapshot(Struct, frozen=True):
    """What a call was admitted under.

    `stamp` identifies one writing of the settings file, so that off and on again is a change.
    """

    settings: Settings
    stamp: tuple[int, ...] | None
    generation: object

    def __repr__(self) -> str:
        # A generation is the caller's own value, and may be text.
        return "Snapshot(...)"


def check_unchanged(
    snapshot: Snapshot,
    configured: Result[Settings, Refusal],
    stamp: tuple[int, ...] | None,
    override: OffSwitch | None,
) -> Result[None, Refusal]:
    """Whether a call is still authorized: `authorize` answers the same while its inputs stand."""
    unchanged = (configured.value_or(None), stamp) == (snapshot.settings, snapshot.stamp)
    return require(unchanged and not override, POLICY_CHANGED)


def check_item(reason: Reason) -> Result[None, Refusal]:
    """Whether the way that one item ended shows that its whole batch no longer stands."""
    # An item of an admitted batch is `disabled` only if an off switch has appeared.
    if reason in ("disabled", "policy_changed"):
        return Failure(POLICY_CHANGED)
    return require(reason != "superseded", SUPERSEDED)
