"""A tool call in the guards' own terms, whichever host made it, and the files that it names."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from posixpath import join, normpath
from typing import Final, Literal, TypeAlias

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.guards.paths import paths_named
from core.hosts.outputs import left_to_the_guard
from core.parsing.jsondata import Json
from core.parsing.paths import is_within
from core.reasons import Refusal

FindSecret: TypeAlias = Callable[[Sequence[str]], str | None]
"""The first of some paths that is a secret source. Only the shell can follow their links."""

MISSHAPEN: Final = Refusal("invalid_input", "The arguments are not those that this tool takes.")

_PATH_KEYS: Final = ("file_path", "notebook_path", "path")
# A search for `process.env` reads no file of that name.
_TEXT_KEYS: Final = frozenset(
    {"command", "description", "prompt", "query", "pattern"}
    | {"content", "edits", "old_string", "new_string", "new_source"}
    | {"file_text", "old_str", "new_str", "instruction"}
)
_MOST_PATHS: Final = 1024


class Replacement(Struct, frozen=True):
    old: str
    new: str


class Write(Struct, frozen=True):
    path: str
    content: str


class Edit(Struct, frozen=True):
    path: str
    edits: tuple[Replacement, ...]
    # For the target of a move, the file whose lines `edits` quote.
    moved_from: str | None = None


class Command(Struct, frozen=True):
    command: str
    # What it changes, if the command is a patch and nothing else.
    changes: tuple[Write | Edit, ...] = ()
    shell: Literal["bash", "powershell"] = "bash"


class Other(Struct, frozen=True):
    tool: str
    arguments: Json


ToolCall = Command | Write | Edit | Other
_Numbered = tuple[int | None, ToolCall]
_TOOLS: Final = {Command: "shell", Write: "write", Edit: "edit"}
_FROM_SECRET: Final = Replacement("(any file here, which a file of secrets overwrites)", "")
_SECRET_PATCH: Final = Refusal("sensitive_source", "The command patches a secret source.")


def tool_of(call: ToolCall) -> str:
    """Its name in the guards' `tools` settings."""
    return call.tool if isinstance(call, Other) else _TOOLS[type(call)]


def patch_command(calls: Sequence[ToolCall]) -> Command | None:
    match calls:
        case [Command(_, changes) as command] if changes:
            return command
    return None


def outside_first(calls: Sequence[ToolCall], cwd: str, project: str) -> list[_Numbered]:
    """Each with its position, if there are several. Links are left for the guard to follow."""
    paths = (resolved(cwd, call.path) if isinstance(call, Write | Edit) else "" for call in calls)
    is_inside = [is_within(normpath(path), project) for path in paths]
    order = sorted(range(len(calls)), key=is_inside.__getitem__)
    return [(at + 1 if len(calls) > 1 else None, calls[at]) for at in order]


def call_input(call: ToolCall, cwd: str, find_secret: FindSecret) -> Result[Json, Refusal]:
    """The input of a guard on `tool_call`."""
    facts: dict[str, Json] = {"tool": tool_of(call), "cwd": cwd}
    match call:
        case Command(command, changes):
            if changes and find_secret([resolved(cwd, each.path) for each in changes]):
                return Failure(_SECRET_PATCH)
            facts["command"] = command
            if call.shell != "bash":
                facts["shell"] = call.shell
        case Write(path, content):
            facts |= {"path": path, "content": content}
        case Edit(path):
            edits = _sendable(call, cwd, find_secret)
            facts |= {"path": path, "edits": [{"old": each.old, "new": each.new} for each in edits]}
        case Other(_, arguments):
            facts["arguments"] = arguments
    return Success(facts)


def _sendable(edit: Edit, cwd: str, find_secret: FindSecret) -> tuple[Replacement, ...]:
    is_secret = edit.moved_from and find_secret([resolved(cwd, edit.moved_from)])
    return (_FROM_SECRET,) if is_secret else edit.edits


def added_text(
    call: Write | Edit, path: str, cwd: str, find_secret: FindSecret
) -> Result[Json, Refusal]:
    """The lines that `call` adds, so that an agent is not sent back for what was already there."""
    if isinstance(call, Write):
        return Success({"path": path, "text": call.content})

    from core.guards.parts import check_size
    from core.secrets import Masker

    sides = [(edit.old, edit.new) for edit in _sendable(call, cwd, find_secret)]

    def lines_added(_: None) -> Json:
        # Masked first: an unchanged line can be the marker that shows the next one to be a key.
        masker = Masker()
        masked = _added((masker.mask(old), masker.mask(new)) for old, new in sides)
        return {"path": path, "text": left_to_the_guard(_added(sides), masked)}

    return check_size(*(side for pair in sides for side in pair)).map(lines_added)


def adds_text(call: Write | Edit) -> bool:
    if isinstance(call, Write):
        return bool(call.content)
    return any(_added([(edit.old, edit.new)]) for edit in call.edits)


def _added(sides: Iterable[tuple[str, str]]) -> str:
    added: list[str] = []
    for old, new in sides:
        kept = set(old.splitlines())
        added += [line for line in new.splitlines() if line not in kept]
    return "\n".join(added)


def resolved(cwd: str, path: str) -> str:
    """For a guard that is given no `cwd`, and must find the file that the tool would."""
    is_anchored = path.startswith(("~", "\\")) or path[1:2] == ":"
    return path if is_anchored else join(cwd, path)


def plain_path(arguments: Json) -> str | None:
    values = map(arguments.get, _PATH_KEYS) if isinstance(arguments, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), None)


def path_in(arguments: Json, cwd: str, find_secret: FindSecret) -> str | None:
    """Where a call's output came from: a secret source, if any argument names one."""
    if isinstance(arguments, dict):
        arguments = {key: value for key, value in arguments.items() if key not in _TEXT_KEYS}
    plain = plain_path(arguments)
    named = [resolved(cwd, each) for each in islice(paths_named(arguments), _MOST_PATHS)]
    plain = plain and resolved(cwd, plain)
    # The guard looks at the path that it is given.
    others = [each for each in named if each != plain]
    return (find_secret(others) if others else None) or plain
