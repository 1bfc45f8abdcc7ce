"""What invalid settings still say about the guards. Nothing is ever sent under the result.

A mistyped key must not switch a guard off, so each value that is valid by itself is kept.
"""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, Final

from core import limits
from core.catalog import GUARDS
from core.reasons import is_successful
from core.settings import Settings, parse_settings

_MOST_BROKEN_LINES: Final = 32
_MOST_ITEMS: Final = 256
# The text is parsed again for each broken line. A rule of the user's takes about 100 bytes.
_MOST_CHARACTERS: Final = 32 * limits.KIB


def salvage(config: object) -> Settings:
    """The result has no API permission and no consent, whatever `config` says."""
    jev = config.get("jev") if isinstance(config, Mapping) else None
    if not isinstance(jev, Mapping):
        return Settings()
    # Either list shows that a guard was on, should the other be the mistyped one.
    lists = [jev.get(key) for key in ("capabilities", "export")]
    guards = [
        name
        for name in GUARDS
        if any(isinstance(listed, list | tuple | str) and name in listed for listed in lists)
    ]
    kept = {
        **_valid({key: jev.get(key) for key in ("model", "api_key_file", "private_projects")}),
        **{name: _valid(jev.get(name), name) for name in guards},
        "capabilities": guards,
        "enabled": jev.get("enabled") is not False,
    }
    return parse_settings({"jev": kept}).value_or(Settings())


def _valid(table: object, name: str | None = None) -> dict[str, object]:
    def is_valid(setting: dict[str, object]) -> bool:
        return is_successful(parse_settings({"jev": {name: setting} if name else setting}))

    def valid_items(key: str, items: list[object]) -> list[object]:
        tables = (each for each in items[:_MOST_ITEMS] if isinstance(each, Mapping))
        return [each for each in map(_cautious, tables) if is_valid({key: [each]})]

    kept: dict[str, object] = {}
    for key, value in table.items() if isinstance(table, Mapping) else ():
        if is_valid({key: value}):
            kept[key] = value
        elif isinstance(value, list) and (items := valid_items(key, value)):
            kept[key] = items
    return kept


def _cautious(rule: Mapping[str, object]) -> Mapping[str, object]:
    """A key that cannot be read may have narrowed a rule. Only a strict one is safe without it."""
    if rule.get("action") == "quiet":
        return rule
    return {key: rule[key] for key in ("action", "project", "pattern") if key in rule}


def readable_toml(text: str) -> dict[str, Any]:
    """The values of a TOML text, without the lines that do not parse."""
    lines = text[:_MOST_CHARACTERS].removeprefix("\ufeff").split("\n")
    for _ in range(_MOST_BROKEN_LINES):
        try:
            return tomllib.loads("\n".join(lines))
        except (ValueError, RecursionError) as error:
            position = re.search(r"at line (\d+), column \d+\)\Z", str(error))
        index = _start_of_statement(lines, int(position[1]) - 1 if position else len(lines) - 1)
        # The keys under a broken header must not pass for those of the table above it.
        # Nor may a table pass for whole when it has lost a key.
        is_header = lines[index].lstrip().startswith("[")
        lines[index] = f"[unreadable-{index}]" if is_header else f"unreadable-{index} = true"
    return {}


def _start_of_statement(lines: list[str], index: int) -> int:
    """An unclosed list or string is only noticed on a later line than its own."""
    for start in reversed(range(max(0, index - _MOST_BROKEN_LINES), index + 1)):
        try:
            tomllib.loads("\n".join(lines[:start]) + "\n")
        except (ValueError, RecursionError):
            continue
        return start
    return index
