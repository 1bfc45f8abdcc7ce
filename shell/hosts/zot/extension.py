"""The zot extension's process. After a crash zot runs every call, so no frame may end it.

One thread reads, and waits for nothing. Each judgment has a thread of its own, and the user's
commands and keys share one, which keeps them in order.
"""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import BinaryIO, Final

from msgspec.structs import replace

from core.catalog import AGENT_CAPABILITIES, GUARDS
from core.hosts.events import SessionStart, TurnEnd
from core.hosts.router import Context
from core.hosts.zot import HOST, frames, replies
from core.hosts.zot.origins import Origins
from core.hosts.zot.replies import ANSWER_SECONDS, Outgoing
from core.hosts.zot.turns import Screening, Turns
from core.install.names import SERVER_NAME, is_server_name
from shell.effects import Effects
from shell.hosts.checker import AT_ONCE, run_judge_tool
from shell.hosts.enabled import load_enabled_guards, offers_judge
from shell.hosts.resident import import_ahead
from shell.hosts.responder import Responder
from shell.hosts.zot.slash import Refusals, Slash
from shell.panel.commands import PanelCommands
from shell.pipeline.observing import HISTORY
from shell.storage.lines import read_line
from shell.threads import in_parallel

# zot waits 2 s for the acknowledgement.
_SHUTDOWN_SECONDS: Final = 1.0


class Extension:
    def __init__(
        self, config: str, effects: Effects, output: BinaryIO, seconds: float = ANSWER_SECONDS
    ) -> None:
        self._config, self._effects = config, effects
        self._responder = Responder(HOST, config, effects, resident=True, seconds=seconds)
        self._output: BinaryIO | None = output
        self._writing = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._for_user: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._at_start = load_enabled_guards(config, AGENT_CAPABILITIES)
        self._hello = frames.HelloAck()
        self._turn = 0
        self._refusals = Refusals()
        self._origins, self._turns, self._screening = Origins(), Turns(), Screening()
        self._remembering = threading.Lock()
        commands = PanelCommands(config, effects)
        self._slash = Slash(commands, self._refusals, self._send, self._shortfalls, self._has_judge)

    def serve(self, incoming: BinaryIO) -> None:
        # zot allows 3 s before `hello`, and only 5 for the first call.
        import_ahead(self._at_start)
        context = self._responder.context(self._at_start)
        self._send(replies.greeting(_own_name(), context, judge="judge" in self._at_start.on))
        self._start(self._serve_user)
        for frame in map(frames.read_frame, iter(partial(read_line, incoming), b"")):
            if isinstance(frame, frames.Shutdown):
                self._responder.checker.closing.cancel()
                self._finish(_SHUTDOWN_SECONDS, {"type": "shutdown_ack"})
                return
            if frame is not None:
                self._survive(partial(self._dispatch, frame))
        self._finish(self._responder.checker.seconds)

    def _dispatch(self, frame: frames.Incoming) -> None:
        match frame:
            case frames.HelloAck():
                self._hello = frame
            case frames.Intercept():
                if frame.event == "assistant_message":
                    with self._remembering:
                        self._turns.hear_reply(frame.session_id, frame.text)
                call = replace(frame, cwd=frame.cwd or self._hello.cwd)
                intercept = partial(self._intercept, call, self._turn)
                try:
                    self._start(intercept)
                except RuntimeError:
                    # With no thread to spare, the guards fail at once, and the call is answered.
                    intercept()
            case frames.Notification(event="session_start"):
                self._refusals.forget()
                self._start(self._warn_at_start)
            case frames.Notification(event="turn_start"):
                # A later step is another model response within the user's turn.
                self._turn += frame.step == 1
            case frames.Notification():
                self._hear(replace(frame, cwd=frame.cwd or self._hello.cwd), self._context())
            case frames.Transform():
                self._start(partial(self._transform, frame))
            case frames.JudgeCall():
                self._start(partial(self._judge, frame))
            case _ if not isinstance(frame, frames.Shutdown):
                self._for_user.put(partial(self._slash.handle, frame))

    def _context(self) -> Context:
        return self._responder.context(load_enabled_guards(self._config, GUARDS))

    def _intercept(self, call: frames.Intercept, turn: int) -> None:
        enabled = load_enabled_guards(self._config, GUARDS)
        decision = self._responder.decide(frames.event_in(call, turn), enabled)
        lifted = self._refusals.spend_or_wait(call, asks=decision.action == "ask")
        self._send(replies.answer(call, decision, lifted=lifted))
        if decision.verdicts:
            self._for_user.put(self._slash.refresh)

    def _hear(self, heard: frames.Notification, context: Context) -> None:
        origin = self._origins.trace(heard, context)
        with self._remembering:
            self._screening.hear(heard.texts, origin, context)
            end = self._turns.hear(heard, origin, context)
        if end:
            self._start(partial(self._end_turn, end, context))

    def _end_turn(self, end: TurnEnd, context: Context) -> None:
        decision = self._responder.route(end, context)
        with self._remembering:
            continuation = self._turns.carry_out(end, decision)
        self._send([*replies.notes_for(decision), *continuation])

    def _transform(self, request: frames.Transform) -> None:
        context = self._context()
        with self._remembering:
            known, due = self._screening.recall(request.outputs.values(), context)
            warning = self._screening.take_warning(context)
        route = partial(self._responder.route, context=context)
        fresh = dict(zip(due, in_parallel(route, [*due.values()], AT_ONCE), strict=True))
        with self._remembering:
            self._screening.remember(fresh, context)
        notes = replies.notes_for(warning, *fresh.values())
        self._send([*notes, replies.transformed(request, known | fresh)])

    def _judge(self, call: frames.JudgeCall) -> None:
        result = run_judge_tool(call.args, self._config, self._effects)
        self._send([replies.tool_result(call.id, result)])

    def _has_judge(self) -> bool:
        return "judge" in self._at_start.on and offers_judge(self._config)

    def _warn_at_start(self) -> None:
        enabled = load_enabled_guards(self._config, AGENT_CAPABILITIES)
        decision = self._responder.decide(SessionStart(), enabled)
        notes = [*replies.notes_for(decision), *map(replies.note, self._shortfalls())]
        self._send([{**note, "startup": True} for note in notes])

    def _shortfalls(self) -> list[str]:
        now = load_enabled_guards(self._config, AGENT_CAPABILITIES)
        late = now.on.keys() - self._at_start.on.keys()
        return replies.shortfalls(self._responder.context(now), late, self._hello.capabilities)

    def _serve_user(self) -> None:
        for task in iter(self._for_user.get, None):
            self._survive(task)

    def _start(self, task: Callable[[], None]) -> None:
        thread = threading.Thread(target=self._survive, args=(task,), daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def _survive(self, task: Callable[[], None]) -> None:
        try:
            task()
        except Exception as error:
            # Its message could quote what was being judged.
            message = f"anvil-jev: An event failed ({type(error).__name__})."
            self._send([replies.note(message, "error")])

    def _send(self, outgoing: Sequence[Outgoing]) -> None:
        if notice := HISTORY.take_notice():
            outgoing = [replies.note(notice), *outgoing]
        data = b"".join(map(replies.encode, outgoing))
        # When zot has gone, the end of its frames follows.
        with self._writing, suppress(OSError):
            if data and self._output is not None:
                self._output.write(data)
                self._output.flush()

    def _finish(self, seconds: float, *last: Outgoing) -> None:
        self._for_user.put(None)
        ends_at = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0.0, ends_at - time.monotonic()))
        self._send(last)
        with self._writing:
            self._output = None


def _own_name() -> str:
    """As in our manifest. zot starts an extension in its folder, which has the same name."""
    with suppress(OSError):
        if is_server_name(name := os.path.basename(os.getcwd())):
            return name
    return SERVER_NAME
