"""Runs work side by side, in order of arrival, on threads that end when the work does.

Not an executor, which keeps idle threads, holds up the exit, raises when the system has no thread
to spare, and refuses work once a program's main thread has returned.
"""

import mmap
import threading
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, Final, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Enough for 500 calls of 730 ms within a deadline of 5 s, with a round to spare.
CALLS_AT_ONCE: Final = 128
_NAME: Final = "anvil-jev"
# Over the whole process. Past it, each `Workers` still gets one, since work can wait on other work.
MOST_THREADS: Final = 2 * CALLS_AT_ONCE
# Address space that must be free for a first thread, and for each further one. A thread reserves
# its stack, and often 64 MiB for glibc's malloc. Under a cap, the program must be left some.
_ROOM_FOR_FIRST: Final = 32 * 2**20
_ROOM_FOR_MORE: Final = 128 * 2**20


class Job(Generic[R]):
    """A function, to be run in its maker's context. `on_done` must be quick, and never raise."""

    def __init__(
        self, function: Callable[[], R], on_done: "Callable[[Job[R]], object] | None" = None
    ) -> None:
        self._function = function
        self._context = copy_context()
        self._on_done = on_done
        self._done = threading.Event()
        self._value: R
        self._error: BaseException | None = None
        self._ending: threading.Thread | None = None

    def run(self) -> None:
        try:
            self._value = self._context.run(self._function)
        except BaseException as error:
            self._error = error

    def finish(self, ending: threading.Thread | None) -> None:
        self._ending = ending
        self._done.set()
        if self._on_done:
            self._on_done(self)

    def wait(self, seconds: float) -> bool:
        return self._done.wait(seconds)

    def join(self) -> None:
        """If this job is done and was its thread's last, see that thread end."""
        if self._ending and self._ending is not threading.current_thread():
            self._ending.join()

    def result(self) -> R:
        """Of a job that is done."""
        self.join()
        if self._error:
            raise self._error
        return self._value


class Workers:
    """Up to `most` threads, and fewer where the system is short of them.

    Up to `most_idle` threads wait `idle_seconds` for more work, since starting one is a good part
    of a quick call's time. Only a process of our own should keep them beyond a call.
    """

    def __init__(self, most: int, idle_seconds: float = 0.0, most_idle: int = 1) -> None:
        self._most = most
        self._most_idle = most_idle
        self._idle_seconds = idle_seconds
        self._lock = threading.Condition(threading.Lock())
        self._waiting: dict[Job[Any], None] = {}  # Oldest first.
        self._threads: list[threading.Thread] = []
        self._working = self._running = 0

    def submit(self, *jobs: Job[Any]) -> bool:
        """False, and no job is kept, when there is no thread to run them."""
        with self._lock:
            self._waiting.update(dict.fromkeys(jobs))
            self._lock.notify(len(jobs))
            self._grow()
            if not self._working:
                self._waiting.clear()
            return self._working > 0

    def withdraw(self, job: Job[Any]) -> bool:
        """True if the job was still waiting, and so will never run."""
        with self._lock:
            was_waiting = job in self._waiting
            self._waiting.pop(job, None)
            return was_waiting

    def clear(self) -> None:
        """Withdraw every job that is waiting."""
        with self._lock:
            self._waiting.clear()

    def join(self) -> None:
        with self._lock:
            self._idle_seconds = 0.0
            self._lock.notify_all()
        for thread in self._threads:
            thread.join()

    def _grow(self) -> None:
        while self._working < min(self._most, self._running + len(self._waiting)):
            if self._working and _count_threads() >= MOST_THREADS:
                return
            thread = threading.Thread(target=self._work, name=_NAME, daemon=True)
            try:
                room = _ROOM_FOR_MORE if self._working else _ROOM_FOR_FIRST
                mmap.mmap(-1, room, access=mmap.ACCESS_COPY).close()
                thread.start()
            except (OSError, RuntimeError, MemoryError):
                return
            self._working += 1
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def _work(self) -> None:
        job = self._next()
        while job:
            job.run()
            with self._lock:
                self._running -= 1
            if self._idle_seconds:
                job.finish(None)
                job = self._next()
            else:
                done, job = job, self._next()
                done.finish(None if job else threading.current_thread())

    def _next(self) -> Job[Any] | None:
        with self._lock:
            if self._working <= self._running + self._most_idle:
                self._lock.wait_for(
                    lambda: self._waiting or not self._idle_seconds, self._idle_seconds
                )
            if not self._waiting:
                self._working -= 1
                return None
            job = next(iter(self._waiting))
            del self._waiting[job]
            self._running += 1
            # A thread that could not be had earlier may be by now.
            self._grow()
            return job


def _count_threads() -> int:
    return sum(thread.name == _NAME for thread in threading.enumerate())


def in_parallel(function: Callable[[T], R], items: Sequence[T], most: int = 16) -> list[R]:
    """The results in order."""
    finished: SimpleQueue[Job[R]] = SimpleQueue()
    jobs = [Job(partial(function, item), finished.put) for item in items]
    workers = Workers(most)
    try:
        has_threads = workers.submit(*jobs)
        for job in jobs:
            if not has_threads:
                job.run()
                job.finish(None)
            finished.get().result()
    finally:
        workers.clear()
        workers.join()
    return [job.result() for job in jobs]
