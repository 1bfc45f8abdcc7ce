"""Text is also searched as it was before it was escaped, coloured, numbered or put in a diff.

The plain text is only looked at. What is found there is masked where it stands in the original.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Final, TypeAlias

from core.secrets.spans import Span, any_of, compiled

_ESCAPE: Final = r"""\\(?:u[0-9a-fA-F]{4}|[nrt"'/\\])"""
_ESCAPED: Final = {"n": "\n", "r": "\r", "t": "\t"}
# The quote before a JSON string is where that string's first line starts.
_STRING_START: Final = r'"(?:(?<=":")|(?<=": ")|(?<=\[")|(?<=\A\n"))'
_COLOUR: Final = r"\x1b\[[\d;]{0,12}[mK]"
_PATH: Final = r"(?![\d-])[\w./-]{1,200}"
_PREFIX: Final = any_of(
    r" {0,8}+\d{1,7}+(?:[\t\u2192]|[:-](?!\d)| ?[|\u2502] ?)",
    # What grep writes before a match, and before a line near one.
    rf"{_PATH}+:\d{{1,7}}+:|{_PATH}?-\d{{1,7}}+-",
    rf"(?=[\w/-]{{0,200}}+\.){_PATH}+(?::|(?<=-)(?= ))",
    # A diff's signs, and a quotation's.
    r"[+]|-(?![ -])|-(?=- |  )|[<>] | (?! )",
)
# Starts at the line break, which the engine finds far faster than the start of a line.
_MARGIN: Final = rf"\n(?!\n| {{2,}}+\D)(?>(?:{_PREFIX}){{1,3}})"
# Decoration matters only this close to a name or a keyword.
_NEAR: Final = 320


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if code[1:] else _ESCAPED.get(code, code)


# A pattern, and the one character or none that stands for each match. Outermost first.
_Layer: TypeAlias = tuple[str, Callable[[re.Match[str]], str] | str]
_LAYERS: Final[tuple[_Layer, ...]] = (
    (_ESCAPE, _unescaped),
    (_ESCAPE, _unescaped),
    (_STRING_START, "\n"),
    (_COLOUR, ""),
    (_MARGIN, "\n"),
)


def find_under(find: Callable[[str], list[Span]], text: str, cues: list[int]) -> list[Span]:
    """What `find` finds under each layer of decoration that `text` has near one of `cues`."""
    text, near, read_to = "\n" + text, [], 0
    for at in sorted(cues):
        near.append(text[max(at - _NEAR, read_to) : at + _NEAR])
        read_to = at + _NEAR
    below = _find_below(find, text, _layers_of("".join(near)))
    return [(start - 1, end - 1, kind) for start, end, kind in below]


def _layers_of(text: str) -> list[_Layer]:
    layers = []
    for pattern, plainly in _LAYERS:
        text, cuts = compiled(pattern).subn(plainly, text)
        if cuts:
            layers.append((pattern, plainly))
    return layers


def _find_below(find: Callable[[str], list[Span]], text: str, layers: list[_Layer]) -> list[Span]:
    if not layers:
        return []
    pattern, plainly = layers[0]
    plain = compiled(pattern).sub(plainly, text)
    spans = find(plain) + _find_below(find, plain, layers[1:])
    return _put_back(spans, text, pattern, kept=1 if plainly else 0) if spans else []


def _put_back(spans: list[Span], text: str, pattern: str, kept: int) -> list[Span]:
    """Move spans to their places in `text`, each of whose matches was cut to length `kept`."""
    places: list[int] = []
    removed = [0]
    for cut in compiled(pattern).finditer(text):
        removed.append(removed[-1] + len(cut[0]) - kept)
        places.append(cut.end() - removed[-1])
    return [
        (
            start + removed[bisect_right(places, start)],
            end + removed[bisect_right(places, end - 1 + kept)],
            kind,
        )
        for start, end, kind in spans
    ]
