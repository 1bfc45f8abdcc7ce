"""Cuts out one word as bash does: its quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod
from typing import Final

from core.commands.budget import Budget, malformed
from core.commands.marks import UNKNOWN, without_reserved
from core.commands.syntax.tree import (
    Array,
    Node,
    Opaque,
    Parameter,
    Part,
    Span,
    Substitution,
    Text,
    Word,
)

_UNQUOTED: Final = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_QUOTED: Final = re.compile(r"""[^'"\\$`}()]+""")
_BLANKS: Final = re.compile(r"(?:[ \t]+|\\\n)*(?:#[^\n]*)?")
# The rest are rarer, and so are compiled on first use.
_NAME = r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]"
_BRACED = r"([A-Za-z0-9_]+|[@*#?$!-](?=[}:]))(?:\[([\w@*]+)\])?(:?[-=+?]|##?|%%?|//?)?"
_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5}|0?[0-7]{1,3}|.)"
_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unescaped(text: str) -> str:
    """As `$'...'`, `printf` and `echo -e` read backslashes."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567":
            return chr(int(code, 8) & 0xFF)
        if len(code) == 1:
            return _LETTERS.get(code, match[0])
        return without_reserved(chr(int(code[1:], 16)).encode(errors="replace").decode())

    return re.sub(_ESCAPE, character, text) if "\\" in text else text


class WordScanner(ABC):
    """A position in `text`, which only ever moves forward."""

    def __init__(
        self, text: str, budget: Budget, offset: int = 0, whole: Span | None = None
    ) -> None:
        self.text, self.budget, self.offset, self.at = text, budget, offset, 0
        # Where `text` was written, if escapes were taken out and so positions in it are not exact.
        self.whole = whole

    @abstractmethod
    def script(self, *, nested: bool = False) -> Node:
        """The statements up to the end, or if `nested` up to the closing parenthesis."""

    def take(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.at)
        if found:
            self.at += len(expected)
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def span(self, start: int, end: int) -> Span:
        return self.whole or (self.offset + start, self.offset + end)

    def skip_blanks(self) -> None:
        self.match(_BLANKS)

    def word(self) -> Word:
        """Empty where an operator or the end comes next."""
        parts: list[Part] = []
        while self.at < len(self.text):
            start, sign = self.at, self.text[self.at]
            if plain := self.match(_UNQUOTED):
                parts.append(self._text(plain[0], start, quoted=False))
            elif sign in "'\"\\$`":
                parts += self._special(quoted=False)
            elif sign in "<>" and self.take(f"{sign}("):
                if self.match(re.compile(r"\s*\)")):
                    raise malformed("a process substitution is empty")
                parts.append(Substitution(sign, self.script(nested=True), quoted=True))
            elif sign == "(" and parts and self.text[start - 1] == "=":
                parts.append(self._array())
            elif sign == "(" and parts and self.text[start - 1] in "?*+@!" and self.take("("):
                parts.append(Opaque(self.until(")"), "*"))
            else:
                break
        return tuple(parts)

    def until(self, end: str, *, quoted: bool = True) -> Word:
        """What comes before `end`, which is a quote, a bracket, or nothing for a heredoc."""
        parts: list[Part] = []
        with self.budget:
            while not (self.take(end) if end else self.at == len(self.text)):
                start, sign = self.at, self.text[self.at : self.at + 1]
                if not sign:
                    raise malformed("a quote or bracket is not closed")
                if plain := self.match(_QUOTED):
                    parts.append(self._text(plain[0], start, quoted=quoted))
                elif end == ")" and self.take("("):
                    parts += self.until(")")
                elif sign in "\\$`" or (sign == '"' and end) or (sign == "'" and not quoted):
                    parts += self._special(quoted=quoted, escapes='$`\\"' if end else "$`\\")
                else:
                    self.at += 1
                    parts.append(self._text(sign, start, quoted=quoted))
        return tuple(parts)

    def arithmetic(self) -> Opaque | None:
        """`((1 + 2))`, unless it is a subshell in a subshell, as `((a); b)` is."""
        if not self.text.startswith("((", self.at):
            return None
        depth = 0
        for bracket in re.compile(r"[()]").finditer(self.text, self.at + 1):
            self.budget.spend(8, steps=0)
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                if not self.text.startswith(")", bracket.end()):
                    return None
                break
        self.at += 1
        return Opaque(self.until(")"), UNKNOWN)

    def _text(self, text: str, start: int, *, quoted: bool, closer: int = 0) -> Text:
        return Text(text, quoted, self.span(start, self.at - closer))

    def _special(self, *, quoted: bool, escapes: str = "") -> Word:
        start, sign = self.at, self.text[self.at]
        self.at += 1
        if sign == "$":
            return self._dollar(quoted=quoted)
        if sign == '"':
            return self.until('"') or (self._text("", start + 1, quoted=True, closer=1),)
        if sign == "'":
            return (self._text(self._closed(r"([^']*)'"), start + 1, quoted=True, closer=1),)
        if sign == "`":
            escaped = r'\\([$`\\"])' if quoted else r"\\([$`\\])"
            inside = re.sub(escaped, r"\1", self._closed(r"(?s)((?>[^`\\]+|\\.)*)`"))
            is_exact = not self.whole and len(inside) == self.at - start - 2
            whole = None if is_exact else self.span(start + 1, self.at - 1)
            with self.budget:
                script = type(self)(inside, self.budget, self.offset + start + 1, whole).script()
            return (Substitution("$", script, quoted),)
        following = self.text[self.at : self.at + 1]
        self.at += len(following)
        if following == "\n":
            return ()
        is_escape = following and (not quoted or following in escapes)
        return (self._text(following if is_escape else sign + following, start, quoted=True),)

    def _closed(self, pattern: str) -> str:
        if found := self.match(re.compile(pattern)):
            return found[1]
        raise malformed("a quote is not closed")

    def _dollar(self, *, quoted: bool) -> Word:
        start = self.at - 1
        while self.take("\\\n"):
            pass
        if arithmetic := self.arithmetic():
            return (arithmetic,)
        if self.take("("):
            return (Substitution("$", self.script(nested=True), quoted),)
        if self.take("{"):
            head, rest = self.match(re.compile(_BRACED)), self.until("}", quoted=quoted)
            if not head or (rest and not head[3]):
                return (Opaque(rest, UNKNOWN),)
            return (Parameter(head[1], quoted, head[2] or "", head[3] or "", rest),)
        if name := self.match(re.compile(_NAME)):
            return (Parameter(name[0], quoted),)
        if not quoted and self.take("'"):
            inside = unescaped(self._closed(r"(?s)((?>[^'\\]+|\\.)*)'")).partition("\0")[0]
            return (self._text(inside, start + 2, quoted=True, closer=1),)
        if not quoted and self.text.startswith('"', self.at):
            return ()
        # `$[` is arithmetic to bash, and `$=`, `$~` and `$^` are expansions to zsh.
        if self.text.startswith(("[", "=", "~", "^"), self.at):
            return (Opaque((), UNKNOWN),)
        return (self._text("$", start, quoted=True),)

    def _array(self) -> Array:
        self.at += 1
        items: list[Word] = []
        with self.budget:
            while True:
                self.skip_blanks()
                if self.take(")"):
                    return Array(tuple(items))
                if item := self.word():
                    items.append(item)
                elif not self.take("\n"):
                    raise malformed("an array is not closed")
