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
# The text is parsed again for each of those. Real settings take a few hundred bytes.
_MOST_CHARACTERS: Final = 16 * limits.KIB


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
        **_valid({key: jev.get(key) for key in ("model", "api_key_file")}),
        **{name: _valid(jev.get(name), name) for name in guards},
        "capabilities": guards,
        "enabled": jev.get("enabled") is not False,
    }
    return parse_settings({"jev": kept}).value_or(Settings())


def _valid(table: object, name: str | None = None) -> dict[str, object]:
    def is_valid(setting: dict[str, object]) -> bool:
        return is_successful(parse_settings({"jev": {name: setting} if name else setting}))

    items = table.items() if isinstance(table, Mapping) else ()
    return {key: value for key, value in items if is_valid({key: value})}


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
        lines[index] = f"[unreadable-{index}]" if lines[index].lstrip().startswith("[") else ""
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
