"""A PRD's acceptance criteria in the order written, and an account of what was and was not read."""

from collections.abc import Collection, Sequence
from operator import attrgetter

from msgspec import Struct
from returns.result import Result, Success

from core.prd import wording
from core.prd.blocks import Block, blocks_of
from core.prd.coverage import Gap, gaps_in
from core.prd.criteria import Criterion, criteria_in
from core.prd.outline import Outline
from core.prd.scopes import Scope, lines_of, scopes_of
from core.reasons import Refusal, bad_input


class Story(Struct, frozen=True):
    line: int
    title: str


class Section(Struct, frozen=True):
    """A heading or label that criteria were read under, and how many."""

    line: int
    title: str
    criteria: int


class Extraction(Struct, frozen=True):
    criteria: list[tuple[Criterion, Story | None]]
    sections: list[Section]
    gaps: list[Gap]


def extract(markdown: str, named: Collection[str] = ()) -> Result[Extraction, Refusal]:
    """`named` are further titles to read under. Each must be in the document."""
    return blocks_of(markdown).bind(
        lambda blocks: _check_named(blocks, named).map(lambda _: _extract(blocks, named))
    )


def _check_named(blocks: Sequence[Block], named: Collection[str]) -> Result[None, Refusal]:
    for number, title in enumerate(named, start=1):
        titles = (
            text
            for block in blocks
            for text in (block.text, wording.COLON.split(block.text, maxsplit=1)[0])
        )
        if not any(wording.is_titled(text, [title]) for text in titles):
            which = (
                f"section {number} of those you named"
                if len(named) > 1
                else "the section you named"
            )
            detail = f"The PRD has no heading or label with the title of {which}."
            return bad_input(detail)
    return Success(None)


def _extract(blocks: Sequence[Block], named: Collection[str]) -> Extraction:
    outline = Outline(blocks)
    scopes = scopes_of(blocks, outline, named)
    criteria: list[tuple[Criterion, Story | None]] = []
    counts: dict[tuple[int, str], int] = {}
    gaps: list[Gap] = []
    for scope in scopes:
        found, commentary = criteria_in(scope.blocks)
        criteria += ((each, _story_of(each, scope, outline)) for each in found)
        gaps += (Gap("paragraph", block.line) for block in commentary)
        if found:
            place = _place_of(scope, outline)
            counts[place] = counts.get(place, 0) + len(found)
        elif scope.title is not None:
            gaps.append(Gap("section", scope.line, wording.plain(scope.title)))
    read = lines_of(scopes)
    gaps += gaps_in(blocks, outline, (criterion.line for criterion, _ in criteria), read)
    return Extraction(
        sorted(criteria, key=lambda pair: pair[0].line),
        [Section(*place, count) for place, count in sorted(counts.items())],
        sorted({gap.line: gap for gap in gaps}.values(), key=attrgetter("line")),
    )


def _story_of(criterion: Criterion, scope: Scope, outline: Outline) -> Story | None:
    heading = outline.story_at(criterion.line, None if scope.title is None else scope.line)
    return Story(heading.line, heading.title) if heading else None


def _place_of(scope: Scope, outline: Outline) -> tuple[int, str]:
    if scope.title is not None:
        return scope.line, wording.plain(scope.title)
    heading = outline.story_at(scope.line, None)
    return (heading.line, heading.title) if heading else (1, "")
