"""Reads the end of a host's transcript, in bounded memory however long it is."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Final

from returns.result import Result, Success

from core import limits
from core.hosts.calls import FindSecret
from core.hosts.events import Transcript, Turn
from core.reasons import Refusal, bad_input

TAIL_BYTES: Final = 32 * 1024 * limits.KIB
_BLOCK_BYTES: Final = 256 * limits.KIB
_LAG_SECONDS: Final = 2
_POLL_SECONDS: Final = 0.02


def read_transcript(transcript: Transcript, find_secret: FindSecret) -> Result[Turn, Refusal]:
    """From its end, so that the cost is the turn's and not the session's."""
    if transcript.has_caught_up and not _catches_up(transcript.path, transcript.has_caught_up):
        return bad_input("The host has not written this turn's transcript.")
    # Opening a FIFO would block.
    if not os.path.isfile(transcript.path):
        return bad_input("The host keeps no transcript of this turn.")
    try:
        return Success(transcript.read_turn(lines_from_end(transcript.path), find_secret))
    except OSError as error:
        detail = f"The host's transcript cannot be read: {error.strerror}."
        return bad_input(detail)


def _catches_up(path: str, has_caught_up: Callable[[Iterable[bytes]], bool]) -> bool:
    ends_at = time.monotonic() + _LAG_SECONDS
    while time.monotonic() < ends_at:
        with suppress(OSError):
            if os.path.isfile(path) and has_caught_up(lines_from_end(path)):
                return True
        time.sleep(_POLL_SECONDS)
    return False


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
