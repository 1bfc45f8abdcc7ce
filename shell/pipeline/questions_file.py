"""Reads the file that `--questions` names. It is sent, so it is read as any other input is."""

import os
from functools import partial
from typing import Any

from returns.result import Result

from core.capabilities.questions_file import in_the_file, parse_questions
from core.reasons import Refusal
from core.settings import Settings
from shell.pipeline.sources import Stream, read_bytes
from shell.storage.input_files import read_source


def read_questions(
    source: os.PathLike[str] | Stream, settings: Settings
) -> Result[dict[str, Any], Refusal]:
    """The `questions` of `judge`, checked. A file is JSON, unless its name ends in .toml."""
    is_toml = isinstance(source, os.PathLike) and os.fspath(source).lower().endswith(".toml")
    raw = read_bytes(source, partial(read_source, settings=settings))
    return raw.bind(partial(parse_questions, is_toml=is_toml)).alt(in_the_file)
