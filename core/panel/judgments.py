"""The latest judgments as lines, one in full, and the question before it is quietened."""

import textwrap
from collections.abc import Iterator, Mapping

from core.catalog import GUARDS
from core.guards import guard_named
from core.history.judgment import Judgment, Kind, paragraphs_of
from core.history.record import HistoryEntry, outcome_of, tone_of
from core.panel.state import CURSOR, QUOTE, Facts, Line, Question, Quieten, Span, Tone
from core.parsing.printable import printable
from core.protocol.questions import Score

_UNITS = ((86_400, "d"), (3_600, "h"), (60, "m"))
_INDENT = " " * 11
_LOOKS: Mapping[Kind, tuple[str, Tone]] = {
    "heading": ("\n", "strong"),
    "quote": (QUOTE, "caution"),
    "command": ("", "strong"),
    "plain": ("", "plain"),
    "quiet": ("", "quiet"),
    "good": ("", "good"),
    "caution": ("", "caution"),
    "bad": ("", "bad"),
}


def judgment_lines(facts: Facts, width: int, selected: int | None = None) -> list[Line]:
    blocks = (lines_of(each, facts.now, width, each.id == selected) for each in facts.judgments)
    lines = [line for block in blocks for line in block]
    return lines or [(("Nothing has been judged yet.", "quiet"),)]


def in_full(judgment: Judgment) -> Iterator[Span]:
    for text, kind in paragraphs_of(judgment):
        margin, tone = _LOOKS[kind]
        yield margin + printable(text), tone


def quietening_question(judgment: Judgment) -> Question:
    rules = judgment.quietening.rules
    paragraphs: tuple[Span, ...] = (
        ("This does the same as:", "plain"),
        *((command, "caution") for command in rules),
        (judgment.quietening.note, "plain"),
        ("`anvil-jev rule list` shows your rules, and `anvil-jev rule remove` ends one.", "quiet"),
    )
    command = Quieten(tuple(rules.values()))
    return Question(f"Silence {judgment.title}?", paragraphs, "add it", command, "judgments")


def lines_of(entry: HistoryEntry, now: float, width: int, is_selected: bool) -> Iterator[Line]:
    record = entry.record
    outcome, tone = outcome_of(record), tone_of(record)
    timing = "cached" if record.cached else f"{record.elapsed_ms} ms"
    has_failed = record.finished and record.status not in ("completed", "not_asked")
    age = f"{_age(now - record.at):>3} ago"
    yield (
        (CURSOR + age, "selected") if is_selected else (f"  {age}", "quiet"),
        (f"  {record.capability or '?':<17} ", "strong"),
        (f"{outcome:<16} ", tone),
        (f"{timing:>7}  ", "plain"),
        (record.reason if has_failed else "", "caution"),
    )
    # Not the tool, whose name an agent may choose: zot prints these lines in the conversation.
    if subject := "  ".join(filter(None, (record.host, *record.rules))):
        yield ((_INDENT + subject, "plain"),)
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
