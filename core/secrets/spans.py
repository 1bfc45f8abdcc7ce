"""What a finder reports. Patterns are compiled on first use: a hook is a new process each time."""

import re
from functools import cache
from typing import Final, TypeAlias

# Start, end and kind.
Span: TypeAlias = tuple[int, int, str]

# The kind of a string that only its look gives away.
GENERATED: Final = "generated"
# What finders see in place of each character of a placeholder, which reads as `name:value`.
BLANK: Final = "\x1a"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def any_of(*patterns: str) -> str:
    return "|".join(patterns)


def words(table: str) -> frozenset[str]:
    return frozenset(table.split())
