"""The result of every call. Only a completed one holds answers."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace
from returns.result import Result

from core.gate.freshness import Snapshot
from core.protocol.answers import (
    NO_RECEIPT,
    Answers,
    ChoiceAnswer,
    NoulAnswer,
    Reading,
    ScoreAnswer,
    Usage,
    UsageReceipt,
)
from core.reasons import STATUS_OF, Reason, Refusal, Status, recover
from core.results.serialisable import Serialisable
from core.settings import ModelPin
from core.settings.source import OWN_FILE, SettingsSource

A = TypeVar("A")
Digest = Annotated[str, Meta(min_length=64, max_length=64, pattern="^[0-9a-f]*$")]

_UNCERTAINTY = (
    "Probabilities are the model's own and are not calibrated. The same request can get another "
    "answer, and text in the input can steer it. Confidence says how concentrated an answer is, "
    "not how likely it is to be right."
)
_AUTHORITY = (
    "This is advice, not proof, approval or permission. A digest shows which input and questions "
    "an answer belongs to, not that either is true."
)


class WireAnnotation(Struct, Serialisable, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An advisory result from Jev, or the reason that there is none."""

    schema: Literal["anvil.jev.annotation.v1"]
    provider: Literal["typesafe"]
    model: str
    capability: str | None
    status: Status
    reason: Reason
    requested: bool
    request_started: bool
    used: bool
    elapsed_ms: Annotated[int, Meta(ge=0)]
    input_digest: Digest | None
    rubric_digest: Digest | None
    usage: Usage
    # Absent only from what 0.1.0 saved.
    usage_receipt: UsageReceipt | UnsetType = UNSET
    answers: Answers

    def to_dict(self) -> dict[str, Any]:
        """The wire form: exactly these keys, as plain JSON values."""
        fields = {name: getattr(self, name) for name in WireAnnotation.__struct_fields__}
        if self.usage_receipt is UNSET:
            del fields["usage_receipt"]
        plain: dict[str, Any] = msgspec.to_builtins(fields)
        return plain


class Annotation(WireAnnotation, frozen=True, kw_only=True):
    """The wire form, and what only the process that made the call knows."""

    usage_receipt: UsageReceipt = NO_RECEIPT
    detail: str = ""
    remedy: str = ""
    retry_after: float | None = None
    masked: Mapping[str, int] = {}
    bytes_sent: int = 0
    cached: bool = False
    reading: Reading | None = None
    snapshot: Snapshot | None = None
    # Ties the record that is made before sending to the one that completes it.
    call_id: str | None = None
    # Whether every text of the input left as it was, so that its digest can reveal no secret.
    sent_whole: bool = False
    settings_source: SettingsSource = OWN_FILE

    @property
    def nouls(self) -> dict[str, NoulAnswer]:
        """Those of `answers` that are of one kind, so that a type checker knows their fields."""
        return self._answers_of(NoulAnswer)

    @property
    def choices(self) -> dict[str, ChoiceAnswer]:
        return self._answers_of(ChoiceAnswer)

    @property
    def scores(self) -> dict[str, ScoreAnswer]:
        return self._answers_of(ScoreAnswer)

    def _answers_of(self, kind: type[A]) -> dict[str, A]:
        return {name: each for name, each in self.answers.items() if isinstance(each, kind)}

    @property
    def refusal(self) -> Refusal:
        return Refusal(self.reason, self.detail, self.remedy, self.retry_after)

    @property
    def explained(self) -> Refusal:
        """`refusal`, with the remedy for the settings that this call was made under."""
        from core.results import remedies

        return remedies.under(self.settings_source, self.refusal, self.capability)

    @property
    def attribution(self) -> str:
        """The compact line to keep beside anything shown from this result."""
        parts = ["Jev advisory", self.capability, self.model]
        if self.used:
            parts += ["cached" if self.cached else "completed", "not proof or approval"]
        else:
            status, reason = self.status, self.reason
            outcome = status if status == reason else f"{status} ({reason})"
            parts += [outcome, "request sent" if self.request_started else "nothing sent"]
        return " | ".join(filter(None, parts))

    @property
    def disclosure(self) -> str:
        """What was processed where, by which model, and how far it can be relied on."""
        model = f"TypeSafe's cloud model {self.model}"
        if self.request_started:
            processing = (
                f"A request of {self.bytes_sent:,} bytes was sent to {model}, and cannot be "
                f"recalled. Masked first: {masked_summary(self.masked)}."
            )
        elif self.cached:
            processing = f"Nothing was sent this time: {model} answered the same request earlier."
        else:
            processing = f"Nothing was sent to {model}."
        return "\n".join((processing, _UNCERTAINTY, _AUTHORITY))

    @property
    def hint(self) -> str:
        """The cause of the reason and what to do about it. Empty when completed."""
        from core.results.notices import hint

        return hint(self.explained, self.capability)

    def previewed_with(self, means: str) -> "Annotation":
        """For a call whose input the `preview` command cannot take, and `means` can."""
        if self.used:
            return self
        from core.results.notices import remedy_previewing_with

        return replace(self, remedy=remedy_previewing_with(means, self.refusal, self.capability))

    def refused(self, refusal: Refusal) -> "Annotation":
        """This call without its advice. What was sent and billed still stands."""
        return replace(
            self,
            status=STATUS_OF[refusal.reason],
            reason=refusal.reason,
            detail=refusal.detail,
            remedy=refusal.remedy,
            retry_after=refusal.retry_after,
            used=False,
            answers={},
            reading=None,
        )

    def provided(self, check: Result[None, Refusal]) -> "Annotation":
        """This call, or the same without its advice if `check` failed."""
        return recover(check.map(lambda _: self), self.refused)

    def sent(self, size: int) -> "Annotation":
        return replace(self, request_started=True, bytes_sent=size)

    def completed(self, answers: Answers, reading: Reading | None) -> "Annotation":
        return replace(
            self,
            status="completed",
            reason="validated",
            used=True,
            answers=answers,
            reading=reading,
        )


def blank(
    model: ModelPin, capability: str | None, *, requested: bool, source: SettingsSource = OWN_FILE
) -> Annotation:
    """A call in which nothing has happened yet."""
    return Annotation(
        schema="anvil.jev.annotation.v1",
        provider="typesafe",
        model=model,
        capability=capability,
        status="disabled",
        reason="disabled",
        requested=requested,
        request_started=False,
        used=False,
        elapsed_ms=0,
        input_digest=None,
        rubric_digest=None,
        usage={},
        answers={},
        settings_source=source,
    )


def masked_summary(masked: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in sorted(masked.items())) or "nothing"
