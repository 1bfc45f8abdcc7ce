"""The injected effects. The defaults are the real ones, and load nothing until they are called."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, Protocol

from msgspec import Struct
from returns.result import Result

from core.catalog import input_limit
from core.gate.key import ApiKey
from core.gate.policy import Grant
from core.protocol.answers import Answers
from core.protocol.exchange import Exchange
from core.reasons import Refusal
from shell.deadline import Clock, Deadline

if TYPE_CHECKING:
    from core.protocol.request import Request

Address = tuple[str, int]
"""A numeric IPv4 or IPv6 address, and a port."""


class CredentialReader(Protocol):
    def __call__(self, grant: Grant, /) -> Result[ApiKey, Refusal]:
        """Read the key that the granted settings name."""


class SourceReader(Protocol):
    def __call__(self, grant: Grant, path: str, /) -> Result[bytes, Refusal]:
        """Read the file that the caller selected."""


class Resolver(Protocol):
    def __call__(self, host: str, port: int, /) -> Sequence[Address]:
        """Look a name up. It may block or raise: the transport bounds the wait."""


class Transport(Protocol):
    def __call__(
        self, grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline, /
    ) -> Exchange:
        """Send `body` at most once, and return by the deadline."""


class AnswerCache(Protocol):
    """Where `check` keeps answers. Neither method raises: any trouble is a miss."""

    def get(self, request: "Request", /) -> Answers | None: ...

    def put(self, request: "Request", answers: Answers, /) -> None: ...


class _UserCache:
    def get(self, request: "Request", /) -> Answers | None:
        import shell.storage.cache

        return shell.storage.cache.get(request)

    def put(self, request: "Request", answers: Answers, /) -> None:
        import shell.storage.cache

        shell.storage.cache.put(request, answers)


def _read_key(grant: Grant) -> Result[ApiKey, Refusal]:
    import shell.settings.credentials

    return shell.settings.credentials.read_key(grant)


def _read_source(grant: Grant, path: str) -> Result[bytes, Refusal]:
    import shell.pipeline.sources

    return shell.pipeline.sources.read_source(path, grant.settings, input_limit(grant.capability))


def _resolve(host: str, port: int) -> Sequence[Address]:
    import shell.transport.resolver

    return shell.transport.resolver.resolve(host, port)


def _send(
    grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline
) -> Exchange:
    # Importing urllib3 opens a socket, so even that waits for a grant.
    import shell.transport

    return shell.transport.SHARED(grant, key, body, resolver, deadline)


class Effects(Struct, frozen=True, kw_only=True):
    """Pass only the ones to replace: `Effects(resolver=mine)`."""

    credentials: CredentialReader = _read_key
    sources: SourceReader = _read_source
    resolver: Resolver = _resolve
    transport: Transport = _send
    clock: Clock = time.monotonic
    # None by default, so that a replaced transport's answers never reach the user's own cache.
    cache: AnswerCache | None = None


REAL: Final = Effects(cache=_UserCache())
