"""How our plugin speaks to our process. Each host supplies the parts that are in its own terms.

A reply says what the plugin is to do, and has no way to allow a call or to change one:

| Key | The plugin |
|---|---|
| `block` | stops the call, and gives the agent this reason |
| `question` | first asks the user, and drops `block` if they choose `lifts` |
| `output`, `note` | puts this in place of the tool's output, or ahead of it |
| `text` | puts this in place of the agent's reply |
| `prompt` | continues the turn with this |
| `notice` | shows this to the user |
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result

from core import limits
from core.guards.tool_output import Source
from core.hosts import asking, events
from core.hosts.calls import FindSecret, ToolCall
from core.hosts.decisions import Decision, lines
from core.hosts.dialect import Reply, names_in
from core.hosts.outputs import result_text
from core.parsing.jsondata import Json
from core.reasons import Refusal

_ID: Final = re.compile(rb'\{\s*"id"\s*:\s*(\d{1,18})\s*[,}]')
# The host adds its countdown to the last line, which therefore must not be the call.
_UNANSWERED: Final = "Without an answer, the call is stopped."
_CANNOT_CONTINUE: Final = "The host is exiting, so the turn is not continued."


class Payload(Struct, frozen=True, kw_only=True):
    hook_event_name: str
    session_id: str = ""
    turn_id: str = ""
    cwd: str = ""
    can_ask: bool = False
    can_continue: bool = True
    was_continued: bool = False
    is_subagent: bool = False
    tool_name: str = ""
    tool_use_id: str = ""
    text: str = ""
    # The rest are as the host gave them. `messages` is the turn so far.
    tool_input: Any = None
    tool_response: Any = None
    messages: list[Any] = []

    def __repr__(self) -> str:
        return "Payload(...)"


class PluginDialect(Struct, frozen=True, kw_only=True):
    calls: Callable[[Payload], Result[tuple[ToolCall, ...], Refusal]]
    # The tool whose script calls other tools.
    script_tool: str
    # From a tool and its arguments, those that say where its output is from.
    origin: Callable[[str, Json], Json] = lambda _tool, arguments: arguments
    turn_end: Callable[[Payload], events.TurnEnd]
    # The folder in which a call runs.
    folder: Callable[[Payload], str] = lambda sent: sent.cwd

    def read(self, fields: Mapping[str, Json]) -> events.Event:
        return self._event(msgspec.convert(fields, Payload), None)

    def salvage(self, remains: Mapping[str, Json] | str, fault: Refusal) -> events.Event:
        return self._event(msgspec.convert(names_in(remains), Payload), fault)

    def _event(self, sent: Payload, fault: Refusal | None) -> events.Event:
        event = replace(self._particulars(sent), turn=(sent.session_id, sent.turn_id))
        call_id, folder = plain_id(sent.tool_use_id), self.folder(sent)
        return replace(event, call_id=call_id, cwd=folder, fault=fault, payload=sent)

    def _particulars(self, sent: Payload) -> events.Event:
        match sent.hook_event_name:
            case "SessionStart":
                return events.SessionStart()
            case "PreToolUse":
                # The question is added by `with_question`. Without it, a reply refuses the call.
                return events.BeforeTool(tool=sent.tool_name, read_calls=partial(self.calls, sent))
            case "PostToolUse":
                return self._after_tool(sent)
            case "AgentReply":
                return events.AgentReply(text=sent.text)
            case "Stop":
                return replace(self.turn_end(sent), was_continued=sent.was_continued)
        return events.Event()

    def _after_tool(self, sent: Payload) -> events.AfterTool:
        # What a script prints could be from any call. Each of those was screened as it returned.
        is_script = sent.tool_name == self.script_tool
        return events.AfterTool(
            tool=sent.tool_name,
            arguments=self.origin(sent.tool_name, sent.tool_input),
            source=Source() if is_script else None,
            also_from=(None,) if is_script else (),
            read_calls=partial(self.calls, sent),
            read_output=partial(result_text, sent.tool_response),
        )

    def reply(self, event: events.Event, decision: Decision) -> Reply:
        fields = {"notice": lines(decision.for_user, decision.notice)}
        match event, decision.action:
            case events.BeforeTool(), "ask" | "deny":
                fields["block"] = decision.for_agent
            case events.AfterTool(), "withhold":
                fields["output"] = decision.for_agent
            case events.AfterTool(), "warn":
                fields["note"] = decision.for_agent
            case events.AgentReply(), "withhold":
                fields["text"] = decision.replacement or decision.reason
            case events.TurnEnd(), "continue" if event.payload.can_continue:
                fields["prompt"] = decision.for_agent
            case events.TurnEnd(), "continue":
                fields["notice"] = lines(fields["notice"], _CANNOT_CONTINUE)
        return {key: text for key, text in fields.items() if text}


def is_asked(event: events.BeforeTool, decision: Decision) -> bool:
    return decision.action == "ask" and bool(event.payload.can_ask)


def with_question(event: events.BeforeTool, decision: Decision, find_secret: FindSecret) -> Reply:
    """A refusal that only the user's answer lifts."""
    question: Json = {
        "text": f"{asking.question(event, decision, find_secret)}\n\n{_UNANSWERED}",
        "choices": [asking.STOP, asking.GO_ON],
        "lifts": asking.GO_ON,
        "timeout": limits.ASK_SECONDS * 1000,
    }
    reply: Reply = {"block": asking.settled(decision, "decline", None).for_agent}
    return reply | {"question": question} | ({"notice": decision.notice} if decision.notice else {})


def plain_id(call_id: str) -> str:
    """As the history can keep it. A provider's may have a `|`, and a script's call's has a `/`."""
    return re.sub(r"[^A-Za-z0-9_.:-]", ".", call_id[:128])


def id_of(line: bytes) -> int | None:
    """It leads the line, so that even an event which cannot be read is answered."""
    found = _ID.match(line)
    return int(found[1]) if found else None
