"""Where a call's output came from, so that a guard can tell whether it may be sent."""

import re
from collections.abc import Iterable
from typing import Final

from msgspec.structs import asdict, replace

from core.guards.tool_output import Source, Sources
from core.hosts.bounded import keep
from core.hosts.calls import Command, FindSecret, path_in, resolved
from core.hosts.events import AfterTool
from core.hosts.host import Host
from core.parsing.jsondata import Json

# How a host tells the agent where it has put a long output, or a background command's.
# It starts at the colon, which the search can skip to, since it reads all of a turn's output.
_ANNOUNCEMENT: Final = (
    r":(?i:(?<=saved to:)|(?<=written to:)|(?<=full output:)|(?<=full output see:))[^\n]{1,1024}"
)
_URL: Final = r"://\S+"
_MOST_SAVED: Final = 1024
_MOST_SOURCES: Final = 256


def source_of(tool: str, arguments: Json, cwd: str, find_secret: FindSecret) -> Source:
    """Any tool may run a command, as an MCP server's can."""
    path = path_in(arguments, cwd, find_secret)
    if not (command := _text_in(arguments, "command", "cmd")):
        return Source(path=path, cwd=cwd or None)
    folder = _text_in(arguments, "cwd", "workdir", "dir_path")
    return Source(
        path=path,
        command=command,
        cwd=(resolved(cwd, folder) if folder else cwd) or None,
        shell="powershell" if tool.lower() == "powershell" else "bash",
    )


def _text_in(arguments: Json, *keys: str) -> str | None:
    values = map(arguments.get, keys) if isinstance(arguments, dict) else ()
    return next((each for each in values if isinstance(each, str)), None)


def joined(*groups: Iterable[Source | None]) -> Sources:
    """Each once. Too many to keep count as one that is not known."""
    distinct = tuple(dict.fromkeys(each for group in groups for each in group))
    return distinct if len(distinct) <= _MOST_SOURCES else (None,)


class SavedOutputs:
    """The files in which a host keeps output for the agent to read back, and whose each is."""

    def __init__(self, host: Host) -> None:
        self._form = host.saved_output
        self._sources: dict[str, Sources] = {}

    def read_by(self, tool: str, source: Source) -> Sources:
        named = filter(None, (tool, source.path, source.cwd, source.command))
        names = self._names_in(re.sub(_URL, "", " ".join(named)))
        return joined(*(self._sources.get(name, (None,)) for name in names))

    def note(self, text: str, sources: Sources) -> None:
        for name in self._names_in("\n".join(re.findall(_ANNOUNCEMENT, text))):
            keep(self._sources, name, joined(self._sources.get(name, ()), sources), _MOST_SAVED)

    def _names_in(self, text: str) -> list[str]:
        return re.findall(self._form, text.replace("\\", "/")) if self._form else []


def output_input(done: AfterTool, tool: str, host: Host, find_secret: FindSecret) -> Json:
    """The input of a guard on `tool_output`."""
    source = done.source or source_of(done.tool, done.arguments, done.cwd, find_secret)
    match done.read_calls().value_or(()):
        case [Command(shell=shell)]:
            source = replace(source, shell=shell)
    # A single event cannot show whose output a saved file holds.
    others = done.also_from if done.source else SavedOutputs(host).read_by(done.tool, source)
    return {"tool": tool, "text": done.read_output(), **source_fields(source, others)}


def source_fields(source: Source, also_from: Sources) -> dict[str, Json]:
    def fields(each: Source) -> dict[str, Json]:
        return asdict(each) if each.command else {"path": each.path}

    others: list[Json] = [fields(each) if each else None for each in also_from]
    return fields(source) | ({"also_from": others} if others else {})
