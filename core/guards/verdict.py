"""What a guard concludes. There is no `allow`: the mildest action leaves the host's gates alone."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards.findings import Action, Basis, stops
from core.reasons import Refusal
from core.results.annotation import Annotation
from core.results.serialisable import Serialisable
from core.settings import Settings


class Verdict(Struct, Serialisable, frozen=True, kw_only=True):
    guard: str | None
    action: Action
    observed: Action
    basis: Basis
    # For a person.
    message: str
    # For the agent alone: what to do about it.
    next_step: str = ""
    annotations: tuple[Annotation, ...]
    replacement: str | None = None
    cached: bool = False
    # Jev's numbers for the strictest part, by question id.
    figures: Mapping[str, float] = {}
    # The ids of the rules that matched.
    rules: tuple[str, ...] = ()
    # Whether a host should show the message to the user.
    shown: bool = False
    # An outage or a lasting fault, which a host tells of once, in place of a warning each time.
    trouble: Refusal | None = None
    # The pinned model, whether or not it was asked.
    model: str = ""
    # Its row in the history, once a host's event has been recorded.
    history_id: int | None = None

    def __repr__(self) -> str:
        # The replacement can be the judged text.
        return f"Verdict({self.action!r}, observed={self.observed!r}, message={self.message!r})"

    @property
    def stops(self) -> bool:
        return stops(self.action)

    @property
    def for_agent(self) -> str:
        return f"{self.message} {self.next_step}".rstrip()

    @property
    def hides_all(self) -> bool:
        """Whether the replacement is a notice, and not the text with its secrets masked."""
        return self.replacement in (self.message, self.for_agent)

    @property
    def is_recorded(self) -> bool:
        """Not if nothing was asked or flagged, nor if the guard was off and had sent nothing."""
        if self.basis == "off":
            return any(each.call_id for each in self.annotations)
        return bool(self.annotations) or self.observed != "none"

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": "anvil.jev.verdict.v1",
            "action": self.action,
            "observed": self.observed,
            "basis": self.basis,
            "rules": list(self.rules),
            "message": self.message,
            "next_step": self.next_step,
            "replacement": self.replacement,
            "cached": self.cached,
            "annotations": [annotation.to_dict() for annotation in self.annotations],
        }


# The verdicts when no guard is at work. They stop nothing, and need no guard to be loaded.


def off(guard: str | None, *annotations: Annotation, why: str = "This guard is off.") -> Verdict:
    return Verdict(
        guard=guard,
        action="none",
        observed="none",
        basis="off",
        message=f"anvil-jev: {why} Nothing was judged.",
        annotations=annotations,
    )


def misconfigured(guard: str | None, annotation: Annotation) -> Verdict:
    """Not even whether this guard is on can be read from the settings, so the user is warned."""
    return Verdict(
        guard=guard,
        action="warn",
        observed="warn",
        basis="failure_policy",
        message=f"anvil-jev: Nothing was judged. {annotation.hint}",
        annotations=(annotation,),
        trouble=annotation.refusal,
    )


def still_on(annotation: Annotation, settings: Settings) -> Result[str, Verdict]:
    """The guard that a gate refused, if its local rules and failure policy still apply."""
    name = annotation.capability
    if annotation.status == "disabled":
        return Failure(off(name, annotation))
    if name not in GUARDS or name not in settings.jev.capabilities:
        return Failure(misconfigured(name, annotation))
    return Success(name) if settings.jev.enabled else Failure(off(name, annotation))
