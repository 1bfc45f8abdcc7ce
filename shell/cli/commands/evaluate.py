"""`evaluate`: one annotation."""

from argparse import ArgumentParser, Namespace

from shell.api.run import run as ask
from shell.cli import options, results
from shell.cli.outcome import Outcome
from shell.pipeline.observing import HISTORY


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("capability", metavar="CAPABILITY", help=options.CAPABILITY_HELP)
    options.add_input(parser)
    options.add_consent(parser)
    options.add_details(parser)


def run(arguments: Namespace) -> Outcome:
    annotation = ask(
        arguments.capability,
        arguments.input,
        config=arguments.config,
        allow_export=arguments.allow_export,
        disabled=arguments.no_jev,
        effects=arguments.effects,
        observer=HISTORY,
    )
    return results.report_for(annotation, details=arguments.details)
