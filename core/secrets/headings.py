"""Values that a secret's name governs from a distance: later on its line, or as their heading."""

import re
from collections.abc import Iterator
from typing import Final

from core.secrets import generated, literals, values
from core.secrets.names import LINKS, PASSWORD, SECRET, Meaning, Name, is_fact
from core.secrets.randomness import looks_generated
from core.secrets.spans import GENERATED, Span, any_of, compiled

_REACH: Final = 160
# A word that could be a token, and is not a field's name or part of a path.
_WORD: Final = r"(?<![\w+/.~@-])[\w+/~-]{12,}+(?:\.[\w+/~-]++){0,4}={0,2}+(?![\w(]|[\"']?:\s)"
# What gives a later value another name, or ends the statement.
_OTHER_NAME: Final = "(?i)" + any_of(
    r"[;.!?](?:\s|$)|&&",
    r"""\w["']?, ?["']?(?!value|default|fallback)\w++["']? ?[:=]""",  # , "commit":
    r"[ &](?!value|default|fallback)\w++=",  # request_id=
    r"(?<![a-z])(?:commit|sha\d*|hash|id|uuid|rev|in|at)\b",
)
_IS: Final = (
    rf"(?: (?:{LINKS})(?: [^\s.,]{{1,24}}+){{1,3}}?)?"
    r" (?:is|was|ist|lautet|es|est|\xe9|\xe8|to)(?: now)?:? `?"
)
_ENDS_HEADING: Final = (
    r"""["'*\]]{0,3}[ \t]?[:=\uff1a]?\*{0,2}[ \t]*+(?:[(\[{]++|[|>][+-]?)?\r?\n"""
)
_ITEM: Final = (
    r"""[ \t]*+(?:([-*+]|\d{1,3}[.)]) ++)?(?:["']?([\w. -]{1,64}?)["']?(?:: ++| = ))?`?"""
)
_CELL: Final = r"""[ "`*]*+([^\s"`|]++)[ "`]*+"""
_NEXT_CELL: Final = r"[*`]*+ ++[|\u2502] ++`?([^\s`|]++)`? ++[|\u2502]\r?(?:\n(?!\| ?:?-)|\Z)"
_KUBERNETES_DATA: Final = (
    r"""(?m)"(?:data|stringData)": ?\{([^{}]++)|^ *+(?:data|stringData):\r?\n"""
)
_KUBERNETES_KIND: Final = r"""kind["']?: ?["']?Secret\b"""


def find(text: str, named: list[Name]) -> Iterator[Span]:
    line_start = line_end = -1
    # How far blocks and each column have been read, so that no text is read twice.
    block_read = 0
    column_read: dict[int, int] = {}
    for index, (start, end, meaning) in enumerate(named):
        if start > line_end:
            line_start, line_end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
        # The next name governs what follows it.
        limit = named[index + 1][1] if index + 1 < len(named) else line_end
        yield from _on_line(text, end, min(limit, line_end, end + _REACH), meaning)
        if meaning.kind == GENERATED or line_end - line_start > 4 * _REACH:
            continue
        if end >= block_read and compiled(_ENDS_HEADING).match(text, end):
            lines = _block(text, line_start, line_end)
            block_read = lines[-1][1] if lines else block_read
            yield from _in_block(text, lines, meaning)
        if separator := _separator(text[line_start:start], text[end:line_end]):
            column = len(compiled(separator).findall(text[line_start:start].lstrip(" ")))
            if start >= column_read.get(column, 0):
                for row_end, cell in _cells(text, (line_start, line_end), separator, column):
                    column_read[column] = row_end
                    if cell:
                        yield from literals.find_in(cell[1], meaning, cell.start(1))


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _lines_after(text: str, end: int) -> Iterator[tuple[int, int]]:
    while end + 1 < len(text):
        start, end = end + 1, _line_end(text, end + 1)
        yield start, end


def _on_line(text: str, start: int, limit: int, meaning: Meaning) -> Iterator[Span]:
    if cell := compiled(_NEXT_CELL).match(text, start):
        yield from literals.find_in(cell[1], meaning, cell.start(1))
    elif meaning == PASSWORD and (verb := compiled(_IS).match(text, start)):
        is_quoted = verb[0].endswith("`") or values.quoted(text, verb.end())
        needs = meaning if is_quoted else Meaning(meaning.kind, "mixed")
        yield from values.find_at(text, verb.end(), needs)
    for first in compiled(r"[\w+/~-]{12,}+").finditer(text, start, limit):
        if compiled(_OTHER_NAME).search(text, start, first.start()):
            break
        if word := compiled(_WORD).match(text, first.start()):
            yield from _if_generated(word, meaning)


def _if_generated(word: re.Match[str], meaning: Meaning) -> Iterator[Span]:
    is_whole = compiled(generated.HASH).fullmatch(word[0]) or looks_generated(word[0])
    if is_whole and literals.is_secret(word[0], "generated"):
        yield *word.span(), meaning.kind


def _block(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The lines under a heading: those indented further, or else a list, or else the first."""
    heading = text[start:end]
    depth = len(heading) - len(heading.lstrip(" \t-"))
    lines: list[tuple[int, int]] = []
    for left, right in _lines_after(text, end):
        line = text[left:right]
        body = line.lstrip()
        if not body or body.startswith("```"):
            if lines:
                break
            continue
        indent = len(line) - len(body)
        is_item = indent == depth and compiled(r"(?:[-*+]|\d{1,3}[.)]) |\S++\s*+$").match(body)
        if indent <= depth and not is_item and not heading.startswith("["):
            break
        if body.startswith("[") or (indent <= depth and body.rstrip().endswith(":")):
            break
        lines.append((left, right))
    return lines


def _in_block(text: str, lines: list[tuple[int, int]], meaning: Meaning) -> Iterator[Span]:
    for start, end in lines:
        item = compiled(_ITEM).match(text, start, end)
        if item is None or (item[2] and is_fact(item[2])):
            continue
        is_alone = not item[2] and compiled(r"[^\s(]++\s*+$").match(text, item.end(), end)
        if meaning == PASSWORD and is_alone:
            needs = meaning if item[1] else Meaning(meaning.kind, "mixed")
            yield from values.find_at(text, item.end(), needs)
        elif word := compiled(_WORD).match(text, values.bare(text, item.end())[0]):
            yield from _if_generated(word, meaning)


def _separator(before: str, after: str) -> str | None:
    """What divides the cells of a line, if the name between these is a column's heading."""
    if compiled(r"[={}:]|\w\(").search(before + after):
        return None
    for separator in (r"[|\u2502]", "\t", ",", ";", " {2,}+"):
        is_divided = compiled(separator).search(f"{before}_{after}".strip(" \r"))
        if is_divided and compiled(rf"""["*`]*+ *?(?:{separator}|\r?$)""").match(after):
            # With a space after it, a comma is a sentence's or a program's.
            is_code = separator in ",;" and (
                f"{separator} " in before + after or before.startswith((" ", "\t"))
            )
            return None if is_code else separator
    return None


def _cells(
    text: str, heading: tuple[int, int], separator: str, column: int
) -> Iterator[tuple[int, re.Match[str] | None]]:
    """The end of each row that has as many cells as the heading, and that column's one word."""
    divide = compiled(separator)
    width = len(divide.findall(text[slice(*heading)].strip(" \r")))
    for start, end in _lines_after(text, heading[1]):
        row = text[start:end]
        if compiled(r"[\s|+:=\u2500-\u257f-]++").fullmatch(row):
            continue
        start, end = end - len(row.lstrip(" ")), start + len(row.rstrip(" \r"))
        edges = [start, *(at for each in divide.finditer(text, start, end) for at in each.span())]
        if not width or len(edges) // 2 != width:
            return
        yield end, compiled(_CELL).fullmatch(text, *[*edges, end][2 * column : 2 * column + 2])


def find_in_manifests(text: str) -> Iterator[Span]:
    """Every value in the data of a Kubernetes Secret, whatever it is called."""
    for document in compiled(r"(?s).+?(?:\n---|\Z)").finditer(text):
        if not compiled(_KUBERNETES_KIND).search(document[0]):
            continue
        read_to = 0
        for data in compiled(_KUBERNETES_DATA).finditer(text, *document.span()):
            if data.start() < read_to:
                continue
            lines = [data.span(1)] if data[1] else _block(text, data.start(), data.end() - 1)
            for start, read_to in lines:
                for field in compiled(r"""[\w.-]["']?: ?(?=\S)""").finditer(text, start, read_to):
                    yield from values.find_at(text, field.end(), SECRET)
