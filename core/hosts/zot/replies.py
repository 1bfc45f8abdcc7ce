"""The frames that we send to zot.

A reply can refuse a call or replace a text. It never grants, and never edits arguments.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Final, TypeAlias

import msgspec
from msgspec.structs import replace

from core import __version__, limits
from core.hosts import judge_tool
from core.hosts.decisions import Decision, details_of, is_told
from core.hosts.router import Context
from core.hosts.zot.frames import Intercept, Transform
from core.parsing.jsondata import Json, with_valid_unicode

Outgoing: TypeAlias = dict[str, Json]
Send: TypeAlias = Callable[[Sequence[Outgoing]], None]

TRANSFORM: Final = "request_transform"
# At 5 s zot runs the call.
ANSWER_SECONDS: Final = 4.4

_EVENTS = ("session_start", "turn_start", "turn_end", "user_prompt_submit", "tool_result")
# Even if every character is escaped, the frame stays under the 4 MiB at which zot hangs up.
_LONGEST_REPLACEMENT = 512 * limits.KIB
_WAY_THROUGH = "type /jev allow, which shows the call. Then the identical call may be made once."
_LIFTED = "The call goes ahead this once, by your /jev allow."
_STILL_SHOWN = "zot's TUI and --json may still show the original."


def encode(frame: Outgoing) -> bytes:
    return msgspec.json.encode(with_valid_unicode(frame)) + b"\n"


def greeting(name: str, context: Context, *, judge: bool) -> list[Outgoing]:
    """Sent in one go: a pause after `hello` would let the first call run unguarded."""
    capabilities: list[Json] = ["commands", "tools", "events", "panels"]
    hello: Outgoing = {"type": "hello", "name": name, "version": __version__}
    if screens := [getattr(context.jev, guard) for guard in context.guards_on("tool_output")]:
        capabilities.append(TRANSFORM)
        strict = any(own.enforce and own.on_failure == "block" for own in screens)
        hello[TRANSFORM] = {"on_timeout": "fail" if strict else "pass"}
    tool: Outgoing = {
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
        *([tool] if judge else []),
        {"type": "ready"},
    ]


def answer(call: Intercept, decision: Decision, *, lifted: bool = False) -> list[Outgoing]:
    """Any notes for the user, then the response. `lifted` drops an `ask`, and nothing else."""
    response: Outgoing = {"type": "event_intercept_response", "id": call.id}
    remarks = {"withhold": _STILL_SHOWN}
    match decision.action:
        case "withhold" if call.event == "assistant_message":
            text = decision.replacement or decision.reason
            fits = len(text) <= _LONGEST_REPLACEMENT
            response["replace_text"] = text if fits else decision.reason
        case "ask" if lifted:
            remarks["ask"] = _LIFTED
        case "ask":
            refused = replace(decision, details="", way_through=_WAY_THROUGH).unasked()
            remarks["ask"] = refused.details
            response |= {"block": True, "reason": refused.for_agent}
        case "deny":
            reasons = (verdict.for_agent for verdict in decision.verdicts if verdict.stops)
            response |= {"block": True, "reason": " ".join(reasons)}
    return [*notes_for(decision, remarks=remarks), response]


def transformed(request: Transform, decisions: Mapping[str, Decision]) -> Outgoing:
    """`decisions` is by output. A flagged one gives way to the reason, or follows it."""
    replacements: dict[str, Json] = {}
    for segment, text in request.outputs.items():
        match decisions.get(text):
            case Decision("withhold") as decision:
                replacements[segment] = decision.for_agent
            case Decision("warn") as decision if decision.for_agent:
                replacements[segment] = f"{decision.for_agent}\n\n{text}"
    return {"type": "request_transform_response", "id": request.id, "replacements": replacements}


def notes_for(*decisions: Decision, remarks: Mapping[str, str] = {}) -> list[Outgoing]:
    """Each message once. `remarks` says, by action, what comes of it in zot."""
    levels: dict[str, str] = {}
    for decision in decisions:
        levels |= dict.fromkeys(decision.warning.splitlines(), "warn")
        for verdict in decision.verdicts:
            if is_told(verdict, decision.action):
                parts = verdict.message, remarks.get(verdict.action), details_of([verdict])
                text = " ".join(filter(None, parts))
                levels[text] = "info" if verdict.action == "none" else "warn"
    return [note(text, level) for text, level in levels.items()]


def note(message: str, level: str = "warn") -> Outgoing:
    return {"type": "notify", "level": level, "message": message}


def tool_result(call_id: str, result: judge_tool.JudgeResult) -> Outgoing:
    content: Json = [{"type": "text", "text": result.text}]
    return {"type": "tool_result", "id": call_id, "content": content, "is_error": result.is_error}


def shortfalls(context: Context, late: Collection[str], offered: Collection[str]) -> list[str]:
    """Why something that is on does nothing in this zot, whose capabilities are `offered`.

    `late` is what has been switched on since the greeting.
    """
    screens = context.guards_on("tool_output")
    declared = ["judge", *screens] if TRANSFORM in offered else ["judge"]
    texts = [f"{name} starts once you type /reload-ext." for name in declared if name in late]
    for guard in screens:
        if TRANSFORM not in offered:
            texts.append(f"{guard} does nothing: this zot cannot withhold a tool's output.")
        elif context.tools_of(guard) == ("web",):
            texts.append(
                f"{guard} knows no web tool in zot. Name the tools to screen, as in "
                f"`anvil-jev set {guard}.tools shell,read`."
            )
    # Builds from before zot had any capabilities send no prompts or tool results.
    for guard in () if offered else context.guards_on("turn_end"):
        texts.append(f"{guard} may do nothing: an older zot does not report a whole turn.")
    return texts
