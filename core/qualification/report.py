"""A record's report. It says who answered, and a holdout is scored only as it was frozen."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, field
from msgspec.structs import replace
from returns.result import Result, Success

from core import __version__
from core.history.stats import Spread, spread_of
from core.qualification import thresholds
from core.qualification.answered_by import AnsweredBy, is_stand_in
from core.qualification.cases import Split
from core.qualification.manifest import CasesManifest, Labeller, TableManifest
from core.qualification.measures import Rate, mcnemar
from core.qualification.record import RunRecord, RunStart
from core.qualification.scoring import Scores, agreement, score
from core.qualification.table_scoring import score_table
from core.qualification.thresholds import Thresholds
from core.reasons import Reason, Refusal, bad_input
from core.results.annotation import WireAnnotation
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
    # How many of its cases have no answer, each of which counts against it.
    other_unanswered: int
    # By capability, or by a table's question.
    changes: Mapping[str, AgreementChange] = field(name="capabilities")
    # In only one of the records, or with other cases.
    left_out: tuple[str, ...]


class Qualification(Struct, frozen=True, kw_only=True):
    schema: Literal["anvil.jev.qualification-report.v1"] = "anvil.jev.qualification-report.v1"
    # If true, no figure here says anything about Jev.
    stand_in: bool
    answered_by: tuple[AnsweredBy, ...] = field(name="origins")
    model: str
    # A table has none.
    split: Split | None = None
    labels: Labeller = "user-supplied"
    passed: bool
    agreement: Rate
    # The cases that failed or were never run.
    unanswered: int
    # By guard, how the settings in force differ from the record's. None if they are invalid.
    thresholds_changed: Mapping[str, Sequence[str]] | None = {}
    thresholds_tried: Mapping[str, Thresholds] = {}
    notes: tuple[str, ...]
    capabilities: Mapping[str, Scores] = {}
    questions: Mapping[str, Scores] = {}
    # Every failed call, including those whose case was asked again.
    failures: Mapping[Reason, int]
    latency: tuple[Latency, ...]
    comparison: Comparison | None = None

    @property
    def sections(self) -> Mapping[str, Scores]:
        return self.capabilities or self.questions

    def with_each_section(self, change: Callable[[str, Scores], Scores]) -> "Qualification":
        changed = {name: change(name, scores) for name, scores in self.sections.items()}
        return replace(self, **{"questions" if self.questions else "capabilities": changed})

    def to_dict(self) -> dict[str, Any]:
        public = self.with_each_section(lambda _, scores: replace(scores, agreed_rows=UNSET))
        plain: dict[str, Any] = msgspec.to_builtins(public)
        return plain


def report_on(
    record: RunRecord, jev: JevSettings | None, trying: Sequence[str] = ()
) -> Result[Qualification, Refusal]:
    """`jev` is the settings now in force, or None if they are invalid."""
    manifest = record.manifest
    if isinstance(manifest, TableManifest):
        return thresholds.parse_tried(trying, []).map(lambda _: _on_table(record, manifest))
    if trying and manifest.split == "holdout":
        return bad_input("A holdout's thresholds are frozen. Try others on a tuning record.")
    tried = thresholds.parse_tried(trying, list(manifest.capabilities))
    return tried.map(lambda parsed: _on_cases(record, manifest, jev, parsed))


def _on_table(record: RunRecord, manifest: TableManifest) -> Qualification:
    overall, questions = score_table(manifest, record.outcomes())
    return replace(_without_sections(record, overall), questions=questions)


def _on_cases(
    record: RunRecord,
    manifest: CasesManifest,
    jev: JevSettings | None,
    tried: Mapping[str, Thresholds],
) -> Qualification:
    outcomes: dict[str, dict[str, WireAnnotation]] = {name: {} for name in manifest.capabilities}
    for attempt in record.outcomes():
        outcomes[attempt.capability][str(attempt.case)] = attempt.annotation
    scores = {
        name: score(name, each, outcomes[name], {**each.thresholds, **tried.get(name, {})})
        for name, each in manifest.capabilities.items()
    }
    overall = agreement(case for each in scores.values() for case in each.cases)
    return replace(
        _without_sections(record, overall),
        split=manifest.split,
        labels=manifest.labels,
        thresholds_changed=None if jev is None else _changed(manifest, jev),
        thresholds_tried=tried,
        capabilities=scores,
    )


def _without_sections(record: RunRecord, overall: Rate) -> Qualification:
    return Qualification(
        stand_in=is_stand_in(record.answered_by),
        answered_by=record.answered_by,
        model=record.manifest.model,
        passed=overall.count == overall.of,
        agreement=overall,
        unanswered=record.manifest.cases - record.answered,
        notes=tuple(_notes(record)),
        failures=dict(record.failures.most_common()),
        latency=tuple(_latency(*each) for each in record.starts),
    )


def _changed(manifest: CasesManifest, jev: JevSettings) -> dict[str, list[str]]:
    return {
        name: moved
        for name, each in manifest.capabilities.items()
        if (moved := thresholds.changes(each.thresholds, thresholds.in_force(name, jev)))
    }


def _latency(start: RunStart, calls_by_ms: Counter[int]) -> Latency:
    elapsed = tuple(calls_by_ms.elements())
    return Latency(start, spread_of(elapsed) if elapsed else None, elapsed)


def _notes(record: RunRecord) -> Iterator[str]:
    starts = [start for start, _ in record.starts]
    if "proxy" in record.answered_by:
        yield "Requests went through a proxy, so only TLS vouches for who answered."
    if overrides := sorted({name for each in starts for name in each.trust_overrides}):
        yield f"The system's CA store was overridden by {', '.join(overrides)}."
    if others := sorted({each.version for each in starts} - {__version__}):
        yield (
            f"This was recorded by anvil-jev {', '.join(others)}, whose rubrics may differ. "
            f"It is scored by the rules of {__version__}."
        )
    if record.truncated:
        yield f"Lines of the record that were cut short, and are ignored: {len(record.truncated)}."


def compare(this: Qualification, other: Qualification) -> Result[Qualification, Refusal]:
    """Pairs the cases of each section for which both records hold exactly the same ones."""
    if this.split and other.split and this.split != other.split:
        return bad_input("The records are of different splits, so they share no case.")
    changes = {
        name: _change(scores, other.sections[name], this.model != other.model)
        for name, scores in this.sections.items()
        if name in other.sections and scores.cases_digest == other.sections[name].cases_digest
    }
    if not changes:
        return bad_input("No capability or question has the same cases and labels in both records.")
    comparison = Comparison(
        other_model=other.model,
        other_stand_in=other.stand_in,
        other_unanswered=other.unanswered,
        changes=changes,
        left_out=tuple(sorted({*this.sections, *other.sections} - changes.keys())),
    )
    return Success(replace(this, comparison=comparison))


def _change(this: Scores, other: Scores, model_differs: bool) -> AgreementChange:
    gained, lost = _agreed_only_in(this, other), _agreed_only_in(other, this)
    differences = {
        "model": model_differs,
        "rubric": this.rubric_digest != other.rubric_digest,
        "thresholds": this.thresholds != other.thresholds,
    }
    return AgreementChange(
        agreement=this.agreement,
        other_agreement=other.agreement,
        gained=gained,
        lost=lost,
        p_value=mcnemar(len(gained), len(lost)),
        differs_in=tuple(name for name, differs in differences.items() if differs),
    )


def _agreed_only_in(this: Scores, other: Scores) -> tuple[str, ...]:
    if this.agreed_rows and other.agreed_rows:
        # Past the shorter of the two, no row is labelled for this question.
        pairs = enumerate(zip(this.agreed_rows, other.agreed_rows, strict=False))
        return tuple(str(row) for row, (here, there) in pairs if here > there)
    ours, theirs = ({c.id for c in each.cases if c.state == "agreed"} for each in (this, other))
    return tuple(sorted(ours - theirs))
