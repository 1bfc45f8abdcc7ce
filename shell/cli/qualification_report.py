"""`qualify report`. A stand-in's report is marked at both ends, wherever the eye lands."""

from argparse import Namespace
from functools import partial

from returns.result import Result, Success

from core.qualification import page, wording
from core.qualification.conclusion import conclude
from core.qualification.misses import Misses, misses_of
from core.qualification.record import RunRecord
from core.qualification.report import Qualification, compare, report_on
from core.qualification.scoring import Scores
from core.qualification.wording import Cell, Table
from core.reasons import PASSED, Refusal, bad_input
from core.results import notices
from shell.cli.outcome import EXIT_FLAGGED, Problem, Report, Reported
from shell.cli.screen import Screen
from shell.qualification import files, inputs
from shell.settings import config_file

# The page holds more misses, and their whole text.
_MOST_MISSES = 5
_MOST_CHARACTERS = 200


def report_command(arguments: Namespace) -> Reported:
    settings = config_file.load(arguments.config).settings
    jev = settings.map(lambda each: each.jev).value_or(None)

    def scored(record: RunRecord) -> Result[Qualification, Refusal]:
        report = report_on(record, jev, arguments.trying)
        if arguments.cases is None:
            return report
        return Result.do(
            shown
            for this in report
            # They say which files are secret.
            for valid in settings
            for shown in inputs.with_text(this, record.manifest, arguments.cases, valid).lash(
                partial(_in_option, "--cases")
            )
        )

    def compared(this: Qualification) -> Result[Qualification, Refusal]:
        if arguments.against is None:
            return Success(this)
        other = files.with_record(arguments.against, lambda record: report_on(record, jev))
        return other.lash(partial(_in_option, "--against")).bind(partial(compare, this))

    def write_page(report: Qualification) -> Result[None, Refusal]:
        path = arguments.html
        return PASSED if path is None else files.write_page(path, page.render(report))

    def outcome(report: Qualification) -> Report:
        code = 0 if report.passed else EXIT_FLAGGED
        return Report(report.to_dict(), lambda screen: _show(screen, report), code)

    return Result.do(
        outcome(report)
        for report in files.with_record(arguments.record, scored).bind(compared)
        for _ in write_page(report)
    ).alt(problem)


def _in_option(option: str, why: Refusal) -> Result[Qualification, Refusal]:
    return bad_input(f"{option}: {notices.cause(why)}")


def problem(refusal: Refusal) -> Problem:
    # The usual remedies name `preview`, which takes neither cases nor a record.
    return Problem("invalid_input", notices.cause(refusal))


def _show(screen: Screen, report: Qualification) -> None:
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
    screen.line((f"{misses.title}.", "strong"), " ", (misses.note, "quiet"), indent=2)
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
