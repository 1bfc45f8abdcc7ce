"""Follows a reply whose batches overlap and arrive in any order. No text is written to disk.

A batch waits for earlier ones only if it would be masked differently inside a key block.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

from msgspec import Struct

from core.hosts.events import Event
from core.secrets import holds_secret, mask_batch, redact
from shell.agents.tally import Tally

T = TypeVar("T")

_WAIT_SECONDS: Final = 2.0
_POLL_SECONDS: Final = 0.005
# An interrupted reply has no final batch, and would be kept for ever.
_MOST_REPLIES: Final = 16
# By whether a batch ends inside a key block if it starts outside one, and if it starts inside.
_EFFECTS: Final = {(True, True): "opens", (False, False): "closes"}
_NO_EFFECT: Final = "keeps"
# How far back to look for the name that shows a value to be a secret.
_CONTEXT_BATCHES: Final = 4
_CONTEXT_CHARACTERS: Final = 512


def mask(batch: Event, tally: Tally, shown_before: str) -> str:
    alone = _mask_alone(batch, tally)
    if not shown_before:
        return alone
    joined = redact(shown_before + alone).value
    return joined.removeprefix(shown_before) if joined.startswith(shown_before) else alone


def _mask_alone(batch: Event, tally: Tally) -> str:
    outside, opens = mask_batch(batch.delta, in_key_block=False)
    inside, stays_open = (
        mask_batch(batch.delta, in_key_block=True) if batch.index else (outside, opens)
    )
    if not batch.final:
        tally.add(_key(batch, batch.index, _EFFECTS.get((opens, stays_open), _NO_EFFECT)))
    if inside.value != outside.value and _starts_in_key_block(batch, tally):
        return inside.value
    return outside.value


def _key(batch: Event, index: int, effect: str) -> tuple[str, ...]:
    return batch.session_id, batch.message_id, str(index), effect


def _starts_in_key_block(batch: Event, tally: Tally) -> bool:
    def effect_of(index: int) -> str | None:
        effects = (_NO_EFFECT, *_EFFECTS.values())
        return next((each for each in effects if tally.count(_key(batch, index, each))), None)

    until = time.monotonic() + _WAIT_SECONDS
    for index in reversed(range(batch.index)):
        effect = _wait_for(partial(effect_of, index), until)
        if effect != _NO_EFFECT:
            # A batch that never came may have opened one.
            return effect != "closes"
    return False


def _wait_for(look: Callable[[], T], until: float) -> T:
    # Polled, because the earlier batch may be in another process.
    while not (found := look()) and time.monotonic() < until:
        time.sleep(_POLL_SECONDS)
    return found


class Whole(Struct, frozen=True):
    """A reply as the agent wrote it, and as it went to the screen if every batch is known."""

    text: str
    shown: str | None

    def __repr__(self) -> str:
        return "Whole(...)"

    def was_masked(self) -> bool:
        return self.shown is not None and not holds_secret(self.shown)


class Replies:
    """Puts batches together again, in the memory of a process that sees them all."""

    def __init__(self) -> None:
        self._batches: dict[str, dict[int, tuple[str, str]]] = {}
        self._lock = threading.Lock()

    def shown_before(self, batch: Event) -> str:
        """The end of the batches just before this one. Waiting for them would slow the screen."""
        texts, shown = self._batches.get(batch.message_id, {}), ""
        for index in reversed(range(batch.index - _CONTEXT_BATCHES, batch.index)):
            if index not in texts:
                break
            shown = texts[index][1] + shown
        return shown[-_CONTEXT_CHARACTERS:]

    def add(self, batch: Event, shown: str) -> Whole | None:
        """The whole reply, if this is its final batch."""
        with self._lock:
            texts = self._batches.setdefault(batch.message_id, {})
            texts[batch.index] = batch.delta, shown
            if len(self._batches) > _MOST_REPLIES:
                del self._batches[next(iter(self._batches))]
        if not batch.final:
            return None
        _wait_for(lambda: len(texts) > batch.index, time.monotonic() + _WAIT_SECONDS)
        with self._lock:
            self._batches.pop(batch.message_id, None)
            written, displayed = zip(*(texts[index] for index in sorted(texts)), strict=True)
        return Whole("".join(written), "".join(displayed) if len(written) > batch.index else None)
