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
from importlib import import_module
from queue import SimpleQueue
from typing import BinaryIO, Final

from msgspec.structs import replace
from returns.result import Failure

from core.catalog import GUARDS, STANDING
from core.guards.situation import Situation
from core.hosts import decisions as rulings
from core.hosts.paths import plain_path
from core.hosts.wiring import SERVER_NAME
from core.hosts.zot import frames as zot_frames
from core.hosts.zot import replies as zot
from core.hosts.zot.frames import Event, HelloAck, Intercept, Shutdown, ToolCall, Transform
from core.hosts.zot.replies import Frame
from core.hosts.zot.slash import Refused
from core.install.names import is_server_name
from core.reasons import Refusal
from shell.effects import Effects
from shell.hosts import judging
from shell.hosts.checker import BROKEN, Checker, Task, without_judging
from shell.hosts.counters import MemoryCounter
from shell.hosts.enabled import EnabledGuards, load_enabled_guards
from shell.hosts.lines import read_line
from shell.hosts.zot.slash import Refusals, Slash
from shell.hosts.zot.turns import Completion, Screening
from shell.panel.commands import PanelCommands
from shell.pipeline.observing import HISTORY
from shell.pipeline.sources import Deferred

# zot waits 2 s for the acknowledgement.
_SHUTDOWN_SECONDS: Final = 1.0
_FOR_JUDGING = (
    "shell.pipeline.sending",
    "shell.pipeline.paths",
    "shell.transport",
    "core.guards.decision",
)


class Extension:
    def __init__(
        self, config: str, effects: Effects, output: BinaryIO, seconds: float = zot.ANSWER_SECONDS
    ) -> None:
        self._checker = Checker(config, effects, seconds)
        self._output: BinaryIO | None = output
        self._writing = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._for_user: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._at_start = load_enabled_guards(config, STANDING)
        self._host = HelloAck()
        self._turn = 0
        self._denials = MemoryCounter()
        self._refusals = Refusals()
        self._completion = Completion(self._checker, self._send)
        self._screening = Screening(self._checker, self._send)
        commands = PanelCommands(config, effects)
        self._slash = Slash(commands, self._refusals, self._send, self._shortfalls, self._has_judge)

    def serve(self, frames: BinaryIO) -> None:
        on = self._at_start.on
        _import_ahead(self._at_start)
        judge, screen = "judge" in on, "injection_screen" in on
        self._send(zot.greeting(_own_name(), self._at_start.jev, judge=judge, screen=screen))
        self._start(self._serve_user)
        for line in iter(partial(read_line, frames), b""):
            frame = zot_frames.read(line)
            if isinstance(frame, Shutdown):
                self._checker.closing.cancel()
                self._finish(_SHUTDOWN_SECONDS, {"type": "shutdown_ack"})
                return
            if frame is not None:
                self._survive(partial(self._dispatch, frame))
        self._finish(self._checker.seconds)

    def _dispatch(self, frame: zot_frames.Incoming) -> None:
        match frame:
            case HelloAck():
                self._host = frame
            case Intercept():
                if frame.event == "assistant_message":
                    self._completion.hear_reply(frame.session_id, frame.text)
                intercept = partial(self._intercept, frame, self._turn)
                try:
                    self._start(intercept)
                except RuntimeError:
                    # With no thread to spare, the guards fail at once, and the call is answered.
                    intercept()
            case Event():
                self._hear(replace(frame, cwd=frame.cwd or self._host.cwd))
            case Transform():
                self._start(partial(self._screening.transform, frame))
            case ToolCall():
                self._start(partial(self._judge, frame))
            case _ if not isinstance(frame, Shutdown):
                self._for_user.put(partial(self._slash.handle, frame))

    def _hear(self, event: Event) -> None:
        if event.event == "session_start":
            self._refusals.forget()
            self._start(self._warn_at_start)
        elif event.event == "turn_start":
            # A later step is another model response within the user's turn.
            self._turn += event.step == 1
        elif check := self._completion.hear(event):
            self._start(check)
        if event.event == "tool_result":
            self._screening.hear(event)

    def _intercept(self, call: Intercept, turn: int) -> None:
        standing = load_enabled_guards(self._checker.config, GUARDS)
        guards = zot.guards_for(call, standing.on, standing.jev)
        try:
            answer = self._answer(call, turn, guards, standing)
        except Exception:
            answer = zot.answer(call, [without_judging(g, standing.jev, BROKEN) for g in guards])
        # A guard's own verdict says so when the settings are invalid.
        self._send(answer if guards else [*_cannot_judge(standing), *answer])
        if guards:
            self._for_user.put(self._slash.refresh)

    def _answer(
        self, call: Intercept, turn: int, guards: Sequence[str], standing: EnabledGuards
    ) -> list[Frame]:
        cwd = call.cwd or self._host.cwd
        path = plain_path(zot.fields_of(call.tool_args)) or ""
        prose = (call.session_id, str(turn), os.path.normpath(os.path.join(cwd, path)))
        situation = Situation(project=cwd, repeats=self._denials.count(prose))
        tasks = [
            Task(guard, Deferred(partial(zot.input_for, guard, call, cwd)), situation)
            for guard in guards
        ]
        verdicts = self._checker.run(tasks, standing.jev)
        if any(v.guard == "prose_check" and v.stops and v.basis == "jev" for v in verdicts):
            self._denials.add(prose)
        lifted = self._refusals.spend_or_wait(Refused(call, cwd), asks=zot.awaits_user(verdicts))
        return zot.answer(call, verdicts, lifted=lifted)

    def _judge(self, call: ToolCall) -> None:
        result = judging.judge(call.args, self._checker.config, self._checker.effects)
        self._send([zot.tool_result(call.id, result)])

    def _has_judge(self) -> bool:
        return "judge" in self._at_start.on and judging.is_offered(self._checker.config)

    def _warn_at_start(self) -> None:
        standing = load_enabled_guards(self._checker.config, STANDING)
        read_key = self._checker.effects.credentials
        keys = {name: granted.bind(read_key) for name, granted in standing.on.items()}
        lacks = [(name, key.failure()) for name, key in keys.items() if isinstance(key, Failure)]
        notes = [*_cannot_judge(standing, *lacks), *map(zot.note, self._shortfalls())]
        self._send([{**note, "startup": True} for note in notes])

    def _shortfalls(self) -> list[str]:
        now = load_enabled_guards(self._checker.config, STANDING)
        return zot.shortfalls(now.on, self._at_start.on, self._host.capabilities, now.jev)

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
            self._send([zot.note(f"Jev guard: an event failed ({type(error).__name__}).", "error")])

    def _send(self, frames: Sequence[Frame]) -> None:
        if notice := HISTORY.take_notice():
            frames = [zot.note(notice), *frames]
        data = b"".join(map(zot.encode, frames))
        # When zot has gone, the end of its frames follows.
        with self._writing, suppress(OSError):
            if data and self._output is not None:
                self._output.write(data)
                self._output.flush()

    def _finish(self, seconds: float, *last: Frame) -> None:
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


def _cannot_judge(standing: EnabledGuards, *lacks: tuple[str, Refusal]) -> list[Frame]:
    warning = rulings.cannot_judge([(None, standing.fault)] if standing.fault else lacks)
    return [zot.note(line) for line in warning.splitlines()]


def _import_ahead(standing: EnabledGuards) -> None:
    """zot allows 3 s before `hello`, and this would otherwise come out of the first call's 5."""
    granted = [name for name, grant in standing.on.items() if not isinstance(grant, Failure)]
    guards = [f"core.guards.{name}" for name in granted if name in GUARDS]
    for module in (*_FOR_JUDGING, *guards) if guards else ():
        import_module(module)
