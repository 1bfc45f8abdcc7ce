"""What may be sent of a tool's output and of its command. A secret source's text never may."""

import re
from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.commands import COMMAND_BYTES, Description, Machine, SimpleCommand, exposure_of
from core.commands.machine import folder_at, is_secret, located
from core.commands.marks import TYPED, UNKNOWN, is_known
from core.commands.programs.interpreters import is_shell
from core.commands.programs.network import sends
from core.commands.programs.options import words
from core.guards.excerpts import without_secret_lines
from core.guards.local_rules import DESCRIBERS
from core.guards.paths import PathContext
from core.guards.tool_output import Source, ToolOutput

WITHHELD: Final = "(withheld: it may hold secrets)"

_SEARCHERS: Final = words("grep egrep fgrep zgrep rg ag ack ugrep diff")
_SEARCH_TOOL: Final = r"(?i)grep|search|diff"
_PATCHERS: Final = words("apply_patch applypatch patch")
_WORD: Final = r"[^\s\"'`;|&<>(){},=:]+"
# In text that is not parsed: a variable, a wildcard, a built or encoded name, or a recursion.
_OPEN_ENDED: Final = r"(?i)[$`*?+%]|\benv:|environment|printenv|\s[-/](?:rec\w*|enc\w*|[rse])\b"


class Sendable(Struct, frozen=True):
    # Whether none of the output may be sent.
    is_withheld: bool
    command: str | None
    # None where there is no command, or it cannot be parsed.
    description: Description | None
    # Every simple command that the output can be from.
    origins: tuple[SimpleCommand, ...]

    @property
    def uses_network(self) -> bool:
        return any(each.remote or sends(each.program, each.arguments) for each in self.origins)

    def __repr__(self) -> str:
        return "Sendable(...)"


class _Reading(Struct, frozen=True):
    touches_secrets: bool
    command: str | None = None
    description: Description | None = None


class Withholder:
    """Give it outputs oldest first: a file written from secrets holds them from then on."""

    def __init__(self, paths: PathContext) -> None:
        self._paths = paths
        self._copies: set[str] = set()
        machine = paths.machine()
        self._machine: Machine = replace(
            machine, is_secret=lambda path: path in self._copies or machine.is_secret(path)
        )

    def sendable(self, output: ToolOutput) -> Sendable:
        own = self._read(output)
        readings = [own, *map(self._read, output.also_from)]
        if is_withheld := any(each.touches_secrets for each in readings):
            self._copies.update(path for each in _commands([own]) for path in each.writes)
        return Sendable(is_withheld, own.command, own.description, tuple(_commands(readings)))

    def text_of(self, output: ToolOutput, sendable: Sendable) -> str:
        """Only a search of files loses lines, or a page could hide some from the screen."""
        if sendable.is_withheld:
            return WITHHELD
        folders = {each.folder for each in sendable.origins if _searches_files(each)}
        if output.tool != "web" and re.search(_SEARCH_TOOL, output.tool):
            folders.add(self._folder(output))
        # An MCP server's search may be of the web, so there the file must be real.
        is_local = not output.tool.startswith("mcp__")

        def holds_secrets(name: str) -> bool:
            return any(
                self._machine.is_secret(path) and (is_local or self._machine.exists(path))
                for path in (located(name, folder) for folder in folders)
            )

        return without_secret_lines(output.text, holds_secrets) if folders else output.text

    def _read(self, source: Source | None) -> _Reading:
        if source is None:
            return _Reading(True)
        folder = self._folder(source)
        names_secret = self._paths.is_secret(source.path) or (
            source.path is not None and located(source.path, folder) in self._copies
        )
        if not (command := source.command):
            return _Reading(names_secret)
        description = DESCRIBERS[source.shell](command, folder, self._machine).value_or(None)
        exposure = description and exposure_of(description, self._machine)
        parsed = description if source.shell == "bash" else None
        if description and self._paths.reaches_private(description):
            return _Reading(True, WITHHELD)
        touches = names_secret or bool(exposure and exposure.touches_secrets)
        if not (exposure and parsed and parsed.complete):
            is_doubtful = touches or self._could_touch_secrets(command, folder)
            return _Reading(is_doubtful, WITHHELD if is_doubtful else command, parsed)
        if any(map(_is_opaque, parsed.commands)) and self._mentions_secret(command, folder):
            return _Reading(True, WITHHELD, parsed)
        touches = touches or any(map(self._could_print_secrets, parsed.commands))
        return _Reading(touches, exposure.without_withheld(command, WITHHELD), parsed)

    def _could_print_secrets(self, command: SimpleCommand) -> bool:
        """By what is typed into it, or by a file that is chosen only as it runs."""
        machine = self._machine
        if machine.unwatched_input and TYPED in command.code:
            return True
        printed = (each.path for each in command.files if each.verb == "read")
        return any(map(_is_unnamed, printed)) and any(
            machine.is_secret(path)
            for pattern in ("*", ".*")
            for path in machine.glob(f"{command.folder}/{pattern}")
        )

    def _folder(self, source: Source) -> str:
        return folder_at(source.cwd or ".", self._machine.project or UNKNOWN)

    def _could_touch_secrets(self, command: str, folder: str) -> bool:
        return (
            len(command.encode()) > COMMAND_BYTES
            or re.search(_OPEN_ENDED, command) is not None
            or self._mentions_secret(command, folder)
        )

    def _mentions_secret(self, command: str, folder: str) -> bool:
        named = set(
            re.findall(_WORD, re.sub(r"https?://[^\s\"'`;|&<>()]+", "", command).replace("\\", "/"))
        )
        return any(is_secret(located(each, folder), self._machine) for each in named)


def _commands(readings: Iterable[_Reading]) -> list[SimpleCommand]:
    return [c for each in readings if each.description for c in each.description.commands]


def _searches_files(command: SimpleCommand) -> bool:
    if command.program == "gh":
        return "diff" in command.arguments
    return command.program == "git" or (command.program in _SEARCHERS and bool(command.files))


def _is_opaque(command: SimpleCommand) -> bool:
    """Whether it may open files that its description does not name."""
    return (
        command.program in _PATCHERS
        or (command.program == "git" and "apply" in command.arguments)
        or (bool(command.code) and not is_shell(command.program))
        or any(map(_is_unnamed, (*command.reads, *command.writes)))
    )


def _is_unnamed(path: str) -> bool:
    return not is_known(path.rpartition("/")[2])
