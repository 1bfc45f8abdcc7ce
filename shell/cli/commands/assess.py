"""`assess`: each acceptance criterion of a Markdown PRD beside its two findings."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import asdict
from returns.result import Failure

from core.results.annotation import Annotation
from shell.api.assess import assess
from shell.cli import options, results
from shell.cli.outcome import Outcome, Problem, Report, problem_for
from shell.cli.progress import showing_progress
from shell.pipeline import sources
from shell.pipeline.observing import HISTORY
from shell.settings import config_file
from shell.storage.input_files import read_source

if TYPE_CHECKING:
    from core.prd.assessment import Assessed, Assessment, Selection
    from shell.cli.screen import Screen, Span

_ASK_FOR_CONSENT = (
    "You have not consented to send this PRD's criteria. See what would be sent with --preview, "
    "then add --allow-export."
)


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser, "--file", "the PRD, as Markdown")
    options.add_consent(parser)
    options.add_details(parser)
    parser.add_argument(
        "--preview", action="store_true", help="list what would be sent, and send nothing"
    )


def run(arguments: Namespace) -> Outcome:
    if arguments.preview:
        return _preview(arguments)
    with showing_progress("Asking Jev") as progress:
        result = assess(
            arguments.file,
            config=arguments.config,
            allow_export=arguments.allow_export,
            disabled=arguments.no_jev,
            effects=arguments.effects,
            observer=HISTORY,
            progress=progress,
        )
    if not isinstance(result, Annotation):
        return Report(result.to_dict(), lambda screen: _show(screen, result, arguments.details))
    if result.reason == "invalid_input":
        return Problem("invalid_input", result.detail)
    return Report(result.to_dict(), lambda screen: _show_refused(screen, result))


def _preview(arguments: Namespace) -> Outcome:
    from core.prd.assessment import select

    configured = config_file.load(arguments.config).settings
    if isinstance(configured, Failure):
        return problem_for(configured.failure())
    settings = configured.unwrap()
    model = settings.jev.model
    content = sources.fetch(arguments.file, partial(read_source, settings=settings))
    selected = content.bind(partial(select, model=model))
    if isinstance(selected, Failure):
        return Problem("invalid_input", selected.failure().detail)
    selection = selected.unwrap()
    requests = [each for plan in selection.plans(model) for each in plan.requests.value_or(())]
    data = {
        "criteria": [asdict(criterion) for criterion in selection.criteria],
        "bodies": [request.body.decode() for request in requests],
    }
    return Report(data, lambda screen: _show_preview(screen, selection, len(requests)))


def _show_preview(screen: "Screen", selection: "Selection", requests: int) -> None:
    rows = ([str(criterion.line), criterion.text] for criterion in selection.criteria)
    screen.table(rows, header=("Line", "Criterion"))
    screen.line()
    screen.line(
        f"Nothing was sent. Criteria: {len(selection.criteria)}. Requests needed: {requests}. ",
        ("--json gives each request's exact body.", "quiet"),
    )


def _show_refused(screen: "Screen", annotation: Annotation) -> None:
    # The usual hints point to `preview`, which takes JSON.
    if annotation.reason in ("export_permission_required", "input_too_large", "sensitive_source"):
        screen.line((annotation.attribution, "caution"))
        screen.line(annotation.detail or _ASK_FOR_CONSENT, indent=2)
    else:
        results.show_attribution(screen, annotation)


def _show(screen: "Screen", result: "Assessment", details: bool) -> None:
    audit = result.audit
    outcomes = {(each.annotation.attribution, each.annotation.detail): each for each in audit.items}
    for item in outcomes.values():
        if item.annotation.reason == "invalid_input":
            screen.line((item.annotation.attribution, "caution"))
            screen.line("A criterion is over 4,096 characters. Split it.", indent=2)
        else:
            _show_refused(screen, item.annotation)
    screen.line()
    header = ("Line", "Success, 0 to 2", "Covers failure", "Criterion")
    screen.table(map(_row, result.criteria), header=header)
    screen.line()
    assessed = sum(criterion.findings is not None for criterion in result.criteria)
    screen.line(
        f"{assessed} of {len(result.criteria)} assessed. Requests sent: {audit.request_count}."
    )
    if details:
        for item in audit.items:
            results.show_details(screen, item.annotation)


def _row(criterion: "Assessed") -> "list[Span]":
    found, line = criterion.findings, str(criterion.line)
    if found is None:
        return [line, ("no finding", "quiet"), criterion.annotation.reason, criterion.text]
    observable, covered = found.success_level == "observable", found.covers_failure
    return [
        line,
        (f"{found.success_level} ({found.success:.1f})", "good" if observable else "caution"),
        (
            f"{'yes' if covered else 'no'} ({found.failure:.0%})",
            "good" if covered else "caution",
        ),
        criterion.text,
    ]
