"""From zot's intercepts to guard inputs, and from verdicts to zot's frames.

A reply can refuse a call or replace a reply's text. It never grants, and never edits arguments.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Final, TypeAlias

import msgspec
from msgspec import UNSET
from returns.result import Failure, Result, Success

from core import __version__, limits
from core.guards.tools import is_selected
from core.guards.verdict import Verdict
from core.hosts import judge_tool
from core.hosts.calls import (
    Command,
    Edit,
    Other,
    Replacement,
    ToolCall,
    Write,
    guard_input,
    prose_input,
)
from core.hosts.zot.frames import Intercept
from core.parsing.jsondata import Json, with_valid_unicode
from core.reasons import Refusal
from core.settings import JevSettings

Frame: TypeAlias = dict[str, Json]
Send: TypeAlias = Callable[[Sequence[Frame]], None]

TRANSFORM: Final = "request_transform"
# At 5 s zot runs the call.
ANSWER_SECONDS: Final = 4.4

_EVENTS = ("session_start", "turn_start", "turn_end", "user_prompt_submit", "tool_result")
_SHELLS = ("bash", "powershell", "shell")
_WRITERS = ("write", "edit")
_UNREADABLE = Refusal("invalid_input", "The call's arguments are ambiguous, or not the tool's.")
# Even if every character is escaped, the frame stays under the 4 MiB at which zot hangs up.
_LONGEST_REPLACEMENT = 512 * limits.KIB
_ASK_THE_USER = (
    "zot cannot ask, so the call was refused. Stop and get the user's decision. If they agree, "
    "they type /jev allow, and you may then make the identical call once."
)
_USER_DECIDES = "It was refused. Type /jev allow to see the call and decide."
_LIFTED = "The call goes ahead this once, by your /jev allow."
_STILL_SHOWN = "zot's TUI and --json may still show the original."


def encode(frame: Frame) -> bytes:
    return msgspec.json.encode(with_valid_unicode(frame)) + b"\n"


def greeting(name: str, jev: JevSettings, *, judge: bool, screen: bool) -> list[Frame]:
    """Sent in one go: a pause after `hello` would let the first call run unguarded."""
    capabilities: list[Json] = ["commands", "tools", "events", "panels"]
    hello: Frame = {"type": "hello", "name": name, "version": __version__}
    if screen:
        own = jev.injection_screen
        capabilities.append(TRANSFORM)
        strict = own.enforce and own.on_failure == "block"
        hello[TRANSFORM] = {"on_timeout": "fail" if strict else "pass"}
    tool: Frame = {
        "type": "register_tool",
        "name": judge_tool.NAME,
        "description": judge_tool.DESCRIPTION,
        "schema": judge_tool.INPUT_SCHEMA,
    }
    about = "Jev guards: the panel, or status, on, off, guard, review, history, ask, allow"
    return [
        {**hello, "capabilities": capabilities},
        {
            "type": "subscribe",
            "events": [*_EVENTS],
            "intercept": ["tool_call", "assistant_message"],
        },
        {"type": "register_command", "name": "jev", "description": about},
        *[tool] * judge,
        {"type": "ready"},
    ]


def guard_name_of(tool: str) -> str:
    """A zot tool's name in the guards' `tools` settings."""
    return "shell" if tool in _SHELLS else tool


def fields_of(arguments: object) -> dict[str, Json] | None:
    """By folded name, since zot ignores a name's case. None if two names then clash."""
    if not isinstance(arguments, dict):
        return None
    folded = {name.casefold(): value for name, value in arguments.items()}
    return folded if len(folded) == len(arguments) else None


def call_in(intercept: Intercept) -> Result[ToolCall, Refusal]:
    """A text that is left out is empty, as it is to zot."""
    tool, given = guard_name_of(intercept.tool_name), fields_of(intercept.tool_args) or {}
    match tool, given:
        case "shell", {"command": str(command)}:
            return Success(Command(command))
        case "write", {"path": str(path)} if isinstance(text := given.get("content", ""), str):
            return Success(Write(path, text))
        case "edit", {"path": str(path), "edits": list(listed)}:
            edits = tuple(filter(None, map(_replacement, listed)))
            if len(edits) == len(listed):
                return Success(Edit(path, edits))
        case _ if tool not in ("shell", *_WRITERS) and intercept.tool_args is not UNSET:
            return Success(Other(tool, intercept.tool_args))
    return Failure(_UNREADABLE)


def _replacement(edit: object) -> Replacement | None:
    given = fields_of(edit) or {}
    old, new = given.get("oldtext"), given.get("newtext", "")
    return Replacement(old, new) if isinstance(old, str) and isinstance(new, str) else None


def guards_for(intercept: Intercept, on: Collection[str], jev: JevSettings) -> list[str]:
    tool, is_call = guard_name_of(intercept.tool_name), intercept.event == "tool_call"
    applies = {
        "tool_guard": is_call and is_selected(tool, jev.tool_guard.tools),
        "prose_check": is_call and tool in _WRITERS,
        "reply_review": intercept.event == "assistant_message",
    }
    return [guard for guard in applies if applies[guard] and guard in on]


def input_for(guard: str, intercept: Intercept, cwd: str) -> Result[Json, Refusal]:
    if guard == "reply_review":
        return Success({"text": intercept.text})

    def framed(call: ToolCall) -> Result[Json, Refusal]:
        if guard == "prose_check" and isinstance(call, Write | Edit):
            return prose_input(call, call.path)
        return Success(guard_input(call, cwd))

    return call_in(intercept).bind(framed)


def awaits_user(verdicts: Sequence[Verdict]) -> bool:
    """Whether an `ask`, and nothing stricter, stops the call."""
    return {verdict.action for verdict in verdicts if verdict.stops} == {"ask"}


def answer(call: Intercept, verdicts: Sequence[Verdict], *, lifted: bool = False) -> list[Frame]:
    """Any notes for the user, then the response. `lifted` drops an `ask`, and nothing else."""
    response: Frame = {"type": "event_intercept_response", "id": call.id}
    remarks = {"withhold": _STILL_SHOWN}
    stopping = [verdict for verdict in verdicts if verdict.stops]
    if call.event == "assistant_message":
        for verdict in stopping:
            text = verdict.replacement or verdict.message
            response["replace_text"] = (
                text if len(text) <= _LONGEST_REPLACEMENT else verdict.message
            )
    elif awaits_user(verdicts) and lifted:
        remarks["ask"] = _LIFTED
    elif awaits_user(verdicts):
        remarks["ask"] = _USER_DECIDES
        response |= {"block": True, "reason": f"{stopping[0].message} {_ASK_THE_USER}"}
    elif stopping:
        response |= {"block": True, "reason": " ".join(each.message for each in stopping)}
    return [*notes_for(verdicts, remarks), response]


def notes_for(verdicts: Sequence[Verdict], remarks: Mapping[str, str]) -> list[Frame]:
    """`remarks` says, by action, what comes of it in zot."""
    notes = {
        f"{verdict.message} {remarks.get(verdict.action, '')}".rstrip(): verdict.action
        for verdict in verdicts
        if verdict.shown
    }
    return [note(text, "info" if action == "none" else "warn") for text, action in notes.items()]


def note(message: str, level: str = "warn") -> Frame:
    return {"type": "notify", "level": level, "message": message}


def tool_result(call_id: str, result: judge_tool.ToolResult) -> Frame:
    content: Json = [{"type": "text", "text": result.text}]
    return {"type": "tool_result", "id": call_id, "content": content, "is_error": result.is_error}


def shortfalls(
    on: Collection[str], on_at_start: Collection[str], offered: Collection[str], jev: JevSettings
) -> list[str]:
    """Why something that is switched on does nothing in this zot. `offered` is zot's own list."""
    can_screen, screens = TRANSFORM in offered, "injection_screen" in on
    late = [
        name for name in ("judge", *["injection_screen"] * can_screen) if name not in on_at_start
    ]
    texts = [f"{name} starts once you type /reload-ext." for name in late if name in on]
    if screens and not can_screen:
        texts.append("injection_screen does nothing: this zot cannot withhold a tool's output.")
    elif screens and jev.injection_screen.tools == ("web",):
        texts.append(
            "injection_screen knows no web tool in zot. Name the tools to screen, as in "
            "`anvil-jev set injection_screen.tools shell,read`."
        )
    # Builds from before zot had any capabilities send no prompts or tool results.
    if "completion_check" in on and not offered:
        texts.append("completion_check may do nothing: an older zot does not report a whole turn.")
    return texts
