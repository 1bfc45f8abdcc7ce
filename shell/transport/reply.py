"""A reply is read whole or refused. `http.client` parses it; we bound it and choose what it sees.

Parsing header fields would be most of a call's CPU. So fields that we never act on are skipped,
and what remains, being the same from one reply to the next, is parsed once and remembered.
"""

import re
import socket
from functools import lru_cache
from http.client import HTTPException, HTTPResponse
from io import BytesIO
from types import SimpleNamespace
from typing import Final, cast

from msgspec import Struct

from core import limits
from core.protocol.exchange import Reply
from shell.transport.faults import TransportError, framing_too_long
from shell.transport.retry_after import seconds_in
from shell.transport.wire import Stream, Wire

# An error's status is the news. Its body is worth only a short wait.
_ERROR_BODY_SECONDS: Final = 1.0
# Room for a body in chunks as small as a byte, each of which takes six on the wire.
_FRAMED_BODY_BYTES: Final = 6 * limits.REPLY_BYTES + limits.KIB

_BLANK_LINE: Final = re.compile(rb"\n\r?\n")
# Only a well-formed field matches, so a broken line still reaches the parser.
_UNUSED_FIELD: Final = re.compile(
    rb"\n(?!(?:connection|content-encoding|content-length|retry-after|transfer-encoding):)"
    rb"[-\w!#$%&'*+.^`|~]++:.*+(?>(?:\n[ \t].*+)*)",
    re.IGNORECASE,
)


class _Head(Struct, frozen=True):
    status: int
    chunked: bool
    length: int | None
    will_close: bool
    encoded: bool
    retry_after: str | None


def read_reply(wire: Wire) -> tuple[Reply, bool]:
    """The final reply, and whether the connection is fit to carry another request."""
    stream = Stream(wire)
    head = _read_head(stream)
    while head.status < 200:
        head = _read_head(stream)
    wire.allowance += _FRAMED_BODY_BYTES
    wait = seconds_in(head.retry_after) if head.retry_after else None
    if head.status != 200:
        wire.deadline = wire.deadline.within(_ERROR_BODY_SECONDS)
    try:
        body = _read_body(head, stream, wire)
    except (TransportError, OSError):
        if head.status == 200:
            raise
        return Reply(head.status, b"", wait), False
    return Reply(head.status, body, wait), not head.will_close and stream.is_drained()


def _read_head(stream: Stream) -> _Head:
    text = bytearray()
    while arrived := stream.peek():
        taken = len(text)
        text += arrived
        if not b"HTTP/".startswith(text[:5]):
            raise _malformed()
        # The blank line may have begun in the bytes already taken.
        if blank := _BLANK_LINE.search(text, max(0, taken - 2)):
            stream.read(blank.end() - taken)
            return _parse_head(_UNUSED_FIELD.sub(b"", text[: blank.end()]))
        stream.read(len(arrived))
    raise _cut_short()


@lru_cache(maxsize=32)
def _parse_head(text: bytes) -> _Head:
    # `begin` reads on past a 100, so that one is shown to it as another interim status.
    text = re.sub(rb"\A(\S+\s+)100\b", rb"\g<1>102", text)
    source = SimpleNamespace(makefile=lambda mode: BytesIO(text))
    with HTTPResponse(cast(socket.socket, source)) as response:
        try:
            response.begin()
        except HTTPException:
            raise _malformed() from None
    fields = response.headers
    lengths = fields.get_all("content-length", [])
    transfers = fields.get_all("transfer-encoding", [])
    codings = {coding.strip().lower() for coding in fields.get_all("content-encoding", [])}
    if (
        fields.defects
        or fields.get_payload()
        or response.status == 101
        # A reply that can be delimited in two ways could leave part of itself for the next call.
        or len(set(lengths)) + bool(transfers) > 1
        or (lengths and response.length is None)
    ):
        raise _malformed()
    bodiless = response.length == 0
    encoded = bool(codings - {"", "identity"}) or len(transfers) > response.chunked
    chunked = response.chunked and not bodiless
    return _Head(
        response.status,
        chunked,
        response.length,
        response.will_close,
        encoded,
        fields["retry-after"],
    )


def _read_body(head: _Head, stream: Stream, wire: Wire) -> bytes:
    if head.encoded:
        raise TransportError("unexpected_encoding", "The reply is compressed, unasked.")
    if (head.length or 0) > limits.REPLY_BYTES:
        raise _too_large()
    response = HTTPResponse(cast(socket.socket, stream))
    response.chunked, response.chunk_left, response.length = head.chunked, None, head.length
    try:
        body = response.read(limits.REPLY_BYTES + 1)
    except (HTTPException, ValueError, OverflowError) as error:
        # Newer Pythons count the trailers, and raise the base class when there are too many.
        if type(error) is HTTPException:
            raise framing_too_long() from None
        raise (_cut_short() if wire.ended else _malformed()) from None
    if len(body) > limits.REPLY_BYTES:
        raise _too_large()
    if response.length:
        raise _cut_short()
    return body


def _cut_short() -> TransportError:
    return TransportError("transport_error", "The connection closed before the reply was whole.")


def _malformed() -> TransportError:
    return TransportError("malformed_response", "The reply is not well-formed HTTP.")


def _too_large() -> TransportError:
    limit = limits.size_name(limits.REPLY_BYTES)
    return TransportError("response_limit", f"The reply is over the limit of {limit}.")
