"""One call: a kept connection or a new one, one request, and never an exception."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Lock
from types import MethodType
from typing import TYPE_CHECKING, Final

from returns.result import Failure

from core.gate.key import ApiKey
from core.gate.policy import Grant
from core.protocol.exchange import Exchange
from core.reasons import recover
from shell.deadline import Clock, Deadline
from shell.resolver import Address, Resolver
from shell.transport.dial import dial
from shell.transport.endpoint import HOST, PORT, encode_request
from shell.transport.faults import TransportError, explain
from shell.transport.lookups import Lookups
from shell.transport.pool import Pool
from shell.transport.trust import Trust
from shell.transport.waiting import Task, time_left

if TYPE_CHECKING:
    from shell.transport.connection import Connection

_FIRST_CONNECTION: Final = Lock()


@contextmanager
def _importing_urllib3() -> Iterator[None]:
    """Import it beside the block, and wait at the end, so that no later fork inherits half."""

    def load() -> object:
        return import_module("shell.transport.connection")

    if _FIRST_CONNECTION.acquire(blocking=False):
        # With no thread to spare, the caller imports it.
        with suppress(RuntimeError):
            Task(load, name="anvil-jev urllib3", daemon=False)
    try:
        yield
    finally:
        load()


class _Route:
    """A resolver and a proxy. Resolvers are told apart by identity: they need not be hashable."""

    __slots__ = ("_key", "proxy", "resolver")

    def __init__(self, resolver: Resolver, proxy: Address | None) -> None:
        self.resolver = resolver
        self.proxy = proxy
        # A bound method is a new object each time it is named, but compares by identity.
        self._key = (resolver if isinstance(resolver, MethodType) else id(resolver), proxy)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Route) and self._key == other._key


class _Process:
    """All that holds a socket, a lock or a thread, and so cannot cross a fork."""

    def __init__(self, clock: Clock) -> None:
        self.pool = Pool(clock)
        self._lookups = Lookups()
        self._trust = Trust()

    def send(self, route: _Route, request: bytes, deadline: Deadline) -> Exchange:
        with self.pool.place(route, deadline):
            connection, reusable = self.pool.take(route) or self._open(route, deadline), False
            try:
                exchange, reusable = recover(
                    deadline.before_sending().map(lambda _: connection.exchange(request, deadline)),
                    lambda refusal: (Exchange(False, Failure(refusal)), True),
                )
                return exchange
            finally:
                if reusable:
                    self.pool.keep(route, connection)
                else:
                    connection.close()

    def _open(self, route: _Route, deadline: Deadline) -> "Connection":
        match deadline.before_sending():
            case Failure(refusal):
                raise TransportError(refusal.reason, refusal.detail)
        host, port = route.proxy or (HOST, PORT)
        loading = self._trust.load()
        lookup = self._lookups.join(route, route.resolver, host, port)
        # The CA store and urllib3 each take about as long to load as the host takes to reach.
        with _importing_urllib3():
            dialled = dial(lookup.addresses(deadline), deadline)
            if dialled is None:
                detail = f"No connection could be made to {host}:{port}."
                raise TransportError("connect_failed", detail)
            # TLS takes the descriptor over, so this closes it only after a failure.
            with dialled:
                from shell.transport.connection import Connection

                if (context := loading.result(deadline)) is None:
                    raise TransportError("tls_failed", "The CA store could not be loaded.")
                connection = Connection(dialled, context, deadline)
                connection.secure(through_proxy=route.proxy is not None)
        return connection


class HttpsTransport:
    """The real `Transport`. Each instance has its own connections, and its own CA store.

    `clock` ages idle connections. It is the wall clock, which runs on while a laptop sleeps.
    """

    def __init__(self, clock: Clock = time.time) -> None:
        self._clock = clock
        self._by_pid: dict[int, _Process] = {}

    def __call__(
        self, grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline, /
    ) -> Exchange:
        jev = grant.settings.jev
        try:
            time_left(deadline)
            route = _Route(resolver, jev.proxy_address if jev.proxy else None)
            return self._process().send(route, encode_request(key, body), deadline)
        except Exception as error:
            return Exchange(False, Failure(explain(error, deadline, "connecting")))

    def close(self) -> None:
        """Drop the idle connections. The transport stays usable."""
        self._process().pool.close()

    def _process(self) -> _Process:
        # Fork hooks would not do: a server that forks from C may never run them.
        pid = os.getpid()
        if pid not in self._by_pid:
            for parent in list(self._by_pid):
                if parent != pid and (inherited := self._by_pid.pop(parent, None)):
                    inherited.pool.abandon()
            self._by_pid.setdefault(pid, _Process(self._clock))
        return self._by_pid[pid]
