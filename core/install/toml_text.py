"""Edits valid TOML a whole statement at a time, so every other line stays as it was written.

tomlkit is not used to remove a table, because it takes the comments that follow it too.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from msgspec import Struct

from core.install.json_text import BOM, line_end_of
from core.parsing.jsondata import Json

Keys: TypeAlias = tuple[str, ...]

# Strings and comments are matched only so that nothing inside them is.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'''
    r"""|'''.*?'{3,5}|'[^']*'|#[^\n]*|[][{}=\n]|\Z""",
    re.DOTALL,
)
_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}


class Statement(Struct, frozen=True):
    """`keys` is the full path, and is empty for a comment or a blank line."""

    text: str
    keys: Keys = ()
    is_header: bool = False


def put(text: str, table: Keys, values: Mapping[str, Json]) -> str:
    """Set `values` under the table's header, which is added at the end if there is none."""
    line_end = line_end_of(text)
    lines = line_end.join(f"{key} = {_render(value)}" for key, value in values.items())
    if not any(each.is_header and each.keys == table for each in statements(text)):
        return append(text, f"[{'.'.join(table)}]{line_end}{lines}")

    def change(statement: Statement) -> str | None:
        if statement.is_header and statement.keys == table:
            return statement.text.rstrip("\r\n") + line_end + lines + line_end
        replaced = statement.keys[:-1] == table and statement.keys[-1] in values
        return None if replaced else statement.text

    return rewrite(text, change)


def append(text: str, table: str) -> str:
    """Add a table, with its header, at the end."""
    line_end = line_end_of(text)
    if not text.removeprefix(BOM):
        return text + table + line_end
    # A file with no last line end still has none, which is how `rewrite` can restore it.
    return text + line_end + (table + line_end if text.endswith("\n") else line_end + table)


def rewrite(text: str, change: Callable[[Statement], str | None]) -> str:
    """None drops a statement, and with a header the one empty line above it."""
    kept: list[str] = []
    for statement in statements(text):
        changed = change(statement)
        if changed is not None:
            kept.append(changed)
        elif statement.is_header and kept[-1:] in (["\n"], ["\r\n"]):
            kept.pop()
    body = "".join(kept)
    if not text.endswith("\n"):
        body = body.removesuffix("\n").removesuffix("\r")
    return BOM + body if text.startswith(BOM) else body


def _render(value: Json) -> str:
    # Here, so that `status`, which only reads, does not pay for it.
    import tomlkit

    if not isinstance(value, list):
        return tomlkit.item(value).as_string()
    array = tomlkit.array()
    array.extend(value)
    return array.as_string()


def statements(text: str) -> Iterator[Statement]:
    text = text.removeprefix(BOM)
    table: Keys = ()
    key = ""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += _DEPTH.get(token[0], 0)
        if token[0] == "=" and not key:
            key = text[start : token.end()]
        elif token[0] in ("\n", "") and depth == 0:
            whole = text[start : token.end()]
            if whole.lstrip().startswith("["):
                table = _keys_of(whole)
                yield Statement(whole, table, is_header=True)
            else:
                yield Statement(whole, table + _keys_of(f"{key}0") if key else ())
            key, start = "", token.end()


def _keys_of(statement: str) -> Keys:
    keys: Keys = ()
    inner: object = tomllib.loads(statement)
    while isinstance(inner, dict) and inner:
        ((key, inner),) = inner.items()
        keys += (key,)
    return keys
