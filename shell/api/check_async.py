"""`check_async`: a guard's verdict without holding up the event loop."""

from functools import partial
from typing import Final

from msgspec.structs import replace
from returns.result import Failure

from core.catalog import GuardName
from core.guards import Situation
from core.guards.verdict import Verdict
from core.reasons import Refusal, recover
from shell.api.check import guard_intent, is_switched_off, judge_admitted, reported
from shell.api.run_async import on_worker, shared_workers
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Call, Generation, admit
from shell.pipeline.observing import Observer
from shell.settings.config_file import Config

# A call that may send nothing has no deadline. After this, its rules run on the loop.
_WAIT_FOR_RULES: Final = 1.0


async def check_async(
    guard: GuardName,
    source: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
    situation: Situation | None = None,
) -> Verdict:
    """As `check`. Once cancelled it sends nothing more, and its observer learns what had left."""
    intent, cancellation = guard_intent(guard, allow_export, disabled), Cancellation()
    call = Call(
        intent, config, timeout_seconds, generation, effects or REAL, observer, cancellation
    )
    known = situation or Situation()
    # Admitted on the loop, so that no other task can move the generation before it is noted.
    admitted = admit(call)

    def judge_in_turn() -> Verdict:
        # If the guard was switched off during the wait, not even the source is read.
        current = admit(call) if is_switched_off(call) else admitted
        return judge_admitted(call, current, source, known)

    def without_a_worker(why: Refusal) -> Verdict:
        # The rules still apply, and a flood of calls must not pass as an outage.
        refused = admitted.bind(lambda admission: Failure(admission.refuse(why)))
        return judge_admitted(call, refused, source, replace(known, crowded=True))

    judged = await on_worker(
        shared_workers(),
        judge_in_turn,
        start_within=admitted.map(lambda admission: admission.seconds).value_or(_WAIT_FOR_RULES),
        stop=cancellation.cancel,
        on_abandoned=lambda outcome: outcome.map(partial(reported, observer)),
    )
    return reported(observer, recover(judged, without_a_worker))
