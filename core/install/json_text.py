"""Edits valid JSON by splicing, so every character outside the edit stays as it was written.

Removing what was added gives back the same text, given the `empties` that it had.
"""

import json
import re
from collections.abc import Mapping
from typing import Final, TypeAlias

from msgspec import Struct

from core.parsing.jsondata import Json

Place: TypeAlias = tuple[str | int, ...]
EmptyContainers: TypeAlias = Mapping[str, str]
"""The empty containers that a text had, as they were spelt, by `name_of` their place."""

BOM: Final = "\ufeff"
_GAP = re.compile(rf"[ \t\r\n,:{BOM}]*")
_DECODER = json.JSONDecoder()


class _Item(Struct, frozen=True):
    """A member starts at its key, and an element at its value."""

    key: str | int
    start: int
    value: int
    end: int


def line_end_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def name_of(place: Place) -> str:
    return "/".join(map(str, place))


def empties_in(text: str, place: Place) -> EmptyContainers:
    """The container at `place` if it is empty, or else the empty ones directly in it."""
    item = _find(text, place)
    inner = {(*place, each.key): each for each in _items(text, item)} or {place: item}
    return {
        name_of(where): text[each.value : each.end]
        for where, each in inner.items()
        if text[each.value] in "[{" and _skip(text, each.value + 1) == each.end - 1
    }


def put(text: str, place: Place, value: Json) -> str:
    """Set a value, making the containers that lead to it. An index past the end appends."""
    container = _find(text, ())
    for depth, key in enumerate(place):
        items = _items(text, container)
        found = next((item for item in items if item.key == key), None)
        if found is None:
            for inner in reversed(place[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, container, items, key, value)
        container = found
    if json.loads(text[container.value : container.end]) == value:
        return text
    written = _render(text, value, _space_before(text, container.start))
    return text[: container.value] + written + text[container.end :]


def remove(text: str, place: Place, empties: EmptyContainers) -> str:
    """Containers that this empties go too, unless they are among `empties`."""
    parent = place[:-1]
    container = _find(text, parent)
    items = _items(text, container)
    if len(items) == 1:
        empty = empties.get(name_of(parent)) if parent else "{}"
        if empty is None:
            return remove(text, parent, empties)
        return text[: container.value] + empty + text[container.end :]
    index = [item.key for item in items].index(place[-1])
    if index == 0:
        return text[: items[0].start] + text[items[1].start :]
    return text[: items[index - 1].end] + text[items[index].end :]


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _find(text: str, place: Place) -> _Item:
    start = _skip(text, 0)
    found = _Item("", start, start, len(text.rstrip()))
    for key in place:
        found = next(item for item in _items(text, found) if item.key == key)
    return found


def _items(text: str, container: _Item) -> list[_Item]:
    items: list[_Item] = []
    end = container.value + 1
    while text[start := _skip(text, end)] not in "]}":
        key, value = len(items), start
        if text[container.value] == "{":
            key, after_key = _DECODER.raw_decode(text, start)
            value = _skip(text, after_key)
        end = _DECODER.raw_decode(text, value)[1]
        items.append(_Item(key, start, value, end))
    return items


def _space_before(text: str, position: int) -> str:
    """One line end and the indentation, where `position` starts a line."""
    space = text[len(text[:position].rstrip()) : position]
    _, newline, indentation = space.rpartition("\n")
    return line_end_of(space) + indentation if newline else space


def _indent_of(text: str) -> str:
    return _space_before(text, _skip(text, _skip(text, 0) + 1)).lstrip("\r\n") or "  "


def _render(text: str, value: Json, lead: str) -> str:
    """On several lines only if the item itself starts one."""
    indent = _indent_of(text) if "\n" in lead else None
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", lead)


def _append(text: str, container: _Item, items: list[_Item], key: str | int, value: Json) -> str:
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if items:
        last = items[-1]
        lead = _space_before(text, last.start)
        return f"{text[: last.end]},{lead}{label}{_render(text, value, lead)}{text[last.end :]}"
    is_root = container.start == _skip(text, 0)
    outer = line_end_of(text) if is_root else _space_before(text, container.start)
    lead, outer = (outer + _indent_of(text), outer) if "\n" in outer else ("", "")
    inside = lead + label + _render(text, value, lead) + outer
    return text[: container.value + 1] + inside + text[container.end - 1 :]
