"""`qualify`: `run` sends labelled cases and records the answers, and `report` scores a record."""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import get_args

import msgspec
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.gate.policy import intend
from core.parsing.phrases import counted
from core.qualification import wording
from core.qualification.answered_by import is_stand_in
from core.qualification.cases import QUALIFIABLE, Split
from core.qualification.manifest import TableManifest
from core.qualification.planning import RunPlan, estimate
from core.reasons import recover
from core.results import notices
from core.results.annotation import Annotation
from core.tables.pacing import INTERRUPTED, Limits
from core.tables.pricing import Estimate
from shell.cli import options, table_options
from shell.cli.commands import add_actions
from shell.cli.outcome import EXIT_FLAGGED, EXIT_INTERRUPTED, Problem, Report, Reported, problem_for
from shell.cli.progress import showing_progress
from shell.cli.qualification_report import problem, report_command
from shell.cli.screen import Screen
from shell.pipeline.admission import Admission, Call, admit
from shell.pipeline.observing import RUN_HISTORY
from shell.qualification import inputs
from shell.qualification.inputs import CasesInput, Input, TableInput
from shell.qualification.running import RunOptions, RunResult, run_plan
from shell.settings import config_file

# Fewer than `batch` sends at once, since a run also measures how long a call takes.
_CONCURRENCY = 16
_EXAMPLES = """examples:
  anvil-jev qualify run --questions questions.toml --cases labelled.csv \\
      --columns subject,body --out run.jsonl
  anvil-jev qualify run all --split tuning --out tuning.jsonl"""


def configure(parser: ArgumentParser) -> None:
    action = add_actions(parser)
    sending = action(
        "run", "Send labelled cases to Jev, and record its answers. Read TypeSafe's terms first."
    )
    sending.epilog = _EXAMPLES
    names = f"whose built-in questions to measure: all, or any of {', '.join(QUALIFIABLE)}"
    sending.add_argument("capabilities", metavar="CAPABILITY", nargs="*", help=names)
    frozen = (
        "which of a CAPABILITY's two sets of cases to send; a holdout run is always scored "
        "with the thresholds that it began with"
    )
    sending.add_argument("--split", choices=get_args(Split), help=frozen)
    options.add_questions(sending)
    _add_cases(
        sending,
        "with --questions, a CSV or JSONL file with a column of labels named for each question; "
        "with a CAPABILITY, your own cases as JSON",
    )
    table_options.add_columns(sending)
    sending.add_argument(
        "--out",
        metavar="RECORD",
        required=True,
        help="the file to record the answers in; a run that stopped early is resumed from it",
    )
    consent = "consent to send the cases; without it, only the estimated cost is shown"
    sending.add_argument("--allow-export", action="store_true", help=consent)
    table_options.add_limits(sending, _CONCURRENCY)
    sending.set_defaults(usage_error=sending.error)

    scoring = action("report", "Compare a run's answers with its labels. Nothing is sent.")
    scoring.add_argument("record", metavar="RECORD", help="the file that `qualify run` wrote")
    scoring.add_argument(
        "--html", metavar="FILE", help="also write the report as a web page, with plots"
    )
    _add_cases(scoring, "the file that the run was given, to show the text of each miss")
    scoring.add_argument("--against", metavar="RECORD", help="compare with a run of the same cases")
    scoring.add_argument(
        "--try",
        dest="trying",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="score a tuning record with another threshold, such as tool_guard.level=strict",
    )


def _add_cases(parser: ArgumentParser, what: str) -> None:
    # `batch` calls it --input.
    parser.add_argument("--cases", "--input", metavar="FILE", type=options.source_named, help=what)


def run(arguments: Namespace) -> Reported:
    if arguments.action == "report":
        return report_command(arguments)
    if mistake := _usage_mistake(arguments):
        arguments.usage_error(mistake)
    return Result.do(
        report
        for given in _input_of(arguments)
        for limits in table_options.limits_of(arguments).alt(problem)
        for report in _run(given, limits, arguments)
    )


def _usage_mistake(arguments: Namespace) -> str | None:
    if arguments.questions is None:
        if not arguments.capabilities:
            return "name a CAPABILITY, or give your own --questions"
        if arguments.columns:
            return "--columns goes with --questions"
        return None if arguments.split else "a CAPABILITY needs --split"
    if arguments.capabilities not in ([], ["judge"]):
        return "give either a CAPABILITY or --questions"
    if arguments.split:
        return "--split goes with a CAPABILITY; keep your holdout rows in a file of their own"
    if arguments.cases is None or not arguments.columns:
        return "--questions needs --cases, the labelled rows, and --columns, the ones to send"
    return None


def _input_of(arguments: Namespace) -> Result[Input, Problem]:
    if arguments.questions is not None:
        return Success(TableInput(arguments.questions, arguments.cases, arguments.columns))
    names = QUALIFIABLE if arguments.capabilities == ["all"] else arguments.capabilities
    if not set(names) <= set(QUALIFIABLE):
        message = (
            f"Only these have built-in questions to measure: {', '.join(QUALIFIABLE)}. "
            "For questions of your own, use --questions."
        )
        return Failure(Problem("invalid_capability", message))
    return Success(CasesInput(names, arguments.split, arguments.cases))


def _run(given: Input, limits: Limits, arguments: Namespace) -> Reported:
    capability = "judge" if isinstance(given, TableInput) else given.capabilities[0]
    intent = intend(capability, allow_export=arguments.allow_export, mode="trial")
    call = Call(intent, arguments.config, effects=arguments.effects, observer=RUN_HISTORY)
    admitted = admit(call)
    sent = admitted.map(lambda admission: _send(admission, given, limits, arguments.out))
    return recover(sent, lambda annotation: _refused(annotation, given, limits, arguments.config))


def _send(admission: Admission, given: Input, limits: Limits, out: str) -> Reported:
    def announce(plan: RunPlan, expected: Estimate) -> None:
        screen = Screen(sys.stderr)
        for line in _describe(plan):
            screen.line(line)
        screen.line(f"Sending to {plan.manifest.model}. {_price(expected, limits)}")
        screen.line(("If this is interrupted, the same command resumes it.", "quiet"))

    with showing_progress("Checking") as progress:
        planned = inputs.plan_to_send(given, admission, progress)
    with showing_progress("Asking") as progress:
        return Result.do(
            _summary(result, plan, out, given)
            for plan, check in planned
            for result in run_plan(
                plan, admission, check, RunOptions(out, limits, partial(announce, plan), progress)
            )
        ).alt(problem)


def _describe(plan: RunPlan) -> Iterator[str]:
    """How a table was read, so that a misreading shows before it is paid for."""
    if isinstance(manifest := plan.manifest, TableManifest):
        yield f"Columns sent: {', '.join(manifest.columns)}."
        for name, question in manifest.questions.items():
            yield f"Labels for {name}: {wording.label_counts(question)}."
    if plan.left_out:
        yield f"Rows left out, with no label or nothing to send: {plan.left_out:,}."


def _price(expected: Estimate, limits: Limits) -> str:
    minutes = (expected.requests - 1) // limits.rate
    wait = f" Time: at least {counted(minutes, 'minute')}, at this --rate."
    return f"{expected}{wait if minutes else ''}"


def _refused(annotation: Annotation, given: Input, limits: Limits, config: str | None) -> Reported:
    settings = config_file.load(config).settings.value_or(None)
    refusal = annotation.refusal
    if settings is None and refusal.reason != "disabled":
        return Failure(problem_for(refusal))
    if refusal.reason == "api_permission_required":
        remedy = (
            "Permit them with `anvil-jev enable judge --allow-api`. To do so without turning Jev "
            "on, put `llm_allow_api = true` at the top of the file that `anvil-jev status` names."
        )
        return Failure(Problem("api_permission_required", f"{notices.cause(refusal)} {remedy}"))
    if not settings or refusal.reason != "export_permission_required":
        return Success(_nothing_sent(annotation, annotation.hint))

    def priced(plan: RunPlan | None) -> Report:
        advice = "Read TypeSafe's terms, then add --allow-export to send these cases."
        if plan is None:
            return _nothing_sent(annotation, advice)
        expected = estimate(plan.cases())
        report = _nothing_sent(annotation, *_describe(plan), _price(expected, limits), advice)
        more = {"estimate": msgspec.to_builtins(expected)} if isinstance(given, TableInput) else {}
        return replace(report, data={**report.data, **more})

    with showing_progress("Checking") as progress:
        return inputs.plan_to_price(given, settings, progress).map(priced).alt(problem)


def _nothing_sent(annotation: Annotation, *lines: str) -> Report:
    def show(screen: Screen) -> None:
        screen.line((f"Nothing was sent ({annotation.reason}).", "caution"))
        for line in lines:
            screen.line(line, indent=2)

    return Report(annotation.to_dict(), show, EXIT_FLAGGED)


def _summary(result: RunResult, plan: RunPlan, out: str, given: Input) -> Report:
    record, cases = result.record, plan.manifest.cases
    completed, failed = record.answered, record.failed
    remaining = cases - completed - failed
    data = {
        "record": out,
        "stand_in": is_stand_in(record.answered_by),
        "origins": record.answered_by,
        "model": plan.manifest.model,
        "split": None if isinstance(given, TableInput) else given.split,
        "estimate": msgspec.to_builtins(result.estimate),
        "cases": cases,
        "left_out": plan.left_out,
        "completed": completed,
        "failed": failed,
        "remaining": remaining,
        "failures": dict(record.failures.most_common()),
        "stopped": result.stopped.reason if result.stopped else None,
    }
    with_text = (
        ["--cases", os.fspath(given.source)] if isinstance(given.source, os.PathLike) else []
    )

    def show(screen: Screen) -> None:
        if remaining < cases and is_stand_in(record.answered_by):
            screen.line((wording.stand_in_warning(record.answered_by), "bad"))
        if result.stopped:
            screen.line(("The run stopped. ", "caution"), notices.hint(result.stopped, None))
        if not result.estimate.requests:
            screen.line("The record was already complete, so nothing was sent.")
        for_good = f" Failed: {failed:,}." if failed else ""
        screen.line(f"Cases: {cases:,}. Answered: {completed:,}.{for_good} Left: {remaining:,}.")
        if completed < cases and record.failures:
            screen.line(wording.failed_calls(record.failures))
        if remaining:
            screen.line("The same command again sends the cases that are left.")
        else:
            screen.line("Score it with:")
            screen.verbatim(f"  anvil-jev qualify report {shlex.join([out, *with_text])}")

    failure = EXIT_INTERRUPTED if result.stopped == INTERRUPTED else EXIT_FLAGGED
    return Report(data, show, 0 if completed == cases else failure)
