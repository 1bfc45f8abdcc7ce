"""`audit`: up to 16 inputs at once."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from core.results.annotation import Annotation
from shell.api.audit import audit
from shell.cli import options, results
from shell.cli.outcome import Outcome, Problem, Report
from shell.cli.progress import showing_progress
from shell.pipeline.observing import HISTORY

if TYPE_CHECKING:
    from core.results.audit import Audit
    from shell.cli.screen import Screen


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser, what="a JSON list of 1 to 16 of {id, capability, input}")
    options.add_consent(parser)
    options.add_details(parser)


def run(arguments: Namespace) -> Outcome:
    with showing_progress("Asking Jev") as progress:
        result = audit(
            arguments.input,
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
    return results.report_for(result, details=arguments.details)


def _show(screen: "Screen", result: "Audit", details: bool) -> None:
    for item in result.items:
        screen.line((item.id, "strong"))
        results.show_annotation(screen, item.annotation, details)
        screen.line()
    completed = sum(item.annotation.used for item in result.items)
    screen.line(
        f"{completed} of {len(result.items)} completed. Requests sent: {result.request_count}.",
        ("" if result.complete else " Something changed meanwhile, so all advice is void.", "bad"),
    )
