"""Holds a host event's requests back during an outage. Nothing else is ever paused."""

import threading
from collections.abc import Sequence

from returns.result import Failure

from core.gate.key import ApiKey
from core.gate.policy import Grant
from core.guards.verdict import Verdict
from core.protocol.exchange import Exchange
from core.reasons import Refusal
from shell.deadline import Deadline
from shell.effects import Effects
from shell.resolver import Resolver


class PausingTransport:
    """For one event, whose requests all go or all stay. Safe across threads.

    As the transport, it comes after the rules and the cache, and only when there is a request.
    """

    def __init__(self, effects: Effects) -> None:
        self._send, self._clock = effects.transport, effects.clock
        self._lock = threading.Lock()
        self._has_looked = self._is_probe = False
        self._refusal: Refusal | None = None

    def __call__(
        self, grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline, /
    ) -> Exchange:
        with self._lock:
            if not self._has_looked:
                self._has_looked, self._refusal = True, self._look()
        if self._refusal:
            return Exchange(False, Failure(self._refusal))
        return self._send(grant, key, body, resolver, deadline)

    def _look(self) -> Refusal | None:
        from shell.storage import host_state

        pause = host_state.read_pause()
        if pause.awaits_probe(self._clock()):
            # Another process may have got there first.
            pause = host_state.change_pause(lambda each: each.probed(self._clock())) or pause
            self._is_probe = pause.awaits_probe(self._clock())
        now = self._clock()
        return pause.refusal(now) if pause.left(now) else None

    def learn_from(self, verdicts: Sequence[Verdict | None]) -> None:
        """None stands for a guard that gave no verdict in time."""
        if not self._has_looked or self._refusal:
            return
        from core.hosts.pauses import Pause, outcome_of
        from shell.storage import host_state

        outcome = outcome_of([*filter(None, verdicts)]) if all(verdicts) else "unclear"

        def change(pause: Pause) -> Pause:
            return pause.after(outcome, self._clock(), was_probe=self._is_probe)

        if change(pause := host_state.read_pause()) != pause:
            host_state.change_pause(change)
