"""The options of the commands that send a table's rows."""

import csv
from argparse import ArgumentParser, Namespace

from returns.result import Result

from core.reasons import Refusal
from core.tables.pacing import DEFAULT_CONCURRENCY, DEFAULT_RATE, Limits


def add_columns(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "--columns",
        metavar="A,B",
        required=required,
        type=_names,
        help='send only these columns; put a name that has a comma in "quotes"',
    )


def _names(listed: str) -> list[str]:
    try:
        names = [name.strip() for name in next(csv.reader([listed], skipinitialspace=True))]
    except csv.Error:
        names = []
    return [*filter(None, names)] or [listed]


def add_limits(parser: ArgumentParser, concurrency: int = DEFAULT_CONCURRENCY) -> None:
    parser.add_argument(
        "--max-cost",
        metavar="USD",
        type=float,
        help="stop before this run costs more than this many US dollars",
    )
    parser.add_argument(
        "--rate",
        metavar="N",
        type=int,
        default=DEFAULT_RATE,
        help=f"send at most N requests in any minute (default {DEFAULT_RATE:,})",
    )
    parser.add_argument(
        "--concurrency",
        metavar="N",
        type=int,
        default=concurrency,
        help=f"send at most N requests at once (default {concurrency})",
    )


def limits_of(arguments: Namespace) -> Result[Limits, Refusal]:
    given = {name: getattr(arguments, name) for name in Limits.__struct_fields__}
    return Limits(**given).checked()
