"""`check`: one guard's verdict, with an exit code that a script can act on."""

from argparse import ArgumentParser, Namespace

from core.catalog import GUARDS
from shell.api.check import check
from shell.cli import options, results
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Problem, Report
from shell.pipeline.observing import HISTORY


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("guard", metavar="GUARD", help="one of " + ", ".join(GUARDS))
    options.add_input(parser)
    options.add_consent(parser)
    options.add_details(parser)


def run(arguments: Namespace) -> Outcome:
    if arguments.guard not in GUARDS:
        message = f"There is no guard of that name. Use one of {', '.join(GUARDS)}."
        return Problem("invalid_capability", message)
    verdict = check(
        arguments.guard,
        arguments.input,
        config=arguments.config,
        allow_export=arguments.allow_export,
        disabled=arguments.no_jev,
        effects=arguments.effects,
        observer=HISTORY,
    )
    for annotation in verdict.annotations:
        # A script must not take a mistyped file name for a pass.
        if not verdict.stops and (problem := results.unreadable(annotation)):
            return problem
    return Report(
        verdict.to_dict(),
        lambda screen: results.show_verdict(screen, verdict, arguments.details),
        EXIT_FLAGGED if verdict.stops else 0,
    )
