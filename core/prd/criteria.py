"""Makes criteria of the blocks of one scope: what is one, and what is joined into one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from msgspec import Struct

from core.prd import steps, wording
from core.prd.blocks import Block, joined
from core.prd.scopes import is_marked

# A step goes on with the scenario before it, unless that has come as far as one of these.
_TOO_LATE_FOR: Final[Mapping[str, frozenset[str]]] = {
    "given": frozenset({"given", "when", "then"}),
    "when": frozenset({"when", "then"}),
    "then": frozenset(),
    "and": frozenset(),
}
_CODE_OR_BOLD: Final = re.compile(r"(`[^`]*`)|(?<![^\s(])\*\*([^*\s][^*]*)\*\*")
# A longer lead-in is a criterion in its own right, and is not repeated before each part.
_LONGEST_LEAD: Final = 300


class Criterion(Struct, frozen=True):
    line: int
    text: str

    def __repr__(self) -> str:
        return f"Criterion(line={self.line})"


class _Entry(Struct):
    """A criterion, or a lead-in, with the items nested under it."""

    block: Block
    texts: list[str]
    nested: list["_Entry"]


def criteria_in(scope: Sequence[Block]) -> tuple[list[Criterion], list[Block]]:
    """The criteria, and the paragraphs beside them that were taken for commentary."""
    groups: list[list[Block]] = [[]]
    for block in scope:
        if block.kind == "heading":
            groups.append([])
        groups[-1].append(block)
    found: list[Criterion] = []
    commentary: list[Block] = []
    for group in groups:
        # Before the first sub-heading, unmarked prose introduces the section.
        prose_counts = len(groups) == 1 or group is not groups[0]
        criteria, left = _in_group(_nest(group), prose_counts=prose_counts)
        found += criteria
        commentary += (each.block for each in left if not wording.leads_in(each.block.text))
    tidied = (
        Criterion(
            each.line, joined([_CODE_OR_BOLD.sub(lambda part: part[1] or part[2], each.text)])
        )
        for each in found
    )
    return [each for each in tidied if not wording.NOTHING.fullmatch(each.text)], commentary


def _in_group(entries: list[_Entry], *, prose_counts: bool) -> tuple[list[Criterion], list[_Entry]]:
    if entries and entries[0].block.kind == "heading":
        heading, *entries = entries
        title = heading.block
        # "AC1: Sign in" is a criterion, which what follows it spells out.
        if is_marked(title) and _count_scenarios(entries) > 1:
            parts = _flatten(entries)
            return [Criterion(each.line, joined((title.text, each.text))) for each in parts], []
        if is_marked(title):
            return [_as_one(title, entries)], []
        if steps.step_of(title.text) == "scenario" and (body := _one_scenario(title, entries)):
            return [_as_one(title, entries[:body])], entries[body:]
    marked = [is_marked(entry.block) for entry in entries]
    # In other languages a keyword opens many an ordinary sentence, so it sets nothing apart.
    if prose_counts and not any(
        mark and not _is_foreign_step(entry.block)
        for entry, mark in zip(entries, marked, strict=True)
    ):
        marked = [bool(each.nested) or not each.block.text.endswith(":") for each in entries]
    chosen = [entry for entry, mark in zip(entries, marked, strict=True) if mark]
    left = [entry for entry, mark in zip(entries, marked, strict=True) if not mark]
    return _flatten(chosen), left


def _is_foreign_step(block: Block) -> bool:
    is_step = block.kind == "prose" and steps.step_of(block.text)
    return bool(is_step) and not steps.is_english_step(block.text)


def _as_one(title: Block, entries: Sequence[_Entry]) -> Criterion:
    return Criterion(title.line, joined((title.text, *_texts(entries))))


def _texts(entries: Iterable[_Entry]) -> list[str]:
    return [text for entry in entries for text in (*entry.texts, *_texts(entry.nested))]


def _count_scenarios(entries: Sequence[_Entry]) -> int:
    return sum(steps.is_scenario(entry.block.text) for entry in entries)


def _one_scenario(title: Block, entries: Sequence[_Entry]) -> int:
    """How many of the entries spell out one scenario. None do if they are several, or no steps."""
    whole = _count_scenarios(entries)
    has_steps = whole or any(steps.step_of(entry.block.text) for entry in entries)
    if whole > 1 or not (has_steps or title.text.startswith("Scenario:")):
        return 0
    ends = (
        end
        for end, entry in enumerate(entries, start=1)
        if is_marked(entry.block) or steps.is_scenario(entry.block.text)
    )
    return max(ends, default=0)


def _nest(blocks: Iterable[Block]) -> list[_Entry]:
    top: list[_Entry] = []
    open_items: list[_Entry] = []
    for block in blocks:
        while open_items and not _holds(open_items[-1].block, block):
            open_items.pop()
        if open_items and block.kind == "prose":
            open_items[-1].texts.append(block.text)
            continue
        entry = _Entry(block, [block.text], [])
        (open_items[-1].nested if open_items else top).append(entry)
        if block.kind == "item" or _lists_its_parts(block):
            open_items.append(entry)
    return top


def _lists_its_parts(block: Block) -> bool:
    """As "Then the page shows:" does, in the bullets after it."""
    if block.kind != "prose" or not block.text.rstrip("*_").endswith(":"):
        return False
    is_step = steps.step_of(block.text) not in (None, "scenario") and is_marked(block)
    return is_step or bool(wording.AC_ID.match(block.text))


def _holds(parent: Block, block: Block) -> bool:
    beside = parent.kind == "prose" and block.kind == "item" and block.depth == parent.depth
    return block.depth > parent.depth or beside


def _flatten(entries: Sequence[_Entry]) -> list[Criterion]:
    found: list[Criterion] = []
    for at, entry in enumerate(entries):
        text, parts = joined(entry.texts), _flatten(entry.nested)
        spelt_out = bool(parts) and all(steps.step_of(part.text) for part in parts)
        if parts and not spelt_out and _is_in_a_scenario(text, entries[at + 1 : at + 2]):
            found.append(Criterion(entry.block.line, joined((text, *_texts(entry.nested)))))
        elif parts and len(text) <= _LONGEST_LEAD and (wording.leads_in(text) or spelt_out):
            ended = steps.step_of(text) or text.rstrip("*_").endswith((":", ".", "\uff1a"))
            lead = text if ended else f"{text}:"
            alone = entry.block.line if len(parts) == 1 else None
            found += (Criterion(alone or part.line, joined((lead, part.text))) for part in parts)
        else:
            found += (Criterion(entry.block.line, text), *parts)
    return _join_steps(found)


def _is_in_a_scenario(text: str, following: Sequence[_Entry]) -> bool:
    """Its bullets are then parts of that scenario, and not criteria of their own."""
    step = steps.step_of(text)
    goes_on = any(steps.step_of(each.block.text) in ("when", "then", "and") for each in following)
    if step in ("then", "and") or (step == "given" and goes_on):
        return True
    if step == "when" and any(steps.step_of(each.block.text) == "then" for each in following):
        return True
    return steps.is_scenario(text) and not steps.is_ears(text)


def _join_steps(parts: Sequence[Criterion]) -> list[Criterion]:
    """Given, When and Then on lines or bullets of their own are one criterion."""
    scenarios: list[list[Criterion]] = []
    reached: set[str] | None = None
    for part in parts:
        step = steps.step_of(part.text)
        too_late = _TOO_LATE_FOR.get(step or "")
        if reached is None or too_late is None or reached & too_late:
            scenarios.append([])
            reached = set() if step or wording.NUMBERED.match(part.text) else None
        scenarios[-1].append(part)
        if reached is not None and (step != "scenario" or steps.is_scenario(part.text)):
            reached |= steps.steps_in(part.text)
            # "Given a full disk, saving fails." has its outcome, without the word.
            if ", " in part.text and part.text.endswith("."):
                reached.add("then")
    return [Criterion(each[0].line, joined(step.text for step in each)) for each in scenarios]
