"""The commands that ask about many inputs: `audit`, and `assess` for the criteria of a PRD."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import shell
from core.results.annotation import Annotation
from core.settings import Settings
from shell.cli import options, results
from shell.cli.outcome import Outcome, Report, Reported, input_problem, problem_for
from shell.cli.progress import showing_progress
from shell.pipeline import sources
from shell.settings import config_file

if TYPE_CHECKING:
    from core.prd.assessment import Assessment, Selection
    from core.results.audit import Audit
    from shell.cli.screen import Screen

_Batch = TypeVar("_Batch", "Audit", "Assessment")
_ASK_FOR_CONSENT = (
    "You have not consented to send this PRD's criteria. See what would be sent with --preview, "
    "then add --allow-export."
)


def configure_audit(parser: ArgumentParser) -> None:
    options.add_input(
        parser, what="a JSON list of 1 to 16 objects, each with an id, a capability and an input"
    )
    options.add_consent(parser)
    options.add_details(parser)


def run_audit(arguments: Namespace) -> Outcome:
    refused = partial(results.report_for, details=arguments.details)
    return _ask(shell.audit, arguments.input, arguments, _show_audit, refused)


def _show_audit(screen: "Screen", result: "Audit", details: bool) -> None:
    for item in result.items:
        screen.line((item.id, "strong"))
        results.show_annotation(screen, item.annotation, details)
        screen.line()
    screen.line(
        f"{result.answered_count} of {len(result.items)} answered. ",
        f"Requests sent: {result.request_count}.",
        (
            ""
            if result.complete
            else " The input or the settings changed, so every answer was dropped.",
            "bad",
        ),
    )


def configure_assess(parser: ArgumentParser) -> None:
    options.add_input(parser, "--file", "the product requirements document, as Markdown")
    options.add_consent(parser)
    options.add_details(parser)
    parser.add_argument(
        "--section",
        metavar="TITLE",
        action="append",
        default=[],
        help="also read criteria under this heading or label; may be repeated",
    )
    parser.add_argument(
        "--preview", action="store_true", help="list what would be sent, and send nothing"
    )


def run_assess(arguments: Namespace) -> Outcome | Reported:
    def refused(annotation: Annotation) -> Report:
        return Report(annotation.to_dict(), lambda screen: _show_refused(screen, annotation))

    if arguments.preview:
        return _preview(arguments)
    assess = partial(shell.assess, sections=arguments.section)
    return _ask(assess, arguments.file, arguments, _show_assess, refused)


def _ask(
    call: Callable[..., _Batch | Annotation],
    source: object,
    arguments: Namespace,
    show: Callable[["Screen", _Batch, bool], None],
    refused: Callable[[Annotation], Outcome],
) -> Outcome:
    """An `Annotation` in place of the batch says why nothing was asked."""
    with showing_progress("Asking Jev") as progress:
        result = call(source, progress=progress, **options.call_options(arguments))
    if not isinstance(result, Annotation):
        return Report(result.to_dict(), lambda screen: show(screen, result, arguments.details))
    return input_problem(result.refusal) if result.reason == "invalid_input" else refused(result)


def _preview(arguments: Namespace) -> Reported:
    from core.prd.assessment import select

    def report(settings: Settings) -> Reported:
        model = settings.jev.model
        content = sources.fetch_locally(arguments.file, settings)
        selection = content.bind(partial(select, model=model, named=arguments.section)).alt(
            input_problem
        )
        return selection.map(partial(_preview_report, model=model))

    return config_file.load(arguments.config).settings.alt(problem_for).bind(report)


def _preview_report(selection: "Selection", model: str) -> Report:
    requests = [each for plan in selection.plans(model) for each in plan.requests.value_or(())]
    criteria = selection.criteria

    def show(screen: "Screen") -> None:
        from shell.cli import assessments

        assessments.show_selected(screen, criteria)
        assessments.show_coverage(screen, selection.coverage)
        screen.line(
            f"Nothing was sent. Criteria: {len(criteria)}. Requests needed: {len(requests)}. ",
            ("--json gives each request's exact body.", "quiet"),
        )

    bodies = [request.body.decode() for request in requests]
    data = {"criteria": [criterion.to_dict() for criterion in criteria], "bodies": bodies}
    return Report(data | selection.coverage.to_dict(), show)


def _show_refused(screen: "Screen", annotation: Annotation) -> None:
    # The usual hints point to `preview`, which takes JSON.
    if annotation.reason in ("export_permission_required", "input_too_large", "sensitive_source"):
        screen.line((annotation.attribution, "caution"))
        screen.line(annotation.detail or _ASK_FOR_CONSENT, indent=2)
    else:
        results.show_attribution(screen, annotation)


def _show_assess(screen: "Screen", result: "Assessment", details: bool) -> None:
    from shell.cli import assessments

    audit = result.audit
    outcomes = {(each.annotation.attribution, each.annotation.detail): each for each in audit.items}
    for item in outcomes.values():
        if item.annotation.reason == "invalid_input":
            screen.line((item.annotation.attribution, "caution"))
            screen.line("A criterion is over 4,096 characters. Split it.", indent=2)
        else:
            _show_refused(screen, item.annotation)
    screen.line()
    assessments.show_findings(screen, result.criteria)
    assessments.show_coverage(screen, result.coverage)
    assessed = sum(criterion.findings is not None for criterion in result.criteria)
    screen.line(
        f"{assessed} of {len(result.criteria)} assessed. Requests sent: {audit.request_count}."
    )
    if details:
        for item in audit.items:
            results.show_details(screen, item.annotation)
