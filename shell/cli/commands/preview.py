"""`preview`: the exact request body, and what was masked."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.results import notices
from core.results.annotation import masked_summary
from shell.api.preview import Preview, preview
from shell.cli import options
from shell.cli.outcome import Outcome, Report, problem_for

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("capability", metavar="CAPABILITY", help=options.CAPABILITY_HELP)
    options.add_input(parser)


def run(arguments: Namespace) -> Outcome:
    seen = preview(arguments.capability, arguments.input, config=arguments.config)
    if seen.refusal is None:
        return Report(seen.to_dict(), lambda screen: show_preview(screen, seen))
    problem = problem_for(seen.refusal, seen.capability)
    if problem.code != "invalid_input":
        return problem
    # The usual advice is to run this very command.
    return replace(problem, message=f"{notices.cause(seen.refusal)} ({seen.refusal.reason})")


def show_preview(screen: "Screen", seen: Preview) -> None:
    count = len(seen.bodies)
    requests = "1 request" if count == 1 else f"{count} requests"
    screen.line(
        ("Nothing was sent. ", "strong"),
        f"{seen.capability} would send {requests}, of {seen.size:,} bytes. ",
        f"Masked: {masked_summary(seen.masked)}.",
    )
    for body in seen.bodies:
        screen.line()
        screen.verbatim(body)
