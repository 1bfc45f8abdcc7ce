"""Follows a zot that reports prompts and tool results, for the guards that need them.

Nothing is remembered for a guard that is off, and nothing is written anywhere.
"""

import threading
from functools import partial

from core.hosts.events import TurnEnd
from core.hosts.router import Context
from core.hosts.zot import replies
from core.hosts.zot.frames import Notification, Transform
from core.hosts.zot.origins import Origins
from core.hosts.zot.replies import Send
from core.hosts.zot.screening import Screening
from core.hosts.zot.turns import Turns
from shell.hosts.checker import AT_ONCE
from shell.hosts.responder import Responder
from shell.threads import in_parallel


class Watcher:
    def __init__(self, responder: Responder, send: Send) -> None:
        self._responder, self._send = responder, send
        self._origins, self._turns, self._screening = Origins(), Turns(), Screening()
        self._lock = threading.Lock()

    def hear_reply(self, session: str, text: str) -> None:
        with self._lock:
            self._turns.hear_reply(session, text)

    def hear(self, heard: Notification, context: Context) -> TurnEnd | None:
        """Call it from one thread, in zot's order."""
        origin = None
        if heard.event == "tool_result" and context.guards_on("tool_output", "turn_end"):
            origin = self._origins.trace(heard, context.find_secret)
        with self._lock:
            if origin and context.guards_on("tool_output"):
                self._screening.hear(heard.texts, origin, context)
            if context.guards_on("turn_end"):
                return self._turns.hear(heard, origin)
            self._turns.forget(heard.session_id)
        return None

    def end_turn(self, end: TurnEnd, context: Context) -> None:
        decision = self._responder.route(end, context)
        with self._lock:
            continuation = self._turns.carry_out(end, decision)
        self._send([*replies.notes_for(decision), *continuation])

    def transform(self, request: Transform, context: Context) -> None:
        texts = request.outputs.values() if context.guards_on("tool_output") else ()
        with self._lock:
            known, due = self._screening.sort(texts, context)
            warning = self._screening.take_warning(context)
        route = partial(self._responder.route, context=context)
        fresh = dict(zip(due, in_parallel(route, [*due.values()], AT_ONCE), strict=True))
        with self._lock:
            self._screening.remember(fresh, context)
        notes = replies.notes_for(warning, *fresh.values())
        self._send([*notes, replies.transformed(request, known | fresh)])
