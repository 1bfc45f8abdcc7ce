"""What is kept of a call, for history and observers: closed codes, numbers and digests, no text."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Final, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from core.gate.freshness import SUPERSEDED
from core.guards.findings import Action, Basis, stops
from core.guards.verdict import Verdict
from core.reasons import UNPERMITTED, Reason, Status
from core.results.annotation import Annotation, blank, masked_summary

if TYPE_CHECKING:
    from core.protocol.request import Request

_DECIDED_BY: Mapping[Basis, str] = {
    "local": "by a local rule",
    "failure_policy": "by the failure policy",
}
_PLAIN_NAME: Final = r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}"

NotAsked = Literal["not_asked"]
"""The status and reason of a verdict that the rules gave with no request."""


class Decision(Struct, frozen=True):
    """A guard's verdict. `figures` are Jev's numbers, by the ids of our own questions."""

    action: Action
    observed: Action
    basis: Basis
    figures: Mapping[str, float]


class Record(Struct, frozen=True, kw_only=True):
    """One call. The parts of a long text add up to one record, with its first failure's reason."""

    # Seconds since the epoch, when the call ended. A stored one must be a date that can be shown.
    at: Annotated[float, Meta(ge=0, le=2**34)]
    capability: str | None
    model: str
    status: Status | NotAsked
    reason: Reason | NotAsked
    requests: int
    bytes_sent: int
    masked: Mapping[str, int]
    input_tokens: int
    output_tokens: int
    elapsed_ms: int
    # None unless the input was sent whole: a digest confirms a guess at whatever was kept back.
    input_digest: str | None
    rubric_digest: str | None
    abstained: bool
    cached: bool
    decision: Decision | None = None
    # False from just before a request leaves until its call ends, and for good after a crash.
    finished: bool = True
    # Held back during an outage. `reason` is then the failure that began the pause.
    paused: bool = False
    # The ids of the rules that matched.
    rules: tuple[str, ...] = ()
    # For a host's event: its name, its name for the tool, and its ids of the session and the call.
    host: str | None = None
    tool: str | None = None
    session_id: str | None = None
    call_id: str | None = None


class HostCall(Struct, frozen=True):
    """Where in a host's session a call came from, as the host's event has it."""

    host: str
    tool: str = ""
    session_id: str = ""
    call_id: str = ""

    def added_to(self, record: Record) -> Record:
        """A record holds no text, so whatever lacks the plain shape of a name is left out."""
        given = {name: getattr(self, name) for name in self.__struct_fields__}
        plain = {name: each for name, each in given.items() if re.fullmatch(_PLAIN_NAME, each)}
        return replace(record, **plain)


class HistoryEntry(Struct, frozen=True):
    """A record in the history."""

    id: int
    dismissed: bool
    record: Record


def record_of(result: Annotation | Verdict, at: float) -> Record:
    """The record shares nothing that could alter the result."""
    if isinstance(result, Annotation):
        return _record((result,), None, at)
    decision = Decision(result.action, result.observed, result.basis, dict(result.figures))
    parts = result.annotations or (blank(result.model, result.guard, requested=False),)
    record = replace(_record(parts, decision, at), rules=result.rules)
    # Running the rules without permission to ask Jev is a choice, and no failure to report.
    by_rules_alone = result.rules and result.basis == "local" and record.reason in UNPERMITTED
    if by_rules_alone or not result.annotations:
        return replace(record, status="not_asked", reason="not_asked")
    return record


def unfinished_record(parts: Sequence[tuple["Request", Annotation]], at: float) -> Record:
    """Of requests that are about to leave, should their call never end."""
    in_flight = [
        unsent if unsent.cached else unsent.sent(len(request.body)).refused(SUPERSEDED)
        for request, unsent in parts
    ]
    return replace(_record(in_flight, None, at), finished=False)


def _record(parts: Sequence[Annotation], decision: Decision | None, at: float) -> Record:
    outcome = next((part for part in parts if not part.used), parts[0])
    has_left_whole = outcome.sent_whole and (outcome.request_started or outcome.cached)
    return Record(
        at=at,
        capability=outcome.capability,
        model=outcome.model,
        status=outcome.status,
        reason=outcome.reason,
        requests=sum(part.request_started for part in parts),
        bytes_sent=sum(part.bytes_sent for part in parts),
        masked=dict(outcome.masked),
        input_tokens=sum(part.usage.get("input_tokens", 0) for part in parts),
        output_tokens=sum(part.usage.get("output_tokens", 0) for part in parts),
        elapsed_ms=max(part.elapsed_ms for part in parts),
        input_digest=outcome.input_digest if has_left_whole else None,
        rubric_digest=outcome.rubric_digest,
        abstained=outcome.reading is not None and outcome.reading.abstained,
        cached=all(part.cached for part in parts),
        decision=decision,
        paused=outcome.retry_after is not None and not outcome.request_started,
    )


def describe(entry: HistoryEntry) -> str:
    """One line, with no time of day: that needs the reader's time zone."""
    record = entry.record
    facts = [outcome_of(record), traffic_of(record), f"{record.elapsed_ms:,} ms"]
    return f"#{entry.id} {record.capability}: " + "; ".join(facts + notes_on(entry))


def outcome_of(record: Record) -> str:
    """A guard's verdict, or else how the call ended."""
    decision = record.decision
    if not record.finished:
        return "unfinished"
    if decision is None or decision.basis == "off":
        return "abstained" if record.abstained else record.status
    if decision.action != decision.observed:
        return f"would {decision.observed}"
    if decision.action == "none" and record.status == "completed":
        return "not flagged"
    return decision.action


def tone_of(record: Record) -> Literal["good", "caution", "bad"]:
    """Good is for an answer that came, was kept and flagged nothing."""
    decision = record.decision
    if decision and stops(decision.action):
        return "bad"
    flagged = decision is not None and decision.observed != "none"
    return "caution" if flagged or record.status != "completed" else "good"


def traffic_of(record: Record) -> str:
    if record.requests:
        return f"{record.bytes_sent:,} B sent"
    return "cached" if record.cached else "nothing sent"


def notes_on(entry: HistoryEntry) -> list[str]:
    """Whatever else there is to say: who decided, on what figures, and what was masked."""
    record, decision = entry.record, entry.record.decision
    figures = decision.figures.items() if decision else ()
    notes = (
        decision and _DECIDED_BY.get(decision.basis),
        record.status not in ("completed", "not_asked") and record.finished and record.reason,
        record.paused and "paused",
        ", ".join(f"{name} {value:.2f}" for name, value in figures),
        record.masked and f"masked {masked_summary(record.masked)}",
        entry.dismissed and "dismissed",
    )
    return [note for note in notes if isinstance(note, str) and note]
