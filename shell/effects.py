"""The injected effects. The defaults are the real ones, and load nothing until they are called."""

import time
from typing import TYPE_CHECKING, Final, Protocol

from msgspec import Struct
from returns.result import Result

from core.catalog import input_limit
from core.gate.key import ApiKey
from core.gate.policy import Grant, KeyPermission
from core.protocol.answers import Answers
from core.protocol.exchange import Exchange
from core.reasons import Refusal
from shell.deadline import Clock, Deadline
from shell.resolver import Resolver, resolve
from shell.settings.credentials import read_key

if TYPE_CHECKING:
    from core.protocol.request import Request


class CredentialReader(Protocol):
    def __call__(self, permission: KeyPermission, /) -> Result[ApiKey, Refusal]:
        """Read the key that the permitted settings name."""


class SourceReader(Protocol):
    def __call__(self, grant: Grant, path: str, /) -> Result[bytes, Refusal]:
        """Read the file that the caller selected."""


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
        from shell.storage import cache

        return cache.get(request)

    def put(self, request: "Request", answers: Answers, /) -> None:
        from shell.storage import cache

        cache.put(request, answers)


def _read_source(grant: Grant, path: str) -> Result[bytes, Refusal]:
    from shell.storage.input_files import read_source

    return read_source(path, grant.settings, input_limit(grant.capability))


def _send(
    grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline
) -> Exchange:
    # Importing urllib3 opens a socket, so even that waits for a grant.
    from shell.transport import SHARED

    return SHARED(grant, key, body, resolver, deadline)


class Effects(Struct, frozen=True, kw_only=True):
    """Pass only the ones to replace: `Effects(resolver=mine)`."""

    credentials: CredentialReader = read_key
    sources: SourceReader = _read_source
    resolver: Resolver = resolve
    transport: Transport = _send
    clock: Clock = time.monotonic
    # None by default, so that a replaced transport's answers never reach the user's own cache.
    cache: AnswerCache | None = None


REAL: Final = Effects(cache=_UserCache())
