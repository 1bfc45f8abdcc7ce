"""Keeps Codex from starting its shared daemon, which gives every session one launch's environment.

The line that `install` writes ends in a comment that holds the line it replaced. So `uninstall`
needs no receipt, and never touches a value that the user chose.
"""

import re
from itertools import dropwhile
from typing import Final

from core.install import toml_text
from core.install.json_text import line_end_of
from core.install.sections import Table, table_at
from core.install.toml_text import Statement

_TABLE, _KEY = "features", "daemon_auto_start"
SETTING: Final = f"{_KEY} = false"
_MARK = " # set by anvil-jev"
_IN_PLACE_OF = ", in place of: "
_OWN_VALUE = re.compile(rf"""({_KEY}["']?\s*=\s*)true""")


def may_start(config: Table) -> bool:
    return table_at(config, _TABLE).get(_KEY) is not False


def switch_off(text: str, config: Table) -> str:
    if not may_start(config):
        return text
    line_end = line_end_of(text)
    parts = [each for each in toml_text.statements(text) if each.keys[:1] == (_TABLE,)]
    own = [each for each in parts if _holds_setting(each)]
    header = [each for each in parts if each.is_header and each.keys == (_TABLE,)]
    # Before any header, as in `features.plugins = false`.
    dotted = [each for each in parts[:1] if not each.is_header]
    if not (own or header or dotted):
        return toml_text.append(text, f"[{_TABLE}]{_MARK}{line_end}{SETTING}{_MARK}")
    place = (own or header or dotted)[0]
    line, end = _split(place)
    if own:
        theirs = line.partition(_MARK)[0]
        written = _switched_off(theirs) + _MARK + _IN_PLACE_OF + theirs
    else:
        written = line + line_end + ("" if header else f"{_TABLE}.") + SETTING + _MARK
    return toml_text.rewrite(text, lambda each: written + end if each == place else each.text)


def restore(text: str, config: Table) -> str:
    def setting(statement: Statement) -> str | None:
        line, end = _split(statement)
        kept, mark, rest = line.partition(_MARK)
        if not (mark and _holds_setting(statement)):
            return statement.text
        if rest.startswith(_IN_PLACE_OF):
            theirs = rest.removeprefix(_IN_PLACE_OF)
            return (theirs if kept == _switched_off(theirs) else kept) + end
        return kept + end if may_start(config) else None

    text = toml_text.rewrite(text, setting)
    # What stands under our header ends at the next one.
    after = dropwhile(lambda each: each.keys != (_TABLE,), toml_text.statements(text))
    following = next((each for each in list(after)[1:] if each.keys), None)
    is_empty = following is None or following.is_header

    def header(statement: Statement) -> str | None:
        if statement.keys != (_TABLE,) or _MARK not in statement.text:
            return statement.text
        return None if is_empty else statement.text.replace(_MARK, "")

    return toml_text.rewrite(text, header)


def _holds_setting(statement: Statement) -> bool:
    return not statement.is_header and statement.keys in ((_TABLE,), (_TABLE, _KEY))


def _split(statement: Statement) -> tuple[str, str]:
    line = statement.text.rstrip("\r\n")
    return line, statement.text[len(line) :]


def _switched_off(line: str) -> str:
    """Of the setting's own line, or of an inline `features` table."""
    changed, count = _OWN_VALUE.subn(r"\1false", line, count=1)
    if count:
        return changed
    start, brace, rest = line.partition("{")
    comma = "" if rest.lstrip().startswith("}") else ","
    return f"{start}{{ {SETTING}{comma}{rest}" if brace else line
