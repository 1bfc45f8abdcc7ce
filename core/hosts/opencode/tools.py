"""OpenCode's tool calls, with each path as OpenCode itself would take it."""

from posixpath import normpath
from typing import Final

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.hosts.calls import MISSHAPEN, Command, Edit, Other, Replacement, ToolCall, Write, resolved
from core.hosts.opencode import HOST
from core.parsing.jsondata import Json
from core.reasons import Refusal

# What JavaScript's `trim` removes.
_SPACES: Final = (
    "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)


def calls_of(tool: str, arguments: Json, cwd: str) -> Result[tuple[ToolCall, ...], Refusal]:
    match tool, arguments:
        case "bash", {"command": str(command)}:
            # On Windows the tool keeps its name, and runs PowerShell.
            return Success((Command(command, shell="powershell" if cwd[1:2] == ":" else "bash"),))
        case "write", {"filePath": str(path), "content": str(content)}:
            return Success((Write(_literal(path), content),))
        case "edit", {"filePath": str(path), "oldString": str(old), "newString": str(new)}:
            return Success((Edit(_literal(path), (Replacement(old, new),)),))
        case "apply_patch", {"patchText": str(patch)}:
            from core.hosts import patches

            return patches.parse(patch).map(lambda changes: tuple(map(_trimmed, changes)))
        case "bash" | "write" | "edit" | "apply_patch", _:
            return Failure(MISSHAPEN)
    return Success((Other(HOST.tool(tool), arguments),))


def folder_of(tool: str, arguments: Json, cwd: str) -> str:
    match tool, arguments:
        case "bash", {"workdir": str(folder)} if folder:
            return normpath(resolved(cwd, _literal(folder)))
    return cwd


def origin_of(tool: str, arguments: Json) -> Json:
    """The arguments that say where a call's output is from, by the names that `sources` knows."""
    match tool, arguments:
        case "bash", {"command": command}:
            return {"command": command}
        case "read" | "write" | "edit", {"filePath": str(path)}:
            return {"path": _literal(path)}
    return arguments


def _literal(path: str) -> str:
    """To OpenCode, `~` is an ordinary name."""
    return f"./{path}" if path.startswith("~") else path


def _trimmed(change: Write | Edit) -> Write | Edit:
    if isinstance(change, Edit) and change.moved_from:
        change = replace(change, moved_from=_literal(change.moved_from.strip(_SPACES)))
    return replace(change, path=_literal(change.path.strip(_SPACES)))
