"""The commands, by subject. `shell.cli.main.COMMANDS` says which module holds each.

A command is two functions: `configure` adds its options, and `run` returns what to print. Where a
module holds several commands, they are `configure_NAME` and `run_NAME`.
"""

from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from typing import Any, Final

PARSER_STYLE: Final[dict[str, Any]] = {
    # With a fixed width, argparse does not import shutil and three compression libraries.
    "formatter_class": partial(RawDescriptionHelpFormatter, width=79),
    # `--allow` must not be taken for consent.
    "allow_abbrev": False,
}


def add_common_options(parser: ArgumentParser, *, nested: bool = False) -> None:
    """A `nested` parser leaves alone what was given before its own word."""
    config, as_json = (SUPPRESS,) * 2 if nested else (None, False)
    parser.add_argument("--config", metavar="FILE", default=config, help="the settings file to use")
    parser.add_argument("--json", action="store_true", default=as_json, help="print one JSON line")


def add_actions(parser: ArgumentParser) -> Callable[[str, str], ArgumentParser]:
    """For a command of two words. The result adds one second word, given its name and purpose."""
    actions = parser.add_subparsers(dest="action", required=True)

    def add(name: str, purpose: str) -> ArgumentParser:
        nested = actions.add_parser(name, help=purpose, description=purpose, **PARSER_STYLE)
        add_common_options(nested, nested=True)
        return nested

    return add
