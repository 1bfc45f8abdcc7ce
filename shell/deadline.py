"""One total deadline for a call, which another thread can bring forward to now."""

from _thread import allocate_lock
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from returns.result import Result

from core.reasons import PASSED, Refusal

Clock = Callable[[], float]


class Cancellation:
    """Lets one thread stop the calls that others are blocked in."""

    __slots__ = ("_lock", "_wakers", "cancelled")

    def __init__(self) -> None:
        self.cancelled = False
        self._lock = allocate_lock()
        self._wakers: list[Callable[[], object]] = []

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for wake in self._wakers:
                wake()

    @contextmanager
    def waking(self, wake: Callable[[], object]) -> Iterator[None]:
        """Run `wake` if cancelled during the block, and never after it. `wake` must not block."""
        with self._lock:
            self._wakers.append(wake)
            if self.cancelled:
                wake()
        try:
            yield
        finally:
            with self._lock:
                self._wakers.remove(wake)


class Deadline:
    """A transport calls `before_sending` before it connects or writes, and stops if refused."""

    __slots__ = ("_clock", "_ends_at", "before_sending", "cancellation")

    def __init__(
        self,
        seconds: float,
        clock: Clock,
        cancellation: Cancellation | None = None,
        before_sending: Callable[[], Result[None, Refusal]] = lambda: PASSED,
    ) -> None:
        self.before_sending = before_sending
        self._clock = clock
        self._ends_at = clock() + seconds
        self.cancellation = cancellation

    def remaining(self) -> float:
        """Seconds left. Zero once passed or cancelled."""
        if self.cancellation is not None and self.cancellation.cancelled:
            return 0.0
        return max(0.0, self._ends_at - self._clock())

    def within(self, seconds: float) -> "Deadline":
        """This deadline, or `seconds` from now if that is sooner."""
        return Deadline(min(seconds, self.remaining()), self._clock, self.cancellation)
