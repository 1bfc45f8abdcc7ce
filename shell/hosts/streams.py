"""Follows a reply whose batches overlap and arrive in any order. No text is written to disk.

A batch waits for earlier ones only if it would be masked differently inside a key block.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

from core.hosts.bounded import keep
from core.hosts.events import AgentReply, ReplyBatch
from shell.hosts.counters import MemoryCounter, StoredCounter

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


class Stream:
    """A `resident` process sees every batch, and puts them together again in its memory."""

    def __init__(self, *, resident: bool) -> None:
        self._resident = resident
        self._counter = MemoryCounter() if resident else StoredCounter("batches")
        # By reply and index: each batch as it was written, and as it was shown.
        self._batches: dict[str, dict[int, tuple[str, str]]] = {}
        self._lock = threading.Lock()

    def mask(self, batch: ReplyBatch) -> str:
        from core.secrets import redact

        alone, before = self._mask_alone(batch), self._shown_before(batch)
        if not before:
            return alone
        joined = redact(before + alone).value
        return joined.removeprefix(before) if joined.startswith(before) else alone

    def _mask_alone(self, batch: ReplyBatch) -> str:
        from core.secrets import mask_batch

        outside, opens = mask_batch(batch.text, in_key_block=False)
        inside, stays_open = (
            mask_batch(batch.text, in_key_block=True) if batch.index else (outside, opens)
        )
        if not batch.final:
            effect = _EFFECTS.get((opens, stays_open), _NO_EFFECT)
            self._counter.add((batch.reply_id, str(batch.index), effect))
        if inside.value != outside.value and self._starts_in_key_block(batch):
            return inside.value
        return outside.value

    def _starts_in_key_block(self, batch: ReplyBatch) -> bool:
        def effect_of(index: int) -> str | None:
            key, effects = (batch.reply_id, str(index)), (_NO_EFFECT, *_EFFECTS.values())
            return next((each for each in effects if self._counter.count((*key, each))), None)

        until = time.monotonic() + _WAIT_SECONDS
        for index in reversed(range(batch.index)):
            effect = _wait_for(partial(effect_of, index), until)
            if effect != _NO_EFFECT:
                # A batch that never came may have opened one.
                return effect != "closes"
        return False

    def _shown_before(self, batch: ReplyBatch) -> str:
        """The end of the batches just before this one. Waiting for them would slow the screen."""
        texts, shown = self._batches.get(batch.reply_id, {}), ""
        for index in reversed(range(batch.index - _CONTEXT_BATCHES, batch.index)):
            if index not in texts:
                break
            shown = texts[index][1] + shown
        return shown[-_CONTEXT_CHARACTERS:]

    def add(self, batch: ReplyBatch, shown: str) -> AgentReply | None:
        """The whole reply, if this is its final batch and the others have come to this process."""
        if batch.final and batch.index == 0:
            return AgentReply(turn=batch.turn, cwd=batch.cwd, text=batch.text)
        with self._lock:
            texts = self._batches.get(batch.reply_id, {})
            keep(self._batches, batch.reply_id, texts, _MOST_REPLIES)
            texts[batch.index] = batch.text, shown
        if not (batch.final and self._resident):
            return None
        _wait_for(lambda: len(texts) > batch.index, time.monotonic() + _WAIT_SECONDS)
        with self._lock:
            self._batches.pop(batch.reply_id, None)
            written, displayed = zip(*(texts[index] for index in sorted(texts)), strict=True)
        shown_as = "".join(displayed) if len(written) > batch.index else None
        return AgentReply(
            turn=batch.turn, cwd=batch.cwd, text="".join(written), is_shown=True, shown_as=shown_as
        )


def _wait_for(find: Callable[[], T], until: float) -> T:
    # Polled, because the earlier batch may be in another process.
    while not (found := find()) and time.monotonic() < until:
        time.sleep(_POLL_SECONDS)
    return found
