"""Asks Jev about replayed calls, each distinct one once, and compares the guard's levels.

The transcripts are read twice, first for the estimate, so that no call's text is kept meanwhile.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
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
from core.reasons import Reason, Refusal
from core.results.annotation import Annotation
from core.tables.pacing import UNREACHABLE, Limits
from core.tables.pricing import Estimate, estimate_for
from shell.api.check import judge
from shell.history.past_calls import GUARD, GuardInput
from shell.history.replay import Guarded, Progress, Replay, key_of
from shell.pipeline import planning
from shell.pipeline.admission import Admission
from shell.pipeline.batch import Batch, tell_progress
from shell.pipeline.observing import HostHistory, report
from shell.pipeline.sender import Task

# The provider allows an organisation 1,200. The rest are left for its running agents.
REQUESTS_A_MINUTE: Final = 900
_AT_ONCE: Final = 8
# After this many calls in a row with no answer, the provider is taken to be down.
_MOST_OUTAGES: Final = 2 * _AT_ONCE
_OUTAGES: Final = ("timeout", "provider_error", "transport_error")
_GIVING_WAY: Final = UNREACHABLE | {"rate_limited"}

# A distinct call, how often it was made, and the verdict on each of its inputs that was sent.
_Judged = tuple[Guarded, int, list[Verdict]]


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


class Asker:
    def __init__(self, admission: Admission, replay: Replay) -> None:
        self._replay, self._settings = replay, admission.grant.settings
        self._own = getattr(self._settings.jev, GUARD)
        limits = Limits(concurrency=_AT_ONCE, rate=REQUESTS_A_MINUTE)
        self._batch = Batch(admission, admission.check_current, limits)
        # By distinct call: how often it was made, and how many requests it takes.
        self._times: Counter[bytes] = Counter()
        self._requests: dict[bytes, int] = {}
        self._bytes = self._outages = 0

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
        by_jev, distinct = Group(), len(self._times)
        answered = 0
        tasks = (self._task_for(*each) for each in self._distinct())
        tell_progress(progress, 0, distinct)
        with closing(self._batch.sender.run(tasks, self._heed, ordered=True)) as judged:
            for done, (guarded, times, verdicts) in enumerate(judged, 1):
                tell_progress(progress, done, distinct)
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
            ended=self._batch.stopped,
        )

    def _distinct(self) -> Iterator[tuple[Guarded, int, int]]:
        """Only what the estimate covered, though a transcript may have grown since."""
        for guarded in Replay(self._replay.files, self._settings).guarded():
            key = key_of(*guarded.inputs)
            if times := self._times.pop(key, 0):
                yield guarded, times, self._requests[key]

    def _task_for(self, guarded: Guarded, times: int, requests: int) -> Task[_Judged]:
        def run() -> tuple[_Judged, list[Annotation]]:
            inputs = zip(guarded.inputs, guarded.outcomes, strict=True)
            verdicts = [self._judge(guarded, given) for given, each in inputs if each.sends]
            parts = [part for verdict in verdicts for part in verdict.annotations]
            return (guarded, times, verdicts), parts

        return Task(run, estimate_for(requests, 0))

    def _heed(self, judged: _Judged) -> None:
        """A replay gives way sooner than other runs do, since the user's agents share its limit."""
        for part in (part for verdict in judged[2] for part in verdict.annotations):
            self._outages = self._outages + 1 if part.reason in _OUTAGES else 0
            if part.reason in _GIVING_WAY or self._outages >= _MOST_OUTAGES:
                self._batch.sender.stop(part.refusal)

    def _judge(self, guarded: Guarded, given: GuardInput) -> Verdict:
        past = guarded.call
        origin = HostCall(guarded.host.name, past.tool, past.session, past.id)
        history = HostHistory(origin, in_run=True)
        call = replace(self._batch.call_for(GUARD), observer=history)
        verdict = judge(call, given.value, given.situation)
        if verdict.is_recorded:
            report(history, verdict)
        return verdict

    def _levels_that_stop(self, verdicts: list[Verdict]) -> list[Level]:
        answers = [part.answers for each in verdicts for part in each.annotations if part.used]
        finding = guard_named(GUARD).judge
        return [
            level
            for level in get_args(Level)
            if any(stops(finding(it, replace(self._own, level=level), 0).action) for it in answers)
        ]
