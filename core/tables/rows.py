"""The rows in the lines of a CSV or JSONL file. Each reader ends at its first failure."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice
from typing import Final, TypeAlias

import msgspec
from msgspec import Struct
from returns.result import Failure, Result, Success

from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.reasons import Refusal, bad_input
from core.tables.layout import Layout, name_columns

# As many as a spreadsheet has.
MOST_COLUMNS: Final = 16_384


class Row(Struct, frozen=True):
    """`number` counts the rows from 1, and `line` is where this one starts in the file."""

    number: int
    line: int
    cells: Mapping[str, Json]

    def select(self, columns: Sequence[str]) -> dict[str, Json]:
        """The state that is sent for this row."""
        return {name: self.cells[name] for name in columns if name in self.cells}

    def is_empty_in(self, columns: Sequence[str]) -> bool:
        cells = map(self.cells.get, columns)
        return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)

    def __repr__(self) -> str:
        return f"Row({self.number})"


Rows: TypeAlias = Iterator[Result[Row, Refusal]]


class Survey(Struct, frozen=True):
    """What one pass over a table found. Two files with the same rows have the same digest."""

    columns: tuple[str, ...]
    count: int
    digest: str


def csv_rows(lines: Iterable[str], layout: Layout) -> Rows:
    body = islice(lines, layout.last_line, None)
    reader = csv.reader(
        body, delimiter=layout.delimiter, skipinitialspace=layout.has_spaces, strict=True
    )
    names, number, line = name_columns(layout.header), 0, layout.last_line + 1
    # A spreadsheet pads its rows with columns that have neither a header nor a value.
    unnamed = [name for name, given in zip(names, layout.header, strict=True) if not given]
    try:
        for values in reader:
            if any(map(str.strip, values[len(names) :])):
                yield bad_input(
                    f"Line {line:,} of the input has {len(values):,} cells, and the header has "
                    f"{len(names):,}. Put quotes around a cell that holds `{layout.delimiter}`."
                )
                return
            if any(map(str.strip, values)):
                number += 1
                cells = dict.fromkeys(names, "") | dict(zip(names, values, strict=False))
                for name in unnamed:
                    if not cells[name]:
                        del cells[name]
                yield Success(Row(number, line, cells))
            line = layout.last_line + reader.line_num + 1
    except csv.Error as error:
        yield bad_input(f"The row at line {line:,} of the input is not CSV: {_explain(error)}.")


def _explain(error: csv.Error) -> str:
    if "limit" in str(error):
        return "a cell is too long, or its closing quote is missing"
    return "a quote is not closed, or one inside a quoted cell is not doubled"


def jsonl_rows(lines: Iterable[str]) -> Rows:
    filled = ((line, text) for line, text in enumerate(lines, 1) if text.strip())
    for number, (line, text) in enumerate(filled, 1):
        match jsondata.parse(text.rstrip()):
            case Success(dict(cells)):
                yield Success(Row(number, line, cells))
            case Failure(refusal):
                cause = refusal.detail.replace("line 1, ", "")
                yield bad_input(f"Line {line:,} of the input cannot be read. {cause}")
                return
            case _:
                yield bad_input(f"Line {line:,} of the input is not a JSON object.")
                return


def survey(rows: Rows, header: Sequence[str] = ()) -> Result[Survey, Refusal]:
    """`header` is a CSV file's. The columns of a JSONL file are the keys of all of its rows."""
    seen, digest, count = dict.fromkeys(filter(None, header)), sha256(), 0
    for each in rows:
        match each:
            case Failure(refusal):
                return Failure(refusal)
            case Success(row):
                count = row.number
                seen.update(dict.fromkeys(row.cells))
                digest.update(_encoded(row))
        if len(seen) > MOST_COLUMNS:
            return bad_input(f"The input has more than {MOST_COLUMNS:,} columns.")
    columns = (name for name in name_columns(header) if name in seen) if header else seen
    return Success(Survey(tuple(columns), count, digest.hexdigest()))


def _encoded(row: Row) -> bytes:
    try:
        return msgspec.json.encode(row.cells)
    except UnicodeEncodeError:
        # A lone surrogate fails its own row, when that is sent.
        return ascii(row.cells).encode()
