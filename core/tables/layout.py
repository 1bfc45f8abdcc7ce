"""Finds a table's header and the columns that the user named, however a spreadsheet saved it."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core.parsing.phrases import first_few, shortened
from core.reasons import Refusal, bad_input, collect

Format = Literal["csv", "jsonl"]

# The header must be within this many lines of the top.
HEADER_LINES: Final = 100
_FORMATS: Final[dict[str, Format]] = {
    "csv": "csv",
    "tsv": "csv",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
}
_DELIMITERS: Final = ",;\t|"
# A file of one column has no delimiter, so a spreadsheet may leave its commas unquoted.
_NO_DELIMITER: Final = "\x1f"
_MOST_LISTED: Final = 20


class Layout(Struct, frozen=True):
    """Of a CSV file. The header's cells are on the lines from `first_line` to `last_line`."""

    delimiter: str
    has_spaces: bool
    first_line: int
    last_line: int
    header: tuple[str, ...]


def format_of(path: str, role: str) -> Result[Format, Refusal]:
    found = _FORMATS.get(path.rpartition(".")[2].lower())
    if found is None:
        return bad_input(
            f"The name of the {role} must end in .csv or .jsonl. "
            "A spreadsheet saves the first as CSV UTF-8."
        )
    return Success(found)


def fold(name: str) -> str:
    """Names that differ only in letter case or spacing are the same to a reader."""
    return " ".join(name.casefold().split())


def find_layout(lines: Sequence[str], wanted: Sequence[str]) -> Result[Layout, Refusal]:
    """The header is the first row with every wanted name, and has only titles above it."""
    names = set(map(fold, wanted))
    candidates = [each for delimiter in _DELIMITERS for each in _headers(lines, delimiter)]
    if not candidates:
        return bad_input("The input is empty.")
    matching = [each for each in candidates if names <= set(map(fold, each.header))]
    # A row of one cell may be a title that happens to be a column's name.
    if wide := [each for each in matching if _filled(each.header) > 1]:
        return Success(min(wide, key=lambda each: (each.first_line, -len(each.header))))
    if matching:
        first = min(matching, key=lambda each: (each.first_line, -len(each.header)))
        return Success(first if len(first.header) > 1 else replace(first, delimiter=_NO_DELIMITER))
    # Whoever matches the columns against it can say which is missing.
    return Success(max(candidates, key=lambda each: (_filled(each.header), -each.first_line)))


def _headers(lines: Sequence[str], delimiter: str) -> Iterator[Layout]:
    """Each row that is wider than all above it, or is set off from them by an empty row."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    widest, last_line, is_set_off = 0, 0, True
    # The last of these lines may end inside a cell.
    with suppress(csv.Error):
        for cells in reader:
            first_line, last_line, width = last_line + 1, reader.line_num, _filled(cells)
            if width and (is_set_off or width > widest or widest == 1):
                spaced = re.search(f"{re.escape(delimiter)} ", lines[first_line - 1]) is not None
                header = tuple(cell.strip() for cell in cells)
                yield Layout(delimiter, spaced, first_line, last_line, header)
            widest, is_set_off = max(widest, width), not width


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def name_columns(header: Sequence[str]) -> tuple[str, ...]:
    """A name of its own for each column, also for one whose header is empty or repeated."""
    names: dict[str, None] = {}
    given = set(header)
    for position, cell in enumerate(header, 1):
        name = cell
        while not name or name in names or (name != cell and name in given):
            name = f"{name or 'column'}_{position}"
        names[name] = None
    return tuple(names)


def match_columns(wanted: Sequence[str], header: Sequence[str]) -> Result[tuple[str, ...], Refusal]:
    """The file's own spelling of each wanted name."""

    def match(name: str) -> Result[str, Refusal]:
        alike = [each for each in header if fold(each) == fold(name)]
        found = [each for each in alike if each == name.strip()] or alike
        if len(found) > 1:
            return bad_input(f"The input has {len(found)} columns named `{name}`. Rename one.")
        if not found:
            return bad_input(f"The input has no column `{name}`. It has {_listed(header)}.")
        return Success(found[0])

    return collect(map(match, wanted)).map(lambda names: tuple(dict.fromkeys(names)))


def _listed(header: Sequence[str]) -> str:
    return first_few([f"`{shortened(name)}`" for name in header if name], _MOST_LISTED) or "none"
