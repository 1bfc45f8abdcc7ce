"""Puts each session's turn together from a newer zot's notifications, as it keeps no transcript."""

from itertools import count
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.hosts.bounded import keep
from core.hosts.decisions import Decision
from core.hosts.events import TurnEnd
from core.hosts.turns import ToolRun, Turn
from core.hosts.zot.frames import Notification
from core.hosts.zot.origins import Origin
from core.hosts.zot.replies import Outgoing

_MOST_SESSIONS: Final = 16
# Far more than a request holds. It bounds the memory that a long turn takes.
_MOST_RESULTS: Final = 256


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

    def forget(self, session: str) -> None:
        self._open.pop(session, None)

    def hear_reply(self, session: str, text: str) -> None:
        if turn := self._open.get(session):
            self._open[session] = replace(turn, reply=text)

    def hear(self, heard: Notification, origin: Origin | None) -> TurnEnd | None:
        """`origin` is given for a tool result."""
        turn = self._open.pop(heard.session_id, None)
        if heard.event == "user_prompt_submit":
            if turn and heard.text == turn.submitted:
                turn = replace(turn, submitted=None)
            else:
                # A queued prompt can be withdrawn, so there is no telling which a reply answers.
                turn = None if heard.queued else _OpenTurn(next(self._numbers), heard.text)
        elif turn and origin:
            text = "\n".join(heard.texts) if origin.is_known else "(not shown)"
            result = ToolRun(origin.tool, text, not heard.result.is_error, origin.path)
            turn = replace(turn, reply="", results=(result, *turn.results)[:_MOST_RESULTS])
        if turn is None:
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
        session = end.turn[0]
        turn = self._open.get(session)
        # If the user has moved on, a continuation would be taken for a new request.
        if decision.action != "continue" or not turn or turn is not end.payload:
            return []
        self._open[session] = replace(turn, reply="", submitted=decision.reason)
        return [{"type": "submit", "text": decision.reason}]
