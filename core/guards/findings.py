"""What a guard's own functions return: an input prepared for Jev, and findings about it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final, Literal

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.reasons import UNPERMITTED, Refusal

if TYPE_CHECKING:
    from core.protocol.request import Prompt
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


def stops(action: Action) -> bool:
    return STRICTNESS[action] > STRICTNESS["warn"]


class Finding(Struct, frozen=True):
    """One reason for a verdict. `text` is a sentence of ours, and never quotes what was judged."""

    action: Action
    basis: Basis
    text: str
    figures: Mapping[str, float] = {}
    # Set when masking is enough. Any other `withhold` replaces the whole text with the message.
    masked_text: str | None = None
    # The id of the rule that gave it, if one did.
    rule: str | None = None
    # The id of the figure that it rests on, which a message shows. By default, the first.
    leading: str | None = None
    # For the agent alone, in place of the guard's usual next step.
    next_step: str | None = None

    def __repr__(self) -> str:
        return f"Finding({self.action!r}, {self.basis!r}, {self.text!r})"


class Prepared(Struct, frozen=True):
    """With no prompts, there is nothing for Jev to judge."""

    prompts: "Result[tuple[Prompt, ...], Refusal]" = Success(())
    masked: Mapping[str, int] = {}
    local: tuple[Finding, ...] = ()
    # False for a tool that the guard's `tools` setting leaves out.
    guarded: bool = True
    # Whether a failure caused by this content is left to `on_failure`, like an outage.
    excused: bool = False
    # Findings about what masking did to the prompts. They mean nothing where Jev is not asked.
    about_request: tuple[Finding, ...] = ()
    # A finding that applies unless Jev answers, for an input that no rule could read.
    unanswered: Finding | None = None

    def with_own(
        self, judged: Sequence[Finding], annotations: "Sequence[Annotation]"
    ) -> list[Finding]:
        """The findings that were `judged` from `annotations`, and those of its own that apply."""
        is_asked = not any(each.reason in UNPERMITTED for each in annotations)
        findings = [*self.local, *(self.about_request if is_asked else ()), *judged]
        if self.unanswered and not (annotations and all(each.used for each in annotations)):
            findings.append(self.unanswered)
        return findings


def unsendable(refusal: Refusal) -> Prepared:
    return Prepared(Failure(refusal))


NOT_SHOWN: Final = "(not shown: the file holds secrets)"
UNGUARDED: Final = Prepared(guarded=False)
SECRET_TEXT: Final = unsendable(Refusal("sensitive_source", "The text is a secret source's."))
