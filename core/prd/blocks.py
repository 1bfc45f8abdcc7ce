"""A document as a flat run of blocks, each with its line. The only code kept is Gherkin.

Text stays as it was typed, since `2*3*4` or `__init__` would not survive being rendered.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.prd import gherkin, steps, wording
from core.reasons import Refusal
from core.secrets import mask_text

Kind = Literal[
    "heading",
    "item",
    "prose",
    "row",
    "cell",  # One that its table heads "Acceptance criteria".
    "scenario",  # One from a code fence, or a row of steps.
]

# Indented text is not taken for code: that is how a pasted list arrives.
_PARSER: Final = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": limits.NESTING + 1})
    .enable("table")
    .disable(["code", "inline", "reference"])
)
_CODE_OR_COMMENT: Final = re.compile(r"`[^`\n]*`|<!--.*?(?:(?P<closed>-->)|\Z)", re.DOTALL)
_TAGS_ONLY: Final = re.compile(r"(?:</?(?:a|br|details|div|hr|img|p|span)\b[^<>]*>\s*)+")
_BREAK: Final = re.compile(r"<br ?/?>", re.IGNORECASE)
_ODD_SPACE: Final = re.compile(r"[\xa0\u3000]")
_INVISIBLE: Final = re.compile(r"[\u200b\ufeff]")


class Block(Struct, frozen=True):
    kind: Kind
    line: int
    text: str
    # A heading's level. Otherwise the column of an item's bullet, or of prose inside an item.
    depth: int = 0
    # An item's number in an ordered list.
    number: int | None = None
    # Whether it is a row of a table of criteria, whose column of ids is not in its text.
    has_id_cell: bool = False

    @property
    def has_id(self) -> bool:
        return self.has_id_cell or bool(wording.AC_ID.match(self.text))


def blocks_of(markdown: str) -> Result[list[Block], Refusal]:
    text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", re.sub(r"\r\n?", "\n", markdown)))
    text = wording.FOREIGN_BULLET.sub(r"\1- ", _without_comments(text))
    tokens = _PARSER.parse(text)
    # The parser would skip the rest of the document without a word.
    if any(token.level >= limits.NESTING for token in tokens):
        detail = f"The document is nested more than {limits.NESTING} deep."
        return Failure(Refusal("input_too_large", detail))
    return Success(list(_walk(SyntaxTreeNode(tokens), text.split("\n"), in_item=False)))


def joined(lines: Iterable[str]) -> str:
    """As one line, except where a line's end is what shows a word to be a secret."""
    as_typed = "\n".join(lines)
    if "\n" in as_typed and mask_text(as_typed).counts:
        return as_typed
    return " ".join(as_typed.split())


def _without_comments(text: str) -> str:
    """Line numbers are kept. Unlike Markdown, this lets a comment span several list items."""
    return _CODE_OR_COMMENT.sub(
        lambda found: "\n" * found[0].count("\n") if found["closed"] else found[0], text
    )


def _walk(parent: SyntaxTreeNode, lines: Sequence[str], *, in_item: bool) -> Iterator[Block]:
    for node in parent.children:
        if node.type == "heading":
            yield Block("heading", _line(node), node.children[0].content, int(node.tag[1]))
        elif node.type == "paragraph":
            yield from _paragraph(node, lines, in_item=in_item)
        elif node.type == "fence":
            depth = _margin(lines[_line(node) - 1]) if in_item else 0
            for each in gherkin.scenarios_in(
                node.info.strip().lower(), node.content, _line(node) + 1
            ):
                yield Block("scenario", each[0][0], joined(text for _, text in each), depth)
        elif node.type == "table":
            yield from _table(node, _margin(lines[_line(node) - 1]) if in_item else 0)
        else:
            yield from _walk(node, lines, in_item=in_item or node.type == "list_item")


def _line(node: SyntaxTreeNode) -> int:
    assert node.map is not None
    return node.map[0] + 1


def _margin(line: str) -> int:
    return len(line.removesuffix(line.lstrip(" \t>")).expandtabs(4))


def _paragraph(node: SyntaxTreeNode, lines: Sequence[str], *, in_item: bool) -> Iterator[Block]:
    """Wrapped lines are joined. A line that plainly starts something else is a block of its own."""
    typed = enumerate(map(str.strip, node.children[0].content.split("\n")), _line(node))
    rows = [(line, row.removesuffix("\\")) for line, row in typed if not _TAGS_ONLY.fullmatch(row)]
    one_a_line = not in_item and all(row[:1].isupper() for _, row in rows)
    runs: list[tuple[int, list[str]]] = []
    for line, row in rows:
        unindented = not in_item or not _margin(lines[line - 1])
        if (
            not runs
            or one_a_line
            or _breaks(runs[-1][1], row, in_item=in_item, unindented=unindented)
        ):
            runs.append((line, []))
        runs[-1][1].append(row)
    item = node.parent
    for line, run in runs:
        text, depth = joined(run), _margin(lines[line - 1]) if in_item else 0
        if item and item.type == "list_item" and line == _line(item):
            number = int(item.info) if item.info else None
            yield Block("item", line, _unbulleted(text), depth, number)
        elif wording.BULLET.match(text):
            # To Markdown, a bullet that is indented too far only continues the paragraph.
            yield Block("item", line, _unbulleted(text), _margin(lines[line - 1]))
        else:
            yield Block("prose", line, text, depth)


def _unbulleted(text: str) -> str:
    return wording.CHECKBOX.sub("", wording.BULLET.sub("", text))


def _breaks(run: Sequence[str], row: str, *, in_item: bool, unindented: bool) -> bool:
    if wording.BULLET.match(row) or (len(run) == 1 and wording.after_label(run[0]) == ""):
        return True
    # A wrapped sentence goes on in lower case.
    if row[:1].islower() and not wording.COLON.search(row):
        return False
    if wording.after_label(row) is not None or wording.FIELD.match(row):
        return True
    if wording.AC_ID.match(row):
        return True
    # In other languages a keyword opens many an ordinary sentence, which stays in its item.
    is_step = steps.is_english_step(row) if in_item else steps.step_of(row)
    opens = wording.leads_in(row) or wording.NUMBERED.match(row) or is_step
    return unindented and not row[:1].islower() and bool(opens)


def _table(table: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    head, *rows = (row for part in table.children for row in part.children)
    titles = _cells(head)
    named = [index for index, title in enumerate(titles) if wording.names_criteria(title)]
    # "AC" heads a column of ids.
    named = [index for index in named if len(wording.bare(titles[index])) > len("ACs")]
    telling = [
        (index, title if len(title) <= wording.LONGEST_TITLE else "")
        for index, title in enumerate(map(wording.bare, titles))
        if not (title and wording.BOOKKEEPING_COLUMN.fullmatch(title)) and titles[index] != "#"
    ]
    # A table that maps ids to tests does not.
    states_criteria = any(map(wording.STATEMENT_COLUMN.search, titles[1:2]))
    of_steps = {"when", "then"} <= set(map(steps.step_of, titles))
    for row in rows:
        cells = _cells(row)
        chosen = cells[1:2] if wording.names_criteria(cells[0]) else [cells[at] for at in named]
        for cell in chosen:
            for part in _BREAK.split(cell):
                yield Block("cell", _line(row), _unbulleted(part.strip()), depth)
        if not chosen:
            parts = (
                f"{title}: {cells[index]}" if title and len(telling) > 1 else cells[index]
                for index, title in telling
                if cells[index]
            )
            # A row of steps is a criterion under any heading.
            has_id = states_criteria and bool(wording.AC_ID.match(cells[0]))
            kind: Kind = "scenario" if of_steps else "row"
            yield Block(
                kind, _line(row), _BREAK.sub(" ", "; ".join(parts)), depth, has_id_cell=has_id
            )


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]
