"""Draws a report for a person. A stand-in's is marked at both ends, wherever the eye lands."""

from core.qualification import wording
from core.qualification.report import Qualification
from core.qualification.wording import Cell, Table
from shell.cli.screen import Screen


def show_report(screen: Screen, report: Qualification) -> None:
    _warn_of_stand_in(screen, report)
    screen.line((wording.title(report), "strong"))
    screen.line((wording.KEY, "quiet"))
    for name, scores in report.capabilities.items():
        _heading(screen, name, report)
        screen.line((wording.provenance(scores), "quiet"), indent=2)
        for table in wording.tables(scores, report):
            screen.line()
            _table(screen, table)
        if cases := wording.shortfalls(scores):
            screen.line()
        for case in cases:
            screen.line((case.id, "bad"), ": ", wording.shortfall(case), indent=2)
    _heading(screen, "Latency", report)
    for figures, conditions in map(wording.latency_lines, report.latency):
        screen.line(figures, " ", (conditions, "quiet"), indent=2)
    if report.comparison:
        _heading(screen, "Comparison", report)
        _table(screen, wording.comparison_table(report.comparison))
        for line in wording.comparison_lines(report.comparison):
            screen.line(line, indent=2)
    _heading(screen, "Summary", report)
    _table(screen, wording.overview(report))
    screen.line()
    screen.line((wording.summary(report), "strong"))
    for caution in wording.cautions(report):
        screen.line((caution, "caution"))
    _warn_of_stand_in(screen, report)


def _warn_of_stand_in(screen: Screen, report: Qualification) -> None:
    if report.stand_in:
        screen.line((wording.stand_in_warning(report.origins), "bad"))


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
