"""Runs the finders that a text calls for, and says which of their finds are certain.

One search for every finder's keywords decides what runs. The keywords are read from the finders'
own tables, so a new name, prefix or rule needs no change here.
"""

import re
from functools import cache
from typing import Final

from ahocorasick_rs import BytesAhoCorasick, Implementation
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
from core.secrets.names import Name
from core.secrets.randomness import SHORTEST, excess_bits, looks_generated
from core.secrets.spans import GENERATED, Span, compiled

# What documentation puts in a value that it made up, and the digits that it spells words with.
_MADE_UP: Final = r"(?i)example|abcdef|123456|([0fx])\1{5}|deadbeef|550e8400-e29b"
_WORDS_IN_LEET: Final = r"(?i)p[a4@][s5$]{2}w|s[e3]cur[e3]|s[e3]cr[e3]t|[a4@]dm[i1]n"
# Names such as `Ed25519PrivateKey` come near the margin that is enough for a possible secret.
_CERTAIN_BITS: Final = 16
_BROKEN_BITS: Final = 8
# Decoration matters only this close to a name.
_NEAR: Final = 240
_SPACE: Final = ord(" ")
_LONGEST_OPTION: Final = 32
_CASELESS: Final = {word for word, _, pattern in places.RULES if pattern.startswith("(?i)")}


class Cues(Struct):
    """What the search for keywords found in one text."""

    names: list[Name] = []
    prefixes: list[tuple[int, str]] = []
    keywords: set[str] = set()


@cache
def _keywords() -> tuple[list[tuple[str, str]], BytesAhoCorasick, re.Pattern[bytes]]:
    # Lowering bytes leaves other scripts as they are.
    spellings = {each for word in names.KEYWORDS for each in (word, word.title(), word.upper())}
    rows = [
        *(("name", word) for word in {each.encode().lower().decode() for each in spellings}),
        *(("prefix", prefix) for prefix in tokens.PREFIXES),
        *(("rule", word) for word in {key_blocks.KEYWORD, *(rule[0] for rule in places.RULES)}),
    ]
    search = BytesAhoCorasick(
        [word.encode().lower() for _, word in rows], implementation=Implementation.DFA
    )
    return rows, search, re.compile(names.REST + b"(" + names.SENTENCE + b")?")


def cues_in(text: str) -> Cues:
    rows, search, rest = _keywords()
    data = text.encode("utf-8", "surrogatepass").lower()
    cues, named = Cues(), []
    for index, start, end in search.find_matches_as_indexes(data, overlapping=True):
        role, word = rows[index]
        if role == "name":
            name = rest.match(data, end)
            # After an option, a plain word is its value.
            if name and (not name[1] or (data[start - 1] != _SPACE and _is_option(data, start))):
                named.append((start, name.start(1) if name[1] else name.end()))
        elif role == "prefix":
            cues.prefixes.append((start, word))
        else:
            cues.keywords.add(word)
    if cues.keywords:
        cues.keywords = {word for word in cues.keywords if word in _CASELESS or word in text}
    if len(data) != len(text) and (named or cues.prefixes):
        at = _offsets(data, {*(n for name in named for n in name), *(n for n, _ in cues.prefixes)})
        named = [(at[start], at[end]) for start, end in named]
        cues.prefixes = [(at[start], prefix) for start, prefix in cues.prefixes]
    if named:
        cues.names = names.find(text, named)
    return cues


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
    cues = cues_in(text)
    known = list(tokens.find(text, cues.prefixes)) if cues.prefixes else []
    if key_blocks.KEYWORD in cues.keywords:
        known += key_blocks.scan(text, is_open=False)[0]
    others = generated.find(text)
    if cues.names or cues.keywords:
        others += by_context(text, cues)
        near = (text[max(start - _NEAR, 0) : end + _NEAR] for start, end, _ in cues.names)
        if cues.keywords or decoration.is_in("\n".join(["", *near])):
            others += decoration.find_under(lambda plain: by_context(plain, cues_in(plain)), text)
    return known, others


def by_context(text: str, cues: Cues) -> list[Span]:
    spans = list(places.find(text, (rule for rule in places.RULES if rule[0] in cues.keywords)))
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
