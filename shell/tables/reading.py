"""Reads a table as often as needed, a row at a time. It is checked whole when it is opened."""

import csv
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.gate.freshness import SOURCE_CHANGED
from core.reasons import Refusal, bad_input, require
from core.settings import Settings
from core.tables.layout import HEADER_LINES, Layout, find_layout, format_of, match_columns
from core.tables.rows import Row, Rows, csv_rows, jsonl_rows, survey
from shell.storage.input_files import read_source

# Of a line, and of a CSV cell. Only the columns that are sent need to fit in a request.
MOST_CHARACTERS: Final = 8 * limits.KIB * limits.KIB

_Stamp = tuple[int, int, int]


class TableChangedError(Exception):
    """The file was sound when it was opened, and can no longer be read as it was."""


class _LongLineError(Exception):
    """Unwinds a reader. It never leaves this module."""


class Table(Struct, frozen=True, kw_only=True):
    path: str
    # None for JSONL.
    layout: Layout | None
    has_bom: bool
    columns: tuple[str, ...]
    # The file's own spelling of the columns that were asked for.
    selected: tuple[str, ...]
    count: int
    digest: str
    stamp: _Stamp

    def rows(self) -> Iterator[Row]:
        """Raises TableChangedError. Whoever acts on a row also calls `check_unchanged`."""
        for row in _rows(self.path, self.layout):
            match row:
                case Success(found):
                    yield found
                case _:
                    raise TableChangedError
        if self.stamp != _stamp(self.path):
            raise TableChangedError

    def check_unchanged(self) -> Result[None, Refusal]:
        return require(self.stamp == _stamp(self.path), SOURCE_CHANGED)


def open_table(path: str, wanted: Sequence[str], settings: Settings) -> Result[Table, Refusal]:
    """Call it with a grant's settings, or for a preview. A secret source is never opened."""
    stamp = _stamp(path)
    return Result.do(
        Table(
            path=path,
            layout=layout,
            has_bom=has_bom,
            columns=found.columns,
            selected=selected,
            count=found.count,
            digest=found.digest,
            stamp=stamp,
        )
        for _ in _check_readable(path, settings)
        for kind in format_of(path, "input")
        for has_bom, layout in _read_top(path, wanted if kind == "csv" else None)
        # A mistyped name is refused before the whole of a long file is read.
        for _ in (match_columns(wanted, layout.header) if layout else Success(()))
        for found in survey(_rows(path, layout), layout.header if layout else ())
        for _ in require(found.count, Refusal("invalid_input", "The input has no rows."))
        for selected in match_columns(wanted, found.columns)
    )


def _check_readable(path: str, settings: Settings) -> Result[object, Refusal]:
    """With no room for even a byte, every check of a source is made and nothing is read."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        return bad_input("The input is read more than once, so it must be a file and not a pipe.")
    return read_source(path, settings, limit=0).lash(
        lambda why: Success(b"") if why.reason == "input_too_large" else Failure(_of_the_input(why))
    )


def _of_the_input(why: Refusal) -> Refusal:
    """The command names several files, so the message must say which."""
    return replace(why, detail=why.detail.replace("The file", "The input file", 1))


def _read_top(
    path: str, wanted: Sequence[str] | None
) -> Result[tuple[bool, Layout | None], Refusal]:
    # The default is 128 KiB, and there is only this one setting for the process.
    csv.field_size_limit(MOST_CHARACTERS)
    try:
        with open(path, "rb") as file:
            has_bom = file.read(len(BOM_UTF8)) == BOM_UTF8
        if wanted is None:
            return Success((has_bom, None))
        top = [*islice(_lines(path), HEADER_LINES)]
    except (OSError, UnicodeDecodeError, _LongLineError) as error:
        return _unreadable(error)
    return find_layout(top, wanted).map(lambda layout: (has_bom, layout))


def _rows(path: str, layout: Layout | None) -> Rows:
    try:
        yield from csv_rows(_lines(path), layout) if layout else jsonl_rows(_lines(path))
    except (OSError, UnicodeDecodeError, _LongLineError) as error:
        yield _unreadable(error)


def _lines(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(partial(file.readline, MOST_CHARACTERS), ""), 1):
            if len(line) == MOST_CHARACTERS:
                raise _LongLineError(number)
            yield line


def _unreadable(error: Exception) -> Failure[Refusal]:
    match error:
        case OSError():
            return bad_input(f"The input cannot be read: {error.strerror}.")
        case _LongLineError():
            limit = f"{MOST_CHARACTERS:,} characters"
            return bad_input(f"Line {error.args[0]:,} of the input is over the limit of {limit}.")
    return bad_input("The input is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8).")


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return (0, 0, 0)
    return status.st_ino, status.st_size, status.st_mtime_ns
