import asyncio
import contextvars
import inspect
import os
import signal
import threading
import time
from contextlib import asynccontextmanager

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from shell.threads import CALLS_AT_ONCE
from tests.support.changes import CHANGES, World, assert_dropped, in_flight
from tests.support.resources import descriptors, needs_proc, our_threads, threads_limited_to
from tests.support.samples import sample
from tests.support.transport_calls import LONG, eventually

NAME = "evidence_triage"
ON = {"config": enabling(NAME, timeout_seconds=60), "allow_export": True}


def ask(effects, source=None, **arguments):
    return shell.run_async(NAME, source or sample(NAME), **ON | arguments, effects=effects)


async def cancel_once(ready, call):
    """Cancel `call` when `ready()`, and return the seconds that unwinding took."""
    task = asyncio.ensure_future(call)
    async with asyncio.timeout(LONG):
        while not ready():
            await asyncio.sleep(0.002)
    began = time.monotonic()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    return time.monotonic() - began


def test_it_takes_the_arguments_of_run_and_gives_its_result():
    assert inspect.signature(shell.run_async) == inspect.signature(shell.run)
    records = []
    awaited = asyncio.run(ask(Spies().effects, observer=records.append))
    called = shell.run(NAME, sample(NAME), **ON, effects=Spies().effects)
    assert awaited.used
    assert awaited.to_dict() | {"elapsed_ms": 0} == called.to_dict() | {"elapsed_ms": 0}
    assert [record.reason for record in records] == ["validated"]


def test_while_off_it_ends_without_waiting_for_any_thread():
    spies = Spies(hostile=True)
    with pytest.raises(StopIteration) as ended:
        ask(spies.effects, config={}).send(None)
    assert (ended.value.value.status, spies.untouched) == ("disabled", True)


@asynccontextmanager
async def every_worker_busy():
    release, entered = threading.Event(), []
    effects = in_flight(lambda: (entered.append(1), release.wait(LONG)))
    others = asyncio.gather(*(ask(effects) for _ in range(CALLS_AT_ONCE)))
    await asyncio.sleep(0)
    eventually(lambda: len(entered) == CALLS_AT_ONCE)
    try:
        yield
    finally:
        release.set()
    assert all(annotation.used for annotation in await others)


async def queued(call):
    task = asyncio.ensure_future(call)
    await asyncio.sleep(0)
    return task


def test_calls_past_the_bound_wait_without_a_thread_and_then_complete():
    async def scenario():
        async with every_worker_busy():
            waiting = [await queued(ask(Spies().effects)) for _ in range(50)]
            assert len(our_threads()) == CALLS_AT_ONCE
        return await asyncio.gather(*waiting)

    assert [annotation.used for annotation in asyncio.run(scenario())] == [True] * 50
    eventually(lambda: not our_threads())


def test_a_queued_call_ends_at_its_deadline_or_when_cancelled_and_never_runs():
    spies, records, reads = Spies(hostile=True), [], []

    def call(**options):
        return ask(spies.effects, lambda: reads.append(1), observer=records.append, **options)

    async def scenario():
        async with every_worker_busy():
            late = await call(timeout_seconds=0.05)
            assert (late.reason, late.request_started) == ("timeout", False)
            await cancel_once(lambda: True, await queued(call()))

    asyncio.run(scenario())
    assert [(each.reason, each.requests) for each in records] == [("timeout", 0), ("superseded", 0)]
    assert (spies.untouched, reads) == (True, [])


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_while_a_call_is_queued_stops_it_unread(tmp_path, monkeypatch, change, reason):
    world, spies, reads = World(tmp_path, monkeypatch), Spies(hostile=True), []
    release = threading.Event()

    async def scenario():
        with threads_limited_to(1):
            first = await queued(ask(in_flight(lambda: release.wait(LONG))))
            task = await queued(ask(spies.effects, lambda: reads.append(1), **world.arguments))
            getattr(world, change)()
            release.set()
            await first
            return await task

    assert_dropped(asyncio.run(scenario()), reason, sent=False)
    assert (spies.untouched, reads) == (True, [])


@pytest.mark.parametrize(("most", "reason"), [(0, "transport_error"), (2, "validated")])
def test_it_never_raises_for_want_of_a_thread(most, reason):
    async def many():
        return await asyncio.gather(*(ask(Spies().effects) for _ in range(20)))

    with threads_limited_to(most):
        outcomes = {(each.reason, each.request_started) for each in asyncio.run(many())}
    assert outcomes == {(reason, most > 0)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_does_not_wait_for_its_parents_workers():
    async def scenario():
        async with every_worker_busy():
            if pid := os.fork():
                return os.waitpid(pid, 0)[1]
            try:
                signal.alarm(LONG)
                os._exit(not asyncio.run(ask(Spies().effects, timeout_seconds=5)).used)
            finally:
                os._exit(2)

    assert asyncio.run(scenario()) == 0


def test_a_source_function_sees_the_callers_context():
    current = contextvars.ContextVar("current")
    current.set(sample(NAME))
    assert asyncio.run(ask(Spies().effects, current.get)).used


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_while_the_loop_is_busy_drops_the_answer(tmp_path, monkeypatch, change, reason):
    world, reads, records = World(tmp_path, monkeypatch), [], []

    def source():
        reads.append(1)
        return sample(NAME)

    async def scenario():
        call = ask(Spies().effects, source, **world.arguments, observer=records.append)
        task = asyncio.ensure_future(call)
        await asyncio.sleep(0)
        # The second reading is the thread's last look.
        eventually(lambda: len(reads) == 2)
        getattr(world, change)()
        return await task

    assert_dropped(asyncio.run(scenario()), reason, sent=True)
    assert [record.reason for record in records] == [reason]


@needs_proc
@pytest.mark.parametrize(
    ("stall", "sent"),
    [({"rtt_ms": 60_000}, 0), ({"think_ms": 60_000}, 1), ({"drip_ms": 500}, 1)],
    ids=["in the handshake", "awaiting the reply", "reading the reply"],
)
def test_cancelling_leaves_no_thread_or_socket(standin, standin_effects, stall, sent):
    standin.behave(**stall)
    before, records = descriptors(), []

    def stalled():
        return standin.requests if sent else standin.connections

    call = ask(standin_effects, observer=records.append)
    assert asyncio.run(cancel_once(stalled, call)) < LONG
    assert our_threads() == []
    assert [(each.reason, each.requests) for each in records] == [("superseded", sent)]
    # The stand-in shares this process, so its own end of the connection has to go too.
    standin.stopping.set()
    standin.wait_until_idle()
    assert descriptors() == before


def test_a_call_cancelled_inside_its_source_function_never_sends():
    entered, release, provider = threading.Event(), threading.Event(), ScriptedProvider()

    def stuck():
        entered.set()
        release.wait(LONG)
        return sample(NAME)

    assert asyncio.run(cancel_once(entered.is_set, ask(Spies(provider).effects, stuck))) < LONG / 2
    release.set()
    eventually(lambda: not our_threads())
    assert provider.requests == []
