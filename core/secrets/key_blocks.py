"""Private keys. Only the base64 between the markers is masked, so a command there stays visible."""

import re
from collections.abc import Iterator
from typing import Final

from core.secrets.commands import is_program
from core.secrets.spans import Span, compiled

_MARKER: Final = r"--[- ](?:(?P<begin>BEGIN)|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
# The first branch steps over an escaped line break, whose letter is no part of the key.
_RUN: Final = r"\\[nrt]|(?P<run>(?>(?:[A-Za-z0-9+/]++|\\/)+)={0,2})"
_BLANK: Final = r"(?>(?:\s|\\{1,4}[nrt])*)"
# Quotes, diff signs, comment signs, file names and line numbers.
_DECORATION: Final = (
    r"""(?>(?:\\{1,4}[nrt]|b(?=["'])|[\w./-]{1,120}+:|[\s\d"'\\+,.:=>#*/|\u2192\u2502-])*)"""
)
_LINE_END: Final = r"""[ \t]{0,8}+(?:[\r\n"'\\]|---|\Z)"""
_FULL_LINE: Final = 40
_LONGEST_DECORATION: Final = 160
KEYWORD: Final = "PRIVATE KEY"


def scan(text: str, *, is_open: bool) -> tuple[list[Span], bool]:
    """The key material in `text`, and whether it ends inside a block."""
    spans: list[Span] = []
    start = 0
    for marker in compiled(_MARKER).finditer(text):
        # An end with no beginning is the tail of a key whose head was cut off.
        if is_open or not marker["begin"]:
            spans += _material(text, start, marker.start())
        start, is_open = marker.end(), bool(marker["begin"])
    if is_open:
        last = _material(text, start, len(text))
        spans += last
        # A sentence that only names the marker opens nothing.
        is_open = bool(last) or start == 0 or bool(compiled(_LINE_END).match(text, start))
    return spans, is_open


def _material(text: str, start: int, end: int) -> list[Span]:
    """One span for each stretch of lines with only blank space between them."""
    spans: list[Span] = []
    for line in _key_lines(text, start, end):
        if spans and compiled(_BLANK).fullmatch(text, spans[-1][1], line.start()):
            spans[-1] = spans[-1][0], line.end(), "private_key"
        else:
            spans.append((*line.span(), "private_key"))
    return spans


def _key_lines(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    previous = start
    for found in compiled(_RUN).finditer(text, start, end):
        run = found["run"]
        if run is None or run.strip("+/").isdigit() or len(run) < 3:
            continue
        if (len(run) >= _FULL_LINE and _is_noisy(run) and _has_capital(run)) or (
            _continues(text, previous, found) and _is_short_line(run)
        ):
            previous = found.end()
            yield found


def _continues(text: str, previous: int, found: re.Match[str]) -> bool:
    """Whether the run ends its line and comes straight after the key's last line or marker."""
    return (
        found.start() - previous <= _LONGEST_DECORATION
        and compiled(_LINE_END).match(text, found.end()) is not None
        and (
            found[0].endswith("=")
            or compiled(_DECORATION).fullmatch(text, previous, found.start()) is not None
        )
    )


def _is_short_line(run: str) -> bool:
    if is_program(run) or not run.strip("xX"):
        return False
    return _is_noisy(run) or run.endswith("=") or (len(run) >= 24 and "/" not in run)


def _is_noisy(run: str) -> bool:
    """Words and paths are mostly small letters. In base64, fewer than half are."""
    return sum(map(str.islower, run)) <= 0.7 * len(run) and not run.istitle()


def _has_capital(run: str) -> bool:
    """A commit hash has none."""
    return not run.islower()
