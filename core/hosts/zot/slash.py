"""`/jev` and its panel as zot's frames. Only the user types these, and no model reads a panel."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Final

from msgspec import UNSET

from core.hosts import judge_tool
from core.hosts.calls import Command, Edit, Write
from core.hosts.zot.frames import Intercept, call_in
from core.hosts.zot.replies import Outgoing
from core.panel import view
from core.panel.state import QUOTE, Lift, Panel, Question, Span
from core.parsing.jsondata import Json, snapshot, with_valid_unicode
from core.parsing.printable import printable
from core.secrets import Masker, mask_fields, redact

PANEL_ID: Final = "jev"
# zot neither scrolls nor clips a panel, and draws its own rules, editor and status line.
SPARE_ROWS: Final = 6
SWITCHES: Final[Mapping[str, str]] = {"guard": "tool_guard", "review": "reply_review"}
USAGE: Final = (
    "Use /jev, or /jev with status, on, off, guard on|off, review on|off, history, "
    "ask QUESTION or allow."
)


def fingerprint(call: Intercept) -> str | None:
    """The same only for an identical call. None for one that could not be read, or shown."""
    if call.tool_args is UNSET:
        return None
    try:
        text = json.dumps([call.tool_name, call.cwd, call.tool_args], sort_keys=True)
    except RecursionError:
        return None
    return sha256(text.encode()).hexdigest()


def question_about(call: Intercept, mark: str) -> Question:
    """The whole call, with known secrets masked. `mark` is its fingerprint."""
    masked = "\n".join(redact(str(with_valid_unicode(text))).value for text in _texts_of(call))
    paragraphs: tuple[Span, ...] = (
        (printable(f"The guard refused this {call.tool_name} call in {call.cwd}:"), "plain"),
        ("\n".join(QUOTE + line for line in masked.split("\n")), "caution"),
        ("Only the identical call is let through, once. zot's own rules still apply.", "plain"),
    )
    return Question("Let this call run once?", paragraphs, "allow it once", Lift(mark))


def _texts_of(call: Intercept) -> list[str]:
    match call_in(call).value_or(None):
        case Command(command):
            return [command]
        case Write(path, content):
            return [f"Write {path}:", content]
        case Edit(path, edits):
            sides = (("Replace:", each.old, "With:", each.new) for each in edits)
            return [f"Edit {path}:", *(text for side in sides for text in side)]
    # Before JSON's escapes can hide a secret.
    masked = snapshot(call.tool_args).map(lambda each: mask_fields(each, Masker(certain_only=True)))
    return [json.dumps(masked.value_or(call.tool_args), indent=1, ensure_ascii=False)]


def opening(command_id: str, panel: Panel) -> Outgoing:
    return _response(command_id, "open_panel", {"id": PANEL_ID, **_drawn(panel)})


def rendering(panel: Panel) -> Outgoing:
    return {"type": "panel_render", "panel_id": PANEL_ID, **_drawn(panel)}


def closing() -> Outgoing:
    return {"type": "panel_close", "panel_id": PANEL_ID}


def display(command_id: str, *lines: str) -> Outgoing:
    return _response(command_id, "display", "\n".join(map(printable, lines)))


def asking(command_id: str, question: str) -> Outgoing:
    prompt = (
        f"Answer this yes/no question about the project. Gather the evidence, put it to "
        f"{judge_tool.NAME} as the state of a noul question, and report the probability as Jev's "
        f"advice, with what the evidence was.\n\n{question}"
    )
    return _response(command_id, "prompt", prompt)


def _response(command_id: str, action: str, content: Json) -> Outgoing:
    return {"type": "command_response", "id": command_id, "action": action, action: content}


def _drawn(panel: Panel) -> Outgoing:
    frame = view.draw(panel)
    lines: list[Json] = [view.plain(line) for line in frame.lines]
    return {"title": frame.title, "lines": lines, "footer": frame.footer}
