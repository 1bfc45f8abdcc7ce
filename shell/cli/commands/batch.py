"""`batch`: the user's own questions about every row of a CSV or JSONL file."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace
from returns.result import Result, Success

from core.gate.policy import intend
from core.parsing.phrases import counted
from core.reasons import Refusal, recover
from core.results import notices
from core.results.annotation import Annotation, masked_summary
from core.tables.pacing import INTERRUPTED, Limits
from core.tables.packing import MOST_PACKED
from core.tables.pricing import about_dollars
from core.tables.summary import Failures, TablePreview, TableRun
from shell.cli import options, results, table_options
from shell.cli.outcome import (
    EXIT_FLAGGED,
    EXIT_INTERRUPTED,
    Problem,
    Report,
    Reported,
    input_problem,
    problem_for,
)
from shell.cli.progress import showing_progress
from shell.pipeline.admission import Admission, Call, admit
from shell.pipeline.observing import HISTORY, RUN_HISTORY, observed
from shell.settings import config_file
from shell.tables.job import CAPABILITY, Wanted
from shell.tables.previewing import preview_table
from shell.tables.running import run_table

if TYPE_CHECKING:
    from shell.cli.screen import Screen

_NO_OUTPUT = Problem("invalid_input", "Name the output with --out FILE, or add --preview.")
_ASK_FOR_CONSENT = "See what would be sent with --preview, then add --allow-export."
_EPILOG = """\
example:
  anvil-jev batch --questions triage.toml --input tickets.csv \\
      --columns subject,text --out answers.csv --allow-export

where triage.toml holds:
  [team]
  type = "choice"  # or "score", whose criteria are its levels, lowest first
  instructions = "Which team should handle this ticket?"
  criteria = ["billing", "technical", "other"]

  [urgent]
  type = "noul"  # a yes/no question
  instructions = "Is the customer unable to work?"

If a run stops early, the same command sends only the rows with no answer."""


def configure(parser: ArgumentParser) -> None:
    parser.epilog = _EPILOG
    options.add_questions(parser, required=True)
    parser.add_argument(
        "--input", metavar="FILE", required=True, help="the .csv or .jsonl file to read"
    )
    table_options.add_columns(parser, required=True)
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="the .csv or .jsonl file to write, which has each row with its answers",
    )
    options.add_consent(parser)
    parser.add_argument(
        "--preview",
        action="store_true",
        help="show the rows, requests, cost and first request, and send nothing",
    )
    table_options.add_limits(parser)
    parser.add_argument(
        "--pack",
        metavar="N",
        type=int,
        default=1,
        help=f"put up to N rows in one request (at most {MOST_PACKED}); "
        "one row's text can then steer another's answer",
    )
    parser.add_argument(
        "--prefix", metavar="TEXT", default="", help="put TEXT before each new column's name"
    )


def run(arguments: Namespace) -> Reported | Problem:
    wanted = Wanted(**{name: getattr(arguments, name) for name in Wanted.__struct_fields__})
    limits = table_options.limits_of(arguments).alt(input_problem)
    if arguments.preview:
        return limits.bind(lambda checked: _preview(arguments, wanted, checked))
    if not wanted.out:
        return _NO_OUTPUT
    return limits.bind(lambda checked: _run(arguments, wanted, checked))


def _preview(arguments: Namespace, wanted: Wanted, limits: Limits) -> Reported:
    def report(found: TablePreview) -> Report:
        return Report(msgspec.to_builtins(found), lambda it: _show_preview(it, found, limits))

    with showing_progress("Planning") as progress:
        return Result.do(
            report(found)
            for settings in config_file.load(arguments.config).settings.alt(problem_for)
            for found in preview_table(wanted, settings, progress).alt(input_problem)
        )


def _run(arguments: Namespace, wanted: Wanted, limits: Limits) -> Reported:
    def admitted(admission: Admission) -> Reported:
        with showing_progress("Asking Jev") as progress:
            ran = run_table(admission, wanted, limits, progress)
        return ran.map(lambda done: _report(done, arguments.out)).alt(input_problem)

    intent = intend(CAPABILITY, allow_export=arguments.allow_export, disabled=arguments.no_jev)
    call = Call(intent, arguments.config, effects=arguments.effects, observer=RUN_HISTORY)
    return recover(admit(call).map(admitted), _refused)


def _refused(annotation: Annotation) -> Reported:
    observed(HISTORY, annotation)
    # The usual remedy points to `preview`, which takes one input.
    if annotation.reason == "export_permission_required":
        annotation = replace(annotation, remedy=_ASK_FOR_CONSENT)
    return Success(
        Report(
            annotation.to_dict(),
            lambda screen: results.show_attribution(screen, annotation),
            EXIT_FLAGGED,
        )
    )


def _report(done: TableRun, out: str) -> Report:
    why = None if done.is_complete else done.stopped
    stopped = why and {"reason": why.reason, "message": notices.hint(why, CAPABILITY)}
    data = msgspec.to_builtins(done) | {"stopped": stopped, "complete": done.is_complete}
    failure = EXIT_INTERRUPTED if done.stopped == INTERRUPTED else EXIT_FLAGGED
    return Report(
        data.pop("counts") | data | {"out": out},
        lambda screen: _show_run(screen, done, out),
        0 if done.is_complete else failure,
    )


def _show_preview(screen: "Screen", found: TablePreview, limits: Limits) -> None:
    estimate = found.estimate
    screen.line(
        (f"{found.to_send:,} of {_rows(found.rows)} would be sent", "strong"),
        f", with only {', '.join(f'`{name}`' for name in found.columns)}.",
    )
    if found.header_line > 1:
        screen.line(f"The header is at line {found.header_line:,}.", indent=2)
    if found.answered:
        screen.line(f"{_rows(found.answered)} already answered.", indent=2)
    _show_empty(screen, found.empty)
    _show_failures(screen, found.failures, "would fail")
    screen.line(str(estimate))
    if minutes := max(0, estimate.requests - 1) // limits.rate:
        screen.line(
            f"At {limits.rate:,} requests a minute, it takes over {counted(minutes, 'minute')}."
        )
    if limits.max_cost is not None and estimate.cost_usd > limits.max_cost:
        screen.line(("That is over --max-cost, so the run would stop early.", "caution"))
    _show_masked(screen, found.masked)
    if found.first_body:
        screen.line()
        screen.line(("The first request:", "quiet"))
        screen.verbatim(found.first_body)
        screen.line()
    screen.line("Nothing was sent.")


def _show_run(screen: "Screen", done: TableRun, out: str) -> None:
    counts = done.counts
    screen.line(
        (
            f"{counts.answered:,} of {_rows(counts.rows)} answered",
            "good" if done.is_complete else "caution",
        ),
        f", in {out}.",
    )
    _show_empty(screen, counts.empty)
    _show_failures(screen, done.failures, "failed", done.stopped)
    if earlier := counts.failed - sum(each.rows for each in done.failures.values()):
        screen.line(f"{_rows(earlier)} failed in an earlier run.", indent=2)
    if counts.not_reached:
        screen.line(f"{_rows(counts.not_reached)} not reached.", indent=2)
    screen.line(f"Requests sent: {done.requests:,}. Cost: {about_dollars(done.cost_usd)}.")
    _show_masked(screen, done.masked)
    if not done.is_complete:
        if done.stopped:
            screen.line(("Stopped. ", "bad"), notices.hint(done.stopped, CAPABILITY))
        screen.line("The same command again sends only the rows that have no answer.")
    if counts.answered:
        screen.line(("Jev advisory | judge | not proof or approval", "quiet"))


def _show_empty(screen: "Screen", count: int) -> None:
    if count:
        screen.line(f"{_rows(count)} left out, with nothing in the columns to send.", indent=2)


def _show_failures(
    screen: "Screen", failures: Failures, verb: str, stopped: Refusal | None = None
) -> None:
    """The cause of what `stopped` the run is given further down, and so not here."""
    for reason, failed in failures.items():
        place = f"{'at' if failed.rows == 1 else 'the first at'} line {failed.first_line:,}"
        outcome = f"{_rows(failed.rows)} {verb} ({reason})"
        cause = "" if stopped and reason == stopped.reason else f" {failed.cause}"
        screen.line((outcome, "caution"), f", {place}.{cause}", indent=2)


def _show_masked(screen: "Screen", masked: Mapping[str, int]) -> None:
    if masked:
        screen.line(f"Masked before sending: {masked_summary(masked)}.")


def _rows(count: int) -> str:
    return counted(count, "row")
