"""`qualify`: `run` sends labelled cases and records the answers, and `report` scores a record."""

import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

import msgspec
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.gate.policy import intend
from core.qualification import page, wording
from core.qualification.cases import QUALIFIABLE, Split, invalid
from core.qualification.report import (
    Qualification,
    compare,
    failures_in,
    is_stand_in,
    origins_of,
    report_on,
)
from core.qualification.trial import Estimate, estimate
from core.reasons import PASSED, Refusal, recover
from core.results import notices
from core.results.annotation import Annotation
from shell.cli import options
from shell.cli.commands import PARSER_STYLE, add_common_options
from shell.cli.outcome import EXIT_FLAGGED, Problem, Report, Reported, problem_for
from shell.cli.progress import showing_progress
from shell.cli.qualification_report import show_report
from shell.cli.screen import Screen
from shell.pipeline.admission import Admission, Call, admit
from shell.pipeline.observing import HISTORY
from shell.qualification import files
from shell.qualification.running import RunOptions, RunResult, bundled_trial, run_trial
from shell.settings import config_file

_MOST_AT_ONCE = 16


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, purpose: str) -> ArgumentParser:
        nested = actions.add_parser(name, help=purpose, description=purpose, **PARSER_STYLE)
        add_common_options(nested, nested=True)
        return nested

    sending = action("run", "Send labelled cases to Jev. Read the provider's terms first.")
    names = f"all, or any of {', '.join(QUALIFIABLE)}"
    sending.add_argument("capabilities", metavar="CAPABILITY", nargs="+", help=names)
    frozen = "a holdout run freezes the thresholds in force"
    sending.add_argument("--split", required=True, choices=get_args(Split), help=frozen)
    sending.add_argument("--out", metavar="RECORD", required=True, help="to begin, or to resume")
    consent = "consent to send the cases; without it, see the estimate"
    sending.add_argument("--allow-export", action="store_true", help=consent)
    own = "your own labelled cases, as JSON; - for standard input"
    sending.add_argument("--cases", metavar="FILE", type=options.source_named, help=own)
    sending.add_argument(
        "--concurrency",
        metavar="N",
        type=int,
        default=4,
        choices=range(1, _MOST_AT_ONCE + 1),
        help=f"requests at once, 1 to {_MOST_AT_ONCE} (default 4)",
    )

    scoring = action("report", "Score a record. Nothing is sent.")
    scoring.add_argument("record", metavar="RECORD", help="what `qualify run` wrote")
    scoring.add_argument("--html", metavar="FILE", help="also write one self-contained page")
    scoring.add_argument("--against", metavar="RECORD", help="compare with a run of the same cases")
    scoring.add_argument(
        "--try",
        dest="trying",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="score a tuning record with another threshold, such as tool_guard.level=strict",
    )


def run(arguments: Namespace) -> Reported:
    return _run(arguments) if arguments.action == "run" else _report(arguments)


def _run(arguments: Namespace) -> Reported:
    names = QUALIFIABLE if arguments.capabilities == ["all"] else arguments.capabilities
    if not set(names) <= set(QUALIFIABLE):
        message = f"Only these have a rubric to qualify: {', '.join(QUALIFIABLE)}."
        return Failure(Problem("invalid_capability", message))
    wanted = RunOptions(
        capabilities=names,
        split=arguments.split,
        source=arguments.cases,
        out=arguments.out,
        concurrency=arguments.concurrency,
    )
    intent = intend(names[0], allow_export=arguments.allow_export, mode="trial")
    admitted = admit(Call(intent, arguments.config, effects=arguments.effects, observer=HISTORY))
    sent = admitted.map(lambda admission: _send(admission, wanted))
    return recover(sent, lambda annotation: _refused(annotation, wanted, arguments.config))


def _send(admission: Admission, wanted: RunOptions) -> Reported:
    def announce(expected: Estimate) -> None:
        screen = Screen(sys.stderr)
        screen.line(f"Sending to {admission.grant.settings.jev.model}. {expected}")
        screen.line(("If this is interrupted, the same command resumes it.", "quiet"))

    with showing_progress("Asking") as progress:
        result = run_trial(admission, replace(wanted, announce=announce, progress=progress))
    return result.alt(_problem).map(lambda each: _summary(each, wanted))


def _problem(refusal: Refusal) -> Problem:
    # The usual remedies name `preview`, which takes neither cases nor a record.
    return Problem("invalid_input", notices.cause(refusal))


def _refused(annotation: Annotation, wanted: RunOptions, config: str | None) -> Reported:
    settings = config_file.load(config).settings.value_or(None)
    refusal = annotation.refusal
    if settings is None and refusal.reason != "disabled":
        return Failure(problem_for(refusal))
    if refusal.reason == "api_permission_required":
        remedy = "Put `llm_allow_api = true` at the top of the file that `anvil-jev status` names."
        return Failure(Problem("api_permission_required", f"{notices.cause(refusal)} {remedy}"))
    if not settings or refusal.reason != "export_permission_required":
        return Success(_nothing_sent(annotation, annotation.hint))
    advice = "Read the provider's terms, then add --allow-export to send these cases."
    if wanted.source is not None:
        return Success(_nothing_sent(annotation, advice))
    return Result.do(
        _nothing_sent(annotation, str(estimate(trial.cases)), advice)
        for trial in bundled_trial(wanted, settings).alt(_problem)
    )


def _nothing_sent(annotation: Annotation, *lines: str) -> Report:
    def show(screen: Screen) -> None:
        screen.line((f"Nothing was sent ({annotation.reason}).", "caution"))
        for line in lines:
            screen.line(line, indent=2)

    return Report(annotation.to_dict(), show, EXIT_FLAGGED)


def _summary(result: RunResult, wanted: RunOptions) -> Report:
    manifest, origins = result.record.manifest, origins_of(result.record)
    cases = sum(len(subject.cases) for subject in manifest.subjects.values())
    final = [attempt for attempt in result.record.outcomes().values() if attempt.final]
    completed = sum(attempt.annotation.used for attempt in final)
    failed, remaining = len(final) - completed, cases - len(final)
    data = {
        "record": wanted.out,
        "stand_in": is_stand_in(origins),
        "origins": origins,
        "model": manifest.model,
        "split": manifest.split,
        "estimate": msgspec.to_builtins(result.estimate),
        "cases": cases,
        "completed": completed,
        "failed": failed,
        "remaining": remaining,
        "failures": failures_in(result.record),
        "stopped": result.stopped.reason if result.stopped else None,
    }

    def show(screen: Screen) -> None:
        if final and is_stand_in(origins):
            screen.line((wording.stand_in_warning(origins), "bad"))
        if result.stopped:
            screen.line(("The run stopped. ", "caution"), notices.hint(result.stopped, None))
        if not result.estimate.requests:
            screen.line("The record was already complete, so nothing was sent.")
        screen.line(f"Cases: {cases}. Answered: {completed}. Failed: {failed}. Left: {remaining}.")
        screen.line(
            "The same command resumes it."
            if remaining
            else f"Score it with `anvil-jev qualify report {wanted.out}`."
        )

    return Report(data, show, 0 if completed == cases else EXIT_FLAGGED)


def _report(arguments: Namespace) -> Reported:
    jev = config_file.load(arguments.config).settings.map(lambda each: each.jev).value_or(None)

    def compared(this: Qualification) -> Result[Qualification, Refusal]:
        if arguments.against is None:
            return Success(this)
        other = files.read_record(arguments.against).bind(lambda record: report_on(record, jev))
        named = other.lash(lambda why: invalid(f"--against: {why.detail}"))
        return named.bind(lambda that: compare(this, that))

    def write_page(report: Qualification) -> Result[None, Refusal]:
        path = arguments.html
        return PASSED if path is None else files.write_page(path, page.render(report))

    def scores(report: Qualification) -> Report:
        code = 0 if report.passed else EXIT_FLAGGED
        return Report(msgspec.to_builtins(report), lambda screen: show_report(screen, report), code)

    return Result.do(
        scores(report)
        for record in files.read_record(arguments.record)
        for report in report_on(record, jev, arguments.trying).bind(compared)
        for _ in write_page(report)
    ).alt(_problem)
