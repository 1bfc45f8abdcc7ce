"""Reads a stream by lines, in bounded memory however long one is."""

from typing import BinaryIO, Final

from core import limits

_END_BYTES: Final = 64 * limits.KIB


def read_line(stream: BinaryIO) -> bytes:
    """Of a line past the limit, both ends with a NUL between, which no JSON holds."""
    line = stream.readline(limits.EVENT_BYTES)
    if len(line) < limits.EVENT_BYTES or line.endswith(b"\n"):
        return line
    head, tail = line[:_END_BYTES], line[-_END_BYTES:]
    while not tail.endswith(b"\n") and (more := stream.readline(_END_BYTES)):
        tail = (tail + more)[-_END_BYTES:]
    return head + b"\0" + tail


def is_cut(line: bytes) -> bool:
    """Whether `read_line` left out its middle."""
    return len(line) == 2 * _END_BYTES + 1 and line[_END_BYTES] == 0
