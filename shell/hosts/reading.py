"""Reads a host's lines and transcripts, in bounded memory however long they are."""

import os
from collections.abc import Iterator
from typing import BinaryIO, Final

from returns.result import Failure, Result, Success

from core import limits
from core.hosts.calls import FindSecret
from core.hosts.events import Transcript, Turn
from core.reasons import Refusal

TAIL_BYTES: Final = 32 * 1024 * limits.KIB
_BLOCK_BYTES: Final = 256 * limits.KIB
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


def read_transcript(transcript: Transcript, find_secret: FindSecret) -> Result[Turn, Refusal]:
    """From its end, so that the cost is the turn's and not the session's."""
    # Opening a FIFO would block.
    if not os.path.isfile(transcript.path):
        return Failure(Refusal("invalid_input", "The host keeps no transcript of this turn."))
    try:
        return Success(transcript.read_turn(lines_from_end(transcript.path), find_secret))
    except OSError as error:
        detail = f"The host's transcript cannot be read: {error.strerror}."
        return Failure(Refusal("invalid_input", detail))


def lines_from_end(path: str, most_bytes: int = TAIL_BYTES) -> Iterator[bytes]:
    """Whole lines, last first, from the file's last `most_bytes`."""
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor = max(0, end - most_bytes)
        # The pieces, last first, of a line whose start has not been read yet.
        pieces: list[bytes] = []
        while end > floor:
            start = max(floor, end - _BLOCK_BYTES)
            file.seek(start)
            first, *later = file.read(end - start).split(b"\n")
            for line in reversed(later):
                yield line + b"".join(reversed(pieces))
                pieces = []
            pieces.append(first)
            end = start
        if floor == 0:
            yield b"".join(reversed(pieces))
