"""Hosts completion_check and injection_screen on a zot that reports prompts and tool results.

Nothing is remembered for a guard that is off, and nothing is written anywhere.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

from msgspec.structs import replace

from core.guards.settings import InjectionScreenSettings
from core.guards.situation import Situation
from core.guards.verdict import Verdict
from core.hosts.zot import replies as zot
from core.hosts.zot import turns as zot_turns
from core.hosts.zot.frames import Event, Transform
from core.hosts.zot.replies import Send
from core.hosts.zot.scripts import Scripts
from core.hosts.zot.turns import Origin, Turn
from core.reasons import Refusal
from shell.hosts.checker import AT_ONCE, Checker, Task
from shell.hosts.enabled import load_enabled_guards
from shell.pipeline.sources import Deferred

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_SESSIONS: Final = 16
# A request has at most this many segments.
_MOST_OUTPUTS: Final = 10_000
_UNKNOWN_SOURCE: Final = Refusal("invalid_input", "The arguments of its call cannot be read.")
_UNSCREENED = (
    "Jev guard (injection_screen): some tool output was not screened, because it is from before "
    "the guard was watching."
)


def _keep(memory: dict[Key, Value], key: Key, value: Value, most: int) -> None:
    memory[key] = value
    if len(memory) > most:
        del memory[next(iter(memory))]


class Completion:
    def __init__(self, checker: Checker, send: Send) -> None:
        self._checker = checker
        self._send = send
        self._lock = threading.Lock()
        self._turns: dict[str, Turn] = {}
        self._scripts = Scripts()

    def hear_reply(self, session: str, text: str) -> None:
        with self._lock:
            if turn := self._turns.get(session):
                self._turns[session] = replace(turn, reply=text)

    def hear(self, event: Event) -> Callable[[], None] | None:
        """Events must come in zot's order. At a turn's end, this returns the check to run."""
        standing = load_enabled_guards(self._checker.config, ["completion_check"])
        origin = None
        if standing.on and event.event == "tool_result":
            self._scripts, origin = zot_turns.traced(self._scripts, event, standing.find_secret)
        with self._lock:
            before = self._turns.pop(event.session_id, None)
            turn = zot_turns.after(before, event, origin) if standing.on else None
            if turn is None:
                return None
            _keep(self._turns, event.session_id, turn, _MOST_SESSIONS)
        if not (zot_turns.is_final(event) and turn.reply):
            return None
        situation = Situation(project=event.cwd, repeats=turn.continuations)
        task = Task(
            "completion_check", Deferred(partial(zot_turns.completion_input, turn)), situation
        )
        return lambda: self._conclude(
            event.session_id, turn, self._checker.run([task], standing.jev)
        )

    def _conclude(self, session: str, turn: Turn, verdicts: list[Verdict]) -> None:
        frames = zot.notes_for(verdicts, {})
        with self._lock:
            # If the user has moved on, a continuation would be taken for a new request.
            if verdicts[0].action == "continue" and self._turns.get(session) is turn:
                self._turns[session], submit = zot_turns.continued(turn, verdicts[0])
                frames.append(submit)
        self._send(frames)


class Screening:
    """zot offers every output again in each request, so each verdict is kept and repeated."""

    def __init__(self, checker: Checker, send: Send) -> None:
        self._checker = checker
        self._send = send
        self._lock = threading.Lock()
        self._origins: dict[bytes, tuple[Origin, str]] = {}
        self._verdicts: dict[tuple[bytes, InjectionScreenSettings], Verdict] = {}
        # An event that cannot be read may lose its output, so any new output could be this call's.
        self._unreadable: tuple[Origin, str] | None = None
        self._earlier: dict[bytes, None] = {}
        self._told_of_unscreened = False
        self._scripts = Scripts()

    def hear(self, event: Event) -> None:
        standing = load_enabled_guards(self._checker.config, ["injection_screen"])
        if not standing.on:
            return
        self._scripts, origin = zot_turns.traced(self._scripts, event, standing.find_secret)
        own = standing.jev.injection_screen
        with self._lock:
            if not origin.is_known and _screened_tool(origin, own):
                self._unreadable = origin, event.cwd
            for text in zot_turns.texts_of(event):
                opening = zot_turns.opening(text)
                # The same text from a tool that is not screened must not release it.
                if _screened_tool(origin, own) or opening not in self._origins:
                    _keep(self._origins, opening, (origin, event.cwd), _MOST_OUTPUTS)
                    # Fetched anew, it is judged anew: the last verdict may be an outage's.
                    self._verdicts.pop((zot_turns.digest(text), own), None)

    def transform(self, request: Transform) -> None:
        standing = load_enabled_guards(self._checker.config, ["injection_screen"])
        own = standing.jev.injection_screen
        outputs = zot_turns.outputs_in(request) if standing.on else {}
        digests = {segment: zot_turns.digest(text) for segment, text in outputs.items()}
        notes, tasks, known = [], {}, {}
        with self._lock:
            for segment, text in outputs.items():
                source = self._source_of(zot_turns.opening(text))
                if verdict := self._verdicts.get((digests[segment], own)):
                    known[digests[segment]] = verdict
                elif source and _screened_tool(source[0], own):
                    tasks[digests[segment]] = _task(text, *source, own)
                elif source is None and not self._told_of_unscreened:
                    self._told_of_unscreened = True
                    notes.append(zot.note(_UNSCREENED))
        run, waiting = partial(self._checker.run, jev=standing.jev), list(tasks.values())
        batches = (waiting[start : start + AT_ONCE] for start in range(0, len(waiting), AT_ONCE))
        fresh = dict(zip(tasks, (each for batch in batches for each in run(batch)), strict=True))
        with self._lock:
            for digest, verdict in fresh.items():
                if verdict.basis != "off":
                    _keep(self._verdicts, (digest, own), verdict, _MOST_OUTPUTS)
        known |= fresh
        verdicts = {segment: known[each] for segment, each in digests.items() if each in known}
        notes += zot.notes_for(list(fresh.values()), {})
        self._send([*notes, zot_turns.transformed(request, verdicts)])

    def _source_of(self, opening: bytes) -> tuple[Origin, str] | None:
        if opening in self._origins or opening in self._earlier:
            return self._origins.get(opening)
        if self._unreadable is None:
            _keep(self._earlier, opening, None, _MOST_OUTPUTS)
        return self._unreadable


def _screened_tool(origin: Origin, own: InjectionScreenSettings) -> str | None:
    """The name to screen an output under, if its tool or one that its script called is chosen."""
    from core.guards.injection_screen import is_screened

    tools = (origin.tool, *sorted(origin.inner_tools)) if origin.ran else ()
    return next((tool for tool in tools if is_screened(tool, own)), None)


def _task(text: str, origin: Origin, project: str, own: InjectionScreenSettings) -> Task:
    output: zot.Frame = {"tool": _screened_tool(origin, own), "text": text, "path": origin.path}
    return Task(
        "injection_screen",
        output if origin.is_known else _UNKNOWN_SOURCE,
        Situation(project=project),
    )
