"""Criteria that no title announces, told by their form: a scenario, an `AC1:` id, an EARS list."""

from collections.abc import Iterator, Sequence
from itertools import islice

from core.prd import steps, wording
from core.prd.blocks import Block
from core.prd.outline import Outline


def runs_of(blocks: Sequence[Block], outline: Outline) -> Iterator[Sequence[Block]]:
    """Each run of neighbouring blocks that holds criteria."""
    at = list_end = 0
    while at < len(blocks):
        block, end = blocks[at], at
        if block.kind == "item" and at >= list_end:
            list_end = _end_of_list(blocks, at)
            end = list_end if _is_ears_list(blocks[at:list_end], outline) else at
        if end == at and block.has_id:
            # "AC1: passed" in a review refers to a criterion, and is not one.
            if not outline.is_in_a_record(block.line):
                end = _end_of_steps(blocks, at)
        elif end == at:
            opens = steps.step_of(block.text) in ("scenario", "given", "when")
            if opens or block.kind == "scenario" or steps.is_scenario(block.text):
                end = _end_of_steps(blocks, at)
                if not _holds_a_scenario(blocks[at:end], outline):
                    # Something nested in it may yet be one.
                    end = at
        if end > at and not outline.is_excluded(block.line):
            yield blocks[at:end]
        at = max(end, at + 1)


def _end_of_list(blocks: Sequence[Block], start: int) -> int:
    first, end = blocks[start], start + 1
    while end < len(blocks) and blocks[end].kind != "heading":
        block = blocks[end]
        if block.depth < first.depth or (block.depth == first.depth and block.kind != "item"):
            break
        end += 1
    return end


def _is_ears_list(blocks: Sequence[Block], outline: Outline) -> bool:
    first = blocks[0]
    items = [block.text for block in blocks if block.depth == first.depth]
    heading = next(outline.above(first.line), None)
    in_a_story = heading and heading.parent and heading.parent.is_story and first.number == 1
    return steps.is_ears_list(items, in_a_story=bool(in_a_story))


def _end_of_steps(blocks: Sequence[Block], start: int) -> int:
    """The end of one criterion that opens at `start`, with the steps and parts that continue it."""
    first, end = blocks[start], start + 1
    if first.kind == "heading":
        while end < len(blocks) and blocks[end].kind != "heading":
            end += 1
        return end
    if first.kind in ("scenario", "row"):
        return end
    seen = steps.steps_in(first.text) if steps.step_of(first.text) != "scenario" else set()
    adopts = first.kind == "prose" and wording.leads_in(first.text)
    for end in range(start + 1, len(blocks)):
        block = blocks[end]
        step = steps.step_of(block.text)
        if block.kind == "heading" or block.depth < first.depth:
            return end
        if block.depth > first.depth or (adopts and block.kind == "item"):
            continue
        if step in (None, "scenario") or (step != "and" and step != "then" and "when" in seen):
            return end
        if step == "given" and "given" in seen:
            return end
        seen |= steps.steps_in(block.text)
        adopts = block.kind == "prose" and block.text.rstrip("*_").endswith(":")
    return len(blocks)


def _holds_a_scenario(run: Sequence[Block], outline: Outline) -> bool:
    first, *rest = run
    if first.kind == "scenario":
        return True
    if first.kind == "heading":
        found = {steps.step_of(block.text) for block in rest}
        whole = any(block.kind == "scenario" or steps.is_scenario(block.text) for block in rest)
        # Elsewhere than in a requirement, a list with no keywords is more likely a user's journey.
        required = any(each.is_story for each in islice(outline.above(first.line), 1, 2))
        items = (block.text for block in rest if block.kind == "item")
        listed = any(
            steps.step_of(text) or (required and first.text.startswith("Scenario:"))
            for text in items
        )
        return steps.step_of(first.text) == "scenario" and (whole or listed or "then" in found)
    listed = any(
        steps.step_of(block.text) == "then"
        and (block.kind == "item" or block.line == above.line + 1)
        for above, block in zip(run, rest, strict=False)
    )
    return steps.is_scenario(" ".join(block.text for block in run), listed=listed)
