"""A document's headings as a tree: which story a line is in, and which stories there are."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from core.prd import steps, wording
from core.prd.blocks import Block

# A story that is titled in bold is under any heading.
_BOLD_LEVEL: Final = 7


class Heading(Struct, eq=False):
    line: int
    level: int
    title: str
    parent: "Heading | None"
    # Whether it is titled or worded as a story.
    is_story: bool

    def lineage(self) -> Iterator["Heading"]:
        heading: Heading | None = self
        while heading:
            yield heading
            heading = heading.parent


class Outline:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.headings: list[Heading] = []
        for block in blocks:
            if block.kind == "heading":
                self._add(block, block.depth)
            elif block.kind == "prose" and _titles_a_story(block.text):
                self._add(block, _BOLD_LEVEL)
            elif block.kind == "prose" and self.headings:
                last = self.headings[-1]
                last.is_story = last.is_story or _tells_a_story(last, block)
        self._lines = [heading.line for heading in self.headings]

    def _add(self, block: Block, level: int) -> None:
        title = wording.plain(block.text)
        above = self.headings[-1].lineage() if self.headings else iter(())
        # "Acceptance criteria" straight after a story is that story's, even at the same level.
        owned = wording.names_criteria(block.text, in_heading=True)
        parent = next(
            (each for each in above if each.level < level + (owned and each.is_story)), None
        )
        is_story = bool(wording.STORY.match(wording.bare(title[: wording.LONGEST_TITLE])))
        self.headings.append(Heading(block.line, level, title, parent, is_story))

    def above(self, line: int) -> Iterator[Heading]:
        """The headings that `line` is under, the nearest first."""
        at = bisect_right(self._lines, line)
        return self.headings[at - 1].lineage() if at else iter(())

    def is_excluded(self, line: int) -> bool:
        return any(_is_titled(heading, wording.EXCLUDED) for heading in self.above(line))

    def is_in_a_record(self, line: int) -> bool:
        """Whether it is in notes, a review or the like, and not in a story of theirs."""
        for heading in self.above(line):
            # "Code review" may be the name of the whole feature.
            if heading.is_story or (heading is self.headings[0] and heading.level == 1):
                break
            if _is_titled(heading, wording.RECORD):
                return True
        return False

    def story_at(self, line: int, title_line: int | None) -> Heading | None:
        """The nearest story, or else the nearest heading that does not just title criteria."""
        above = [
            heading
            for heading in self.above(line)
            if heading.line != title_line
            and steps.step_of(heading.title) != "scenario"
            and not wording.AC_ID.match(heading.title)
        ]
        return next((each for each in above if each.is_story), above[0] if above else None)


def _is_titled(heading: Heading, title: re.Pattern[str]) -> bool:
    return bool(title.fullmatch(wording.bare(heading.title[: wording.LONGEST_TITLE])))


def _tells_a_story(heading: Heading, block: Block) -> bool:
    if wording.AS_A_USER.match(block.text):
        return not wording.STORIES.fullmatch(heading.title)
    # As Kiro has it in any language: "Exigence 2", and straight after it "**Récit:** ...".
    opens = block.line <= heading.line + 2 and wording.BOLD_LABEL.match(block.text)
    is_criterion = steps.step_of(heading.title) or wording.AC_ID.match(heading.title)
    return bool(opens and wording.IN_A_SERIES.match(heading.title) and not is_criterion)


def _titles_a_story(text: str) -> bool:
    is_short = len(text) <= wording.LONGEST_TITLE
    return is_short and wording.leads_in(text) and bool(wording.STORY.match(wording.bare(text)))
