"""What Gemini CLI's tools make of their arguments, and how they word their output."""

import re
from collections.abc import Iterator
from posixpath import normpath
from typing import Final

from core.hosts.outputs import text_of
from core.parsing.jsondata import Json

_WRAPPER: Final = r"\A<untrusted_context>\n(?:Output: )?|\n</untrusted_context>\Z"
_MEDIA: Final = frozenset({"inlineData", "fileData"})


def as_opened(arguments: Json) -> Json:
    """With the path that the tool would open: it drops NULs and a leading `@`, and decodes it."""
    if not (isinstance(arguments, dict) and isinstance(path := arguments.get("file_path"), str)):
        return arguments
    # `..` is taken out before any link is followed.
    path = normpath(re.sub(r"\A@[/\\]*(?=.)", "", path.replace("\0", "")))
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    return arguments | {"file_path": path}


def output_text(tool: str, content: Json) -> str:
    """A search's matches get the usual `file:line`, by which a secret source's are left out."""
    parts = content if isinstance(content, list) else [content]
    text = "\n".join(map(_part_text, parts))
    return "\n".join(_with_names(text)) if tool == "grep_search" else text


def _part_text(part: Json) -> str:
    match part:
        case {"text": str(text)} | str(text):
            return text_of(re.sub(_WRAPPER, "", text))
        case dict() if not _MEDIA.isdisjoint(part):
            return ""
    return text_of(part)


def _with_names(matches: str) -> Iterator[str]:
    name = ""
    for line in matches.split("\n"):
        if line.startswith("File: "):
            name = line.removeprefix("File: ")
        else:
            yield f"{name}:{line}" if name and line != "---" else line
