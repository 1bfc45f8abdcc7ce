"""A secret's name, then `=` or `:`, then a literal: in any language, header or query string."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from core.secrets import generated, literals, names, values
from core.secrets.commands import reads_as_code, variables_run
from core.secrets.names import Meaning, Name
from core.secrets.spans import Span, compiled

_CLOSING: Final = r"""\\{0,7}+["']\]?|\*\*|`"""
_HEAD: Final = 64
_SIGN: Final = (
    # Whose it is, as in `Password for the admin:` and `Passwort (Test):`.
    rf"(?: (?:{names.LINKS})(?: [^\s:=]{{1,24}}+){{1,3}}(?=: )| \([^()\n]{{1,24}}\)(?=:))?"
    rf"(?P<closing>{_CLOSING})?(?P<before>[ \t\xa0]{{0,64}}+)"
    # A declared type, as in `password: str = ...`.
    r"(?:: ?(?:&|[A-Z]\w{0,20}\[)?(?i:str|string|bytes|final|secretstr)\]?(?: \| None)? (?==))?"
    r"(?P<sign>=>|:=|:-|[?+]?=(?![=~][ \"'])|:(?![:/])"
    # Signs in full width, and "is" in Chinese, Japanese and Korean.
    r"|[\uff1a\uff1d\u662f\u4e3a\u306f\ub294]++)(?:\*\*)?"
    # A YAML block holds its value on the next line.
    r"(?P<after>[ \t\u3000]{0,64}+(?:(?<=: )[|>][+-]?\r?\n {1,64}+)?)"
    # Markdown's code span. Straight after `=`, a backtick is the shell's.
    r"(?:(?<= )(?<!= )`(?=[^\s`]{1,200}+`)(?![a-z./~-]++`))?"
)
_LINE_END: Final = r"""[ \t]{0,64}+(?:[\r\n]|\\[nr]|\Z|(?<=\s)#)|["`]"""
_IDENTIFIER: Final = r"[*&!]?[A-Za-z_]++\d{0,3}+(?>(?:(?:[._]|::|\?\.|->)\w++)*)[:.?!]?"
_TYPE: Final = r"[A-Z]\w*(?:Str|String|Bytes|Types?|Field|Key|Token|Secret|Password|Ref|Source)$"
_CALL: Final = r"([A-Za-z_][\w.:]*+)[(\[]"
# In `"password=" + x + "&a"` the quote closes a string, and code follows it.
_AFTER_A_STRING: Final = r" ?[+,)%.\]] |[+,)\]]\w*+[+,(]?$|\)|\.\w++\("
_WORDS: Final = r"[a-z]{1,20}+(?>(?: [a-z]{1,20}+){2,11})(?=[ \t]{0,64}+(?:[\r\n]|\Z))"
_COOKIES: Final = r"""(?>(?:[\w.-]{1,64}+=[^\s;"'\\]{0,4096}+(?:; ?)?){1,64})"""


class _Assignment(Struct, frozen=True):
    """A secret's name and the sign after it."""

    text: str
    name_start: int
    name: str
    sign: re.Match[str]

    @property
    def is_colon(self) -> bool:
        return self.sign["sign"] == ":" or not self.sign["sign"].isascii()

    @property
    def is_tight(self) -> bool:
        return self.sign["sign"].isascii() and not (self.sign["before"] or self.sign["after"])

    @property
    def is_variable(self) -> bool:
        """As in `TOKEN=abc`, where a bare word is a literal."""
        return self.is_tight and not self.is_colon and self.name.isupper()

    @property
    def margin(self) -> str:
        """What stands before the name on its line."""
        return self.text[max(self.name_start - _HEAD, 0) : self.name_start].rpartition("\n")[2]


def find(text: str, named: list[Name]) -> Iterator[Span]:
    run: frozenset[str] | None = None
    read_to = cookies_end = 0
    for found, meaning in _assignments(text, named):
        if found.sign.start() <= read_to:
            continue
        if meaning.kind != "cookie":
            spans = list(_find_in_value(found, meaning))
        elif found.sign.end() < cookies_end:
            continue
        elif cookies := compiled(_COOKIES).match(text, found.sign.end()):
            cookies_end = cookies.end()
            spans = list(literals.find_in(cookies[0], meaning, cookies.start()))
        else:
            spans = list(_find_in_value(found, meaning))
        if spans:
            run = variables_run(text) if run is None else run
            read_to = spans[-1][1]
            for start, end, kind in spans:
                value = text[start:end]
                if found.name not in run or (value.isalnum() and generated.is_in(value)):
                    yield start, end, kind


def _assignments(text: str, named: list[Name]) -> Iterator[tuple[_Assignment, Meaning]]:
    for start, end, meaning in named:
        if sign := compiled(_SIGN).match(text, end):
            found = _Assignment(text, start, text[start:end], sign)
            if not (found.is_colon and _only_looks_like_one(found)):
                yield found, meaning


def _only_looks_like_one(found: _Assignment) -> bool:
    """As in `/etc/passwd: denied`, `a ? "password" : "text"` and `arn:secret:name`."""
    margin = found.margin
    return margin.endswith(("/", "? ", '? "', "? '")) or (
        found.is_tight and not found.sign["closing"] and margin.endswith(":")
    )


def _find_in_value(found: _Assignment, meaning: Meaning) -> Iterator[Span]:
    text = found.text
    if found.is_variable and meaning.needs == "mixed":
        meaning = Meaning(meaning.kind, "literal")
    if inside := values.quoted(text, found.sign.end()):
        value = text[inside[0] : inside[1]]
        if not compiled(_AFTER_A_STRING).match(value) or literals.is_noise(value):
            yield from literals.find_in(value, meaning, inside[0])
        return
    start, meaning = literals.after_scheme(text, found.sign.end(), meaning)
    has_scheme = start > found.sign.end()
    start, value = values.bare(text, start)
    may_be_yaml = meaning == names.PASSWORD and found.is_colon and not found.margin.strip(" -")
    if noise := values.find_noise(text, start, meaning):
        yield from noise
    elif may_be_yaml and (phrase := compiled(_WORDS).match(text, start)):
        if literals.is_passphrase(phrase[0], likely=False) and not reads_as_code(phrase[0]):
            yield *phrase.span(), meaning.kind
    elif (
        (has_scheme or not _is_expression(found, value, start + len(value)))
        and literals.is_secret(value, meaning.needs)
        and not values.starts_command(text, start, value)
    ):
        yield values.whole(text, start, meaning.kind)


def _is_expression(found: _Assignment, value: str, end: int) -> bool:
    """Whether an unquoted value is a call, a number, a type, a variable or a sentence."""
    text, sign = found.text, found.sign
    ends_line = compiled(_LINE_END).match(text, end) is not None
    if compiled(_CALL).match(text, end - len(value), end + 1):
        return True
    if sign["sign"] == "=" and sign["after"] and not sign["before"] and not ends_line:
        return True
    if value.isdigit():
        return len(value) < 4
    if found.is_variable:
        return text.startswith((",", ")"), end) and bool(compiled(_IDENTIFIER).fullmatch(value))
    if len(value) < 3 or (found.is_colon and compiled(_TYPE).match(value)):
        return True
    if compiled(_IDENTIFIER).fullmatch(value):
        return _is_name(found, value, end, ends_line)
    is_word = compiled(r"[A-Za-z/-]++[:.]?").fullmatch(value) is not None
    return is_word and not found.is_tight and not ends_line


def _is_name(found: _Assignment, value: str, end: int, ends_line: bool) -> bool:
    """Whether something shaped like an identifier is one. `hunter2` is taken for a password."""
    is_dotted = "." in value.rstrip(".")
    is_compound = is_dotted or "_" in value
    if not is_compound and value.rstrip(".!")[-1].isdigit():
        return False
    # Capitals that end a line of settings are a phrase. In code they would be a constant.
    if value.isupper() and ends_line and not is_dotted and (found.is_colon or not found.margin):
        return False
    # As in `password=args.password` and `secret=client_secret`.
    echoes = is_dotted or (names.meaning_of(value) is not None and not value.isalpha())
    if found.is_tight:
        if found.is_colon or found.margin.endswith("-"):
            return found.is_colon or value.isupper()
        return (
            found.text.startswith((",", ")"), end) or echoes or value.lower() in found.name.lower()
        )
    if found.sign["closing"] not in (None, "**") or not ends_line or echoes:
        return True
    # `password = swordfish` at the margin is a settings file. Indented, it is code.
    return not found.is_colon and (is_compound or bool(found.margin) or "." in found.name)
