"""Where criteria were expected and none were found, so that nothing is dropped in silence."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Literal

from msgspec import Struct

from core.prd import steps, wording
from core.prd.blocks import Block
from core.prd.outline import Heading, Outline

Kind = Literal["story", "section", "paragraph"]


class Gap(Struct, frozen=True):
    """A story or section that gave nothing, or a paragraph that was left out beside criteria."""

    kind: Kind
    line: int
    # Empty for a paragraph.
    title: str = ""


def describe(gap: Gap) -> str:
    if gap.kind == "paragraph":
        return f"Line {gap.line}: text beside criteria, taken for commentary"
    return f'Line {gap.line}: the {gap.kind} "{gap.title}"'


def gaps_in(
    blocks: Sequence[Block], outline: Outline, found: Iterable[int], read: Collection[int]
) -> Iterator[Gap]:
    """`found` are the lines of the criteria, and `read` those of every block that was read."""
    filled = {heading for line in found for heading in outline.above(line)}
    # "Exigence 2" is a story if "Exigence 1" has criteria, in any language.
    series = set(map(_series, filled)) - {None}
    stories = {each for each in outline.headings if each.is_story or _series(each) in series}
    for heading in outline.headings:
        if heading in filled:
            continue
        if heading in stories:
            yield Gap("story", heading.line, heading.title)
        elif _is_likely(heading, stories, filled) or _is_a_group(heading, read):
            yield Gap("section", heading.line, heading.title)
    # What has the form of a criterion, and was passed over for where it stands.
    for block in blocks:
        if block.line not in read and _has_the_form(block):
            for heading in islice(outline.above(block.line), 1):
                if heading in filled:
                    yield Gap("paragraph", block.line)
                else:
                    kind: Kind = "story" if heading in stories else "section"
                    yield Gap(kind, heading.line, heading.title)
    yield from _unread_neighbours(blocks, read)
    yield from _unread_labels(blocks, outline, read)


def _has_the_form(block: Block) -> bool:
    is_listed_step = block.kind == "item" and steps.step_of(block.text) == "given"
    is_whole = block.kind == "scenario" or steps.is_scenario(block.text)
    return is_listed_step or is_whole or block.has_id


def _series(heading: Heading) -> tuple[int, str] | None:
    numbered = wording.IN_A_SERIES.match(heading.title)
    return (heading.level, numbered[1].casefold()) if numbered else None


def _is_likely(heading: Heading, stories: set[Heading], filled: set[Heading]) -> bool:
    """Under a story that gave nothing, any heading may be the one to name."""
    orphan = heading.parent in stories and heading.parent not in filled
    return orphan or bool(wording.LIKELY.search(heading.title))


def _is_a_group(heading: Heading, read: Collection[int]) -> bool:
    return heading.line in read and not wording.ASIDE.fullmatch(wording.bare(heading.title))


def _unread_neighbours(blocks: Sequence[Block], read: Collection[int]) -> Iterator[Gap]:
    """The rest of a numbered list, of which only some items have the form of a criterion."""
    for numbered, run in groupby(
        blocks, lambda block: bool(block.number or block.depth) and block.kind != "heading"
    ):
        items = [block for block in run if numbered and block.number]
        if depths := {
            block.depth for block in items if block.line in read and _has_the_form(block)
        }:
            left = (block for block in items if block.line not in read and block.depth in depths)
            yield from (Gap("paragraph", block.line) for block in left)


def _unread_labels(
    blocks: Sequence[Block], outline: Outline, read: Collection[int]
) -> Iterator[Gap]:
    titles = {heading.line for heading in outline.headings}
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind != "prose" or block.line in read or block.line in titles:
            continue
        title = wording.COLON.split(block.text[: wording.LONGEST_TITLE], maxsplit=1)[0]
        is_label = wording.leads_in(block.text) or (block.text[:2] == "**" and title != block.text)
        introduces_criteria = after and after.line in read and wording.leads_in(block.text)
        is_short = len(title.split()) <= 4
        if is_label and is_short and wording.LIKELY.search(title) and not introduces_criteria:
            yield Gap("section", block.line, wording.plain(title))
