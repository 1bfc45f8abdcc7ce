"""Callers that open connections together share one lookup, so a hung one costs one thread.

While a lookup is slow, the one before it stands in, even if that came too late for its own callers.
An old address is safe to try, since TLS verifies the name.
"""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from itertools import chain, zip_longest
from threading import Lock
from typing import Final
from weakref import WeakValueDictionary

from shell.deadline import Deadline
from shell.resolver import Address, Resolver
from shell.transport.faults import TransportError
from shell.transport.waiting import Task

# Without this, callers who kept overlapping on a dead address would never look again.
_FRESH_SECONDS: Final = 5.0
# The share of a call's time that a lookup gets, when there is an earlier result to use instead.
_PATIENCE: Final = 0.2
_MOST_ROUTES: Final = 64


class Lookup:
    def __init__(self, resolver: Resolver, host: str, port: int, last: list[Address]) -> None:
        self._resolver = resolver
        self._host = host
        self._port = port
        self._last = last
        self._fresh_until = float("inf")
        # A daemon, so that a hung lookup does not hold the exit.
        self._task = Task(self._resolve, name="anvil-jev lookup", daemon=True)

    def _resolve(self) -> list[Address]:
        """The addresses with their families alternating, so a dead family delays only once."""
        families: dict[int, list[Address]] = {}
        try:
            for host, port in self._resolver(self._host, self._port):
                # A name is refused here: `connect` would look it up with no deadline.
                families.setdefault(ip_address(host).version, []).append((host, port))
        finally:
            self._fresh_until = time.monotonic() + (_FRESH_SECONDS if families else -1)
        found = [address for address in chain(*zip_longest(*families.values())) if address]
        self._last[:] = found
        return found

    @property
    def stale(self) -> bool:
        return time.monotonic() > self._fresh_until

    def addresses(self, deadline: Deadline) -> list[Address]:
        if found := self._found(deadline):
            return found
        raise TransportError("dns_failed", f"No address was found for {self._host}.")

    def _found(self, deadline: Deadline) -> list[Address] | None:
        if last := self._last.copy():
            with suppress(TimeoutError):
                return self._task.result(deadline.within(_PATIENCE * deadline.remaining()))
            return last
        return self._task.result(deadline)


class Lookups:
    """A lookup is shared only while it runs or a caller holds it. A later caller looks again."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._held: WeakValueDictionary[Hashable, Lookup] = WeakValueDictionary()
        # Each route's last addresses, in a list that its lookups fill.
        self._last: Callable[[Hashable], list[Address]] = lru_cache(_MOST_ROUTES)(lambda _: [])

    def join(self, route: Hashable, resolver: Resolver, host: str, port: int) -> Lookup:
        with self._lock:
            lookup = self._held.get(route)
            if lookup is None or lookup.stale:
                lookup = self._held[route] = Lookup(resolver, host, port, self._last(route))
            return lookup
