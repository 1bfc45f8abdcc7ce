"""Asks Jev about replayed calls, each distinct one once, and compares the guard's levels.

The transcripts are read twice, first for the estimate, so that no call's text is kept meanwhile.
"""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from threading import Lock
from typing import Final, get_args

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Success

from core.guards import guard_named
from core.guards.findings import stops
from core.guards.guard import Level
from core.guards.verdict import Verdict
from core.history.record import HostCall
from core.history.replay import Group, Replayed
from core.history.stats import Proportion
from core.qualification.record import STOPPING
from core.qualification.trial import Estimate, estimate_for
from core.reasons import Reason, Refusal
from shell.api.check import judge
from shell.history.past_calls import GUARD, GuardInput
from shell.history.replay import Guarded, Progress, Replay, key_of
from shell.pipeline import planning
from shell.pipeline.admission import Admission
from shell.pipeline.batch import Batch
from shell.pipeline.observing import HostHistory, report

# The provider allows an organisation 1,200. The rest are left for its running agents.
REQUESTS_A_MINUTE: Final = 900
_AT_ONCE: Final = 8
_HELD_AT_ONCE: Final = 64
# After this many calls in a row with no answer, the provider is taken to be down.
_MOST_OUTAGES: Final = 2 * _AT_ONCE
_OUTAGES: Final = ("timeout", "provider_error", "transport_error")


class Asked(Struct, frozen=True, kw_only=True):
    estimate: Estimate
    # Of the distinct calls that would be sent.
    answered: Proportion
    failures: Mapping[Reason, int]
    # The calls that the rules or Jev would stop, at each level.
    levels: Mapping[Level, Proportion]
    level: Level
    # The distinct calls that Jev alone would stop, at the user's own level.
    stopped_by_jev: Group
    # Why it ended early, if it did.
    ended: Refusal | None


class _Pace:
    def __init__(self) -> None:
        self._lock, self._next = Lock(), 0.0

    def wait_for(self, requests: int) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._next)
            self._next = start + requests * 60 / REQUESTS_A_MINUTE
        time.sleep(start - now)


class Asker:
    def __init__(self, admission: Admission, replay: Replay) -> None:
        self._replay, self._settings = replay, admission.grant.settings
        self._own = getattr(self._settings.jev, GUARD)
        self._batch, self._pace = Batch(admission, admission.check_current), _Pace()
        # By distinct call: how often it was made, and how many requests it takes.
        self._times: Counter[bytes] = Counter()
        self._requests: dict[bytes, int] = {}
        self._bytes = self._outages = 0
        self._ended: Refusal | None = None

    def note(self, guarded: Guarded) -> None:
        """For each call of the first pass."""
        if not guarded.sends:
            return
        key = key_of(*guarded.inputs)
        self._times[key] += 1
        if key not in self._requests:
            plans = (
                planning.plan(GUARD, Success(each.value), self._settings, each.situation)
                for each in guarded.inputs
            )
            sizes = [len(each.body) for plan in plans for each in plan.requests.value_or(())]
            self._requests[key] = len(sizes)
            self._bytes += sum(sizes)

    @property
    def estimate(self) -> Estimate:
        return estimate_for(sum(self._requests.values()), self._bytes)

    def ask_all(self, replayed: Replayed, progress: Progress | None) -> Asked:
        failures: Counter[Reason] = Counter()
        more = dict.fromkeys(get_args(Level), 0)
        by_jev, pending, distinct = Group(), self._distinct(), len(self._times)
        done = answered = 0

        def tell(finished: int, _held: int) -> None:
            if progress:
                progress(done + finished, distinct)

        while not self._ended and (held := [*islice(pending, _HELD_AT_ONCE)]):
            results = self._batch.run(self._ask, held, _AT_ONCE, tell)
            done += len(held)
            for (guarded, times, _), verdicts in zip(held, results, strict=True):
                parts = [part for verdict in verdicts for part in verdict.annotations]
                failed = next((part.reason for part in parts if not part.used), None)
                failures.update(filter(None, [failed]))
                is_answered = bool(parts) and not failed
                answered += is_answered
                was_stopped = stops(guarded.action)
                if was_stopped and not (is_answered and guarded.awaits_jev):
                    continue
                levels = self._levels_that_stop(verdicts)
                for level in more:
                    more[level] += times * ((level in levels) - was_stopped)
                if self._own.level in levels:
                    by_jev.add(partial(self._replay.example_of, guarded))
        stopped = replayed.stopped
        return Asked(
            estimate=self.estimate,
            answered=Proportion(answered, distinct),
            failures=dict(failures.most_common()),
            levels={level: Proportion(stopped.count + n, stopped.of) for level, n in more.items()},
            level=self._own.level,
            stopped_by_jev=by_jev,
            ended=self._ended,
        )

    def _distinct(self) -> Iterator[tuple[Guarded, int, int]]:
        """Only what the estimate covered, though a transcript may have grown since."""
        for guarded in Replay(self._replay.files, self._settings).guarded():
            key = key_of(*guarded.inputs)
            if times := self._times.pop(key, 0):
                yield guarded, times, self._requests[key]

    def _ask(self, pending: tuple[Guarded, int, int]) -> list[Verdict]:
        guarded, _, requests = pending
        if not self._ended:
            self._pace.wait_for(requests)
        self._ended = self._ended or self._batch.check_current().swap().value_or(None)
        sent = (
            given
            for given, each in zip(guarded.inputs, guarded.outcomes, strict=True)
            if each.sends
        )
        return [self._judge(guarded, given) for given in sent if not self._ended]

    def _judge(self, guarded: Guarded, given: GuardInput) -> Verdict:
        past = guarded.call
        history = HostHistory(HostCall(guarded.host.name, past.tool, past.session, past.id))
        call = replace(self._batch.call_for(GUARD), observer=history)
        verdict = judge(call, given.value, given.situation)
        if verdict.is_recorded:
            report(history, verdict)
        for part in verdict.annotations:
            self._outages = self._outages + 1 if part.reason in _OUTAGES else 0
            if part.reason in STOPPING or self._outages >= _MOST_OUTAGES:
                self._ended = self._ended or part.refusal
        return verdict

    def _levels_that_stop(self, verdicts: list[Verdict]) -> list[Level]:
        answers = [part.answers for each in verdicts for part in each.annotations if part.used]
        finding = guard_named(GUARD).judge
        return [
            level
            for level in get_args(Level)
            if any(stops(finding(it, replace(self._own, level=level), 0).action) for it in answers)
        ]
