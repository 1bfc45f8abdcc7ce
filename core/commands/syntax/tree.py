"""The shape of a shell script, before anything in it is expanded."""

from typing import Literal, TypeAlias

from msgspec import Struct

Span: TypeAlias = tuple[int, int]
"""A start and an end, in characters."""


class Text(Struct, frozen=True):
    text: str
    quoted: bool
    span: Span


class Parameter(Struct, frozen=True):
    """`$name`, or `${name[index]<operator><operand>}`."""

    name: str
    quoted: bool
    index: str = ""
    operator: str = ""
    operand: "Word" = ()


class Substitution(Struct, frozen=True):
    """`$(script)`, `<(script)` or `>(script)`, by its first character."""

    sign: str
    script: "Node"
    quoted: bool


class Array(Struct, frozen=True):
    items: "tuple[Word, ...]"


class Opaque(Struct, frozen=True):
    """Arithmetic and the like. Its value is not worked out, but the commands in it are found."""

    inside: "Word"
    stands_for: str


Part: TypeAlias = Text | Parameter | Substitution | Array | Opaque
Word: TypeAlias = tuple[Part, ...]


class Redirect(Struct):
    """Not frozen, because a heredoc's body comes after the end of its line."""

    descriptor: str
    operator: str
    target: Word


class Simple(Struct):
    words: list[Word]
    redirects: list[Redirect]
    span: Span


Kind: TypeAlias = Literal[
    "sequence", "chain", "branch", "while", "otherwise", "pipeline", "subshell", "background",
    "for", "function",
]  # fmt: skip


class Compound(Struct, frozen=True):
    """In a `chain` (`&&`, `||`), a `branch` (`if`, `case`) and a `while` only the first child is
    sure to run, and an `otherwise` among them runs in place of those before it. The first child
    of a `for` or a `function` is its header."""

    kind: Kind
    children: "tuple[Node, ...]"
    redirects: tuple[Redirect, ...] = ()


Node: TypeAlias = Simple | Compound


def bare(word: Word) -> str:
    """The text of a word that has no quotes or expansions, as a reserved word must be."""
    first = word[0]
    return first.text if len(word) == 1 and isinstance(first, Text) and not first.quoted else ""


def literals(word: Word) -> list[Text]:
    texts = []
    for part in word:
        match part:
            case Text():
                texts.append(part)
            case Parameter(operand=operand):
                texts += literals(operand)
            case Array(items):
                texts += [text for item in items for text in literals(item)]
    return texts
