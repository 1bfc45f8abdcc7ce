"""A record's report. It says who answered, and a holdout is scored only as it was frozen."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace
from returns.result import Result, Success

from core import __version__
from core.history.stats import Spread, spread_of
from core.qualification import thresholds
from core.qualification.cases import Split, invalid
from core.qualification.measures import Rate, mcnemar
from core.qualification.origin import DOUBTS, Origin
from core.qualification.record import Attempt, Labeller, RunRecord, RunStart
from core.qualification.scoring import Scores, agreement, score
from core.qualification.thresholds import Thresholds
from core.reasons import Reason, Refusal
from core.settings import JevSettings


class Latency(Struct, frozen=True):
    """The calls after one start that were sent and ran their course, failed ones included."""

    start: RunStart = field(name="sitting")
    spread_ms: Spread | None
    elapsed_ms: tuple[int, ...]


class AgreementChange(Struct, frozen=True, kw_only=True):
    """The same cases in two records. `gained` agree only in this one, `lost` only in the other."""

    agreement: Rate
    other_agreement: Rate
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    p_value: float
    differs_in: tuple[str, ...]


class Comparison(Struct, frozen=True, kw_only=True):
    other_model: str
    other_stand_in: bool
    capabilities: Mapping[str, AgreementChange]
    # In only one of the records, or with other cases.
    left_out: tuple[str, ...]


class Qualification(Struct, frozen=True, kw_only=True):
    schema: Literal["anvil.jev.qualification-report.v1"] = "anvil.jev.qualification-report.v1"
    # If true, no figure here says anything about Jev.
    stand_in: bool
    origins: tuple[Origin, ...]
    model: str
    split: Split
    labels: Labeller
    passed: bool
    agreement: Rate
    # By guard, how the settings in force differ from the record's. None if they are invalid.
    thresholds_changed: Mapping[str, Sequence[str]] | None
    thresholds_tried: Mapping[str, Thresholds]
    notes: tuple[str, ...]
    capabilities: Mapping[str, Scores]
    # Every failed call, including those whose case was asked again.
    failures: Mapping[Reason, int]
    latency: tuple[Latency, ...]
    comparison: Comparison | None = None


def origins_of(record: RunRecord) -> tuple[Origin, ...]:
    """An attempt that sent nothing or was cut short gave no figure. It counts only by itself."""
    attempts = [each for each in record.attempts if each.final and each.annotation.request_started]
    attempts = attempts or [each for each in record.attempts if each.origin != "unknown"]
    return tuple(dict.fromkeys(each.origin for each in attempts))


def is_stand_in(origins: Sequence[Origin]) -> bool:
    return any(origin in DOUBTS for origin in origins)


def report_on(
    record: RunRecord, jev: JevSettings | None, trying: Sequence[str] = ()
) -> Result[Qualification, Refusal]:
    """`jev` is the settings now in force, or None if they are invalid."""
    if trying and record.manifest.split == "holdout":
        return invalid("A holdout's thresholds are frozen. Try others on a tuning record.")
    tried = thresholds.parse_tried(trying, list(record.manifest.subjects))
    return tried.map(lambda parsed: _report(record, jev, parsed))


def _report(
    record: RunRecord, jev: JevSettings | None, tried: Mapping[str, Thresholds]
) -> Qualification:
    manifest, outcomes, origins = record.manifest, record.outcomes(), origins_of(record)
    scores = {
        name: score(
            name,
            subject,
            {each.case: each.annotation for each in outcomes.values() if each.capability == name},
            {**subject.thresholds, **tried.get(name, {})},
        )
        for name, subject in manifest.subjects.items()
    }
    overall = agreement(case for each in scores.values() for case in each.cases)
    return Qualification(
        stand_in=is_stand_in(origins),
        origins=origins,
        model=manifest.model,
        split=manifest.split,
        labels=manifest.labels,
        passed=overall.count == overall.of,
        agreement=overall,
        thresholds_changed=None if jev is None else _changed(record, jev),
        thresholds_tried=tried,
        notes=tuple(_notes(record, origins)),
        capabilities=scores,
        failures=failures_in(record),
        latency=tuple(_latency(*each) for each in record.starts),
    )


def failures_in(record: RunRecord) -> dict[Reason, int]:
    reasons = (each.annotation.reason for each in record.attempts if not each.annotation.used)
    return dict(Counter(reasons).most_common())


def _changed(record: RunRecord, jev: JevSettings) -> dict[str, list[str]]:
    return {
        name: moved
        for name, subject in record.manifest.subjects.items()
        if (moved := thresholds.changes(subject.thresholds, thresholds.in_force(name, jev)))
    }


def _latency(start: RunStart, attempts: Sequence[Attempt]) -> Latency:
    sent = [each.annotation for each in attempts if each.final and each.annotation.request_started]
    elapsed = tuple(annotation.elapsed_ms for annotation in sent)
    return Latency(start, spread_of(elapsed) if elapsed else None, elapsed)


def _notes(record: RunRecord, origins: Sequence[Origin]) -> Iterator[str]:
    starts = [start for start, _ in record.starts]
    if "proxy" in origins:
        yield "Requests went through a proxy, so only TLS vouches for who answered."
    if overrides := sorted({name for each in starts for name in each.trust_overrides}):
        yield f"The system's CA store was overridden by {', '.join(overrides)}."
    if others := sorted({each.version for each in starts} - {__version__}):
        yield (
            f"This was recorded by anvil-jev {', '.join(others)}, whose rubrics may differ. "
            f"It is scored by the rules of {__version__}."
        )
    if record.torn:
        yield f"Lines of the record that were cut short, and are ignored: {record.torn}."


def compare(this: Qualification, other: Qualification) -> Result[Qualification, Refusal]:
    """Pairs the cases of each capability for which both records hold exactly the same ones."""
    if this.split != other.split:
        return invalid("The records are of different splits, so they share no case.")
    changes = {
        name: _change(scores, other.capabilities[name], this.model != other.model)
        for name, scores in this.capabilities.items()
        if name in other.capabilities
        and scores.cases_digest == other.capabilities[name].cases_digest
    }
    if not changes:
        return invalid("The records hold the same cases for no capability.")
    comparison = Comparison(
        other_model=other.model,
        other_stand_in=other.stand_in,
        capabilities=changes,
        left_out=tuple(sorted({*this.capabilities, *other.capabilities} - changes.keys())),
    )
    return Success(replace(this, comparison=comparison))


def _change(this: Scores, other: Scores, model_differs: bool) -> AgreementChange:
    here, there = ({c.id for c in each.cases if c.state == "agreed"} for each in (this, other))
    gained, lost = sorted(here - there), sorted(there - here)
    differences = {
        "model": model_differs,
        "rubric": this.rubric_digest != other.rubric_digest,
        "thresholds": this.thresholds != other.thresholds,
    }
    return AgreementChange(
        agreement=this.agreement,
        other_agreement=other.agreement,
        gained=tuple(gained),
        lost=tuple(lost),
        p_value=mcnemar(len(gained), len(lost)),
        differs_in=tuple(name for name, differs in differences.items() if differs),
    )
