"""The scenarios in a code fence. Any other code is never read."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Final

from core.prd import steps, wording

_GHERKIN: Final = frozenset(("gherkin", "feature", "cucumber", "bdd"))
_PLAIN: Final = frozenset(("", "text", "txt", "plain", "plaintext", "ears"))
_SHARED: Final = re.compile(r"(?:Feature|Rule|Background):", re.IGNORECASE)
_EXAMPLE: Final = re.compile(r"Example:|Scenario(?: Outline| Template)?\b", re.IGNORECASE)

Line = tuple[int, str]


def scenarios_in(language: str, code: str, first_line: int) -> list[list[Line]]:
    """Each scenario as its lines, with their numbers."""
    lines = list(_lines_of(code, first_line))
    if language in _GHERKIN:
        found = [each for each in _split(lines) if _is_complete(each)]
        return found or _paragraphs(lines)
    # `CASE ... WHEN ... THEN` is in such a fence too, but no step opens it and it has no Given.
    opening = next((text for _, text in lines if text), "")
    opens = _SHARED.match(opening) or _is_title(opening) or _is_step(opening)
    if language in _PLAIN and (opens or any(steps.step_of(text) == "given" for _, text in lines)):
        return [each for each in _split(lines) if _is_whole(" ".join(text for _, text in each))]
    return []


def _lines_of(code: str, first_line: int) -> Iterator[Line]:
    """Without comments and tags. Each line of a doc string is quoted, so that none is a step."""
    quoted = False
    for number, text in enumerate(map(str.strip, code.split("\n")), first_line):
        if text.startswith('"""'):
            quoted = not quoted
        elif quoted and text:
            yield number, f'"{text}"'
        elif not quoted and not text.startswith(("#", "@")):
            yield number, text


def _is_complete(scenario: list[Line]) -> bool:
    """A background, under whatever title, has no outcome."""
    texts = [text for _, text in scenario]
    is_titled = _is_title(texts[0]) and len(texts) > 1
    return is_titled or any(steps.step_of(text) == "then" or _is_whole(text) for text in texts)


def _is_step(text: str) -> bool:
    return steps.step_of(text) in ("given", "when", "then")


def _is_title(text: str) -> bool:
    is_named = steps.step_of(text) == "scenario" or _EXAMPLE.match(text)
    return bool(is_named or wording.AC_ID.match(text))


def _is_whole(text: str) -> bool:
    return steps.is_scenario(text, listed=True) or steps.is_ears(text)


def _split(lines: list[Line]) -> Iterator[list[Line]]:
    scenario: list[Line] = []
    seen: set[str | None] = set()
    previous = ""
    for number, text in lines:
        if scenario and text and _starts_another(scenario[0][1], seen, text, previous):
            if not _SHARED.match(scenario[0][1]):
                yield scenario
            scenario, seen = [], set()
        if text:
            scenario.append((number, text))
            seen.add(steps.step_of(text))
            if _is_whole(text) or "SHALL" in text:
                seen.add("then")
        previous = text
    if scenario and not _SHARED.match(scenario[0][1]):
        yield scenario


def _starts_another(opening: str, seen: set[str | None], text: str, previous: str) -> bool:
    if _is_title(text) or _SHARED.match(text):
        return True
    # A feature's description ends at its first step, and a background at the next title.
    if _SHARED.match(opening):
        return _is_step(text) and not opening.lower().startswith("background")
    if _is_title(opening) or "then" not in seen:
        return False
    step = steps.step_of(text)
    if step == "when":
        return not previous or "given" not in seen
    return step == "given" or (not step and not previous and not text.startswith(("|", "Examples")))


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    """For Gherkin whose keywords are unknown: a title and two steps at least."""
    paragraphs = (list(run) for filled, run in groupby(lines, lambda line: bool(line[1])) if filled)
    return [each for each in paragraphs if len(each) >= 3 and not _SHARED.match(each[0][1])]
