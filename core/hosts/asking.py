"""An `ask` as an MCP elicitation, for Codex. Only the user's own choice lifts it."""

from collections.abc import Mapping
from typing import Final

from msgspec.structs import replace

from core import limits
from core.hosts.calls import Command, Edit, Other, ToolCall, Write
from core.hosts.events import Event
from core.hosts.host import Host
from core.hosts.outputs import text_of
from core.hosts.rulings import Ruling
from core.jsondata import Json, with_valid_unicode
from core.printable import printable
from core.secrets import redact

_GO_ON: Final = "Go on with it"
_STOP: Final = "Stop it"
_SHOWN_AT_EACH_END: Final = 500
# Masking the whole of a huge call would outlast the question.
_MASKED_AT_EACH_END: Final = 32 * limits.KIB

# With full access, Codex accepts a form that has no field without showing it.
FORM: Final[dict[str, Json]] = {
    "type": "object",
    "properties": {"decision": {"type": "string", "title": "This call", "enum": [_STOP, _GO_ON]}},
    "required": ["decision"],
}


def question(host: Host, event: Event, ruling: Ruling) -> str:
    """For the user alone, who cannot decide without seeing the call."""
    calls = () if event.fault else host.calls(event).value_or(())
    subject = "; ".join(map(_subject, calls)) or f"{event.tool_name} (its arguments are not shown)"
    ends = _ends(subject, _MASKED_AT_EACH_END)
    shown = printable(redact(str(with_valid_unicode(ends))).value)
    if len(shown) <= 2 * _SHOWN_AT_EACH_END and ends == subject:
        return f"{ruling.reason}\n\n{shown}"
    warning = (
        f"This call has {len(subject):,} characters, and only its start and end are below. You "
        "have not seen the rest, which could do anything."
    )
    return f"{ruling.reason}\n\n{warning}\n\n{_ends(shown, _SHOWN_AT_EACH_END)}"


def _ends(text: str, each: int) -> str:
    return text if len(text) <= 2 * each else f"{text[:each]}\n[not shown]\n{text[-each:]}"


def _subject(call: ToolCall) -> str:
    match call:
        case Command(command):
            return f"$ {command}"
        case Write(path) | Edit(path):
            return f"{path} (the change is not shown)"
        case Other(tool, arguments):
            return f"{tool} {text_of(arguments)}"


def settled(ruling: Ruling, action: str, content: Mapping[str, object] | None) -> Ruling:
    """The ruling after the form's result. Without an answer it stays `ask`, which denies."""
    if action == "cancel":
        return ruling
    if action == "accept" and content and content.get("decision") == _GO_ON:
        # Only our own objection goes: the host's approval and sandbox still apply.
        return Ruling(notice=ruling.notice)
    # With approvals turned off, Codex declines on the user's behalf.
    refusal = "It was not approved. Do not retry or reword it: tell the user what it would do."
    return replace(ruling, action="deny", reason=f"{ruling.reason} {refusal}")
