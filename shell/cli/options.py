"""The options that several commands share, and what they stand for."""

import os
import re
from argparse import ArgumentParser, Namespace, _ActionsContainer
from typing import Any

from core.catalog import CATALOG
from shell.pipeline.observing import HISTORY
from shell.pipeline.sources import Stream
from shell.storage.input_streams import STANDARD_INPUT

CAPABILITY_HELP = "one of " + ", ".join(CATALOG)


class _Named(os.PathLike[str]):
    """A path, without the cost of importing pathlib."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __fspath__(self) -> str:
        return self._path


def source_named(word: str) -> os.PathLike[str] | Stream:
    """The source that a word on the command line names. Nothing is read yet."""
    if word in ("-", "/dev/stdin"):
        return Stream(STANDARD_INPUT)
    # What a shell puts in place of `<(command)`.
    descriptor = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,7})", word)
    return Stream(int(descriptor[1])) if descriptor else _Named(word)


def add_input(
    parser: ArgumentParser, flag: str = "--input", what: str = "the input, as JSON"
) -> None:
    parser.add_argument(
        flag,
        metavar="FILE",
        required=True,
        type=source_named,
        help=f"{what}; use - for standard input",
    )


def add_questions(parser: _ActionsContainer, *, required: bool = False) -> None:
    """Read its value with `shell.pipeline.questions_file.read_questions`."""
    what = "a TOML or JSON file of questions, each under its name"
    parser.add_argument(
        "--questions", metavar="FILE", required=required, type=source_named, help=what
    )


def add_consent(parser: ArgumentParser) -> None:
    parser.add_argument("--allow-export", action="store_true", help="consent to sending this input")
    parser.add_argument("--no-jev", action="store_true", help="turn Jev off for this call")


def add_details(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--details", action="store_true", help="also show how and where the result was made"
    )


def call_options(arguments: Namespace) -> dict[str, Any]:
    """The keywords for a call to the library, from a command that has `add_consent`."""
    return {
        "config": arguments.config,
        "allow_export": arguments.allow_export,
        "disabled": arguments.no_jev,
        "effects": arguments.effects,
        "observer": HISTORY,
    }
