"""Draws a report for a person. A stand-in's is marked at both ends, wherever the eye lands."""

from core.qualification import wording
from core.qualification.conclusion import conclude
from core.qualification.misses import Misses, misses_of
from core.qualification.report import Qualification
from core.qualification.scoring import Scores
from core.qualification.wording import Cell, Table
from shell.cli.screen import Screen

# The page holds more misses, and their whole text.
_MOST_MISSES = 5
_MOST_CHARACTERS = 200


def show_report(screen: Screen, report: Qualification) -> None:
    conclusion = conclude(report)
    _warn_of_stand_in(screen, report)
    screen.line((wording.title(report), "quiet"))
    screen.line((conclusion.headline, "strong"))
    screen.line(conclusion.detail)
    for name, sentences in conclusion.points:
        screen.line((name, "strong"), ": ", sentences, indent=2)
    for caution in wording.cautions(report):
        screen.line((caution, "caution"))
    screen.line()
    _table(screen, wording.overview(report))
    if report.comparison:
        _heading(screen, "Comparison", report)
        _table(screen, wording.comparison_table(report.comparison, report))
        for line in wording.comparison_lines(report.comparison, report):
            screen.line(line, indent=2)
    for name, scores in report.sections.items():
        _heading(screen, name, report)
        _section(screen, scores, report)
    _heading(screen, "Latency", report)
    for figures, conditions in map(wording.latency_lines, report.latency):
        screen.line(figures, " ", (conditions, "quiet"), indent=2)
    # Again, since the start of a long report has scrolled away.
    screen.line()
    screen.line((conclusion.headline, "strong"))
    _warn_of_stand_in(screen, report)


def _section(screen: Screen, scores: Scores, report: Qualification) -> None:
    screen.line((wording.provenance(scores), "quiet"), indent=2)
    tables = list(wording.tables(scores, report))
    if scores.calibration:
        tables.append(wording.calibration_table(scores.calibration))
    for table in tables:
        screen.line()
        _table(screen, table)
    if misses := misses_of(scores, report, _MOST_MISSES):
        screen.line()
        _misses(screen, misses)


def _misses(screen: Screen, misses: Misses) -> None:
    screen.line((misses.title, "strong"), " ", (misses.note, "quiet"), indent=2)
    for miss in misses.shown:
        screen.line((miss.name, "bad"), ": ", miss.why, indent=2)
        for name, text in miss.fields:
            cut = "..." if len(text) > _MOST_CHARACTERS else ""
            screen.quote(f"{name}: {' '.join(text[:_MOST_CHARACTERS].split())}{cut}", indent=4)


def _warn_of_stand_in(screen: Screen, report: Qualification) -> None:
    if report.stand_in:
        screen.line((wording.stand_in_warning(report.answered_by), "bad"))


def _heading(screen: Screen, name: str, report: Qualification) -> None:
    screen.line()
    screen.line((wording.heading(name, report), "strong"))


def _table(screen: Screen, table: Table) -> None:
    screen.table(
        ([_cell(cell) for cell in row] for row in table.rows), header=table.header, indent=2
    )
    if table.note:
        screen.line((table.note, "quiet"), indent=2)


def _cell(cell: Cell) -> str:
    return cell if isinstance(cell, str) else " ".join(wording.rate_text(cell))
