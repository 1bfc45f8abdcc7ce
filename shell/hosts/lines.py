"""Reads a host's lines, in bounded memory however long one is."""

from typing import BinaryIO, Final

from core import limits
from core.hosts.wiring import EVENT_BYTES

_END_BYTES: Final = 64 * limits.KIB


def read_line(stream: BinaryIO) -> bytes:
    """Of a line past the limit, both ends with a NUL between, which no JSON holds."""
    line = stream.readline(EVENT_BYTES)
    if len(line) < EVENT_BYTES or line.endswith(b"\n"):
        return line
    head, tail = line[:_END_BYTES], line[-_END_BYTES:]
    while not tail.endswith(b"\n") and (more := stream.readline(_END_BYTES)):
        tail = (tail + more)[-_END_BYTES:]
    return head + b"\0" + tail
