"""Takes out the lines that a search or a diff quotes from a secret source."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Final

_LEFT_OUT: Final = "(lines of a file of secrets are withheld)"
_LONGEST_NAME: Final = 1024
# Each line is searched for each name. With more of them, nothing is kept.
_MOST_NAMES: Final = 64
# A structured result gives its first line after its other fields.
_FIELD: Final = r'\A[\[{].*?"(?:content|text)": "'
# A match starts with its file, as in `a.py:3:`. git may put a revision first.
_MATCH: Final = r"(?:[A-Za-z]:(?=[/\\]))?([^:]+):(?:([^:\s]+):)?"
_NUMBERED_CONTEXT: Final = r"(.+?)-\d+-"
_DIFF_HEADER: Final = r"diff -|Index: "
# Lines that belong to the file named above them: a diff's, and those under a search's heading.
_IN_DIFF: Final = r"[-+ @\\]|index |(?:new|deleted|old) |similarity |rename |=|\Z"
_UNDER_HEADING: Final = r"\d+[-:]|--\Z"
_COLOUR: Final = r"\x1b\[[\d;]*[mK]"


def without_secret_lines(text: str, is_secret: Callable[[str], bool]) -> str:
    is_secret = cache(is_secret)
    lines = text.split("\n")
    starts = [
        re.sub(f"{_FIELD}|{_COLOUR}", "", line)[:_LONGEST_NAME].rstrip("\r") for line in lines
    ]
    # A line of context starts with the name and a dash, which only a match can tell from a name.
    named = {name for start in starts for name in _names_in(start) if is_secret(name)}
    if len(named) > _MOST_NAMES:
        return _LEFT_OUT
    prefixes = tuple(name + sign for name in named for sign in ":-")
    kept: list[str] = []
    section = None
    for line, start in zip(lines, starts, strict=True):
        is_inside = section and re.match(section, start)
        if not is_inside:
            section = _section_opened(start, is_secret)
        if not (is_inside or any(prefix in start for prefix in prefixes)):
            kept.append(line)
        elif kept[-1:] != [_LEFT_OUT]:
            kept.append(_LEFT_OUT)
    return "\n".join(kept)


def _names_in(line: str) -> Iterator[str]:
    for form in (_MATCH, _NUMBERED_CONTEXT):
        if found := re.match(form, line):
            yield from filter(None, found.groups())


def _section_opened(line: str, is_secret: Callable[[str], bool]) -> str | None:
    """The form of the lines that follow, if this one says that they are a secret source's."""
    if re.match(_DIFF_HEADER, line):
        return _IN_DIFF if any(is_secret(each.strip('"')) for each in line.split()[1:]) else None
    return _UNDER_HEADING if re.fullmatch(r"[^\s:]+", line) and is_secret(line) else None
