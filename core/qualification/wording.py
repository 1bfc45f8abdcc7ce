"""A report in words and tables, so that the terminal and the page say the same."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from core.parsing.phrases import counted, first_few, shortened
from core.qualification.answered_by import STAND_IN_REASONS, AnsweredBy
from core.qualification.manifest import LabelledQuestion
from core.qualification.measures import Calibration, Rate
from core.qualification.report import Comparison, Latency, Qualification
from core.qualification.scoring import Scores
from core.reasons import Reason

Cell: TypeAlias = str | Rate

_RATES = "In brackets is the range that the true rate probably lies in (a 95% Wilson interval)."
_MOST_NAMED = 20
_MOST_CONFUSIONS = 3


class Table(Struct, frozen=True):
    title: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def percent(share: float, of: int) -> str:
    """With the digits that `of` observations bear. Only none is 0%, and only all is 100%."""
    digits = 0 if of < 1000 else 1
    step = 10.0**-digits
    value = min(max(100 * share, step), 100 - step) if 0 < share < 1 else 100 * share
    return f"{round(value, digits):g}%"


def out_of(rate: Rate, noun: str = "") -> str:
    of = counted(rate.of, noun) if noun else f"{rate.of:,}"
    return f"{rate.count:,} of {of} ({percent(rate.share, rate.of)})"


def rate_text(rate: Rate) -> tuple[str, str]:
    """The figure, and its interval."""
    if not rate.of:
        return "0/0", ""
    share, low, high = (percent(each, rate.of) for each in (rate.share, rate.low, rate.high))
    return f"{rate.count:,}/{rate.of:,} {share}", f"({low[:-1]}-{high})"


def case_noun(report: Qualification) -> str:
    return "row" if report.questions else "case"


def stand_in_warning(answered_by: Sequence[AnsweredBy]) -> str:
    why = "; ".join(STAND_IN_REASONS[each] for each in answered_by if each in STAND_IN_REASONS)
    return f"STAND-IN RUN: {why}. These answers are not taken as Jev's, and say nothing about it."


def title(report: Qualification) -> str:
    who = f"a stand-in for {report.model}" if report.stand_in else report.model
    what = f"{report.split.capitalize()} run" if report.split else "Your questions"
    return f"{what} against {who}"


def heading(name: str, report: Qualification) -> str:
    """A section that is copied out of the report keeps its mark."""
    return f"{name} (stand-in)" if report.stand_in else name


def cautions(report: Qualification) -> Iterator[str]:
    frozen = "frozen" if report.split == "holdout" else "recorded"
    changed = report.thresholds_changed
    if changed is None:
        yield "The settings in force are invalid, so it is not known if the thresholds changed."
    for name, moves in (changed or {}).items():
        yield (
            f"The thresholds of {name} have changed since they were {frozen}: {', '.join(moves)}. "
            f"The figures start from the {frozen} ones."
        )
    for name, tried in report.thresholds_tried.items():
        yield f"Trying {name} with {_pairs(tried)}. No setting was changed."
    if report.comparison and report.comparison.other_stand_in:
        yield "The other record is a stand-in's, so the comparison says nothing about Jev."
    yield from report.notes


def _pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def _section_noun(report: Qualification) -> str:
    return "question" if report.questions else "capability"


def overview(report: Qualification) -> Table:
    rows: list[list[Cell]] = [
        [name, each.agreement, *(f"{each.states[s]:,}" for s in ("missed", "failed", "unrun"))]
        for name, each in report.sections.items()
    ]
    note = f"{_RATES} A {case_noun(report)} that failed or was not run counts as wrong."
    if report.failures:
        note += f" {failed_calls(report.failures)}"
    header = (_section_noun(report), "agreed", "missed", "failed", "not run")
    return Table("Agreement with the labels", header, rows, note)


def failed_calls(failures: Mapping[Reason, int]) -> str:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in failures.items())
    return f"Failed calls, including any that were asked again: {counts}."


def label_counts(question: LabelledQuestion) -> str:
    counts = [f"{shortened(each.name)} ({each.rows:,})" for each in question.classes]
    return first_few(counts, _MOST_NAMED)


def comparison_table(comparison: Comparison, report: Qualification) -> Table:
    rows: list[list[Cell]] = [
        [name, each.agreement, each.other_agreement, _p_value(each.p_value)]
        for name, each in comparison.changes.items()
    ]
    note = "p is McNemar's exact test: under 0.05, the difference is unlikely to be chance."
    if comparison.left_out:
        note += f" Left out, as their cases differ: {', '.join(comparison.left_out)}."
    header = (_section_noun(report), "this record", f"other, {comparison.other_model}", "p")
    return Table("Agreement in the two records", header, rows, note)


def _p_value(chance: float) -> str:
    return f"{chance:.3f}" if chance >= 0.001 else "<0.001"


def comparison_lines(comparison: Comparison, report: Qualification) -> Iterator[str]:
    changes = comparison.changes
    if differences := sorted({what for each in changes.values() for what in each.differs_in}):
        yield f"The runs differ in: {', '.join(differences)}."
    else:
        yield "The runs have the same model, rubrics and thresholds."
    for name, each in changes.items():
        for verb, ids in (("gained", each.gained), ("lost", each.lost)):
            if ids:
                cases = counted(len(ids), case_noun(report))
                yield f"{name} {verb} {cases}: {first_few(ids, _MOST_NAMED)}"


def provenance(scores: Scores) -> str:
    digests = f"Digests: cases {scores.cases_digest[:12]}, rubric {scores.rubric_digest[:12]}."
    return f"{digests} Thresholds: {_pairs(scores.thresholds)}." if scores.thresholds else digests


def tables(scores: Scores, report: Qualification) -> Iterator[Table]:
    yield Table(
        "By label",
        ("label", "agreed", "answered instead"),
        [[kind, rate, _confused(kind, scores)] for kind, rate in scores.classes.items()],
    )
    if scores.tags:
        yield Table("By tag", ("tag", "agreed"), [[tag, rate] for tag, rate in scores.tags.items()])
    if abstained := scores.abstentions:
        yield Table(
            "Abstentions",
            ("when it", "abstained"),
            [["should", abstained.when_expected], ["should not", abstained.when_not_expected]],
        )
    if scores.levels:
        yield _levels(scores, report)


def calibration_table(fit: Calibration) -> Table:
    return Table(
        "By the probability of the answer",
        ("probability", "agreed", "mean"),
        [[f"{b.low:.1f}-{b.high:.1f}", b.agreed, f"{b.mean_probability:.2f}"] for b in fit.bins],
        f"Over {counted(fit.of, 'answer')}, the Brier score is {fit.brier:.3f} and the expected "
        f"calibration error {fit.error:.3f}. For both, 0 is best.",
    )


def _confused(kind: str, scores: Scores) -> str:
    given = scores.confusion[kind].items()
    others = [f"{other} ({count:,})" for other, count in given if other != kind]
    return first_few(others, _MOST_CONFUSIONS) or "-"


def _levels(scores: Scores, report: Qualification) -> Table:
    scored = scores.thresholds.get("level")
    rows: list[list[Cell]] = [
        [
            f"{each.level or 'thresholds'}{' (scored)' if each.level == scored else ''}",
            each.false_alarms,
            each.misses,
        ]
        for each in scores.levels
    ]
    notes = []
    if unanswered := scores.levels[0].unanswered:
        notes.append(f"Unanswered cases, each counted as an error: {unanswered}.")
    if scored and report.split == "holdout":
        notes.append("Choose a level on the tuning split: choosing here spends the holdout.")
    header = ("level", "false alarms", "misses")
    return Table("False alarms and misses", header, rows, " ".join(notes))


def latency_lines(latency: Latency) -> tuple[str, str]:
    """The figures, and the conditions that they were measured under."""
    start, spread = latency.start, latency.spread_ms
    figures = (
        f"Of {counted(spread.of, 'call')}, half took at most {spread.p50:,g} ms and 95% at most "
        f"{spread.p95:,g} ms. The slowest took {spread.max:,g} ms."
        if spread
        else "No call ran its course."
    )
    return figures, (
        f"Begun {start.began}, at concurrency {start.concurrency} with a timeout of "
        f"{start.timeout_seconds:g} s. anvil-jev {start.version}, {start.environment}."
    )
