"""What a key does. Only `y`, to a question that has been read to its end, turns anything on."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from msgspec.structs import replace
from returns.result import Success

from core.catalog import GUARDS
from core.history.judgment import Judgment
from core.panel import consent, judgments, view
from core.panel.rows import MenuRow, rows_of
from core.panel.state import (
    Assign,
    ClearCache,
    Close,
    Command,
    Disable,
    Enable,
    Facts,
    Open,
    Panel,
    Question,
    ReloadKey,
)

Step: TypeAlias = tuple[Panel, Command | None]

_POINTS = 5
_ALIASES: Mapping[str, str] = {
    "k": "up",
    "j": "down",
    " ": "enter",
    "-": "left",
    "+": "right",
    "=": "right",
    "q": "esc",
    "h": "tab",
}
_DIRECTIONS: Mapping[str, int] = {"left": -1, "right": 1}
_READ_ONLY = "Nothing was changed: these settings are Anvil's own."


def opened(facts: Facts) -> Panel:
    return Panel(facts=facts, unfolded=view.guards_listed(facts))


def updated(panel: Panel, **changes: object) -> Panel:
    """`panel` with new fields, such as its facts or size, and with the selection still in view."""
    panel = replace(panel, **changes)
    room, top = view.room_of(panel), panel.top
    if panel.page == "settings":
        keys = [row.key for row in rows_of(panel.facts, panel.unfolded)]
        index = keys.index(panel.selected) if panel.selected in keys else 0
        panel = replace(panel, selected=keys[index])
        top = min(index, max(top, index - room + 1))
    elif panel.page == "judgments" and (ids := [each.id for each in panel.facts.judgments]):
        index = ids.index(panel.judgment_id) if panel.judgment_id in ids else 0
        panel = replace(panel, judgment_id=ids[index])
        *above, own = (
            len([*judgments.lines_of(each, 0, panel.width, is_selected=False)])
            for each in panel.facts.judgments[: index + 1]
        )
        top = min(sum(above), max(top, sum(above) + own - room))
    return replace(panel, top=max(0, min(top, len(view.body(panel)) - room)))


def ask_to_enable(panel: Panel, names: Sequence[str]) -> Panel:
    if panel.facts.read_only:
        return updated(panel, note=(_READ_ONLY, "caution"))
    match panel.facts.settings:
        case Success(settings):
            return updated(panel, page=consent.question(settings, names), top=0)
    return updated(panel, note=("Nothing can be turned on with invalid settings.", "caution"))


def press(panel: Panel, key: str) -> Step:
    """`key` is a character, or a name such as up, enter, esc, tab, pagedown or home."""
    panel, key = replace(panel, note=None), _ALIASES.get(key, key)
    room, length = view.room_of(panel), len(view.body(panel))
    moves = {"up": -1, "down": 1, "pageup": -room, "pagedown": room, "home": -length, "end": length}
    if key in moves:
        return _moved(panel, moves[key]), None
    if isinstance(panel.page, Question):
        return _answered(panel, panel.page, key, read=panel.top + room >= length)
    if isinstance(panel.page, Judgment):
        return _on_judgment(panel, panel.page, key), None
    if key == "esc":
        return panel, Close()
    if key == "tab":
        other = "judgments" if panel.page == "settings" else "settings"
        return updated(panel, page=other, top=0, judgment_id=None), None
    if panel.page == "judgments":
        entry = next((each for each in panel.facts.judgments if each.id == panel.judgment_id), None)
        return panel, Open(entry) if entry and key in ("enter", "right") else None
    if key == "r":
        return panel, ReloadKey()
    if key != "enter" and key not in _DIRECTIONS:
        return panel, None
    row = next(row for row in rows_of(panel.facts, panel.unfolded) if row.key == panel.selected)
    panel, command = _operated(panel, row, key)
    if panel.facts.read_only and isinstance(command, (Assign, Disable)):
        return updated(panel, note=(_READ_ONLY, "caution")), None
    return panel, command


def _moved(panel: Panel, lines: int) -> Panel:
    ids = [each.id for each in panel.facts.judgments]
    if panel.page == "judgments" and panel.judgment_id in ids:
        index = _within(ids.index(panel.judgment_id) + lines, len(ids) - 1)
        return updated(panel, judgment_id=ids[index])
    if panel.page != "settings":
        return updated(panel, top=panel.top + lines)
    keys = [row.key for row in rows_of(panel.facts, panel.unfolded)]
    return updated(panel, selected=keys[_within(keys.index(panel.selected) + lines, len(keys) - 1)])


def _on_judgment(panel: Panel, judgment: Judgment, key: str) -> Panel:
    if key in ("left", "esc", "tab"):
        return updated(panel, page="judgments", top=0)
    if key != "enter" or not judgment.quietening.rules:
        return panel
    if panel.facts.read_only:
        return updated(panel, note=(_READ_ONLY, "caution"))
    return updated(panel, page=judgments.quietening_question(judgment), top=0)


def _answered(panel: Panel, question: Question, key: str, *, read: bool) -> Step:
    if key in ("n", "N", "esc"):
        return updated(
            panel, page=question.back, top=0, note=("Nothing was changed.", "plain")
        ), None
    if key not in ("y", "Y") or not read:
        return panel, None
    command = question.command
    newly_on = set(command.names).intersection(GUARDS) if isinstance(command, Enable) else set()
    return updated(panel, page=question.back, top=0, unfolded=panel.unfolded | newly_on), command


def _operated(panel: Panel, row: MenuRow, key: str) -> Step:
    match row.kind, key:
        case "switch", "enter":
            return _switched(panel, row)
        case "switch", _ if row.key in GUARDS:
            folded = panel.unfolded - {row.key}
            return updated(panel, unfolded=folded if key == "left" else folded | {row.key}), None
        case "action", "enter" if row.key == "judgments":
            return press(panel, "tab")
        case "action", "enter":
            return panel, ReloadKey() if row.key == "reload key" else ClearCache()
        case "list", _:
            hint = f"Change this with `anvil-jev set {row.key} NAME,NAME`."
            return updated(panel, note=(hint, "plain")), None
        case "choice", "enter":
            following = (row.choices.index(row.value) + 1) % len(row.choices)
            return panel, Assign(row.key, row.choices[following])
        case "percent" | "count", "enter":
            return updated(panel, note=("Adjust this with left and right.", "plain")), None
        case "choice" | "percent" | "count", _:
            text = _stepped(row, _DIRECTIONS[key])
            return panel, None if text == row.value else Assign(row.key, text)
    return panel, None


def _switched(panel: Panel, row: MenuRow) -> Step:
    is_master = row.key == "jev"
    match panel.facts.settings:
        case Success(settings) if row.value != "on":
            return ask_to_enable(panel, consent.resumed(settings) if is_master else [row.key]), None
    return panel, Disable(() if is_master else (row.key,))


def _stepped(row: MenuRow, direction: int) -> str:
    if row.choices:
        return row.choices[_within(row.choices.index(row.value) + direction, len(row.choices) - 1)]
    return str(_within(round(float(row.value) * 100) + direction * _POINTS, 100) / 100)


def _within(value: int, most: int) -> int:
    return max(0, min(value, most))
