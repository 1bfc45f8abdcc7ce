"""An `ask` as an MCP elicitation, where a hook cannot ask. Only the user lifts it."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Final

from msgspec.structs import astuple, replace

from core import limits
from core.guards.findings import NOT_SHOWN
from core.hosts.calls import (
    Command,
    Edit,
    FindSecret,
    Other,
    Replacement,
    ToolCall,
    Write,
    patch_command,
    resolved,
)
from core.hosts.decisions import Decision
from core.hosts.events import BeforeTool
from core.hosts.outputs import text_of
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.printable import printable
from core.secrets import redact

GO_ON: Final = "Go on with it"
STOP: Final = "Stop it"
_SHOWN_AT_EACH_END: Final = 500
_LINES_AT_EACH_END: Final = 8
_GAP: Final = "[not shown]"
_CUT: Final = (
    "Only its start and end are below. You have not seen the rest, which could do anything."
)
# Masking the whole of a huge call would outlast the question.
_MASKED_AT_EACH_END: Final = 32 * limits.KIB

# With full access, Codex accepts a form that has no field without showing it.
FORM: Final[dict[str, Json]] = {
    "type": "object",
    "properties": {"decision": {"type": "string", "title": "This call", "enum": [STOP, GO_ON]}},
    "required": ["decision"],
}


def question(event: BeforeTool, decision: Decision, find_secret: FindSecret) -> str:
    """For the user alone, who cannot decide without seeing the call."""
    calls = () if event.fault else event.read_calls().value_or(())
    if patch := patch_command(calls):
        calls = patch.changes

    def is_secret(*paths: str | None) -> bool:
        return bool(find_secret([resolved(event.cwd, path) for path in paths if path]))

    rows = [row for call in calls for row in _rows(call, is_secret)]
    if len(calls) > 1:
        # Whatever is cut, the user should know which files are changed.
        paths = (call.path for call in calls if isinstance(call, Write | Edit))
        rows.insert(0, _masked(f"{len(calls)} files: {', '.join(paths)}"))
    whole = "\n".join(map(printable, rows or [f"{event.tool} (its arguments are not shown)"]))
    shown = _ends(whole, _SHOWN_AT_EACH_END, _LINES_AT_EACH_END)
    is_cut = shown != whole or _GAP in whole
    return "\n\n".join([decision.for_user, _CUT, shown] if is_cut else [decision.for_user, shown])


def _ends(text: str, characters: int, lines: int | None = None) -> str:
    start = "\n".join(text[:characters].split("\n")[:lines])
    end = "\n".join(text[-characters:].split("\n")[-(lines or 0) :])
    return text if len(start) + len(end) + 1 >= len(text) else f"{start}\n{_GAP}\n{end}"


def _masked(text: str) -> str:
    return redact(str(with_valid_unicode(_ends(text, _MASKED_AT_EACH_END)))).value


def _rows(call: ToolCall, is_secret: Callable[..., bool]) -> list[str]:
    match call:
        case Command(command):
            return [f"$ {_masked(command)}"]
        case Other(tool, arguments):
            return [_masked(f"{tool} {text_of(arguments)}")]
        case Write(path, content):
            title, edits, source = f"Write {path}", [Replacement("", content)], None
        case Edit(path, given, source):
            title, edits = f"Move {source} to {path}" if source else f"Edit {path}", [*given]
    if is_secret(path, source):
        return [f"{_masked(title)} {NOT_SHOWN}"]
    return [_masked(title), *(row for edit in edits for row in _changed_lines(edit))]


def _changed_lines(edit: Replacement) -> list[str]:
    """Masked first: an unchanged line can be the marker that shows the next one to be a key."""
    old, new = (
        _masked(side).removesuffix("\n").split("\n") if side else [] for side in astuple(edit)
    )
    if old != new:
        start = _shared_start(old, new)
        end = _shared_start(old[start:][::-1], new[start:][::-1])
        old, new = old[start : len(old) - end], new[start : len(new) - end]
    return [*(f"- {line}" for line in old), *(f"+ {line}" for line in new)]


def _shared_start(old: list[str], new: list[str]) -> int:
    """A gap is never taken for an unchanged line, since the change may be in it."""
    pairs = zip(old, new, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1] != _GAP, pairs))


def settled(decision: Decision, action: str, content: Mapping[str, object] | None) -> Decision:
    """The decision after the form's result. Without an answer it stays `ask`, which denies."""
    if action == "cancel":
        return decision
    if action == "accept" and content and content.get("decision") == GO_ON:
        # Only our own objection goes: the host's approval and sandbox still apply.
        return replace(decision, action="none", reason="", details="")
    # With approvals turned off, Codex declines on the user's behalf.
    return decision.unasked("It was not approved.")
