"""Reads a host's transcript from its end, so that the cost is the turn's and not the session's."""

import os
from collections.abc import Iterator
from typing import Final

from returns.result import Failure, Result

from core import limits
from core.hosts.dialect import Dialect
from core.hosts.events import Event
from core.hosts.paths import FindSecret
from core.hosts.turns import completion_input
from core.parsing.jsondata import Json
from core.reasons import Refusal

TAIL_BYTES: Final = 32 * 1024 * limits.KIB
_BLOCK_BYTES: Final = 256 * limits.KIB


def read_completion_input(
    host: Dialect, event: Event, find_secret: FindSecret
) -> Result[Json, Refusal]:
    path = event.agent_transcript_path or event.transcript_path
    # Opening a FIFO would block.
    if not os.path.isfile(path):
        return Failure(Refusal("invalid_input", "The host keeps no transcript of this turn."))
    try:
        turn = host.turn(event, lines_from_end(path), find_secret)
    except OSError as error:
        detail = f"The host's transcript cannot be read: {error.strerror}."
        return Failure(Refusal("invalid_input", detail))
    return completion_input(turn, event.last_assistant_message)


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
