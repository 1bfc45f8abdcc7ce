"""What a guard concludes. There is no `allow`: the mildest action leaves the host's gates alone."""

from collections.abc import Mapping
from typing import Any, Final, Literal

from msgspec import Struct

from core.results.annotation import Annotation

Action = Literal["none", "warn", "ask", "deny", "withhold", "continue"]
Basis = Literal["jev", "local", "failure_policy", "off"]

# No guard has two of the last three.
STRICTNESS: Final[Mapping[Action, int]] = {
    "none": 0,
    "warn": 1,
    "ask": 2,
    "deny": 3,
    "withhold": 3,
    "continue": 3,
}


class Finding(Struct, frozen=True):
    """One ground for a verdict. `text` is a sentence of ours, and never quotes what was judged."""

    action: Action
    basis: Basis
    text: str
    figures: Mapping[str, float] = {}
    # Set when masking is enough. Any other `withhold` replaces the whole text with the message.
    masked_text: str | None = None

    def __repr__(self) -> str:
        return f"Finding({self.action!r}, {self.basis!r}, {self.text!r})"


class Verdict(Struct, frozen=True, kw_only=True):
    guard: str | None
    action: Action
    observed: Action
    basis: Basis
    message: str
    annotations: tuple[Annotation, ...]
    replacement: str | None = None
    cached: bool = False
    # Jev's numbers for the strictest part, by question id.
    figures: Mapping[str, float] = {}
    # Whether a host should show the message to the user.
    shown: bool = False

    def __repr__(self) -> str:
        # The replacement can be the judged text.
        return f"Verdict({self.action!r}, observed={self.observed!r}, message={self.message!r})"

    @property
    def stops(self) -> bool:
        return STRICTNESS[self.action] > STRICTNESS["warn"]

    @property
    def is_recorded(self) -> bool:
        """A guard that was off leaves no record, unless it had sent before it was switched off."""
        return any(self.basis != "off" or each.call_id for each in self.annotations)

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": "anvil.jev.verdict.v1",
            "action": self.action,
            "observed": self.observed,
            "basis": self.basis,
            "message": self.message,
            "replacement": self.replacement,
            "cached": self.cached,
            "annotations": [annotation.to_dict() for annotation in self.annotations],
        }
