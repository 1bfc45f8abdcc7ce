"""`run_async`: the same pipeline on a bounded number of threads, which cancelling stops."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache, partial
from typing import Final, TypeVar

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.gate.freshness import SUPERSEDED
from core.gate.policy import intend
from core.reasons import Refusal
from core.results.annotation import Annotation, blank
from shell.api.run import ask
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config
from shell.threads import CALLS_AT_ONCE, Job, Workers

R = TypeVar("R")

_NO_THREAD: Final = Refusal("transport_error", "The system had no thread to spare.")
_NO_TURN: Final = Refusal("timeout", "The deadline passed while waiting behind other calls.")
# Our own waits end at once. This bounds a caller's source function that does not.
_UNWIND_SECONDS: Final = 1.0


async def run_async(
    capability: str,
    source: object,
    *,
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
    cancellation = Cancellation()
    # Admitted on the loop, so that no other task can move the generation before it is noted.
    admitted = admit(
        Call(intent, config, timeout_seconds, generation, effects or REAL, cancellation)
    )
    if isinstance(admitted, Failure):
        return observed(observer, admitted.failure().annotation)
    admission = admitted.unwrap()
    unsent = partial(_unsent, admission)

    def ask_in_turn() -> Annotation:
        # A gate may have closed during the wait, and then not even the source is read.
        refusal = admission.drift()
        return unsent(refusal) if refusal else ask(admission, source)

    def abandon(asked: Result[Annotation, Refusal]) -> None:
        observed(observer, asked.value_or(unsent(SUPERSEDED)).refused(SUPERSEDED))

    asked = await on_worker(
        _workers(os.getpid()),
        ask_in_turn,
        start_within=admission.seconds,
        stop=cancellation.cancel,
        on_abandoned=abandon,
    )
    annotation = asked.lash(lambda refusal: Success(unsent(refusal))).unwrap()
    # Other tasks have run since the thread last looked.
    refusal = admission.drift() if annotation.used else None
    return observed(observer, annotation.refused(refusal) if refusal else annotation)


@lru_cache(maxsize=1)
def _workers(_pid: int) -> Workers:
    """One for each process, since no thread survives a fork."""
    return Workers(CALLS_AT_ONCE)


def _unsent(admission: Admission, refusal: Refusal) -> Annotation:
    grant = admission.grant
    annotation = blank(grant.settings.jev.model, grant.capability, requested=True)
    elapsed_ms = max(0, round((admission.call.effects.clock() - admission.began) * 1000))
    return replace(annotation, witness=admission.witness, elapsed_ms=elapsed_ms).refused(refusal)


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
    loop, done = asyncio.get_running_loop(), asyncio.Event()
    outcome: Future[Job[R]] = Future()

    def wake(_: object) -> None:
        # The loop may have closed.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(done.set)

    outcome.add_done_callback(wake)
    job = Job(function, outcome.set_result)
    if not workers.submit(job):
        return Failure(_NO_THREAD)
    try:
        if not await _is_set_within(done, start_within) and workers.withdraw(job):
            return Failure(_NO_TURN)
        await done.wait()
    except asyncio.CancelledError:
        stop()
        if workers.withdraw(job):
            on_abandoned(Failure(SUPERSEDED))
            raise
        # Before the wait, which a second cancellation could cut short.
        outcome.add_done_callback(lambda _: on_abandoned(Success(job.result())))
        if await _is_set_within(done, _UNWIND_SECONDS):
            job.join()
        raise
    return Success(job.result())


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
