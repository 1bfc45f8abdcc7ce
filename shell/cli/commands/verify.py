"""`verify`: whether a saved annotation is current or historical."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from core.results.verification import MISMATCHES, Verification
from shell.api.verify import verify
from shell.cli import options
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Report, problem_for

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser, "--annotation", "the annotation, or the output of --json")
    options.add_input(parser)


def run(arguments: Namespace) -> Outcome:
    found = verify(arguments.annotation, arguments.input, config=arguments.config)
    if found.refusal:
        return problem_for(found.refusal)
    return Report(
        found.to_dict(), lambda screen: _show(screen, found), 0 if found else EXIT_FLAGGED
    )


def _show(screen: "Screen", found: Verification) -> None:
    if found.current:
        screen.line(("Jev advisory | current | not proof or approval", "good"))
        screen.line("It matches this input, the rubric, the model and what is enabled.", indent=2)
        screen.line("That shows correspondence, not that it is true or came from Jev.", indent=2)
        return
    screen.line(("Jev advisory | historical | do not act on it", "caution"))
    for check in found.mismatches:
        screen.line(MISMATCHES[check], indent=2)
