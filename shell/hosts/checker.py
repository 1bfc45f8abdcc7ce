"""Runs an event's guards at once, each by the same path as `check`, and runs `jev_judge`.

There is a verdict from each in time, whatever happens, because a host that gets none runs the call.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Final

from msgspec import Struct, field
from msgspec.structs import replace

from core.catalog import CATALOG
from core.guards import Situation
from core.guards.verdict import Verdict
from core.history.record import HostCall, record_of
from core.hosts.judge_tool import JudgeResult, result_of
from core.hosts.router import BROKEN, Check
from core.reasons import Refusal
from core.results.annotation import blank
from core.settings import JevSettings
from shell.api.check import judge
from shell.api.run import run_call
from shell.deadline import Cancellation, Deadline
from shell.effects import Effects
from shell.hosts.enabled import standing_intent
from shell.hosts.pausing import PausingTransport
from shell.pipeline.admission import Call
from shell.pipeline.observing import HISTORY, HostHistory, report
from shell.pipeline.sources import Deferred
from shell.settings.config_file import Config
from shell.threads import Job, Workers

AT_ONCE: Final = 16
# A slow provider ends at the guard's own deadline, so the content may be the cause of this.
_OVERDUE: Final = Refusal("timeout", "The guard itself did not finish.")
# For a cancelled call to put what it sent in the history.
_RECORDING_SECONDS: Final = 0.1


class Checker(Struct, frozen=True):
    config: Config
    effects: Effects
    # How long to wait for verdicts.
    seconds: float
    # Cancelled when the host shuts down.
    closing: Cancellation = field(default_factory=Cancellation)
    # A server's, for events of one check. Each larger event is held to `AT_ONCE` by its own.
    kept_workers: Workers | None = None

    def run(self, checks: Sequence[Check], jev: JevSettings, origin: HostCall) -> list[Verdict]:
        """A verdict for each check, in order, with the id of its row in the history."""
        if not checks:
            return []
        abandoned, history = Cancellation(), HostHistory(origin)
        workers = self.kept_workers if self.kept_workers and len(checks) == 1 else Workers(AT_ONCE)
        longest = min(CATALOG[check.guard].longest_seconds for check in checks)
        seconds = min(jev.timeout_seconds, longest)
        shared = Deadline(seconds, self.effects.clock) if len(checks) > 1 else None
        transport = PausingTransport(self.effects)
        effects = replace(self.effects, transport=transport)
        # By check. The first value set stands: the guard's verdict, or our None when time is up.
        slots: dict[int, Verdict | None] = {}
        rows: dict[int, int | None] = {}

        def judge_one(at: int) -> None:
            """An exception stays in its job: a traceback could put the text in the host's log."""
            if abandoned.cancelled:
                return
            check, left = checks[at], shared.remaining() if shared else None
            intent = standing_intent(check.guard)
            call = Call(intent, self.config, left, None, effects, history, abandoned)
            verdict = judge(call, Deferred(check.make_input), check.situation)
            if slots.setdefault(at, verdict):
                rows[at] = report(history, verdict) if verdict.is_recorded else None
            elif verdict.annotations and (call_id := verdict.annotations[0].call_id):
                # The host was given another verdict, but this call may already have a row.
                history(replace(record_of(verdict, time.time()), decision=None), call_id)

        jobs = [Job(partial(judge_one, at)) for at in range(len(checks))]
        why, under_way = BROKEN, jobs
        with self.closing.waking(abandoned.cancel), suppress(KeyboardInterrupt):
            if not workers.submit(*jobs):
                under_way = []
            elif not _finish_within(jobs, self.seconds):
                why = _OVERDUE
        verdicts = [slots.setdefault(at, None) for at in range(len(checks))]
        abandoned.cancel()
        _finish_within(under_way, _RECORDING_SECONDS)
        transport.learn_from(verdicts)
        return [
            replace(verdict, history_id=rows.get(at))
            if verdict
            else self._fall_back(checks[at].guard, jev, why, history)
            for at, verdict in enumerate(verdicts)
        ]

    def _fall_back(
        self, guard: str, jev: JevSettings, why: Refusal, history: HostHistory
    ) -> Verdict:
        """The verdict for a guard that gave none, as for a failure that the content caused."""
        from core.guards.decision import decide

        refused = blank(jev.model, guard, requested=True).refused(why)
        verdict = decide(guard, jev, None, [refused], Situation(crowded=True))
        # A host that is shutting down is given no verdict, so there is none to record.
        if self.closing.cancelled:
            return verdict
        return replace(verdict, history_id=report(history, verdict))


def run_judge_tool(arguments: object, config: Config, effects: Effects) -> JudgeResult:
    """Blocks for at most the configured deadline, and never raises."""
    call = Call(standing_intent("judge"), config, effects=effects, observer=HISTORY)
    # As a function, so that an agent's text can never be taken for a path or any other source.
    return result_of(run_call(call, lambda: arguments))


def _finish_within(jobs: Sequence[Job[None]], seconds: float) -> bool:
    ends_at = time.monotonic() + seconds
    return all(job.wait(ends_at - time.monotonic()) for job in jobs)
