"""Runs a stream of calls side by side, within a run's limits and in bounded memory.

The calls are taken and the results given on the caller's thread. Only `Task.run` is on another.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, Final, Generic, TypeVar

from msgspec import Struct

from core.reasons import Refusal
from core.results.annotation import Annotation
from core.tables.pacing import UNTIL_ONE_ENDS, WINDOW_SECONDS, Limits, Pacer, Window
from core.tables.pricing import Estimate, estimate_for
from shell.effects import REAL
from shell.pipeline.admission import Call, Check
from shell.pipeline.observing import AnyHistory
from shell.threads import Job, Workers

R = TypeVar("R")

# How far a run in order may get ahead of its slowest call, in multiples of its concurrency.
_ROUNDS_AHEAD: Final = 4
# How soon a run that is waiting notices an off switch, and one that is not a call that has ended.
_LOOK_SECONDS: Final = 0.25
_IDLE_SECONDS: Final = 2.0
# One run after another in a program, or several at once, share the provider's limit.
_PROGRAMS_WINDOW: Final = Window()
_WINDOWS_LOCK: Final = Lock()


class Task(Struct, Generic[R], frozen=True):
    """`run` takes the one path, and gives its result with an annotation for each request."""

    run: Callable[[], tuple[R, Sequence[Annotation]]]
    estimate: Estimate = estimate_for(0, 0)


class Sender:
    """`check` is called while the run waits, and stops it if anything has changed.

    `waiting` is told, several times a second, how long the rate or a pause holds the run up.
    """

    def __init__(
        self,
        call: Call,
        check: Check,
        cancel: Callable[[], object],
        limits: Limits,
        waiting: Callable[[float], object] | None,
    ) -> None:
        self.pacer = Pacer(limits)
        self._clock, self._window = call.effects.clock, _window_for(call)
        self._check, self._cancel, self._limits, self._waiting = check, cancel, limits, waiting
        self._finished: SimpleQueue[Job[Any]] = SimpleQueue()
        self._in_flight: dict[Job[Any], Task[Any]] = {}
        self._collected_at = self._clock()

    def run(
        self, tasks: Iterable[Task[R]], report: Callable[[R], object], *, ordered: bool
    ) -> Generator[R, None, None]:
        """The result of each task that was started. Leaving early cancels those in flight.

        `report` hears of each as soon as it ends, and also of those that were cancelled.
        """
        at_once = self._limits.concurrency
        workers = Workers(at_once, _IDLE_SECONDS, most_idle=at_once)
        started: deque[Job[tuple[R, Sequence[Annotation]]]] = deque()
        failure: list[Exception] = []

        def collect(seconds: float) -> Iterator[R]:
            for job in self._collect(seconds, report):
                if not ordered:
                    started.remove(job)
                    yield job.result()[0]
            while ordered and started and started[0] not in self._in_flight:
                yield started.popleft().result()[0]

        try:
            for task in _until_it_raises(tasks, failure):
                while wait := self._wait_for(task, len(started)):
                    if self.pacer.stopped:
                        break
                    yield from collect(wait)
                if wait:
                    break
                started.append(self._start(task, workers))
            while started:
                yield from collect(UNTIL_ONE_ENDS)
        finally:
            if self._in_flight:
                self._cancel()
            workers.join()
            for job in [*self._in_flight]:
                with suppress(Exception):
                    if job.wait(0):
                        self._end(job, report)
        if failure:
            raise failure[0]

    def _wait_for(self, task: Task[R], unread: int) -> float:
        """Zero once the task has its place in the window."""
        if self.pacer.stopped or unread >= _ROUNDS_AHEAD * self._limits.concurrency:
            return UNTIL_ONE_ENDS
        # With a slow iterable or reader, a 429 could otherwise lie unseen while more is sent.
        if not self._finished.empty() and self._clock() - self._collected_at > _LOOK_SECONDS:
            return UNTIL_ONE_ENDS
        with _WINDOWS_LOCK:
            now, (requests, tokens) = self._clock(), _size_of(task)
            return self.pacer.wait_for(tokens, now) or self._window.take(
                requests, self._limits.rate, now
            )

    def _start(self, task: Task[R], workers: Workers) -> Job[tuple[R, Sequence[Annotation]]]:
        requests, tokens = _size_of(task)

        def run() -> tuple[R, Sequence[Annotation]]:
            sent = requests
            try:
                result, annotations = task.run()
                sent = sum(each.request_started for each in annotations)
                return result, annotations
            finally:
                with _WINDOWS_LOCK:
                    self._window.release(requests, sent=sent, now=self._clock())

        job = Job(run, self._finished.put)
        self.pacer.start(tokens)
        self._in_flight[job] = task
        if not workers.submit(job):
            job.run()
            job.finish(None)
        return job

    def _collect(self, seconds: float, report: Callable[[R], object]) -> list[Job[Any]]:
        """Wait for a call to end, and take all that have."""
        is_held_up = seconds != UNTIL_ONE_ENDS
        if is_held_up:
            self._check()
            if self._waiting:
                self._waiting(seconds)
        ended = []
        with suppress(Empty):
            timeout = min(seconds, _LOOK_SECONDS) if is_held_up else None
            ended.append(self._finished.get(timeout=timeout))
            while True:
                ended.append(self._finished.get_nowait())
        self._collected_at = self._clock()
        for job in ended:
            self._end(job, report)
        return ended

    def _end(self, job: Job[Any], report: Callable[[R], object]) -> None:
        _, tokens = _size_of(self._in_flight.pop(job))
        result, annotations = job.result()
        self.pacer.end(tokens, annotations, self._clock())
        report(result)

    def stop(self, why: Refusal) -> None:
        """Start nothing more, and let the calls in flight finish. A signal handler may call it."""
        self.pacer.stop(why)


def _size_of(task: Task[R]) -> tuple[int, int]:
    return task.estimate.requests, task.estimate.input_tokens


def _until_it_raises(tasks: Iterable[Task[R]], failure: list[Exception]) -> Iterator[Task[R]]:
    """A fault in the caller's iterable must not cost the answers that are on their way."""
    try:
        yield from tasks
    except Exception as error:
        failure.append(error)


def _window_for(call: Call) -> Window:
    """A command also counts what the history shows, such as the run that was just interrupted."""
    effects = call.effects
    if isinstance(call.observer, AnyHistory):
        from shell.storage import history

        now, offset = time.time(), effects.clock() - time.time()
        return Window(at + offset for at in history.request_times(now - WINDOW_SECONDS, now))
    is_real = effects.transport is REAL.transport and effects.clock is REAL.clock
    return _PROGRAMS_WINDOW if is_real else Window()
