"""A connection has one user at a time, serves only its own route, and is bounded in number."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Condition, Lock
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from shell.deadline import Clock, Deadline
from shell.threads import CALLS_AT_ONCE
from shell.transport.waiting import wait_until

if TYPE_CHECKING:
    from shell.transport.connection import Connection

# In use on each route, so that a stuck route starves no other; and idle, over all routes.
MOST_CONNECTIONS: Final = CALLS_AT_ONCE
IDLE_SECONDS: Final = 30.0


class _Idle(Struct, frozen=True):
    route: Hashable
    connection: "Connection"
    since: float


class Pool:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = Lock()
        # Each route's callers, in order of arrival. The first `MOST_CONNECTIONS` have a place.
        # Only one who had to wait has a condition.
        self._callers: dict[Hashable, list[Condition | None]] = {}
        self._idle: list[_Idle] = []  # Oldest first.

    @contextmanager
    def place(self, route: Hashable, deadline: Deadline) -> Iterator[None]:
        """Hold one of the route's places, after every caller who came earlier has had one."""
        with self._lock:
            callers = self._callers.setdefault(route, [])
            turn = Condition(self._lock) if len(callers) >= MOST_CONNECTIONS else None
            callers.append(turn)
        try:
            if turn:
                wait_until(lambda: turn in callers[:MOST_CONNECTIONS], turn, deadline)
            yield
        finally:
            with self._lock:
                callers.remove(turn)
                if len(callers) >= MOST_CONNECTIONS and (next_up := callers[MOST_CONNECTIONS - 1]):
                    next_up.notify()
                elif not callers:
                    del self._callers[route]

    def take(self, route: Hashable) -> "Connection | None":
        """The route's newest idle connection that is still open and has nothing to be read."""
        while connection := self._pop(route):
            if connection.is_connected:
                return connection
            connection.close()
        return None

    def _pop(self, route: Hashable) -> "Connection | None":
        with self._lock:
            idle, now = self._idle, self._clock()
            while idle and abs(now - idle[0].since) >= IDLE_SECONDS:
                idle.pop(0).connection.close()
            for index in reversed(range(len(idle))):
                if idle[index].route == route:
                    return idle.pop(index).connection
        return None

    def keep(self, route: Hashable, connection: "Connection") -> None:
        with self._lock:
            self._idle.append(_Idle(route, connection, self._clock()))
            if len(self._idle) > MOST_CONNECTIONS:
                self._idle.pop(0).connection.close()

    def close(self) -> None:
        with self._lock:
            self.abandon()

    def abandon(self) -> None:
        """Close without the lock, which a fork may have copied while it was held.

        Closing a descriptor sends nothing while the parent still has its own.
        """
        while self._idle:
            self._idle.pop().connection.let_go()
