"""`qualify`: `run` sends labelled cases and records the answers, and `report` scores a record."""

import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

import msgspec
from returns.result import Failure, Result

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
from core.reasons import Refusal
from core.results import notices
from core.results.annotation import Annotation
from shell.cli import options
from shell.cli.main import FORMATTER, add_common_options
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Problem, Report, problem_for
from shell.cli.progress import showing_progress
from shell.cli.screen import Screen
from shell.pipeline.admission import Call, admit
from shell.pipeline.observing import HISTORY
from shell.qualification import files
from shell.qualification.running import Order, Ran, Watchers, bundled_trial, run_trial
from shell.qualification.terminal import show_report
from shell.settings import config_file

_MOST_AT_ONCE = 16


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, purpose: str) -> ArgumentParser:
        nested = actions.add_parser(
            name, help=purpose, description=purpose, formatter_class=FORMATTER, allow_abbrev=False
        )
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


def run(arguments: Namespace) -> Outcome:
    return _run(arguments) if arguments.action == "run" else _report(arguments)


def _run(arguments: Namespace) -> Outcome:
    names = QUALIFIABLE if arguments.capabilities == ["all"] else arguments.capabilities
    if not set(names) <= set(QUALIFIABLE):
        message = f"Only these have a rubric to qualify: {', '.join(QUALIFIABLE)}."
        return Problem("invalid_capability", message)
    order = Order(
        capabilities=names,
        split=arguments.split,
        source=arguments.cases,
        out=arguments.out,
        concurrency=arguments.concurrency,
    )
    intent = intend(names[0], allow_export=arguments.allow_export, mode="trial")
    admitted = admit(Call(intent, arguments.config, effects=arguments.effects, observer=HISTORY))
    if isinstance(admitted, Failure):
        return _refused(admitted.failure(), order, arguments.config)
    admission = admitted.unwrap()

    def announce(expected: Estimate) -> None:
        screen = Screen(sys.stderr)
        screen.line(f"Sending to {admission.grant.settings.jev.model}. {expected}")
        screen.line(("If this is interrupted, the same command resumes it.", "quiet"))

    with showing_progress("Asking") as progress:
        watchers = Watchers(announce=announce, progress=progress)
        ran = run_trial(admission, order, watchers)
    return _problem(ran.failure()) if isinstance(ran, Failure) else _ran(ran.unwrap(), order)


def _problem(refusal: Refusal) -> Problem:
    # The usual remedies name `preview`, which takes neither cases nor a record.
    return Problem("invalid_input", notices.cause(refusal))


def _refused(annotation: Annotation, order: Order, config: str | None) -> Outcome:
    settings = config_file.load(config).settings.value_or(None)
    refusal = annotation.refusal
    if settings is None and refusal.reason != "disabled":
        return problem_for(refusal)
    if refusal.reason == "api_permission_required":
        remedy = "Put `llm_allow_api = true` at the top of the file that `anvil-jev status` names."
        return Problem("api_permission_required", f"{notices.cause(refusal)} {remedy}")
    lines = [annotation.hint]
    if settings and refusal.reason == "export_permission_required":
        lines = ["Read the provider's terms, then add --allow-export to send these cases."]
        if order.source is None:
            trial = bundled_trial(order, settings)
            if isinstance(trial, Failure):
                return _problem(trial.failure())
            lines.insert(0, str(estimate(trial.unwrap().cases)))

    def show(screen: Screen) -> None:
        screen.line((f"Nothing was sent ({refusal.reason}).", "caution"))
        for line in lines:
            screen.line(line, indent=2)

    return Report(annotation.to_dict(), show, EXIT_FLAGGED)


def _ran(ran: Ran, order: Order) -> Report:
    manifest, origins = ran.record.manifest, origins_of(ran.record)
    cases = sum(len(subject.cases) for subject in manifest.subjects.values())
    final = [attempt for attempt in ran.record.outcomes().values() if attempt.final]
    completed = sum(attempt.annotation.used for attempt in final)
    failed, remaining = len(final) - completed, cases - len(final)
    data = {
        "record": order.out,
        "stand_in": is_stand_in(origins),
        "origins": origins,
        "model": manifest.model,
        "split": manifest.split,
        "estimate": msgspec.to_builtins(ran.estimate),
        "cases": cases,
        "completed": completed,
        "failed": failed,
        "remaining": remaining,
        "failures": failures_in(list(ran.record.attempts)),
        "stopped": ran.stopped.reason if ran.stopped else None,
    }

    def show(screen: Screen) -> None:
        if final and is_stand_in(origins):
            screen.line((wording.stand_in_warning(origins), "bad"))
        if ran.stopped:
            screen.line(("The run stopped. ", "caution"), notices.hint(ran.stopped, None))
        if not ran.estimate.requests:
            screen.line("The record was already complete, so nothing was sent.")
        screen.line(f"Cases: {cases}. Answered: {completed}. Failed: {failed}. Left: {remaining}.")
        screen.line(
            "The same command resumes it."
            if remaining
            else f"Score it with `anvil-jev qualify report {order.out}`."
        )

    return Report(data, show, 0 if completed == cases else EXIT_FLAGGED)


def _report(arguments: Namespace) -> Outcome:
    jev = config_file.load(arguments.config).settings.map(lambda each: each.jev).value_or(None)

    def against(this: Qualification) -> Result[Qualification, Refusal]:
        other = files.read_record(arguments.against).bind(lambda record: report_on(record, jev))
        if isinstance(other, Failure):
            return invalid(f"--against: {other.failure().detail}")
        return compare(this, other.unwrap())

    record = files.read_record(arguments.record)
    scored = record.bind(lambda each: report_on(each, jev, arguments.trying))
    if arguments.against is not None:
        scored = scored.bind(against)
    if isinstance(scored, Failure):
        return _problem(scored.failure())
    report = scored.unwrap()
    if arguments.html is not None:
        written = files.write_page(arguments.html, page.render(report))
        if isinstance(written, Failure):
            return _problem(written.failure())
    return Report(
        msgspec.to_builtins(report),
        lambda screen: show_report(screen, report),
        0 if report.passed else EXIT_FLAGGED,
    )
