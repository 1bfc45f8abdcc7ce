"""Where a value ends. Without quotes, it ends before anything that a shell could run."""

import re
from collections.abc import Iterator
from typing import Final

from core.secrets import literals
from core.secrets.commands import is_program
from core.secrets.names import Meaning
from core.secrets.spans import Span, compiled

# A quote, which may be escaped, as in JSON inside a string, and may follow a prefix such as `b`.
_OPENING: Final = r"""(?>(?:[bruL@$]|br|rb)?)(\\{0,7}+(?:\"{3}|["'\u201c\u300c])|&quot;)"""
_PLAIN: Final = (
    r"(?:[\w!#%*+./:=?@^~\xa1-\u1fff-]++|\$(?![({\[]|[A-Z_]{3})|\\[!$#@*]"
    # In a script without spaces, a longer run is a sentence.
    r"|[\u3040-\ud7ff]{1,32}+(?![\u3040-\ud7ff]))"
)
# Punctuation is part of a password when what follows it is no command, path or other field.
_NOT_A_COMMAND: Final = (
    r"(?![a-zA-Z_.-]{1,40}+\d{0,2}+(?![\w!#%*+@^$])|[\w.~-]{0,40}+[/=:]|[$\\#]|%\w++%)"
)
# After an operator, any word that has arguments is a command.
_PUNCTUATION: Final = r"(?>(?:[,()\[\]{}]|(?:[;|]|\\?&)(?!\S{0,64}+[ \t]{1,64}+[^\s#])){1,3})"
_BARE: Final = rf"(?>{_PLAIN}+)(?>(?:{_PUNCTUATION}{_NOT_A_COMMAND}(?>{_PLAIN}+))*)"
# A word, punctuation and all. A quote that ends it, or that syntax follows, closes a string.
_WORD: Final = (
    r"""(?>(?:(?!["'`](?:[,;:)}\]]*+(?:\s|\Z)|[,:}\]]\\*+["'])|\\++[nr"])[!-~]){8,256})"""
)
# Bounds the work for a value that is then left alone, which may hold more names to look at.
_FIRST_LOOK: Final = 128
_LONGEST_WORD: Final = 256


def quoted(text: str, start: int, quote: str = "") -> tuple[int, int] | None:
    """The inside of a string that opens at `start`, or that `quote` opened earlier."""
    if not quote:
        opening = compiled(_OPENING).match(text, start)
        if opening is None:
            return None
        start, quote = opening.end(), opening[1]
    closing = re.escape(quote.replace("\u201c", "\u201d").replace("\u300c", "\u300d"))
    escape = r"\\.|" if quote == '"' else ""
    pattern = rf"(?>(?:{escape}(?!{re.escape(quote)}|{closing}).)*)(?={closing})"
    inside = compiled(pattern).match(text, start)
    return inside.span() if inside else None


def bare(text: str, start: int) -> tuple[int, str]:
    """The start and first characters of an unquoted value, or one whose quote never closes."""
    if opening := compiled(_OPENING).match(text, start):
        start = opening.end()
    found = compiled(_BARE).match(text, start, start + _FIRST_LOOK)
    return start, found[0] if found else ""


def find_noise(text: str, start: int, meaning: Meaning) -> list[Span]:
    """A generated password at `start`, whose punctuation would end any other value early."""
    found = compiled(_WORD).match(text, start)
    if found is None or len(found[0]) == _LONGEST_WORD or '("' in found[0] or "('" in found[0]:
        return []
    word = found[0].rstrip(",;.")
    word = word if compiled(r"[(\[{]").search(word) else word.rstrip(")]}")
    # What follows a long plain token and is not noise itself is the next field or command.
    plain = compiled(r"[\w+/=-]{14,}+(?=[,;&|<>](?:[\w.-]++=|[a-z]{3})|@tcp)").match(word)
    if plain and not literals.is_noise(word[plain.end() :]):
        word = plain[0]
    is_variable = word.startswith("${") and word.endswith("}")
    return [] if is_variable else literals.find_noise(word, meaning, start)


def whole(text: str, start: int, kind: str) -> Span:
    """The span of a bare value that proved secret. A full stop after it is the sentence's."""
    found = compiled(_BARE).match(text, start)
    return start, start + len(found[0].rstrip(".") if found else ""), kind


def find_at(text: str, start: int, meaning: Meaning, quote: str = "") -> Iterator[Span]:
    """The secrets in the value at `start`, in a place where a plain word is no variable."""
    if inside := quoted(text, start, quote):
        yield from literals.find_in(text[inside[0] : inside[1]], meaning, inside[0])
        return
    start, meaning = literals.after_scheme(text, start, meaning)
    start, value = bare(text, start)
    if noise := find_noise(text, start, meaning):
        yield from noise
    elif literals.is_secret(value, meaning.needs) and not starts_command(text, start, value):
        yield whole(text, start, meaning.kind)


def starts_command(text: str, start: int, value: str) -> bool:
    """Whether a value that stands apart is a program with arguments, as in `TOKEN= rm x`."""
    return (
        text[start - 1] in " \t\"'"
        and text.startswith(" ", start + len(value))
        and is_program(value)
    )
