"""A transcript's lines as rows."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from core.parsing import jsondata

Row = TypeVar("Row")


def rows(lines: Iterable[bytes], shape: type[Row]) -> Iterator[Row]:
    """The lines that are of this shape. A transcript has many other kinds, and may be mid-write."""
    for line in lines:
        row = jsondata.parse(line.decode("utf-8", "replace")).value_or(None)
        try:
            yield msgspec.convert(row, shape)
        except (msgspec.ValidationError, UnicodeError):
            continue
