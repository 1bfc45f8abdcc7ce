"""Turns a word into the arguments that a program would get, as far as they can be known."""

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from msgspec import Struct

from core.commands.budget import Budget
from core.commands.marks import BREAK, SECRET_VARIABLE, UNKNOWN, derived_from, is_known
from core.commands.syntax.tree import Array, Opaque, Parameter, Part, Substitution, Text, Word

# Unquoted braces, commas and tildes, while a word is being expanded.
OPEN, COMMA, CLOSE, TILDE = "\ufde1", "\ufde2", "\ufde3", "\ufde4"
_ACTIVE = str.maketrans("{,}~", OPEN + COMMA + CLOSE + TILDE)
_INERT = str.maketrans(OPEN + COMMA + CLOSE + TILDE, "{,}~")
BLANKS = " \t\n"
_SECRET_NAME = (
    r"(?i)secret|passw|passphrase|credential|api_?key|private_?key|access_?key|token(?!s|iz)"
    r"|(?:^|_)(?:key|pass|pat|auth|dsn|cookie)$|_pwd$|(?:database|db|redis|mongo(?:db)?)_ur[li]"
)


def is_secret_variable(name: str) -> bool:
    is_place = name.endswith(("_FILE", "_PATH", "_DIR"))
    return not is_place and re.search(_SECRET_NAME, name) is not None


class Scope(Struct):
    """What a shell remembers. An array's items, and `$@`, are joined by `BREAK`."""

    folder: str
    variables: dict[str, str]

    def copy(self) -> "Scope":
        return Scope(self.folder, dict(self.variables))

    def value_of(self, name: str) -> str:
        if name.isdigit() and name != "0":
            every = self.value_of("@")
            return _item(every, int(name[:4]) - 1) if BREAK in every or is_known(every) else every
        name = "@" if name == "*" else name
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.folder
        return SECRET_VARIABLE if is_secret_variable(name) else UNKNOWN


def _item(items: str, index: int) -> str:
    return "".join(items.split(BREAK)[index : index + 1])


class Expander(Struct):
    scope: Scope
    budget: Budget
    # Reads the commands in a substitution, and gives what would take its place.
    substitute: Callable[[Substitution], str]
    # Called on meeting something that could run code unseen.
    doubt: Callable[[], None]

    def fields(self, word: Word) -> list[str]:
        """After braces, tildes, substitutions and splitting. Globs are left as they are."""
        text = "".join(self._part(part, active=True) for part in word)
        self.budget.spend(len(text), steps=0)
        if text.isascii() and text:
            return [text]
        found = [
            self._tilde(field).translate(_INERT)
            for each in self._braces(text)
            for field in each.split(BREAK)
            if field
        ]
        is_quoted = any(isinstance(part, Text) or _is_quoted_scalar(part) for part in word)
        return found or ([""] if is_quoted else [])

    def text(self, word: Word) -> str:
        """As one string, as for an assignment or a heredoc."""
        text = "".join(self._part(part, active=False) for part in word)
        self.budget.spend(len(text), steps=0)
        return self._tilde(text).replace(TILDE, "~")

    def _part(self, part: Part, *, active: bool) -> str:
        match part:
            case Text(text, quoted):
                if quoted:
                    return text
                return text.translate(_ACTIVE) if active else text.replace("~", TILDE)
            case Array(items):
                # To zsh, `=(make)` is a command to run.
                self.doubt()
                return BREAK.join(field for item in items for field in self.fields(item))
            case Opaque(inside, stands_for):
                self.doubt()
                inner = self.text(inside)
                return derived_from(inner) if stands_for == UNKNOWN else stands_for
            case Substitution():
                value = self.substitute(part)
            case Parameter():
                value = self._parameter(part)
        self.budget.spend(len(value), steps=0)
        separators = self.scope.value_of("IFS")
        if not is_known(separators) or not 0 < len(separators) < 9:
            separators = BLANKS
        splits = active and not part.quoted
        return value.translate(dict.fromkeys(map(ord, separators), BREAK)) if splits else value

    def _parameter(self, part: Parameter) -> str:
        value = self.scope.value_of(part.name)
        if part.index or part.operator:
            self.doubt()
        if part.index.isascii() and part.index.isdigit():
            value = _item(value, int(part.index[:4]))
        operand, operator = self.text(part.operand), part.operator.lstrip(":")
        if operator in ("-", "="):
            # Of a variable that may be unset, the default is all that is known.
            value = (operand or value) if value in ("", UNKNOWN) else value
            if operator == "=":
                self.scope.variables[part.name] = value
        elif operator == "+":
            value = operand if value else ""
        elif operator not in ("", "?"):
            self.budget.spend(len(value) * (1 + len(operand)), steps=1)
            value = _edited(value, operator, operand)
        return value

    def _tilde(self, text: str) -> str:
        name, equals, value = text.partition(f"={TILDE}")
        if equals and name.isidentifier():
            return f"{name}={self._tilde(TILDE + value)}" if f"={TILDE}" not in value else text
        if not text.startswith(TILDE):
            return text
        user, slash, rest = text[1:].partition("/")
        home = self.scope.value_of("HOME")
        known = {"": home, "+": self.scope.folder, "-": self.scope.value_of("OLDPWD")}
        known |= {"root": "/root", posixpath.basename(home): home}
        return known.get(user, f"/home/{user}") + slash + rest

    def _braces(self, text: str) -> list[str]:
        done, waiting = [], [text]
        while waiting:
            text = waiting.pop()
            close = text.find(CLOSE)
            if close < 0:
                done.append(text)
                continue
            self.budget.spend(len(text))
            start = text.rfind(OPEN, 0, close)
            if start < 0:
                waiting.append(text.replace(CLOSE, "}", 1))
                continue
            for each in reversed(_alternatives(text[start + 1 : close])):
                self.budget.spend(len(text), steps=0)
                waiting.append(text[:start] + each + text[close + 1 :])
        return [*dict.fromkeys(done)]


def _is_quoted_scalar(part: Part) -> bool:
    if isinstance(part, Parameter):
        return part.quoted and "@" not in (part.name, part.index)
    return isinstance(part, Substitution) and part.quoted


def _alternatives(inside: str) -> list[str]:
    if COMMA in inside:
        return inside.split(COMMA)
    first, dots, last = inside.partition("..")
    if dots and len(first) == len(last) == 1 and (first + last).isalnum() and inside.isascii():
        low, high = sorted((ord(first), ord(last)))
        return [chr(code) for code in range(low, high + 1)]
    # The ends of a range of numbers stand for all of it.
    return [first, last] if dots and first.isdigit() and last.isdigit() else [f"{{{inside}}}"]


def _edited(value: str, operator: str, operand: str) -> str:
    """`${value%pattern}` and its like."""
    if not is_known(value + operand) or len(value) > 256:
        return derived_from(value, operand)
    if operator[0] == "/":
        old, _, new = operand.partition("/")
        is_literal = old and frozenset("*?[#%").isdisjoint(old)
        return value.replace(old, new, -1 if operator == "//" else 1) if is_literal else UNKNOWN
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        removed, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
        if fnmatchcase(removed, operand):
            return kept
    return value
