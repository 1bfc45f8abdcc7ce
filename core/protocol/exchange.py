"""What a transport hands back: raw, and not yet trusted."""

from msgspec import Struct
from returns.result import Result

from core.reasons import Refusal


class Reply(Struct, frozen=True):
    """A final HTTP status and its body. An error's body is empty if it could not be read whole."""

    status: int
    body: bytes
    # The seconds that its Retry-After field asks for, if it has one that can be read.
    retry_after: float | None = None

    def __repr__(self) -> str:
        return f"Reply(status={self.status}, body={len(self.body)} bytes)"


class Exchange(Struct, frozen=True):
    """`request_started` is true once a byte of the request was written, however it then ended."""

    request_started: bool
    reply: Result[Reply, Refusal]
