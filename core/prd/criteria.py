"""A PRD's acceptance criteria, in the order written."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from msgspec import Struct
from returns.result import Result

from core.prd import wording
from core.prd.blocks import Block, blocks_of, joined
from core.prd.scopes import is_marked, scopes_of
from core.reasons import Refusal

# A step goes on with the scenario before it, unless that has come as far as one of these.
_TOO_LATE_FOR: Final[Mapping[str, frozenset[str]]] = {
    "given": frozenset({"given", "when", "then"}),
    "when": frozenset({"when", "then"}),
    "then": frozenset(),
    "and": frozenset(),
    "but": frozenset(),
}
_KEYWORD: Final = re.compile(r"\b(?:given|when|then)\b")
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


def extract(markdown: str) -> Result[list[Criterion], Refusal]:
    return blocks_of(markdown).map(
        lambda blocks: [each for scope in scopes_of(blocks) for each in _criteria_in(scope)]
    )


def _criteria_in(scope: Sequence[Block]) -> Iterator[Criterion]:
    groups: list[list[Block]] = [[]]
    for block in scope:
        if block.kind == "heading":
            groups.append([])
        groups[-1].append(block)
    # Before the first sub-heading, unmarked prose introduces the section.
    found = _in_group(groups[0], prose_counts=len(groups) == 1)
    for group in groups[1:]:
        found += _in_group(group, prose_counts=True)
    for each in found:
        text = joined([_CODE_OR_BOLD.sub(lambda part: part[1] or part[2], each.text)])
        if not wording.NOTHING.fullmatch(text):
            yield Criterion(each.line, text)


def _in_group(blocks: Sequence[Block], *, prose_counts: bool) -> list[Criterion]:
    entries = _nest(blocks)
    if entries and entries[0].block.kind == "heading":
        title, *entries = entries
        # "AC1: Sign in" is a criterion, which what follows it spells out.
        if is_marked(title.block):
            parts = (part.text for part in _flatten(entries))
            return [Criterion(title.block.line, joined((title.block.text, *parts)))]
    if marked := [entry for entry in entries if is_marked(entry.block)]:
        return _flatten(marked)
    return _flatten(
        entry for entry in entries if prose_counts and not entry.block.text.endswith(":")
    )


def _nest(blocks: Iterable[Block]) -> list[_Entry]:
    top: list[_Entry] = []
    open_items: list[_Entry] = []
    for block in blocks:
        while open_items and open_items[-1].block.depth >= block.depth:
            open_items.pop()
        if open_items and block.kind == "prose":
            open_items[-1].texts.append(block.text)
            continue
        entry = _Entry(block, [block.text], [])
        (open_items[-1].nested if open_items else top).append(entry)
        if block.kind == "item":
            open_items.append(entry)
    return top


def _flatten(entries: Iterable[_Entry]) -> list[Criterion]:
    found: list[Criterion] = []
    for entry in entries:
        text, parts = joined(entry.texts), _flatten(entry.nested)
        spelt_out = bool(parts) and all(_step(part.text) for part in parts)
        if parts and len(text) <= _LONGEST_LEAD and (wording.leads_in(text) or spelt_out):
            ended = _step(text) or text.rstrip("*_").endswith((":", ".", "\uff1a"))
            lead = text if ended else f"{text}:"
            alone = entry.block.line if len(parts) == 1 else None
            found += (Criterion(alone or part.line, joined((lead, part.text))) for part in parts)
        else:
            found += (Criterion(entry.block.line, text), *parts)
    return _join_steps(found)


def _step(text: str) -> str | None:
    step = wording.STEP.match(text)
    return step[1].lower() if step else None


def _join_steps(parts: Sequence[Criterion]) -> list[Criterion]:
    """Given, When and Then on lines or bullets of their own are one criterion."""
    scenarios: list[list[Criterion]] = []
    reached: set[str] | None = None
    for part in parts:
        step = _step(part.text)
        too_late = _TOO_LATE_FOR.get(step or "")
        if reached is None or too_late is None or reached & too_late:
            scenarios.append([])
            reached = set() if step or wording.NUMBERED.match(part.text) else None
        scenarios[-1].append(part)
        if reached is not None and step != "scenario":
            reached.update(_KEYWORD.findall(part.text.lower()))
            # "Given a full disk, saving fails." has its outcome, without the word.
            if ", " in part.text and part.text.endswith("."):
                reached.add("then")
    return [Criterion(steps[0].line, joined(step.text for step in steps)) for steps in scenarios]
