"""One entry of the history in full, worded once for `history ID` and for the panel."""

from collections.abc import Iterator, Mapping
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from core.guards.tool_calls import UserRule
from core.history.record import HistoryEntry, Record, outcome_of, tone_of
from core.history.selection import origin_of
from core.parsing.phrases import counted
from core.results.annotation import masked_summary

# A `quote` is one line of someone else's text, and a `command` is one to copy.
Kind: TypeAlias = Literal["heading", "plain", "quiet", "good", "caution", "bad", "quote", "command"]
Paragraph: TypeAlias = tuple[str, Kind]

_MOST_LINES: Final = 60
_MOST_CHARACTERS: Final = 8_000
_DECIDERS: Final[Mapping[str, str]] = {
    "jev": "Decided by Jev's answer, which is advice.",
    "local": "Decided by a local rule.",
    "failure_policy": "Decided by the failure policy.",
    "off": "The guard was switched off meanwhile.",
}


class Quietening(Struct, frozen=True):
    """The rules that would quieten a call, with what they cover, or why there are none."""

    # By the command that adds each.
    rules: Mapping[str, UserRule] = {}
    note: str = ""


class FoundCall(Struct, frozen=True):
    transcript: str
    cwd: str
    # With certain secrets masked, and without a secret source's content.
    text: str
    # False for the script or command that was running at the time.
    is_exact: bool = True


class Judgment(Struct, frozen=True, kw_only=True):
    entry: HistoryEntry
    # In the reader's time zone.
    when: str
    # Each rule's sentence, by its id.
    rules: Mapping[str, str]
    call: FoundCall | None = None
    # Why there is no `call`.
    missing: str = ""
    quietening: Quietening = Quietening()

    @property
    def title(self) -> str:
        return f"#{self.entry.id} {self.entry.record.capability or 'unknown'}"


def paragraphs_of(judgment: Judgment) -> Iterator[Paragraph]:
    record = judgment.entry.record
    yield ", ".join(filter(None, (judgment.when, origin_of(record)))), "quiet"
    yield "Outcome", "heading"
    yield outcome_of(record) + (", dismissed" if judgment.entry.dismissed else ""), tone_of(record)
    if record.decision:
        yield _DECIDERS[record.decision.basis], "plain"
    for rule, sentence in judgment.rules.items():
        yield f"{rule}: {sentence}", "plain"
    yield "Jev", "heading"
    yield from _asked(record)
    yield "The call", "heading"
    if judgment.call:
        yield from _quoted(judgment.call)
    else:
        yield judgment.missing, "plain"
    if judgment.quietening.note:
        yield "To silence the guard for it", "heading"
        yield from ((command, "command") for command in judgment.quietening.rules)
        yield judgment.quietening.note, "plain"


def _asked(record: Record) -> Iterator[Paragraph]:
    if record.decision and record.decision.figures:
        figures = record.decision.figures.items()
        yield ", ".join(f"{name} {value:.2f}" for name, value in figures), "plain"
    if record.finished and record.status not in ("completed", "not_asked"):
        yield f"There was no answer: {record.reason}.", "caution"
    if not record.requests:
        cached = " The answer came from the cache." if record.cached else ""
        yield f"Nothing was sent.{cached}", "plain"
        return
    requests = counted(record.requests, "request")
    traffic = f"{record.bytes_sent:,} bytes in {requests} to {record.model}"
    yield f"Sent {traffic}. The call took {record.elapsed_ms:,} ms.", "plain"
    yield f"Masked first: {masked_summary(record.masked)}.", "plain"


def _quoted(call: FoundCall) -> Iterator[Paragraph]:
    if not call.is_exact:
        yield "The call cannot be found by its id. This is what was running at the time.", "caution"
    text = call.text.rstrip("\n")
    lines = text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES]
    yield from ((line, "quote") for line in lines)
    if left_out := len(text) - len("\n".join(lines)):
        yield f"{left_out:,} more characters are not shown. --json has them all.", "caution"
    yield f"In {call.cwd}", "quiet"
    yield f"From {call.transcript}", "quiet"
