"""Our share of one of a host's files. Whatever is not recognisably ours is never changed."""

from collections.abc import Iterator
from itertools import chain, count
from typing import Protocol, TypeAlias

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.hosts.wiring import HOOK_TOOL, SERVER_NAME
from core.install import json_text, toml_text
from core.install.json_text import BOM, Blanks
from core.install.launch import runs_our_hook, starts_us
from core.install.names import is_server_name
from core.parsing import jsondata, tomldata
from core.parsing.jsondata import Json
from core.reasons import Refusal

Table: TypeAlias = dict[str, Json]
Position: TypeAlias = tuple[str, int, int]
"""A hook's event, its group's index and its index in the group."""

# All that is ever shown of an entry. The user may have added `env`, with a key in it.
_ENTRY_KEYS = (
    "name",
    "type",
    "command",
    "exec",
    "args",
    "alwaysLoad",
    "env_vars",
    "startup_timeout_sec",
    "tool_timeout_sec",
)


class ConfigSection(Protocol):
    @property
    def keys(self) -> tuple[str, ...]:
        """Where in the document it is."""

    def read(self, text: str, /) -> Result[Table, Refusal]:
        """Parse the file and check its shape. The other methods take only what passed."""

    def ours(self, document: Table, /) -> Table: ...

    def add(self, text: str, document: Table, wanted: Table, /) -> Result[str, Refusal]: ...

    def remove(self, text: str, document: Table, blanks: Blanks, /) -> str: ...

    def blanks(self, text: str, document: Table, /) -> Blanks: ...


def unfit(detail: str) -> Failure[Refusal]:
    return Failure(Refusal("invalid_input", detail))


def table_at(document: Json, *keys: str) -> Table:
    """Empty where there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def list_at(table: Json, key: str) -> list[Json]:
    """Empty where there is none."""
    found = table_at(table).get(key)
    return found if isinstance(found, list) else []


def hooks_in(document: Table) -> Iterator[tuple[Position, Table]]:
    events = table_at(document, "hooks")
    for event in events:
        for group_index, group in enumerate(list_at(events, event)):
            for index, handler in enumerate(list_at(group, "hooks")):
                yield (event, group_index, index), table_at(handler)


def is_our_hook(handler: Table) -> bool:
    if handler.get("type") == "command":
        return runs_our_hook(str(handler.get("command")))
    calls = handler.get("type"), handler.get("tool")
    return calls == ("mcp_tool", HOOK_TOOL) and is_server_name(handler.get("server"))


def _read_json(text: str) -> Result[Table, Refusal]:
    parsed = jsondata.parse(_or_empty_object(text).removeprefix(BOM))
    if isinstance(parsed, Failure):
        detail = parsed.failure().detail
        return unfit(detail.replace("The input", "It").replace("the input", "it"))
    document = parsed.unwrap()
    return Success(document) if isinstance(document, dict) else unfit("It is not a JSON object.")


def _or_empty_object(text: str) -> str:
    return text if text.removeprefix(BOM).strip() else text + "{}\n"


def _json_blanks(text: str, document: Table, key: str) -> Blanks:
    return json_text.blanks_in(text, (key,)) if key in document else {}


class _Entry(Struct, frozen=True):
    """The table at `keys`, which tells the host how to start us."""

    keys: tuple[str, ...]

    def entry(self, document: Table) -> Table:
        """Ours, whole."""
        entry = table_at(document, *self.keys)
        return entry if starts_us(list_at(entry, "args")) else {}

    def names(self, document: Table) -> list[str]:
        """Of each server of ours in the same table. Merged files can hold several."""
        servers = table_at(document, *self.keys[:-1])
        return [
            name
            for name, entry in servers.items()
            if is_server_name(name) and starts_us(list_at(entry, "args"))
        ]

    def ours(self, document: Table) -> Table:
        entry = self.entry(document)
        return {key: entry[key] for key in _ENTRY_KEYS if key in entry}

    def _checked(self, document: Table) -> Result[Table, Refusal]:
        if self.keys and not isinstance(document.get(self.keys[0], {}), dict):
            return unfit(f"`{self.keys[0]}` does not hold named values.")
        return Success(document)

    def _vacant(self, document: Table) -> Result[None, Refusal]:
        taken = self.keys[-1] in table_at(document, *self.keys[:-1]) if self.keys else document
        if taken and not self.entry(document):
            name = self.keys[-1] if self.keys else SERVER_NAME
            detail = f"It defines an `{name}` that `install` did not write."
            return unfit(f"{detail} Remove or rename that first.")
        return Success(None)


class JsonEntry(_Entry, frozen=True):
    def read(self, text: str) -> Result[Table, Refusal]:
        return _read_json(text).bind(self._checked)

    def add(self, text: str, document: Table, wanted: Table) -> Result[str, Refusal]:
        if isinstance(vacant := self._vacant(document), Failure):
            return vacant
        text = _or_empty_object(text)
        for key, value in wanted.items():
            text = json_text.put(text, (*self.keys, key), value)
        return Success(text)

    def remove(self, text: str, document: Table, blanks: Blanks) -> str:
        if not self.keys:
            return "" if self.entry(document) else text
        for name in self.names(document):
            text = json_text.remove(text, (*self.keys[:-1], name), blanks)
        return text

    def blanks(self, text: str, document: Table) -> Blanks:
        return _json_blanks(text, document, self.keys[0]) if self.keys else {}


class TomlEntry(_Entry, frozen=True):
    def read(self, text: str) -> Result[Table, Refusal]:
        return tomldata.parse(text).lash(lambda fault: unfit(f"It {fault}.")).bind(self._checked)

    def add(self, text: str, document: Table, wanted: Table) -> Result[str, Refusal]:
        if self.ours(document) == wanted:
            return Success(text)
        return self._vacant(document).map(lambda _: toml_text.put(text, self.keys, wanted))

    def remove(self, text: str, document: Table, blanks: Blanks) -> str:
        tables = [(*self.keys[:-1], name) for name in self.names(document)]
        if not tables:
            return text
        size = len(self.keys)
        return toml_text.rewrite(
            text, lambda statement: None if statement.keys[:size] in tables else statement.text
        )

    def blanks(self, text: str, document: Table) -> Blanks:
        return {}


class HookList(Struct, frozen=True):
    """Ours are a list of handlers for each event. They go last, and are updated where they are."""

    keys: tuple[str, ...] = ("hooks",)

    def read(self, text: str) -> Result[Table, Refusal]:
        return _read_json(text).bind(self._checked)

    def ours(self, document: Table) -> Table:
        found: Table = {}
        for (event, _, _), handler in hooks_in(document):
            if is_our_hook(handler):
                found[event] = [*list_at(found, event), handler]
        return found

    def add(self, text: str, document: Table, wanted: Table) -> Result[str, Refusal]:
        text = _or_empty_object(text)
        spare = self._positions(document)
        for event in wanted:
            end = len(list_at(table_at(document, "hooks"), event))
            places = chain(
                [position for position in spare if position[0] == event],
                ((event, end, index) for index in count()),
            )
            for handler, place in zip(list_at(wanted, event), places, strict=False):
                _, group, index = place
                text = json_text.put(text, ("hooks", event, group, "hooks", index), handler)
                spare = [position for position in spare if position != place]
        return Success(self._without(text, document, spare, {}))

    def remove(self, text: str, document: Table, blanks: Blanks) -> str:
        return self._without(text, document, self._positions(document), blanks)

    def blanks(self, text: str, document: Table) -> Blanks:
        return _json_blanks(text, document, "hooks")

    def _positions(self, document: Table) -> list[Position]:
        return [position for position, handler in hooks_in(document) if is_our_hook(handler)]

    def _without(
        self, text: str, document: Table, positions: list[Position], blanks: Blanks
    ) -> str:
        events = table_at(document, "hooks")
        # From the last, so that the positions still to go do not move.
        for event, group, index in reversed(positions):
            size = len(list_at(list_at(events, event)[group], "hooks"))
            if not all((event, group, each) in positions for each in range(size)):
                text = json_text.remove(text, ("hooks", event, group, "hooks", index), blanks)
            elif index == 0:
                text = json_text.remove(text, ("hooks", event, group), blanks)
        return text

    def _checked(self, document: Table) -> Result[Table, Refusal]:
        events = document.get("hooks", {})
        if not isinstance(events, dict):
            return unfit("`hooks` is not an object.")
        groups = [table_at(group) for event in events for group in list_at(events, event)]
        lists = [*events.values(), *(group.get("hooks", []) for group in groups)]
        if not all(map(_lists_objects, lists)):
            return unfit('An event under `hooks` is not a list of {"hooks": [{...}]} groups.')
        return Success(document)


def _lists_objects(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
