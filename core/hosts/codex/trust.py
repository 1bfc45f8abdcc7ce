"""What is particular to Codex's hooks: when it trusts one, and when it discards them all.

Trust is the user's to give. A record of it is moved with its hook or dropped, and never made.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from core.install import toml_text
from core.install.hooks import Position, hooks_in, is_our_hook
from core.install.json_text import BOM
from core.install.sections import Table, list_at, table_at

_STATE = ("hooks", "state")
# Codex does not read what is under a name that it does not know.
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SubagentStop",
    "Stop",
)
_NEEDED_KEYS: Mapping[str, tuple[str, ...]] = {
    "command": ("command",),
    "mcp_tool": ("server", "tool"),
    "prompt": (),
    "agent": (),
}


class _Handler(Struct, frozen=True, rename="camel"):
    timeout: Annotated[int, Meta(ge=0)] | None = None
    on_failure: Literal["continue", "block"] | None = None


def why_discarded(text: str, hooks: Table) -> str | None:
    """What in hooks.json makes Codex ignore the whole file."""
    if text.startswith(BOM):
        return "it starts with a byte order mark"
    if hooks.keys() - {"hooks", "description"}:
        return "it has a top-level key other than `hooks` and `description`"
    for position, handler in hooks_in(hooks):
        event, group, index = position
        if event in _EVENTS and (fault := _fault_in(handler, _matcher_at(hooks, position))):
            return f"`hooks.{event}[{group}].hooks[{index}]` has {fault}"
    return None


def _fault_in(handler: Table, matcher: object) -> str | None:
    needed = _NEEDED_KEYS.get(str(handler.get("type")))
    if needed is None:
        return f"a `type` other than {', '.join(_NEEDED_KEYS)}"
    for key in needed:
        if not isinstance(handler.get(key), str):
            return f"no `{key}`"
    if not isinstance(matcher, str | None):
        return "a `matcher` that is not a string"
    try:
        msgspec.convert(handler, _Handler)
    except msgspec.ValidationError:
        return "a `timeout` that is not a whole number, or an unknown `onFailure`"
    return None


def untrusted_events(config: Table, hooks: Table, names: Sequence[str]) -> list[str]:
    """Where Codex would skip our hook. `names` are those by which it may know hooks.json."""
    return [
        position[0]
        for position, handler in hooks_in(hooks)
        if is_our_hook(handler)
        and not any(
            record.get("trusted_hash") == _hash(hooks, position, handler)
            and record.get("enabled") is not False
            for record in (table_at(config, *_STATE, name + _suffix(position)) for name in names)
        )
    ]


def follow_hooks(
    text: str, config: Table, before: Table, after: Table, names: Sequence[str]
) -> str:
    """config.toml, for when hooks.json goes from `before` to `after`.

    Codex keys trust by position, so a hook that moves up would be skipped from then on.
    """
    moves = {
        _suffix(old): _suffix(new)
        for old, new in zip(
            _positions(before, ours=False), _positions(after, ours=False), strict=True
        )
        if old != new
    }
    gone = set(_positions(before, ours=True)) - set(_positions(after, ours=True))
    void = {*map(_suffix, gone), *moves.values()} - moves.keys()
    records = table_at(config, *_STATE).keys()
    dropped = {name + suffix for name in names for suffix in void} & records
    moved = {name + old: (old, new) for name in names for old, new in moves.items()}

    def change(statement: toml_text.Statement) -> str | None:
        if statement.keys[:2] != _STATE:
            return statement.text
        record = "".join(statement.keys[2:3])
        if record in dropped or (dropped and dropped == records):
            return None
        if record not in moved:
            return statement.text
        old, new = moved[record]
        return re.sub(f"{re.escape(old)}(?=[\"'])", lambda _: new, statement.text, count=1)

    return toml_text.rewrite(text, change)


def _positions(hooks: Table, *, ours: bool) -> list[Position]:
    return [position for position, handler in hooks_in(hooks) if is_our_hook(handler) == ours]


def _label(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _suffix(position: Position) -> str:
    event, group, index = position
    return f":{_label(event)}:{group}:{index}"


def _matcher_at(hooks: Table, position: Position) -> object:
    event, group, _ = position
    return table_at(list_at(table_at(hooks, "hooks"), event)[group]).get("matcher")


def _hash(hooks: Table, position: Position, handler: Table) -> str:
    # Codex fills in a command's default before it hashes it.
    defaults: Table = {"async": False} if handler.get("type") == "command" else {}
    identity: dict[str, object] = {"event_name": _label(position[0]), "hooks": [defaults | handler]}
    # Stop has nothing to match, so Codex leaves its matcher out.
    if position[0] != "Stop" and (matcher := _matcher_at(hooks, position)) is not None:
        identity["matcher"] = matcher
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode(errors="replace")).hexdigest()
