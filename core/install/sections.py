"""Our section of one of a host's files. Whatever is not recognisably ours is never changed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct
from returns.result import Result, Success

from core.install import json_text, toml_text
from core.install.json_text import BOM, EmptyContainers
from core.install.launch import Launch, launch_in, starts_us
from core.install.names import SERVER_NAME, is_server_name
from core.parsing import jsondata, tomldata
from core.parsing.jsondata import Json
from core.reasons import Refusal, bad_input

Table: TypeAlias = dict[str, Json]
Edited: TypeAlias = Result[str, Refusal]


class InstallOptions(Struct, frozen=True):
    """Everything that the content of our sections depends on."""

    host: str
    launch: Launch
    # Our server's name in the host.
    name: str
    # Whether the host should stop a call when we cannot answer.
    fails_closed: bool = False
    # The variable that holds the key, for a host that must be told to pass it on.
    key_variable: str | None = None
    # Whether the host keeps our server running. If not, each hook starts a process.
    is_served: bool = True


class ConfigSection(ABC):
    """`name` is our server's, and a `document` is what `parse` gave for the `text`."""

    @abstractmethod
    def parse(self, text: str, /) -> Result[Table, Refusal]:
        """Refuses a file of a shape that the other methods could not edit."""

    @abstractmethod
    def installed(self, document: Table, name: str, /) -> Table:
        """What the section holds now. This alone is ever shown, so it has nothing of the user's."""

    @abstractmethod
    def content(self, options: InstallOptions, installed: Table, /) -> Table:
        """What the section should hold. If that is nothing, it is removed."""

    @abstractmethod
    def launch(self, installed: Table, /) -> Launch | None:
        """Reads back how it starts us."""

    @abstractmethod
    def add(self, text: str, document: Table, name: str, content: Table, /) -> Edited: ...

    @abstractmethod
    def remove(self, text: str, document: Table, empties: EmptyContainers, /) -> str: ...

    def trim(self, text: str, document: Table, content: Table, empties: EmptyContainers, /) -> str:
        """After `add`, takes out the parts of an earlier install that `content` does not have."""
        return text

    def place(self, name: str, /) -> tuple[str, ...]:
        """The keys that lead to it, which are none if it is the whole file."""
        return ()

    def server_names(self, document: Table, /) -> list[str]:
        """Merged files can hold several."""
        return []

    def empties(self, text: str, document: Table, /) -> EmptyContainers:
        """Those that `add` would fill, and `remove` should then leave."""
        return {}


def table_at(document: Json, *keys: str) -> Table:
    """Empty where there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def list_at(table: Json, key: str) -> list[Json]:
    """Empty where there is none."""
    found = table_at(table).get(key)
    return found if isinstance(found, list) else []


def parse_object(text: str) -> Result[Table, Refusal]:
    def check(value: Json) -> Result[Table, Refusal]:
        return Success(value) if isinstance(value, dict) else bad_input("It is not a JSON object.")

    def reword(why: Refusal) -> Result[Json, Refusal]:
        return bad_input(why.detail.replace("The input", "It").replace("the input", "it"))

    return jsondata.parse(or_empty_object(text).removeprefix(BOM)).lash(reword).bind(check)


def or_empty_object(text: str) -> str:
    return text if text.removeprefix(BOM).strip() else text + "{}\n"


class ServerEntry(ConfigSection):
    """The table that tells a host how to start us, among the other servers under `table`."""

    def __init__(self, table: str, content: Callable[[InstallOptions, Table], Table]) -> None:
        self._table, self._content = table, content
        # Only keys that we write are ever shown. The user may have added `env`, with a key in it.
        self._shown = [*content(InstallOptions("", Launch(""), ""), {})]

    def place(self, name: str) -> tuple[str, ...]:
        return (self._table, name)

    def server_names(self, document: Table) -> list[str]:
        names = filter(is_server_name, table_at(document, self._table))
        return [name for name in names if self.installed(document, name)]

    def installed(self, document: Table, name: str) -> Table:
        entry = table_at(document, *self.place(name))
        is_ours = starts_us(list_at(entry, "args"))
        return {key: entry[key] for key in self._shown if key in entry} if is_ours else {}

    def content(self, options: InstallOptions, installed: Table) -> Table:
        return self._content(options, installed) if options.is_served else {}

    def launch(self, installed: Table) -> Launch | None:
        python = installed.get("command", installed.get("exec"))
        return launch_in(python, list_at(installed, "args")) if installed else None

    def add(self, text: str, document: Table, name: str, content: Table) -> Edited:
        installed, place = self.installed(document, name), self.place(name)
        if not installed and (name in table_at(document, self._table) if place else document):
            taken = f"It defines an `{name if place else SERVER_NAME}`"
            return bad_input(f"{taken} that `install` did not write. Remove or rename that first.")
        return Success(text if installed == content else self._put(text, place, content))

    @abstractmethod
    def _put(self, text: str, place: tuple[str, ...], content: Table) -> str: ...

    def _check_shape(self, document: Table) -> Result[Table, Refusal]:
        if isinstance(document.get(self._table, {}), dict):
            return Success(document)
        return bad_input(f"`{self._table}` does not hold named values.")


class JsonEntry(ServerEntry):
    def parse(self, text: str) -> Result[Table, Refusal]:
        return parse_object(text).bind(self._check_shape)

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        for name in self.server_names(document):
            text = json_text.remove(text, self.place(name), empties)
        return text

    def empties(self, text: str, document: Table) -> EmptyContainers:
        return json_text.empties_in(text, (self._table,)) if self._table in document else {}

    def _put(self, text: str, place: tuple[str, ...], content: Table) -> str:
        text = or_empty_object(text)
        for key, value in content.items():
            text = json_text.put(text, (*place, key), value)
        return text


class TomlEntry(ServerEntry):
    def parse(self, text: str) -> Result[Table, Refusal]:
        return (
            tomldata.parse(text).lash(lambda why: bad_input(f"It {why}.")).bind(self._check_shape)
        )

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        ours = [*map(self.place, self.server_names(document))]
        return toml_text.rewrite(text, lambda each: None if each.keys[:2] in ours else each.text)

    def _put(self, text: str, place: tuple[str, ...], content: Table) -> str:
        return toml_text.put(text, place, content)
