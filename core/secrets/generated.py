"""Finds generated strings in any text, with no help from a name. Bare hashes and UUIDs are not."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, product
from typing import Final

from core.secrets.commands import outside_code
from core.secrets.keywords import Search, search_for
from core.secrets.randomness import (
    JUDGED_LENGTH,
    SHORTEST,
    VERSION,
    class_of,
    is_jumble,
    is_plain,
    is_word,
    looks_generated,
    written_bits,
)
from core.secrets.spans import GENERATED, Span, any_of, compiled

_UUID: Final = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
HASH: Final = rf"(?<![^\W_])(?:{_UUID}|(?:0x)?(?=\d*+[a-fA-F])[0-9a-fA-F]{{16,}}+)(?![^\W_])"
# Hex after a short word that does not name a kind of hash, as vendors write their keys.
_PREFIXED_HEX: Final = (
    r"(?<![^\W_])(?!(?i:sha|md5|blake|hash|commit|rev|digest|trace|g[0-9a-f]{7}))"
    r"(?:[A-Za-z][A-Za-z0-9]{0,11}+[_-]|[a-zA-Z]{1,7}[g-zG-Z])[0-9a-fA-F]{32,}+(?![^\W_])"
)
# What looks random and is not.
_KNOWN: Final = any_of(
    # Escapes, colours and tags.
    r"\\+(?:u001b\[[\d;]*+m|[ux][0-9a-fA-F]{2,4}|U[0-9a-fA-F]{8}|[nrt])|%[0-9A-F]{2}",
    r"\[[\d;]*+[mK]|</?[a-z]{1,8}+>",
    # The first field of a query. The later ones read as code.
    r"\?[a-z]{3,8}+=",
    # The names that Python's tempfile and mktemp give.
    r"(?<=/)tmp(?:[a-z0-9_]{8}|\.[A-Za-z0-9]{10})(?!\w)",
    # Hashes, numbers in hex, dates and versions.
    rf"(?:{_UUID}|g?[0-9a-f]{{7,}}+|[0-9A-F]{{7,}}+|0[xX][0-9a-fA-F]++[uUlL]*+"
    rf"|\d{{8}}T\d++Z?|\d{{4}}-\d\d-\d\d|{VERSION})(?![^\W_])",
)
_LIKE_A_WORD: Final = r"(?:(?:[A-Z]?[a-z]{2,12}+){1,4}|[A-Z]{3,12}+)(?![^\W_])"
# A generated string starts and ends between two of these.
_UNIT: Final = rf"({_KNOWN})|({_LIKE_A_WORD})|[^\W_]++(?:==?(?![\w=]))?|."
_KNOWN_BITS: Final = 2
_WORD_BONUS: Final = 9
# What the smallest alphabet needs, so that a doubtful end of a generated string is part of it.
_RANDOM_BITS: Final = 4.7
# Symbols cut a string into short units, each of which could pass for writing.
_SYMBOL_LEEWAY: Final = 0.7
# The bits that it costs to start or end one: beside a delimiter, and beside any other character.
_DELIMITERS: Final = " \"'`=:,;|()[]{}<>./\\&?@*"
_CLEAN_EDGE: Final = 4
_RAGGED_EDGE: Final = 12
_WORD: Final = f"[!-~]{{{SHORTEST},}}+"
_TOKEN: Final = r"[\w+/-]{12,}+={0,2}"
_ESCAPES: Final = r"""\\++[nrt"]\d*+"""
_LONGEST_GAP: Final = 5
_LONG_RUN: Final = b"w" * 16


def _outline_of(character: str) -> str:
    """The class, except that hex is set apart, and a closing bracket is as rare as a symbol."""
    if not "!" <= character <= "~":
        return " "
    apart = {"h": "abcdef", ",": "?\\", "!": ")]}"}
    return next((name for name, each in apart.items() if character in each), class_of(character))


def _is_cue(triple: str) -> bool:
    classes = triple.replace("h", "a")
    is_hex = set(triple) == {"h", "0"}
    return not is_hex and (is_jumble(classes) or classes in ("0aa", "!aa", "0AA", "!AA"))


@cache
def _cues() -> tuple[bytes, bytes, Search]:
    characters = list(map(chr, range(256)))
    outline = "".join(map(_outline_of, characters))
    runs = "".join("w" if each in "ahA0" else " " for each in outline)
    # None starts with a small letter, so that the search can skip over most of a text.
    triples = map("".join, product("A0!", "ahA0!", "ahA0!"))
    cues = [each.encode() for each in triples if _is_cue(each)]
    return outline.encode(), runs.encode(), search_for(cues, overlapping=False)


def _candidates(text: str) -> list[tuple[int, int]]:
    """The words that hold a long run of letters and digits, or a jumble of classes."""
    to_outline, to_runs, cues = _cues()
    # One byte for each character, so that offsets hold. "replace" would join words with a `?`.
    data = text.encode("latin-1", "replace") + b" "
    outline, runs = data.translate(to_outline), data.translate(to_runs)
    places = [at for _, at, _ in cues(outline)]
    at = 0
    while (at := runs.find(_LONG_RUN, at)) >= 0:
        places.append(at)
        at = outline.find(b" ", at)
    found: list[tuple[int, int]] = []
    end = 0
    for at in sorted(places):
        if at >= end:
            start, end = outline.rfind(b" ", 0, at) + 1, outline.find(b" ", at)
            if end - start >= SHORTEST and not is_plain(text[start:end]):
                found.append((start, end))
    return found


def find(text: str) -> list[Span]:
    return [
        (word.start() + start, word.start() + end, GENERATED)
        for left, right in _candidates(text)
        for word in compiled(_WORD).finditer(text, left, right)
        for start, end in _find_in_word(word[0], _closing_at(text, word))
    ]


def _closing_at(text: str, word: re.Match[str]) -> int:
    """Where in `word` a substitution ends that an earlier word opened, or 0."""
    before = text[max(word.start() - JUDGED_LENGTH, 0) : word.start()]
    return word[0].find(")") + 1 if before.rfind("$(") > before.rfind(")") else 0


def _find_in_word(word: str, closing: int) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in compiled(_PREFIXED_HEX).finditer(word))
    # The end of a command is judged apart from whatever is joined to it.
    halves = ((0, max(closing - 1, 0)), (closing, len(word)))
    for offset, limit in ((a + x, a + y) for a, b in halves for x, y in outside_code(word[a:b])):
        if limit - offset >= SHORTEST:
            for start, end in _random_stretches(word[offset:limit]):
                yield from _generated_in(word, offset + start, offset + end)


def _random_stretches(word: str) -> list[tuple[int, int]]:
    """The cheapest way to read `word` as writing and random text by turns (Viterbi's algorithm)."""
    totals, padded = [0, *accumulate(written_bits(word))], f" {word} "
    has_symbols = compiled(r"[!@#$%^&*~].*[!@#$%^&*~]").search(word[:JUDGED_LENGTH])
    random_bits = _RANDOM_BITS - (_SYMBOL_LEEWAY if has_symbols else 0)
    stretches: list[tuple[int, int]] = []
    # What reading the last units as random saves, and where that would best start and end.
    saving, start, best, end = float("-inf"), 0, 0.0, 0
    for unit in compiled(_UNIT).finditer(word):
        left, right = unit.span()
        opening = -_edge_bits(padded[left], word[left])
        if saving < best + opening:
            if best:
                stretches.append((start, end))
            saving, start, best = opening, left, 0.0
        bits = _KNOWN_BITS * (right - left) if unit[1] else totals[right] - totals[left]
        bonus = _WORD_BONUS if unit[2] and is_word(unit[2], bits) else 0
        saving += bits - random_bits * (right - left) - bonus
        if (closed := saving - _edge_bits(padded[right + 1], word[right - 1])) > best:
            best, end = closed, right
    return [*stretches, (start, end)] if best else stretches


@cache
def _edge_bits(outside: str, inside: str) -> int:
    is_clean = outside in _DELIMITERS and (inside == "=" or inside not in _DELIMITERS)
    return _CLEAN_EDGE if is_clean else _RAGGED_EDGE


def _generated_in(word: str, start: int, end: int) -> list[tuple[int, int]]:
    """A stretch whole, or else its tokens if the rest is syntax, as in `a:TOKEN,TOKEN`."""
    plain = compiled(_TOKEN).finditer(word, start, end)
    tokens = [found.span() for found in plain if looks_generated(found[0])]
    edges = [start, *(edge for token in tokens for edge in token), end]
    between = (word[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
    gaps = (len(compiled(_ESCAPES).sub("", each)) for each in between)
    is_whole = max(gaps) > _LONGEST_GAP and looks_generated(
        compiled(_ESCAPES).sub("_", word[start:end])
    )
    return [(start, end)] if is_whole else tokens


def is_in(value: str) -> bool:
    """Whether a value that a secret's name governs holds a generated string, a hash or a UUID."""
    return len(value) >= SHORTEST and (
        compiled(HASH).search(value) is not None or looks_generated(value) or bool(find(value))
    )
