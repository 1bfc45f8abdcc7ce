"""Whether a string was generated: whether it is likelier as random characters than as writing.

Each side is a cost in bits. Writing is cheap where letters pair as they do in words, and dear where
small letters, capitals, digits and symbols take turns. Random text costs the same throughout.
"""

from functools import cache
from itertools import pairwise
from math import log2
from operator import add
from string import ascii_lowercase
from typing import Final

from core.secrets.spans import any_of, compiled

# For each letter, the bits that each of a to z costs after it, in hexadecimal. Counted over the
# words of Python's standard library, each weighted by the square root of its frequency.
_LETTER_BITS: Final = """
    754487595b6343b5b34366776a 3656388945936746b446398a48 396737935b4477279463589b7b
    4775267928958747a54658987a 474365687b845375733486647a 487643792bb4773794554a8a6b
    577728543ba46457b436478ba8 298729a93b867738b5645a9b7b 5645555b9b845245a543a6b6b6
    3b6828bb4b68bb25b6572bbb7b 476617563a8495668636674b7a 3775269a3b938737b855589b4b
    258628aa4b865833b8565a9b7b 484335384a6686479843569b7b 6644866a6b644254b3444657aa
    397637964b838834a354588b5b 778789b889b6b567b65b1b8bbb 385527593b665537b544678a5b
    585727743a666754874248796b 386727a43b867746b345587958 5456456b5b934364b3439bbabb
    287a17993bb97758b7788a89bb 387537942b95743793468978bb 453535873b955863a762889568
    665646784bb54452b533765877 4b9716b63bb77747b8768b9b77
""".split()  # noqa: SIM905
# Small letters, capitals, digits, what joins words, common punctuation, what closes, rare symbols.
_CLASSES: Final = "aA0-,)!"
# The bits for a character of the column's class after one of the row's.
_CLASS_BITS: Final = (
    (0, 8, 9, 4, 5, 5, 11),
    (1, 0, 8, 4, 7, 7, 11),
    (9, 9, 4, 5, 5, 5, 10),
    (5, 6, 6, 5, 8, 8, 10),
    (5, 7, 6, 7, 5, 5, 8),
    (13, 13, 13, 5, 4, 3, 9),
    (7, 8, 8, 8, 8, 8, 7),
)
_JUMBLE_BITS: Final = 3
# How many bits dearer as writing a string must be. Short pieces are what dense code is made of.
_MARGIN: Final = 11
_BROKEN_MARGIN: Final = 16
# Writing this long is far below zero, so it needs little margin.
_LONG: Final = 22
_LONG_MARGIN: Final = 2
_PATTERN: Final = any_of(
    r"a-[zf]0|a-[zf]A|[a0A]-[z9Z]\]|\(\?P<|\\u00|\\[sdw][*+]\W",  # A regular expression.
    r"\w##\w+##|%[a-zA-Z]\W?%[a-zA-Z]\W?%|%\(\w+\)s",  # A macro or a format.
)
_SYMBOL: Final = r"[^\w+/=-]"
_WORD_OR_IDIOM: Final = (
    r"(?<![^\W_])([A-Za-z][a-z]{3,}+)(?![^\W_])|->[{\[a-z$]|\$\{\w++\}|\$[A-Z]{3}\W|\\/\\/"
)
_PIECE: Final = (
    r"[a-z\d]{0,11}|[A-Z\d]{1,11}|[A-Z]?[a-z]{1,14}|[A-Z]{1,14}"
    # One that states a width in bits may be longer, as `cvtudq2ps512` is.
    r"|(?=.*(?:16|32|64|128|256|512))(?:[a-z\d]{12,15}|[A-Z\d]{12,15})"
)
# A package's version, with its epoch and what distributions add: `1:2.39.5-0+deb12u3_amd64`.
VERSION: Final = (
    r"(?:\d%3a)?\d{1,8}+(?>(?:\.\d{1,8}+){1,3})"
    r"(?>(?:[.+~_-]{0,2}[a-z\d]{1,8}+(?![^\W_])){0,8})"
)
# What names and sentences are made of.
_PLAIN: Final = any_of(
    # Punctuation, but for a rare symbol straight after a letter or digit.
    r"(?:(?<![^\W_])|(?![!@#$%^&*~]))[\W_]++",
    # After capitals or a joint: a word, a short one that leads to another, or `rfc7230`.
    r"(?:[A-Z]{1,5}+|(?<![^\W_]))"
    r"(?:[a-z]{4,12}+(?![a-z\d])|[a-z]{1,3}+(?=[A-Z][a-z]{3})|[a-z]{3}(?:\d\d++)?(?![a-z\d]))",
    # The pieces of a constant.
    r"(?<![^\W_])[A-Z]{3,11}+(?![^\W_])|(?<=_)[A-Z\d]{1,8}+(?![^\W_])",
    VERSION,
)
_MOST_ODD: Final = 4
_RARE_BITS: Final = 8
_IDIOM_BITS: Final = 4
_WORD_BITS: Final = 4.9
_LONGEST_WORD: Final = 16
_FEWEST_DISTINCT: Final = 6
SHORTEST: Final = 12
JUDGED_LENGTH: Final = 256


def class_of(character: str) -> str:
    if character.isalnum():
        return "0" if character.isdigit() else "A" if character.isupper() else "a"
    groups = {"-": "_-./", ",": ":=,([{'\"", ")": ")]}"}
    return next((name for name, members in groups.items() if character in members), "!")


def is_jumble(classes: str) -> bool:
    """Whether three classes in a row are rare in writing, as those of `x7k` and `aBC` are."""
    first, middle, last = tuple(classes)
    if any(each in classes for each in "-,)") or classes in ("aAa", "0A0"):
        return False
    return first != middle != last or classes in ("aAA", "AAa")


@cache
def _jumble_bits(*classes: str) -> int:
    return _JUMBLE_BITS if is_jumble("".join(classes)) else 0


@cache
def _pair_bits(first: str, second: str) -> int:
    before, after = class_of(first), class_of(second)
    bits = _CLASS_BITS[_CLASSES.index(before)][_CLASSES.index(after)]
    if before == after and ord(second) == ord(first) + 1:
        # As in an alphabet that is written out.
        return 2
    if before + after in ("aa", "Aa", "AA"):
        row, column = (ascii_lowercase.index(each.lower()) for each in (first, second))
        return bits + int(_LETTER_BITS[row][column], 16)
    return bits


@cache
def _class_table() -> str:
    return "".join(class_of(chr(code)) for code in range(128))


def written_bits(word: str) -> list[int]:
    """The cost as writing of each character of an ASCII word."""
    classes = f"--{word.translate(_class_table())}"
    jumbles = map(_jumble_bits, classes, classes[1:], classes[2:])
    return list(map(add, map(_pair_bits, f"_{word}", word), jumbles))


@cache
def _rare_pairs() -> frozenset[tuple[str, str]]:
    return frozenset(
        (spelling, second)
        for first, row in zip(ascii_lowercase, _LETTER_BITS, strict=True)
        for second, bits in zip(ascii_lowercase, row, strict=True)
        if int(bits, 16) >= _RARE_BITS
        for spelling in (first, first.upper())
    )


def count_rare_pairs(word: str) -> int:
    return len(_rare_pairs().intersection(pairwise(word)))


def is_plain(word: str) -> bool:
    """Whether it is made of ordinary words, as most names are, and so needs no weighing."""
    odd = len(compiled(_PLAIN).sub("", word))
    return odd <= _MOST_ODD and odd + 2 * count_rare_pairs(word) <= _MOST_ODD


def excess_bits(word: str) -> float:
    """How much more `word` costs as writing than as a draw from the alphabet that it shows."""
    word = word[:JUDGED_LENGTH]
    if not word.isascii():
        return 0
    sizes = {"[a-z]": 26, "[A-Z]": 26, "[0-9]": 10, "[^A-Za-z0-9]": 2, _SYMBOL: 16}
    alphabet = sum(size for members, size in sizes.items() if compiled(members).search(word))
    bits = written_bits(word)
    excess = sum(bits) - len(word) * log2(max(alphabet, 26))
    if compiled(_SYMBOL).search(word):
        # Dense code is as dear as noise, character by character, but has whole words and idioms.
        for found in compiled(_WORD_OR_IDIOM).finditer(word):
            if not found[1] or is_word(found[1], sum(bits[found.start() + 1 : found.end()]) + 5):
                excess -= _IDIOM_BITS + 2 * len(found[0])
    return excess


def is_word(letters: str, bits: int) -> bool:
    """Whether letters that cost this much are a word, which seldom comes about by chance."""
    is_cheap = 3 < len(letters) <= _LONGEST_WORD and bits < _WORD_BITS * len(letters)
    return is_cheap and not count_rare_pairs(letters)


def _is_snake_case(word: str) -> bool:
    """Short pieces, each in one case, as in `GL_T2F_N3F_V3F`, however cryptic."""
    joints = r"[][_.(),;*+]++" if word.count("_") > 1 else r"[_.]++"
    pieces = compiled(joints).split(word)
    return len(pieces) > 1 and all(map(compiled(_PIECE).fullmatch, pieces))


def looks_generated(word: str) -> bool:
    if len(word) < SHORTEST or len(set(word[:JUDGED_LENGTH])) < _FEWEST_DISTINCT:
        return False
    if not compiled("[A-Za-z]").search(word):
        return False
    if is_plain(word) or _is_snake_case(word):
        return False
    margin = _LONG_MARGIN if len(word) >= _LONG else _MARGIN if word.isalnum() else _BROKEN_MARGIN
    if not compiled(_SYMBOL).search(word):
        return excess_bits(word) >= margin
    if word.islower() and not compiled(r"\d").search(word):
        margin += _BROKEN_MARGIN
    # One separator over and over makes a list.
    if max(map(word.count, ",;|\\")) >= max(4, len(word) / 6):
        return False
    # Mostly punctuation, or the marks of a regular expression or a format.
    if 3 * len(compiled("[A-Za-z0-9]").findall(word)) < len(word):
        return False
    return not compiled(_PATTERN).search(word) and excess_bits(word) >= margin
