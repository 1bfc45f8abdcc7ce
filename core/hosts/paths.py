"""Which file a tool's output came from, so that a secret source's text is never sent."""

from collections.abc import Callable, Sequence
from itertools import islice
from posixpath import join
from typing import Final, TypeAlias

from core.guards.arguments import paths_named
from core.parsing.jsondata import Json

FindSecret: TypeAlias = Callable[[Sequence[str]], str | None]
"""The first of some paths that is a secret source. Only the shell can follow their links."""

_PATH_KEYS: Final = ("file_path", "notebook_path", "path")
# A search for `process.env` reads no file of that name.
_TEXT_KEYS: Final = frozenset(
    {"command", "description", "prompt", "query", "pattern"}
    | {"content", "edits", "old_string", "new_string", "new_source"}
)
_MOST_PATHS: Final = 1024


def resolved(cwd: str, path: str) -> str:
    """For a guard that is given no `cwd`, and must find the file that the tool would."""
    is_anchored = path.startswith(("~", "\\")) or path[1:2] == ":"
    return path if is_anchored else join(cwd, path)


def plain_path(arguments: Json) -> str | None:
    values = map(arguments.get, _PATH_KEYS) if isinstance(arguments, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), None)


def path_in(arguments: Json, cwd: str, find_secret: FindSecret) -> str | None:
    """A secret source, if any argument names one. Other text is never taken for a path."""
    if isinstance(arguments, dict):
        arguments = {key: value for key, value in arguments.items() if key not in _TEXT_KEYS}
    plain = plain_path(arguments)
    named = [resolved(cwd, each) for each in islice(paths_named(arguments), _MOST_PATHS)]
    plain = plain and resolved(cwd, plain)
    # The guard looks at the path that it is given.
    others = [each for each in named if each != plain]
    return (find_secret(others) if others else None) or plain
