"""The panel as lines. None is wider than the panel, and all of them are safe on a terminal."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from returns.result import Failure

from core.catalog import AGENT_CAPABILITIES, CATALOG, GUARDS
from core.history.judgment import Judgment
from core.panel.judgments import in_full, judgment_lines
from core.panel.rows import MenuRow, rows_of
from core.panel.state import CURSOR, JUDGMENTS, QUOTE, Facts, Line, Panel, Question, Span, Tone
from core.parsing.printable import printable
from core.settings import JevSettings

_LABEL_CELLS = 21
_BAR_CELLS = 20
_HELP_LINES = 3
_LABEL_TONES: Mapping[str, Tone] = {"switch": "strong"}
_SWITCH_TONES: Mapping[str, Tone] = {"on": "good", "no consent": "caution", "invalid": "bad"}
_SETTINGS_KEYS = "↑↓ select  enter toggle  ←→ adjust  r reload key  tab judgments  esc close"
_JUDGMENTS_KEYS = "↑↓ select  enter open  tab settings  esc close"


class Drawing(Struct, frozen=True):
    """With its title and footer, it is at most the panel's height."""

    title: str
    lines: tuple[Line, ...]
    footer: str


def plain(line: Line) -> str:
    return "".join(text for text, _ in line).rstrip()


def draw(panel: Panel) -> Drawing:
    lines, room = body(panel), room_of(panel)
    shown = lines[panel.top : panel.top + room]
    hidden = len(lines) - panel.top - len(shown)
    parts = [*_banner(panel), _rule(panel, "↑", panel.top), *shown, _rule(panel, "↓", hidden)]
    page = panel.page
    if isinstance(page, Question):
        title = page.title
        footer = "↓ read on  n cancel" if hidden else f"y {page.yes}  n cancel"
    elif isinstance(page, Judgment):
        quieten = "enter silence  " if page.quietening.rules else ""
        title, footer = page.title, f"↑↓ scroll  {quieten}← back"
    elif page == "judgments":
        title, footer = f"Jev: the last {JUDGMENTS} judgments", _JUDGMENTS_KEYS
    else:
        title, footer = headline(panel.facts), _SETTINGS_KEYS
        parts += _help(panel)
    fitted = tuple(_cut(line, panel.width) for line in parts[: max(0, panel.height - 2)])
    return Drawing(title[: panel.width], fitted, footer[: panel.width])


def body(panel: Panel) -> Sequence[Line]:
    """The lines that scroll. On the settings page there is one for each row."""
    if isinstance(panel.page, Question):
        return _question_lines(panel.page, panel.width)
    if isinstance(panel.page, Judgment):
        return _wrapped(in_full(panel.page), panel.width)
    if panel.page == "judgments":
        return judgment_lines(panel.facts, panel.width, panel.judgment_id)
    return [_row(row, panel) for row in rows_of(panel.facts, panel.unfolded)]


# A question can hold a whole file, and is measured several times for each key.
@lru_cache(maxsize=1)
def _question_lines(question: Question, width: int) -> Sequence[Line]:
    return _wrapped(((f"\n{text}", tone) for text, tone in question.paragraphs), width)[1:]


def room_of(panel: Panel) -> int:
    """How many lines of the body fit, beside the title, two rules and the footer."""
    fixed = 4 + len(_banner(panel)) + (_HELP_LINES if panel.page == "settings" else 0)
    return max(1, panel.height - fixed)


def headline(facts: Facts) -> str:
    if facts.override:
        return f"Jev is off, by {facts.override}"
    settings = facts.settings.value_or(None)
    if settings is None:
        return "Jev sends nothing: its settings are invalid"
    if not settings.jev.enabled:
        return "Jev is off: nothing is sent"
    if not settings.llm_allow_api:
        return "Jev is on, but API calls are not permitted"
    return f"Jev is on ({settings.jev.model})"


def status_lines(facts: Facts) -> list[str]:
    """The switches and settings as plain text, with nothing selected."""
    panel = Panel(facts=facts, selected="", unfolded=guards_listed(facts))
    rows = [row for row in rows_of(facts, panel.unfolded) if row.kind != "action"]
    lines = [*_banner(panel), *(_row(row, panel) for row in rows)]
    return [headline(facts), *(plain(_cut(line, panel.width)) for line in lines)]


def guards_listed(facts: Facts) -> frozenset[str]:
    listed = facts.settings.map(lambda settings: settings.jev.capabilities)
    return frozenset(GUARDS).intersection(listed.value_or(()))


def _banner(panel: Panel) -> list[Line]:
    if panel.page != "settings":
        return _wrapped([panel.note] if panel.note else [], panel.width)[:_HELP_LINES]
    facts = panel.facts
    notices: list[Span] = []
    match facts.settings:
        case Failure(refusal):
            mend = "Correct that in the file, or with `anvil-jev set KEY VALUE`."
            notices.append((f"{facts.file}: {refusal.detail} {mend}", "bad"))
    if facts.read_only:
        notices.append(("Read-only: this is Anvil's own file. Use `anvil jev`.", "caution"))
    if facts.override:
        notices.append((f"No switch here lifts {facts.override}.", "caution"))
    return _wrapped(notices, panel.width)[: panel.height // 3]


def _help(panel: Panel) -> list[Line]:
    rows = rows_of(panel.facts, panel.unfolded)
    help_text = next((row.help for row in rows if row.key == panel.selected), "")
    lines = _wrapped([panel.note or (help_text, "plain")], panel.width)
    return [*lines, *[()] * _HELP_LINES][:_HELP_LINES]


def _rule(panel: Panel, arrow: str, hidden: int) -> Line:
    label = f" {arrow} {hidden} more ──" if hidden else ""
    return ((label.rjust(panel.width, "─"), "quiet"),)


def _row(row: MenuRow, panel: Panel) -> Line:
    guard, _, name = row.key.rpartition(".")
    fold = "  " if row.key not in GUARDS else "- " if row.key in panel.unfolded else "+ "
    label = fold + ("  " if guard else "") + ("Jev" if name == "jev" else name)
    marker, tone = "  ", _LABEL_TONES.get(row.kind, "plain")
    if row.key == panel.selected:
        marker, tone = CURSOR, "selected"
    # A choice brings its own bracket or space.
    gap = " " if row.kind == "choice" else "  "
    return (f"{marker}{label:<{_LABEL_CELLS}}", tone), (gap, "plain"), *_value(row, panel)


def _value(row: MenuRow, panel: Panel) -> Iterable[Span]:
    if row.kind == "switch":
        yield f"{row.value:<4}", _SWITCH_TONES.get(row.value, "plain")
        remark = panel.facts.settings.map(lambda settings: _remark(row, settings.jev))
        yield " " + remark.value_or(""), "quiet"
    elif row.kind == "choice":
        room = panel.width - len(CURSOR) - _LABEL_CELLS - 1
        fits = sum(len(choice) + 2 for choice in row.choices) <= room
        for choice in row.choices if fits else [row.value]:
            yield (f"[{choice}]", "strong") if choice == row.value else (f" {choice} ", "quiet")
    elif row.kind == "percent":
        filled = round(float(row.value) * _BAR_CELLS)
        yield f"{float(row.value):<5.0%}", "strong"
        yield "█" * filled + "░" * (_BAR_CELLS - filled), "quiet"
    else:
        yield row.value, "strong" if row.kind == "count" else "quiet"


def _remark(row: MenuRow, jev: JevSettings) -> str:
    if row.value not in ("on", "off"):
        return ""
    if row.key == "jev":
        rowless = ", ".join(name for name in jev.capabilities if name not in AGENT_CAPABILITIES)
        return f"also for {rowless}" if rowless else ""
    if row.value == "on" and row.key in GUARDS and not getattr(jev, row.key).enforce:
        return "only observing"
    return CATALOG[row.key].purpose


def _wrapped(paragraphs: Iterable[Span], width: int) -> list[Line]:
    return [
        ((part, tone),)
        for text, tone in paragraphs
        for line in text.split("\n")
        for part in _fold(printable(line), width)
    ]


def _fold(line: str, width: int) -> list[str]:
    # A character beyond ASCII may take two cells, and no part of a question may be cut off.
    cells = width if line.isascii() else width // 2
    margin = QUOTE if line.startswith(QUOTE) else ""
    parts = textwrap.wrap(
        line.removeprefix(margin), max(1, cells - len(margin)), break_on_hyphens=False
    )
    return [margin + part for part in parts or [""]]


def _cut(line: Line, width: int) -> Line:
    spans = []
    for text, tone in line:
        shown = printable(text)[:width]
        spans.append((shown, tone))
        width -= len(shown)
    return tuple(spans)
