"""The files that an unknown tool's arguments may name. Tools call that argument anything."""

from collections.abc import Iterator
from urllib.parse import unquote

from core.parsing.jsondata import Json

_LONGEST = 4096
_FILE_URL = "file://"


def paths_named(arguments: Json) -> Iterator[str]:
    """Every text that could be a path: one line, at any depth and under any key."""
    match arguments:
        case dict():
            for value in arguments.values():
                yield from paths_named(value)
        case list():
            for value in arguments:
                yield from paths_named(value)
        case str() if 0 < len(arguments) <= _LONGEST and "\n" not in arguments:
            if arguments.startswith(_FILE_URL):
                yield unquote(arguments.removeprefix(_FILE_URL).removeprefix("localhost"))
            elif "://" not in arguments:
                yield arguments
