"""The latest judgments as lines. A record holds no text, so neither does a line."""

import textwrap
from collections.abc import Iterator

from core.catalog import GUARDS
from core.guards import guard_named
from core.history.record import Record, outcome_of, tone_of
from core.panel.state import Facts, Line
from core.protocol.questions import Score

_UNITS = ((86_400, "d"), (3_600, "h"), (60, "m"))
_INDENT = " " * 9


def judgment_lines(facts: Facts, width: int) -> list[Line]:
    lines = [line for record in facts.judgments for line in _lines(record, facts.now, width)]
    return lines or [(("Nothing has been judged yet.", "quiet"),)]


def _lines(record: Record, now: float, width: int) -> Iterator[Line]:
    outcome, tone = outcome_of(record), tone_of(record)
    timing = "cached" if record.cached else f"{record.elapsed_ms} ms"
    yield (
        (f"{_age(now - record.at):>3} ago  ", "quiet"),
        (f"{record.capability or '?':<17} ", "strong"),
        (f"{outcome:<18} ", tone),
        (f"{timing:>7}  ", "plain"),
        ("" if record.status == "completed" or not record.finished else record.reason, "caution"),
    )
    figures = record.decision.figures if record.decision else {}
    highest = _highest_scores(record.capability)
    # Joined by `=` until wrapped, so that a name stays with its figure.
    text = "  ".join(
        f"{name}={value:.1f}/{highest[name]}" if name in highest else f"{name}={value:.0%}"
        for name, value in figures.items()
    )
    for part in textwrap.wrap(text, max(1, width - len(_INDENT))):
        yield ((_INDENT + part.replace("=", " "), "quiet"),)


def _highest_scores(guard: str | None) -> dict[str, int]:
    """By question id. Every other figure is from 0 to 1."""
    return {
        name: len(question.criteria) - 1
        for rubric in (guard_named(guard).rubrics if guard in GUARDS else ())
        for name, question in rubric.questions.items()
        if isinstance(question, Score)
    }


def _age(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= each[0]), (1, "s"))
    return f"{max(0, int(seconds // size))}{unit}"
