"""Which blocks hold criteria, by a title or by their form. No other block is ever selected."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from core.prd import forms, steps, wording
from core.prd.blocks import Block
from core.prd.outline import Outline

_WHOLE = ("row", "cell", "scenario")


class Scope(Struct, frozen=True):
    line: int
    # The heading or label, or None where the form alone tells.
    title: str | None
    blocks: Sequence[Block]


def scopes_of(blocks: Sequence[Block], outline: Outline, named: Collection[str]) -> list[Scope]:
    titled = list(_titled(blocks, named))
    taken = lines_of(titled)
    # A stop in place of each block that is taken, so that no run reaches across one.
    stop = Block("heading", 0, "")
    rest = [stop if block.line in taken else block for block in blocks]
    untitled = (Scope(run[0].line, None, run) for run in forms.runs_of(rest, outline))
    return [*titled, *untitled]


def lines_of(scopes: Sequence[Scope]) -> set[int]:
    inside = {block.line for scope in scopes for block in scope.blocks}
    return inside | {scope.line for scope in scopes}


def _titled(blocks: Sequence[Block], named: Collection[str]) -> Iterator[Scope]:
    """The blocks under each criteria heading or label, and each cell that a table names so."""
    at = 0
    while at < len(blocks):
        block = blocks[at]
        at += 1
        if block.kind == "cell":
            start = at - 1
            while at < len(blocks) and (blocks[at].kind, blocks[at].line) == ("cell", block.line):
                at += 1
            yield Scope(block.line, None, blocks[start:at])
        elif block.kind == "heading":
            if wording.names_criteria(block.text, named, in_heading=True):
                end = _end_of_section(blocks, at, block.depth)
                yield Scope(block.line, block.text, list(_without_asides(blocks[at:end], named)))
                at = end
        elif block.kind not in _WHOLE and (label := wording.split_label(block.text, named)):
            title, rest = label
            inline = _on_the_label_line(block, rest)
            end = (
                at if wording.RUN_IN_FIELD.search(rest) else _end_of_label(blocks, at, rest, named)
            )
            yield Scope(block.line, title, [*inline, *_without_asides(blocks[at:end], named)])
            at = end


def is_marked(block: Block) -> bool:
    """Whether its form alone says that it is a criterion, unlike a paragraph of commentary."""
    if block.kind in ("item", *_WHOLE) or wording.NUMBERED.match(block.text):
        return True
    if block.kind != "prose" or not (step := steps.step_of(block.text)):
        return bool(wording.AC_ID.match(block.text))
    # "When all of these hold:" only leads in.
    return step != "when" or not block.text.endswith(":") or block.text.startswith("**")


def _end_of_section(blocks: Sequence[Block], at: int, level: int) -> int:
    while at < len(blocks) and not (blocks[at].kind == "heading" and blocks[at].depth <= level):
        at += 1
    return at


def _end_of_label(blocks: Sequence[Block], start: int, rest: str, named: Collection[str]) -> int:
    """A label has no closing mark, so it covers only what plainly continues it."""
    label = blocks[start - 1]
    if label.kind == "item":
        return _end_of_item(blocks, start, rest)
    grouped = numbered = False
    for at in range(start, len(blocks)):
        block, previous = blocks[at], blocks[at - 1]
        if block.kind == "heading" or block.depth < label.depth:
            return at
        if block.kind == "prose" and block.depth == label.depth:
            if wording.FIELD.match(block.text) or wording.split_label(block.text, named):
                return at
            opening = at == start and not rest
            # Where the first list has a title of its own, so may the next.
            grouped = grouped or (opening and _titles_a_group(block.text))
            titled = grouped and wording.leads_in(block.text)
            adjoining = previous.kind == "prose" and block.line == previous.line + 1 and not rest
            if not (is_marked(block) or titled or adjoining or (opening and _says(block.text))):
                return at
        elif block.kind == "item" and block.depth == label.depth:
            # After bullets, "5. Risks" is the next title of a document that has no headings.
            if previous.kind == "item" and not numbered and (block.number or 0) > 1:
                return at
            numbered = numbered or block.number is not None
    return len(blocks)


def _titles_a_group(text: str) -> bool:
    return wording.leads_in(text) and len(text.split()) <= 3


def _says(text: str) -> bool:
    """Whether it is a sentence or a lead-in, and not the title of the next section."""
    return wording.leads_in(text) or len(text.split()) > 4 or text.endswith((".", "。"))


def _end_of_item(blocks: Sequence[Block], start: int, rest: str) -> int:
    label = blocks[start - 1]
    end = start
    while end < len(blocks) and blocks[end].kind != "heading" and blocks[end].depth > label.depth:
        end += 1
    # With nothing inside, it labels the bullets after it, unless it is a line of a contents list.
    if end == start and not rest and (label.number or wording.leads_in(label.text)):
        while end < len(blocks) and _follows(blocks[end], label):
            end += 1
    return end


def _follows(block: Block, label: Block) -> bool:
    if block.kind == "heading" or wording.FIELD.match(block.text):
        return False
    beside = block.depth == label.depth and block.kind == "item"
    return block.depth > label.depth or (beside and not (label.number and block.number))


def _on_the_label_line(label: Block, rest: str) -> list[Block]:
    rest = wording.RUN_IN_FIELD.split(rest, maxsplit=1)[0]
    if wording.RUN_IN_BULLET.match(rest):
        parts = wording.RUN_IN_BULLET.split(rest)[1:]
        return [Block("row", label.line, wording.CHECKBOX.sub("", part)) for part in parts]
    return [Block("row", label.line, rest)] if rest and not wording.leads_in(rest) else []


def _without_asides(blocks: Sequence[Block], named: Collection[str]) -> Iterator[Block]:
    """Leaves out notes, a task's other fields and repeated labels, with what belongs to them."""
    aside: Block | None = None
    for block in blocks:
        rest = None if block.kind in _WHOLE else wording.after_label(block.text, named)
        if aside and rest is None and _belongs_to(aside, block):
            continue
        aside = None
        if block.kind == "heading":
            is_aside = rest is None and wording.ASIDE.fullmatch(wording.bare(block.text))
            aside = block if is_aside else None
            yield replace(block, text="") if aside else block
        elif rest is not None and (block.kind == "prose" or not rest):
            yield from _on_the_label_line(block, rest)
        elif _opens_an_aside(block):
            aside = block
        elif block.kind != "prose" or not wording.FIELD.match(block.text):
            yield block


def _opens_an_aside(block: Block) -> bool:
    if not wording.leads_in(block.text):
        return False
    title = wording.bare(block.text)
    # Among the criteria's own bullets, "Files" or "Status" is more likely a group of them.
    is_field = block.kind == "prose" and wording.FIELD.fullmatch(f"{title}:")
    return bool(is_field or wording.ASIDE.fullmatch(title))


def _belongs_to(aside: Block, block: Block) -> bool:
    if block.kind == "heading":
        return aside.kind == "heading" and block.depth > aside.depth
    if aside.kind == "heading" or block.depth > aside.depth:
        return True
    titled = block.kind == "prose" and wording.leads_in(block.text)
    return aside.kind == "prose" and block.depth == aside.depth and not titled
