"""`cache clear`: make the guards ask again."""

from argparse import ArgumentParser, Namespace

from returns.result import Failure

from shell.cli import history_view
from shell.cli.outcome import Outcome, Report
from shell.storage import cache


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["clear"], help="forget every cached answer")


def run(arguments: Namespace) -> Outcome:
    cleared = cache.clear()
    if isinstance(cleared, Failure):
        return history_view.store_problem(cleared.failure())
    removed = cleared.unwrap()
    message = f"The cache is empty. Answers removed: {removed:,}."
    return Report({"removed": removed}, lambda screen: screen.line(message))
