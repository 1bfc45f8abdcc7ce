"""`run_async`: the same pipeline on a bounded number of threads, which cancelling stops."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from typing import Final, TypeVar

from returns.result import Failure, Result, Success

from core.catalog import CapabilityName
from core.gate.freshness import SUPERSEDED
from core.gate.policy import intend
from core.reasons import Refusal, recover
from core.results.annotation import Annotation
from shell.api.run import ask_admitted
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, Questions, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config
from shell.threads import CALLS_AT_ONCE, Job, Workers

R = TypeVar("R")

_NO_THREAD: Final = Refusal("transport_error", "The system had no thread to spare.")
_NO_TURN: Final = Refusal("timeout", "The deadline passed while waiting behind other calls.")
# Our own waits end at once. This bounds a caller's source function that does not.
_UNWIND_SECONDS: Final = 1.0


async def run_async(
    capability: CapabilityName,
    source: object,
    *,
    questions: Questions = None,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
) -> Annotation:
    """As `run`. Once cancelled it sends nothing more, and its observer learns what had left."""
    intent = intend(capability, allow_export=allow_export, disabled=disabled)
    call = Call(
        intent,
        config,
        timeout_seconds,
        generation,
        effects or REAL,
        observer,
        Cancellation(),
        questions=questions,
    )
    # Admitted on the loop, so that no other task can move the generation before it is noted.
    match admit(call):
        case Success(admission):
            return observed(observer, await _ask_on_worker(admission, source))
        case refused:
            return observed(observer, refused.failure())


async def _ask_on_worker(admission: Admission, source: object) -> Annotation:
    call = admission.call

    def ask_in_turn() -> Annotation:
        # A gate may have closed during the wait, and then not even the source is read.
        asked = admission.check_current().map(lambda _: ask_admitted(admission, source))
        return recover(asked, admission.refuse)

    def abandon(asked: Result[Annotation, Refusal]) -> None:
        observed(call.observer, recover(asked, admission.refuse).refused(SUPERSEDED))

    assert call.cancellation
    asked = await on_worker(
        shared_workers(),
        ask_in_turn,
        start_within=admission.seconds,
        stop=call.cancellation.cancel,
        on_abandoned=abandon,
    )
    annotation = recover(asked, admission.refuse)
    # Other tasks have run since the thread last looked.
    return annotation.provided(admission.check_current()) if annotation.used else annotation


def shared_workers() -> Workers:
    return _workers(os.getpid())


@lru_cache(maxsize=1)
def _workers(_pid: int) -> Workers:
    """One for each process, since no thread survives a fork."""
    return Workers(CALLS_AT_ONCE)


async def on_worker(
    workers: Workers,
    function: Callable[[], R],
    *,
    start_within: float,
    stop: Callable[[], object] = lambda: None,
    on_abandoned: Callable[[Result[R, Refusal]], object] = lambda _: None,
) -> Result[R, Refusal]:
    """What `function` returns, or why it never ran.

    Cancelling calls `stop`, and gives `on_abandoned` the outcome as soon as there is one.
    """
    outcome: Future[Job[R]] = Future()
    done = asyncio.wrap_future(outcome)
    job = Job(function, outcome.set_result)
    if not workers.submit(job):
        return Failure(_NO_THREAD)
    try:
        await asyncio.wait([done], timeout=start_within)
        if workers.withdraw(job):
            return Failure(_NO_TURN)
        await asyncio.shield(done)
    except asyncio.CancelledError:
        stop()
        if workers.withdraw(job):
            on_abandoned(Failure(SUPERSEDED))
            raise
        # Before the wait, which a second cancellation could cut short.
        outcome.add_done_callback(lambda _: on_abandoned(Success(job.result())))
        await asyncio.wait([done], timeout=_UNWIND_SECONDS)
        job.join()
        raise
    return Success(job.result())
