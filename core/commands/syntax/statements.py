"""Cuts a script into simple commands, and the operators and reserved words between them.

tree-sitter-bash is given only that outline. On raw text it disagrees with bash about where words,
lines and heredocs end, and takes some commands for arguments of the one before.
"""

import re
from collections.abc import Callable, Iterator
from typing import Final

from core.commands.budget import Budget, UnreadableError, malformed
from core.commands.syntax.grammar import Outline
from core.commands.syntax.tree import Node, Redirect, Simple, Text, Word, bare
from core.commands.syntax.words import WordScanner
from core.reasons import Refusal

_REDIRECT: Final = re.compile(r"([0-9]{0,9}|\{\w+\})(<<<|<<-?|&>>?|>>|[<>]&|>\||<>|[<>](?!\())")
_OPERATOR: Final = re.compile(r"&&|\|\||;;&?|;&|\|&|[;&|()\n]|\Z")
_OPENERS = frozenset(("if", "then", "elif", "else", "while", "until", "do", "{"))
_CLOSERS = frozenset(("fi", "done", "esac", "}"))
# They change nothing about what the command after them does.
_PREFIX = r"![ \t(]|time[ \t]+(?:-p[ \t]+)?(?!-)|coproc[ \t]+(?:(\w+)[ \t]+(?=[{(]))?"


def lines_of(text: str, budget: Budget, refuse: Callable[[Refusal], None]) -> Iterator[Node]:
    """Each complete line in turn, because a shell runs one before it reads the next.

    Of a line that cannot be read it gives the simple commands, and after a syntax error it reads
    on, because another shell may accept what this does not.
    """
    budget.spend(len(text))
    scanner = _Scanner(text, budget)
    while (start := scanner.at) < len(text):
        outline = Outline()
        try:
            yield scanner.fill(outline, one_line=True)
        except UnreadableError as error:
            refuse(error.refusal)
            yield from outline.begun
            if error.refusal.reason == "input_too_large":
                return
            scanner.at = max(scanner.at, start + 1)


class _Scanner(WordScanner):
    def script(self, *, nested: bool = False) -> Node:
        return self.fill(Outline(), nested=nested)

    def fill(self, outline: Outline, *, nested: bool = False, one_line: bool = False) -> Node:
        depth = 0
        heredocs: list[Redirect] = []
        with self.budget:
            while True:
                self.budget.spend(0)
                self.skip_blanks()
                if outline.expects_pattern:
                    self._pattern(outline, heredocs)
                    continue
                if self._command(outline, heredocs):
                    continue
                operator = found[0] if (found := self.match(_OPERATOR)) else ""
                if operator == "\n":
                    self._read_bodies(heredocs, nested=nested)
                    if outline.end_line() and one_line:
                        return outline.arranged(self.budget)
                elif operator == (")" if nested else "") and depth == 0:
                    if nested and heredocs:
                        raise malformed("a heredoc has no body")
                    self._read_bodies(heredocs, nested=nested)
                    return outline.arranged(self.budget)
                elif operator:
                    depth += {"(": 1, ")": -1}.get(operator, 0)
                    outline.add(operator)
                else:
                    raise malformed("a parenthesis is not matched")

    def _command(self, outline: Outline, heredocs: list[Redirect]) -> bool:
        """Adds a simple command or a reserved word, if one comes next."""
        if self.text.startswith(("!", "time", "coproc"), self.at) and (
            prefix := self.match(re.compile(_PREFIX))
        ):
            self.at -= prefix[0].endswith("(")
            if prefix[1]:
                # The name of a coprocess is a variable that it sets.
                setting = Text(f"{prefix[1]}=", False, self.span(self.at, self.at))
                outline.add_command(Simple([(setting,)], [], setting.span), "")
                outline.add(";")
            return True
        start = self.at
        command = Simple([], [], self.span(start, start))
        words, redirects, role = command.words, command.redirects, ""
        while True:
            if redirect := self._redirect(heredocs):
                redirects.append(redirect)
            elif (not words or role == "for") and (arithmetic := self.arithmetic()):
                words.append((arithmetic,))
            elif word := self.word():
                if not words and not redirects:
                    role = bare(word).replace("select", "for")
                    if role in _OPENERS or role in _CLOSERS:
                        outline.add(role)
                        return True
                words.append(word)
                if role == "[[":
                    words += self._condition()
            else:
                break
            if command.span == self.span(start, start):
                outline.begun.append(command)
            command.span = self.span(start, self.at)
            self.skip_blanks()
            if (role, len(words)) in (("case", 3), ("function", 2)) or role == "[[":
                break
        if not words and not redirects:
            return False
        if len(words) == 1 or role == "function":
            is_named = self.text.startswith("(", self.at) and self.match(re.compile(r"\([ \t]*\)"))
            role = "function" if is_named else role
        outline.add_command(command, role)
        return True

    def _condition(self) -> list[Word]:
        """Between `[[` and `]]`, operators are only words."""
        words: list[Word] = []
        while not words or bare(words[-1]) != "]]":
            self.skip_blanks()
            if word := self.word():
                words.append(word)
            elif not self.match(re.compile(r"[&|<>()\n]")):
                raise malformed("a test is not closed")
        return words

    def _pattern(self, outline: Outline, heredocs: list[Redirect]) -> None:
        if self.take("\n"):
            self._read_bodies(heredocs, nested=False)
            return
        start = self.at
        words: list[Word] = [(Text("case", False, self.span(start, start)),)]
        self.take("(")
        while not self.take(")"):
            if word := self.word():
                if len(words) == 1 and bare(word) == "esac":
                    outline.add("esac")
                    return
                words.append(word)
            elif not self.match(re.compile(r"[| \t]|\\\n")):
                raise malformed("a case pattern is not closed")
        outline.add_command(Simple(words, [], self.span(start, self.at)), "pattern")

    def _redirect(self, heredocs: list[Redirect]) -> Redirect | None:
        if not (found := self.match(_REDIRECT)):
            return None
        self.skip_blanks()
        redirect = Redirect(found[1], found[2], self.word())
        if not redirect.target:
            raise malformed("a redirection has no target")
        if redirect.operator in ("<<", "<<-"):
            heredocs.append(redirect)
        return redirect

    def _read_bodies(self, heredocs: list[Redirect], *, nested: bool) -> None:
        for heredoc in heredocs:
            texts = [part for part in heredoc.target if isinstance(part, Text)]
            if len(texts) < len(heredoc.target):
                raise malformed("a heredoc's delimiter holds an expansion")
            quoted, start = any(part.quoted for part in texts), self.at
            delimiter = "".join(part.text for part in texts)
            end = self._skip_body(delimiter, heredoc.operator, quoted=quoted, nested=nested)
            body, offset = self.text[start:end].removesuffix("\n"), self.offset + start
            self.budget.spend(len(body))
            heredoc.target = (
                (Text(body, True, self.span(start, start + len(body))),)
                if quoted
                else _Scanner(body, self.budget, offset, self.whole).until("")
            )
        heredocs.clear()

    def _skip_body(self, delimiter: str, operator: str, *, quoted: bool, nested: bool) -> int:
        """Moves past the delimiter, and gives the end of the body."""
        lines = re.compile(r"([^\n]*)\n?" if quoted else r"(?s)((?>[^\n\\]+|\\.?)*)\n?")
        while self.at < len(self.text) and (found := self.match(lines)):
            line = found[1].replace("\\\n", "")
            line = line.lstrip("\t") if operator == "<<-" else line
            if line == delimiter:
                return found.start()
            if nested and line.startswith(f"{delimiter})"):
                self.at = self.text.index(")", found.start())
                return found.start()
        return self.at
