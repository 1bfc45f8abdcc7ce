"""Whether a literal in a secret's place is a secret, or only mentions one."""

from collections.abc import Iterator
from typing import Final

from core.secrets import generated
from core.secrets.commands import is_program, outside_code, reads_as_code
from core.secrets.names import PASSWORD, Meaning, Needs
from core.secrets.randomness import (
    JUDGED_LENGTH,
    excess_bits,
    is_word,
    looks_generated,
    written_bits,
)
from core.secrets.spans import BLANK, Span, any_of, compiled, words

# States, types and keywords: what stands after a secret's name when no secret does.
_MENTIONS: Final = words("""
    none null nil undefined empty blank unset true false yes no on off auto default unknown n/a
    required optional missing invalid incorrect wrong expired revoked valid ok set enabled disabled
    hidden masked redacted removed omitted filtered changed updated reset rotated failed error
    denied accepted provided present todo tbd fixme example placeholder dummy value text name
    str string bytes int integer number bool boolean any object list dict char varchar callable
    return raise pass continue break await yield new self this lambda not if else function
    password passwd passphrase pwd pw secret token key apikey credentials user username prompt
    include omit same-origin basic bearer inherit write read stdin ask env file keyring
    passwort kennwort contraseña senha wachtwoord hasło пароль
""")
# In a phrase, these make it a sentence about a secret.
_PROSE: Final = words("""
    password passwords passphrase token secret key required optional invalid incorrect wrong must
    should cannot enter please your used use missing expired not if when passe characters none
""")
_GRAMMAR: Final = words("""
    the a an of to for is are be or and in on with that as by from about their has it this
""")
# How a value starts when it points at a secret, or is no text at all.
_REFERENCE: Final = any_of(
    # Variables.
    r"\$(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_]++|\d|env:\w++)(?:$|[./:\[-][\w./:\[\]-]*+$)",
    r"%\w++%$|__\w+__$",
    # Paths, addresses and patterns.
    r"(?:~|\.{1,2})[/\\]|/(?>(?:[\w.-]*+/)*)[a-z_.-]*+$|/[a-z]{3,}+/|[A-Za-z]:\\",
    r"[\w./-]+\.(?:txt|json|ya?ml|pem|key|py|sh|conf|env)$",
    r"[a-z][a-z0-9+]*+://|(?:arn|env|file|vault|os\.environ)[:/]|ENC[\[(]",
    r".*?\[[^\[\]]{0,16}(?:a-z|A-Z|0-9)",
)
# The same, in shapes that a generated password can take by chance.
_TEMPLATE: Final = any_of(
    r"[:@*&!]{1,2}[A-Za-z_]++$|\$\w++[./:\[-]",
    r"[<\[{(].*[>\]})]$|.*(?:\{\{|\{\w*+\}|%s$|<[\w -]++>)|[#%]\{|%(?:\(\w++\))?[sdrvq]|\?",
    # Options, patterns, colours, and numbers with a point.
    r"--?[a-z][a-z-]*+$|\^.*[\[$]|\(\?|\\[sdwb]|#[0-9a-fA-F]{6}$|\d++\.[\d.]++$",
)
_FILLER: Final = (
    r"(?i)x{6}|\*{3}|\.{3}|\u2026|\u2022|(?<![a-z])(?:your|insert|replace)[_-]|[_-]here$|^your"
    r"|redacted|placeholder|^(?:[a-z]{2,4}[_-])?x{3,}$"
)
# Letters with digits, a long number, or the jumbled case of a short piece of base64.
_MIXED: Final = r"[A-Za-z][-_]?\d{3}|\d[A-Za-z]|[a-z]{5}\d|\d{10}|[a-z][A-Z]{2}.{0,8}[a-z][A-Z]{2}"
_NOT_NOISE: Final = any_of(
    r"[^!-~]|-----|a-z|A-Z|0-9",  # Other scripts, a key's marker, a pattern.
    r"^[a-z]{3,}+://|^/[a-z]{3,}+/",  # An address or a path.
    r"^\$[A-Z_][A-Z0-9_]*+$|^%\w++%$|^\$\{\w++[:}]",  # A variable.
    r"\(\\?[\"']|^<\W?[a-z_]++\W?>$",  # A call or a tag.
)
_SENTENCE_MARKS: Final = r"[.:?]$|^\s|\s$|[\[{%=]"
_SCHEME: Final = r"(?i)(?:bearer|basic|token|bot|apikey|api-key|ssws|negotiate|ntlm|key) ++"
# In an `Authorization` header any word may be the scheme.
_ANY_SCHEME: Final = (
    r"(?<!=)([A-Za-z]{2,24}+\d?(?>(?:-[A-Za-z]{1,16}+\d{0,3}){0,4})) ++(?!--)(?=\S{8})"
)
_PROSE_GOES_ON: Final = r"[a-z]{1,14}+(?: [a-z]|[.,:](?![^\s\"']))"
_COOKIE: Final = r"=([\w%+/.:~-]{8,}+={0,2})"
# Literal text before the first piece of shell syntax, and after the last substitution.
_AROUND_CODE: Final = r"^[\w@#%^*+!=-]++(?=\$[({]|`| ?[;|&])|(?<=[)`}])[\w@#%^*+!=-]++$"
_FIRST_WORD: Final = r"[\w+/=.-]++(?=\s)"
_LETTER: Final = r"[\w\xc0-\u1fff\u3040-\u30ff\u3400-\ud7ff]"
_SHORTEST: Final[dict[Needs, int]] = {"literal": 1, "mixed": 6, "generated": 12}
_SHORTEST_NOISE: Final = 8
# Names in mixed case are far below zero, so a password with no symbol may be a little below.
_LEEWAY: Final = 6
_LONGEST_PASSPHRASE: Final = 12


def is_filler(value: str) -> bool:
    """Whether it is what documentation writes where a token goes."""
    head = value[:JUDGED_LENGTH]
    return "xxxxxxxx" in head.lower() or (
        not looks_generated(head) and compiled(r"(?i)your|_here|-here").search(head) is not None
    )


def is_noise(word: str) -> bool:
    """Whether a word is likelier random than written. In a secret's place, that is enough."""
    return len(word) >= _SHORTEST_NOISE and (
        compiled(generated.HASH).fullmatch(word) is not None
        or (not compiled(_NOT_NOISE).search(word[:JUDGED_LENGTH]) and _is_jumbled(word))
    )


def _is_jumbled(word: str) -> bool:
    head, has_both_cases = word[:JUDGED_LENGTH], word.lower() != word != word.upper()
    if has_both_cases and compiled(r"[^\w./-].*[^\w./-]").search(head):
        letters = compiled("[A-Za-z][a-z]{4,}+|[A-Z]{5,}+").findall(head)
        if not any(is_word(each, sum(written_bits(each)) + 2) for each in letters):
            return True
    return excess_bits(word) > (-_LEEWAY if word.isalnum() and has_both_cases else 0)


def is_secret(value: str, needs: Needs) -> bool:
    """Judge one word that holds no code."""
    value = value[:JUDGED_LENGTH]
    if len(value) < _SHORTEST[needs] or BLANK in value:
        return False
    if value.lower().rstrip(".,:!?") in _MENTIONS or not compiled(_LETTER).search(value):
        return False
    if needs == "generated" and not generated.is_in(value):
        return False
    if is_noise(value):
        return not is_filler(value)
    if needs == "mixed" and not compiled(_MIXED).search(value):
        return False
    return not (
        compiled(_REFERENCE).match(value)
        or compiled(_TEMPLATE).match(value)
        or compiled(_FILLER).search(value)
    )


def is_passphrase(value: str, *, likely: bool) -> bool:
    """Judge several words that hold no code. Where one is not `likely`, any grammar is prose."""
    parts = [part.strip(".,:()") for part in value.lower().split()]
    if len(parts) > _LONGEST_PASSPHRASE or compiled(_SENTENCE_MARKS).search(value):
        return False
    if likely and not value[0].isupper():
        return _PROSE.isdisjoint(parts)
    return all(table.isdisjoint(parts) for table in (_PROSE, _GRAMMAR, _MENTIONS))


def after_scheme(text: str, start: int, meaning: Meaning) -> tuple[int, Meaning]:
    """Where a credential starts. After a word such as `Bearer`, it may be any literal."""
    scheme = compiled(_SCHEME).match(text, start)
    if scheme is None and meaning.kind == "authorization":
        is_header = meaning.needs == "mixed"
        scheme = compiled(_ANY_SCHEME).match(text, start) if is_header else None
        if scheme and (is_program(scheme[1]) or generated.is_in(scheme[1])):
            scheme = None
    if scheme is None:
        return start, meaning
    is_prose = compiled(_PROSE_GOES_ON).match(text, scheme.end())
    return scheme.end(), meaning if is_prose else Meaning(meaning.kind, "literal")


def find_noise(word: str, meaning: Meaning, offset: int) -> list[Span]:
    """The secret parts of a generated word, whose punctuation may look like code by chance."""
    stretches = outside_code(word)
    outside = "".join(word[start:end] for start, end in stretches)
    if " " in word or all(end - start < _SHORTEST_NOISE // 2 for start, end in stretches):
        return []
    if not (is_noise(outside) and is_secret(outside, meaning.needs)):
        return []
    return [(offset + start, offset + end, meaning.kind) for start, end in stretches]


def find_in(value: str, meaning: Meaning, offset: int = 0) -> Iterator[Span]:
    """The secrets in a whole value, such as a JSON field or the text between two quotes."""
    start, meaning = after_scheme(value, 0, meaning)
    offset, value = offset + start, value[start:]
    if meaning.kind == "cookie" and "=" in value:
        for cookie in compiled(_COOKIE).finditer(value):
            if is_secret(cookie[1], "mixed"):
                yield offset + cookie.start(1), offset + cookie.end(1), meaning.kind
    elif noise := find_noise(value, meaning, offset):
        yield from noise
    elif reads_as_code(value):
        for piece in compiled(_AROUND_CODE).finditer(value):
            needs = meaning.needs if piece.start() == 0 else "mixed"
            if is_secret(piece[0], needs) and not is_program(piece[0]):
                yield offset + piece.start(), offset + piece.end(), meaning.kind
    elif len(value.split(maxsplit=1)) < 2:
        if is_secret(value.strip(), meaning.needs):
            yield offset, offset + len(value.rstrip()), meaning.kind
    elif (first := compiled(_FIRST_WORD).match(value)) and is_secret(first[0], "generated"):
        yield offset, offset + first.end(), meaning.kind
    elif (
        meaning.needs == "literal"
        and value.isprintable()
        and is_passphrase(value, likely=meaning == PASSWORD)
    ):
        yield offset, offset + len(value), meaning.kind
