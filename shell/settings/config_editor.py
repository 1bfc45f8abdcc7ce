"""Edits the settings file under a lock, keeping its comments, other keys, BOM and line ends.

Each change is worked out from the file as it is inside the lock, so no other edit is lost.
"""

import codecs
import math
import os
import re
import tomllib
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import tomlkit
from msgspec import Struct
from returns.result import Failure, Result, Success
from tomlkit.exceptions import TOMLKitError

from core import limits
from core.guards.tool_calls import RuleAction, UserRule
from core.hosts.tool_names import fault_in
from core.reasons import Refusal, bad_input
from core.settings import switches
from core.settings.switches import Changes
from shell.settings import config_file
from shell.storage import atomic
from shell.storage.files import read_regular


class WriteFailure(Struct, frozen=True):
    """`detail` is the whole message: what was not changed, and why."""

    detail: str


Edited: TypeAlias = Result[None, Refusal | WriteFailure]
Table: TypeAlias = MutableMapping[str, Any]
Decide: TypeAlias = Callable[[Mapping[str, Any]], Result[Changes, Refusal]]

# The switch, in the `[jev]` table or as a dotted key, in a file too broken to parse.
_SWITCH = (
    rb"(?m)^([ \t]*(?:\[jev\].*\n(?:(?![ \t]*\[).*\n)*?[ \t]*|jev\.)enabled[ \t]*=[ \t]*)"
    rb"(?:true|false)\b"
)


def disable(path: str, names: Sequence[str]) -> Edited:
    return edit(path, lambda values: switches.disable(values, names), off_switch=not names)


def assign(path: str, key: str, text: str) -> Edited:
    if key.removeprefix("jev.") == "private_projects" and not text.startswith("["):
        text = ",".join(_folder(each) for each in map(str.strip, text.split(",")) if each)
    return edit(path, lambda values: switches.assign(key, text, values, fault_in))


def add_rule(path: str, action: RuleAction, pattern: str, project: str | None = None) -> Edited:
    """One of the user's rules for the tool guard, as `rule add` makes it."""
    from core.guards import user_rules

    if project is not None and not os.path.isdir(os.path.expanduser(project)):
        return bad_input(f"There is no folder {project}.")
    rule = UserRule(action=action, pattern=pattern.strip(), project=project and _folder(project))
    return edit(path, lambda values: user_rules.add(values, rule))


def remove_rule(
    path: str, action: RuleAction | None, pattern: str, project: str | None = None
) -> Edited:
    from core.guards import user_rules

    folder = project and _folder(project)
    return edit(path, lambda values: user_rules.remove(values, pattern.strip(), folder, action))


def _folder(word: str) -> str:
    return os.path.abspath(os.path.expanduser(word))


def edit(path: str, decide: Decide, *, off_switch: bool = False) -> Edited:
    """Apply the changes that `decide` makes of the file's values."""
    if config_file.is_anvils(path):
        return _unchanged(path, "It is Anvil's own. Use `anvil jev enable` and `disable`.")
    if not os.path.exists(path):
        # With nothing to write, not even a folder or a lock is made.
        changes = decide({})
        if not changes.value_or(None):
            return changes.map(lambda _: None)
    try:
        with atomic.locked(path):
            before = _read(path)
            after = _rewrite(path, before, decide, off_switch)
            return after.bind(lambda data: _save(path, before, data, off_switch))
    except OSError as error:
        return _unchanged(path, f"{error.strerror or 'Another command holds its lock'}.")


def _unchanged(path: str, why: str) -> Failure[WriteFailure]:
    return Failure(WriteFailure(f"{path} was not changed. {why}"))


def _save(path: str, before: bytes, after: bytes, off_switch: bool) -> Edited:
    if _read(path) != before:
        return _unchanged(path, "Another program changed it meanwhile. Try again.")
    if len(after) > max(len(before), limits.SETTINGS_BYTES) and not off_switch:
        return _unchanged(path, f"It would be over {limits.size_name(limits.SETTINGS_BYTES)}.")
    # Writing even the same bytes stops a trial, which runs while Jev is off.
    if off_switch or after != before:
        atomic.replace_file(path, after)
    return Success(None)


def _read(path: str) -> bytes:
    try:
        return read_regular(path, limits.SETTINGS_BYTES).data
    except FileNotFoundError:
        return b""


def _rewrite(
    path: str, before: bytes, decide: Decide, off_switch: bool
) -> Result[bytes, Refusal | WriteFailure]:
    bom = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    try:
        text = before.decode("utf-8-sig")
        values = _values(text)
    except (ValueError, RecursionError):
        # Nothing is sent now, but mending the file must not turn Jev back on.
        switched, count = re.subn(_SWITCH, rb"\1false", before.removeprefix(bom))
        if off_switch and count:
            return Success(bom + switched)
        return Failure(config_file.parse_file(path, before).failure())
    changes: Result[Changes, Refusal | WriteFailure] = decide(values)
    return changes.bind(partial(_apply, path, text)).map(lambda edited: bom + edited.encode())


def _apply(path: str, text: str, changes: Changes) -> Result[str, Refusal | WriteFailure]:
    """Only a text that reads back as was meant is kept.

    Among dotted keys tomlkit can put a new [table] where it captures the keys that follow it.
    """
    meant = _values(text)
    for keys, value in changes.items():
        _put(meant, keys, value, dict)
    for new_table in (dict, tomlkit.inline_table):
        with suppress(ValueError, TOMLKitError):
            document = tomlkit.parse(text.replace("\r\n", "\n"))
            for keys, value in changes.items():
                _put(document, keys, value, new_table)
            edited = tomlkit.dumps(document)
            if _without_empty_tables(_values(edited)) == _without_empty_tables(meant):
                return Success(edited.replace("\n", "\r\n") if "\r\n" in text else edited)
    return _unchanged(path, "Its layout cannot be edited safely. Make the change by hand.")


def _values(text: str) -> dict[str, Any]:
    # One NaN object, because a container equals another that holds the very same one.
    return tomllib.loads(text, parse_float=lambda word: math.nan if "nan" in word else float(word))


def _without_empty_tables(table: Mapping[str, Any]) -> dict[str, Any]:
    """A table of dotted keys vanishes with its last key."""
    pruned = (
        (key, _without_empty_tables(value) if isinstance(value, dict) else value)
        for key, value in table.items()
    )
    return {key: value for key, value in pruned if value != {}}


def _put(table: Table, keys: Sequence[str], value: object, new_table: Callable[[], Table]) -> None:
    key, *rest = keys
    if rest:
        if isinstance(table.get(key), MutableMapping):
            _put(table[key], rest, value, new_table)
        elif value is not None:
            inner = new_table()
            _put(inner, rest, value, new_table)
            table[key] = inner
    elif value is None:
        table.pop(key, None)
    elif isinstance(value, list) and isinstance(table.get(key), list):
        _update_list(table[key], value)
    else:
        table[key] = value


def _update_list(listed: list[Any], wanted: list[Any]) -> None:
    """In place, which keeps the comments beside the items that stay."""
    for index in reversed(range(len(listed))):
        if listed[index] not in wanted:
            del listed[index]
    for item in wanted:
        if item not in listed:
            listed.append(item)
