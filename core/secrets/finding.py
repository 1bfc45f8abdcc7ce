"""Runs the finders that a text calls for, and says which of their finds are certain.

One search for every finder's keywords decides what runs. The keywords are read from the finders'
own tables, so a new name, prefix or rule needs no change here.
"""

import re
from functools import cache
from itertools import chain
from typing import Final

from msgspec import Struct

from core.secrets import (
    assignments,
    decoration,
    generated,
    headings,
    key_blocks,
    names,
    places,
    tokens,
)
from core.secrets.keywords import Search, search_for
from core.secrets.names import Name
from core.secrets.randomness import SHORTEST, excess_bits, looks_generated
from core.secrets.spans import GENERATED, Span, compiled

# What documentation puts in a value that it made up, and the digits that it spells words with.
_MADE_UP: Final = r"(?i)example|abcdef|123456|([0fx])\1{5}|deadbeef|550e8400-e29b"
_WORDS_IN_LEET: Final = r"(?i)p[a4@][s5$]{2}w|s[e3]cur[e3]|s[e3]cr[e3]t|[a4@]dm[i1]n"
# Names such as `Ed25519PrivateKey` come near the margin that is enough for a possible secret.
_CERTAIN_BITS: Final = 16
_BROKEN_BITS: Final = 8
_SPACE: Final = ord(" ")
_LONGEST_OPTION: Final = 32
_CASELESS: Final = {word for word, _, pattern in places.RULES if pattern.startswith("(?i)")}


class Cues(Struct, frozen=True):
    """What the search for keywords found in one text."""

    names: list[Name]
    prefixes: list[tuple[int, str]]
    keywords: list[tuple[int, str]]


@cache
def _keywords(is_ascii: bool) -> tuple[list[tuple[str, str]], Search, re.Pattern[bytes]]:
    """Those that a text can hold. Most texts are ASCII, and their search is the faster."""
    # Lowering bytes leaves other scripts as they are.
    spellings = {each for word in names.KEYWORDS for each in (word, word.title(), word.upper())}
    rows = [
        *(("name", word) for word in {each.encode().lower().decode() for each in spellings}),
        *(("prefix", prefix) for prefix in tokens.PREFIXES),
        *(("rule", word) for word in {key_blocks.KEYWORD, *(rule[0] for rule in places.RULES)}),
    ]
    rows = [row for row in rows if row[1].isascii() or not is_ascii]
    search = search_for([word.encode().lower() for _, word in rows], overlapping=True)
    return rows, search, re.compile(names.REST + b"(" + names.SENTENCE + b")?")


def cues_in(text: str) -> Cues:
    rows, search, rest = _keywords(text.isascii())
    exact = text.encode("utf-8", "surrogatepass")
    data = exact.lower()
    named: list[tuple[int, int]] = []
    prefixes: list[tuple[int, str]] = []
    keywords: list[tuple[int, str]] = []
    for index, start, end in search(data):
        role, word = rows[index]
        if role == "name":
            name = rest.match(data, end)
            # After an option, a plain word is its value.
            if name and (not name[1] or (data[start - 1] != _SPACE and _is_option(data, start))):
                named.append((start, name.start(1) if name[1] else name.end()))
        elif exact.startswith(word.encode(), start) or word in _CASELESS:
            (prefixes if role == "prefix" else keywords).append((start, word))
    if len(data) != len(text) and (named or prefixes or keywords):
        at = _offsets(data, {*chain(*named), *(start for start, _ in prefixes + keywords)})
        named = [(at[start], at[end]) for start, end in named]
        prefixes = [(at[start], word) for start, word in prefixes]
        keywords = [(at[start], word) for start, word in keywords]
    return Cues(names.find(text, named) if named else [], prefixes, keywords)


def _is_option(data: bytes, at: int) -> bool:
    return data[max(at - _LONGEST_OPTION, 0) : at].rpartition(b" ")[2].startswith(b"-")


def _offsets(data: bytes, wanted: set[int]) -> dict[int, int]:
    """The offset in the text of each of these offsets in its UTF-8."""
    found = {0: 0}
    last = 0
    for offset in sorted(wanted):
        found[offset] = found[last] + len(data[last:offset].decode("utf-8", "surrogatepass"))
        last = offset
    return found


def find(text: str) -> tuple[list[Span], list[Span]]:
    """The tokens and keys that their format gives away, and everything else that may be secret."""
    cues, others = cues_in(text), generated.find(text)
    known = list(tokens.find(text, cues.prefixes)) if cues.prefixes else []
    if cues.names or cues.keywords:
        if any(word == key_blocks.KEYWORD for _, word in cues.keywords):
            known += key_blocks.scan(text, is_open=False)[0]
        others += by_context(text, cues)
        around = [*(end for _, end, _ in cues.names), *(start for start, _ in cues.keywords)]
        others += decoration.find_under(_by_context_alone, text, around)
    return known, others


def _by_context_alone(text: str) -> list[Span]:
    return by_context(text, cues_in(text))


def by_context(text: str, cues: Cues) -> list[Span]:
    words = {word for _, word in cues.keywords}
    rules = [rule for rule in places.RULES if rule[0] in words] if words else []
    spans = list(places.find(text, rules))
    if cues.names:
        spans += places.find_named(text, cues.names)
        spans += assignments.find(text, cues.names)
        spans += headings.find(text, cues.names)
        if "Secret" in text:
            spans += headings.find_in_manifests(text)
    return spans


def is_certain(value: str, kind: str) -> bool:
    """Whether a find that has no vendor's format is both named and generated."""
    if kind == GENERATED or len(value) < SHORTEST or compiled(_MADE_UP).search(value):
        return False
    if len(value) < 2 * SHORTEST and compiled(_WORDS_IN_LEET).search(value):
        return False
    pieces = (value[start:end] for start, end, _ in generated.find(value))
    return compiled(generated.HASH).search(value) is not None or any(
        looks_generated(piece)
        and excess_bits(piece) >= _CERTAIN_BITS + (0 if piece.isalnum() else _BROKEN_BITS)
        for piece in (value, *pieces)
    )
