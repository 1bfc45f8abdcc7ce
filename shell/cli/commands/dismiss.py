"""`dismiss`: mark a result as not useful. It is only counted, and lifts no verdict."""

from argparse import ArgumentParser, Namespace

from returns.result import Failure

from core.history.record import describe
from shell.cli import history_view
from shell.cli.outcome import Outcome, Problem, Report
from shell.storage import history


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", type=int, help="a number that `history` shows")


def run(arguments: Namespace) -> Outcome:
    dismissed = history.dismiss(arguments.id)
    if isinstance(dismissed, Failure):
        return history_view.store_problem(dismissed.failure())
    entry = dismissed.unwrap()
    if entry is None:
        message = f"The history has no call {arguments.id}. `anvil-jev history` lists them."
        return Problem("invalid_input", message)
    return Report(history_view.entry_data(entry), lambda screen: screen.line(describe(entry)))
