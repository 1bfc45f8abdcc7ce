"""What a newer zot reports of a turn, remembered for the guards on its outputs and its end."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import count
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.guards import selects
from core.guards.tool_output import CallState
from core.hosts.bounded import keep
from core.hosts.decisions import Decision
from core.hosts.events import AfterTool, ToolRun, Turn, TurnEnd
from core.hosts.router import Context
from core.hosts.zot.frames import Notification
from core.hosts.zot.origins import Origin
from core.hosts.zot.replies import Outgoing
from core.reasons import Refusal

_MOST_SESSIONS: Final = 16
# Far more than a request holds. It bounds the memory that a long turn takes.
_MOST_RESULTS: Final = 256
# A request has at most this many segments.
_MOST_OUTPUTS: Final = 10_000
# A notification may hold only the start of a long output, and a request holds all of it.
_OPENING_CHARACTERS: Final = 32 * limits.KIB
_UNKNOWN_SOURCE: Final = Refusal("invalid_input", "The arguments of its call cannot be read.")
_UNSCREENED: Final = (
    "anvil-jev ({}): Some tool output was not screened, because it is from before the guard was "
    "watching."
)
_Decided = dict[str, Decision]
_Due = dict[str, AfterTool]


class _OpenTurn(Struct, frozen=True):
    """From a user's prompt until the next."""

    number: int
    request: str
    reply: str = ""
    # Newest first.
    results: tuple[ToolRun, ...] = ()
    # Our continuation, until zot reports it back as a prompt.
    submitted: str | None = None

    def __repr__(self) -> str:
        return "_OpenTurn(...)"


class Turns:
    """Notifications must come in zot's order."""

    def __init__(self) -> None:
        self._open: dict[str, _OpenTurn] = {}
        self._numbers = count()

    def hear_reply(self, session: str, text: str) -> None:
        if turn := self._open.get(session):
            self._open[session] = replace(turn, reply=text)

    def hear(self, heard: Notification, origin: Origin | None, context: Context) -> TurnEnd | None:
        """`origin` is given for a tool result. Nothing is remembered while no guard needs it."""
        turn = self._open.pop(heard.session_id, None)
        if heard.event == "user_prompt_submit":
            if turn and heard.text == turn.submitted:
                turn = replace(turn, submitted=None)
            else:
                # A queued prompt can be withdrawn, so there is no telling which a reply answers.
                turn = None if heard.queued else _OpenTurn(next(self._numbers), heard.text)
        elif turn and origin:
            text = "\n".join(heard.texts) if origin.is_known else "(not shown)"
            ok = not heard.result.is_error
            state: CallState = "finished" if origin.ran else "refused"
            result = ToolRun(origin.tool, text, ok, origin.source, state, origin.also_from)
            turn = replace(turn, reply="", results=(result, *turn.results)[:_MOST_RESULTS])
        if turn is None or not context.guards_on("turn_end"):
            return None
        keep(self._open, heard.session_id, turn, _MOST_SESSIONS)
        # Any other `turn_end` is of a model response that has tools left to call.
        if (heard.event, heard.stop) != ("turn_end", "end") or not turn.reply:
            return None
        return TurnEnd(
            turn=(heard.session_id, str(turn.number)),
            cwd=heard.cwd,
            payload=turn,
            reply=turn.reply,
            record=Turn([turn.request], list(turn.results)),
        )

    def carry_out(self, end: TurnEnd, decision: Decision) -> list[Outgoing]:
        turn = self._open.get(session := end.turn[0])
        # If the user has moved on, a continuation would be taken for a new request.
        if decision.action != "continue" or not turn or turn is not end.payload:
            return []
        self._open[session] = replace(turn, reply="", submitted=decision.for_agent)
        return [{"type": "submit", "text": decision.for_agent}]


class Screening:
    """zot offers every output again in each request, so each decision is kept and repeated."""

    def __init__(self) -> None:
        self._origins: dict[bytes, Origin] = {}
        self._decisions: dict[object, Decision] = {}
        # A result that cannot be read may lose its output, so any new output could be this call's.
        self._unreadable: Origin | None = None
        # Outputs from before we were watching.
        self._earlier: dict[bytes, None] = {}
        self._has_warned = False

    def hear(self, texts: Iterable[str], origin: Origin | None, context: Context) -> None:
        if not (origin and context.guards_on("tool_output")):
            return
        is_screened = bool(_screened_tools(origin, context))
        if is_screened and not origin.is_known:
            self._unreadable = origin
        for text in texts:
            # The same text from a tool that is not screened must not release it.
            if is_screened or _opening(text) not in self._origins:
                keep(self._origins, _opening(text), origin, _MOST_OUTPUTS)
                # Fetched anew, it is judged anew: the last decision may be an outage's.
                self._decisions.pop(_key(text, context), None)

    def recall(self, texts: Iterable[str], context: Context) -> tuple[_Decided, _Due]:
        """By text: the decisions that stand, and the events that are yet to be routed."""
        known, due = {}, {}
        for text in texts if context.guards_on("tool_output") else ():
            origin = self._origin_of(_opening(text))
            if decision := self._decisions.get(_key(text, context)):
                known[text] = decision
            elif origin and (tools := _screened_tools(origin, context)):
                due[text] = _event(text, tools, origin)
        return known, due

    def remember(self, decisions: _Decided, context: Context) -> None:
        for text, decision in decisions.items():
            if all(verdict.basis != "off" for verdict in decision.verdicts):
                keep(self._decisions, _key(text, context), decision, _MOST_OUTPUTS)

    def take_warning(self, context: Context) -> Decision:
        if self._has_warned or not self._earlier:
            return Decision()
        self._has_warned = True
        return Decision(warning=_UNSCREENED.format(", ".join(context.guards_on("tool_output"))))

    def _origin_of(self, opening: bytes) -> Origin | None:
        if opening in self._origins or opening in self._earlier:
            return self._origins.get(opening)
        if self._unreadable is None:
            keep(self._earlier, opening, None, _MOST_OUTPUTS)
        return self._unreadable


def _screened_tools(origin: Origin, context: Context) -> list[str]:
    guards = context.guards_on("tool_output")
    return [tool for tool in origin.ran if any(selects(each, tool, context.jev) for each in guards)]


def _event(text: str, tools: list[str], origin: Origin) -> AfterTool:
    return AfterTool(
        turn=(origin.session_id,),
        call_id=origin.call_id,
        cwd=origin.source.cwd or "",
        fault=None if origin.is_known else _UNKNOWN_SOURCE,
        tool=tools[0],
        inner_tools=tuple(tools[1:]),
        source=origin.source,
        also_from=origin.also_from,
        read_output=lambda: text,
    )


def _key(text: str, context: Context) -> object:
    """A decision stands only under the settings that it was made with."""
    guards = context.guards_on("tool_output")
    return _digest(text), *((guard, getattr(context.jev, guard)) for guard in guards)


def _opening(text: str) -> bytes:
    return _digest(text[:_OPENING_CHARACTERS])


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()
