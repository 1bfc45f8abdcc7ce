"""A report in words and tables, so that the terminal and the page say the same."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from core.qualification.measures import Rate
from core.qualification.origin import DOUBTS, Origin
from core.qualification.report import Comparison, Latency, Qualification
from core.qualification.scoring import Graded, Scores

Cell: TypeAlias = str | Rate

KEY = (
    "Each rate has its count, its denominator and a 95% Wilson interval. A failed or unrun case "
    "is in the denominator and never agrees."
)
_LABELLERS = {
    "model-labelled": "The cases are synthetic and model-labelled.",
    "user-supplied": "The cases and their labels are the user's own.",
}


class Table(Struct, frozen=True):
    header: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def rate_text(rate: Rate) -> tuple[str, str]:
    """The figure, and its interval."""
    if not rate.of:
        return "0/0", ""
    return (
        f"{rate.count}/{rate.of} {rate.count / rate.of:.0%}",
        f"({100 * rate.low:.0f}-{rate.high:.0%})",
    )


def stand_in_warning(origins: Sequence[Origin]) -> str:
    why = "; ".join(DOUBTS[origin] for origin in origins if origin in DOUBTS)
    return f"STAND-IN RUN: {why}. These answers are not taken as Jev's, and say nothing about it."


def title(report: Qualification) -> str:
    who = f"a stand-in for {report.model}" if report.stand_in else report.model
    return f"{report.split.capitalize()} run against {who}"


def heading(name: str, report: Qualification) -> str:
    """A section that is copied out of the report keeps its mark."""
    return f"{name} (stand-in)" if report.stand_in else name


def summary(report: Qualification) -> str:
    agreed = report.agreement
    return (
        f"{agreed.count} of {agreed.of} cases agree with their labels. {_LABELLERS[report.labels]}"
    )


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


def overview(report: Qualification) -> Table:
    rows: list[list[Cell]] = [
        [name, each.agreement, *(str(each.states[s]) for s in ("missed", "failed", "unrun"))]
        for name, each in report.capabilities.items()
    ]
    failures = ", ".join(f"{count} {reason}" for reason, count in report.failures.items())
    note = f"Failed calls, including any that were asked again: {failures}." if failures else ""
    return Table(("capability", "cases agreed", "missed", "failed", "unrun"), rows, note)


def comparison_table(comparison: Comparison) -> Table:
    rows: list[list[Cell]] = [
        [name, each.agreement, each.other_agreement, f"{each.p_value:.3f}"]
        for name, each in comparison.capabilities.items()
    ]
    note = "p is McNemar's exact test: under 0.05, the difference is unlikely to be chance."
    if comparison.left_out:
        note += f" Left out, for want of the same cases: {', '.join(comparison.left_out)}."
    return Table(("capability", "this record", f"other, {comparison.other_model}", "p"), rows, note)


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    changes = comparison.capabilities
    differences = sorted({what for each in changes.values() for what in each.differs_in})
    if differences:
        yield f"The runs differ in: {', '.join(differences)}."
    else:
        yield "The runs have the same model, rubrics and thresholds."
    for name, each in changes.items():
        for verb, ids in (("gained", each.gained), ("lost", each.lost)):
            if ids:
                yield f"{name} {verb} {len(ids)}: {', '.join(ids)}"


def provenance(scores: Scores) -> str:
    digests = f"Cases {scores.cases_digest[:12]}, rubric {scores.rubric_digest[:12]}."
    return f"{digests} Thresholds: {_pairs(scores.thresholds)}." if scores.thresholds else digests


def tables(scores: Scores, report: Qualification) -> Iterator[Table]:
    yield Table(
        ("expected", "agreed", "otherwise given"),
        [[kind, rate, _confused(kind, scores)] for kind, rate in scores.classes.items()],
    )
    if scores.tags:
        yield Table(("tagged", "cases agreed"), [[tag, rate] for tag, rate in scores.tags.items()])
    if abstained := scores.abstentions:
        yield Table(
            ("abstention", "abstained"),
            [["expected", abstained.when_expected], ["not expected", abstained.when_not_expected]],
        )
    if scores.levels:
        yield _levels(scores, report)
    if fit := scores.calibration:
        yield Table(
            ("probability", "agreed", "mean"),
            [
                [f"{b.low:.1f}-{b.high:.1f}", b.agreed, f"{b.mean_probability:.2f}"]
                for b in fit.bins
            ],
            f"Calibration of the labelled answers that arrived ({fit.of}): "
            f"Brier score {fit.brier:.3f}, expected calibration error {fit.error:.3f}.",
        )


def _confused(kind: str, scores: Scores) -> str:
    given = scores.confusion[kind].items()
    return ", ".join(f"{count} {other}" for other, count in given if other != kind) or "-"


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
    return Table(("level", "false alarms", "misses"), rows, " ".join(notes))


def shortfall(case: Graded) -> str:
    """Why a missed or failed case did not agree."""
    if case.state == "failed":
        return f"failed with {case.reason}"
    wrong = "; ".join(
        f"{check.question} is {_label(check.given)}, expected {_label(check.expected)}"
        for check in case.checks
        if not check.agreed
    )
    return f"{wrong} [{', '.join(f'{name} {value:.2f}' for name, value in case.figures.items())}]"


def _label(label: object) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def shortfalls(scores: Scores) -> list[Graded]:
    return [case for case in scores.cases if case.state in ("missed", "failed")]


def latency_lines(latency: Latency) -> tuple[str, str]:
    """The figures, and the conditions that they were measured under."""
    start, spread = latency.start, latency.spread_ms
    figures = (
        f"Calls: {spread.of}. p50 {spread.p50:g} ms, p95 {spread.p95:g} ms, max {spread.max:g} ms."
        if spread
        else "No call ran its course."
    )
    return figures, (
        f"Begun {start.began}, at concurrency {start.concurrency} with a timeout of "
        f"{start.timeout_seconds:g} s. anvil-jev {start.version}, {start.environment}."
    )
