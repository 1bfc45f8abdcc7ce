import asyncio
import threading

import pytest

import shell
from shell.api.run_async import shared_workers
from shell.testing import ScriptedProvider, Spies, enabling
from shell.threads import CALLS_AT_ONCE, Job

CONSENTED = enabling("tool_guard", export=["tool_guard"])
RULES_ONLY = {"jev": {"enabled": True, "capabilities": ["tool_guard"]}}


def call(command):
    return {"tool": "shell", "cwd": "/srv/shop", "command": command}


def check(source, provider=None, config=CONSENTED, **options):
    effects = Spies(provider).effects
    return shell.check_async("tool_guard", source, config=config, effects=effects, **options)


@pytest.fixture
def release_the_workers():
    """Every worker is busy until this is called."""
    free = threading.Event()
    jobs = [Job(free.wait) for _ in range(CALLS_AT_ONCE)]
    shared_workers().submit(*jobs)
    yield free.set
    free.set()
    for job in jobs:
        job.wait(10)
        job.join()


@pytest.mark.parametrize("config", [CONSENTED, RULES_ONLY, {}], ids=["jev", "rules", "off"])
@pytest.mark.parametrize("command", ["ls", "git reset --hard", "make deploy"])
@pytest.mark.parametrize("script", [{"answers": {"production": 0.9}}, {"failure": "timeout"}])
def test_the_verdict_and_record_are_those_of_check(config, command, script):
    def seen(verdict, records):
        return verdict.action, verdict.basis, verdict.message, [each.reason for each in records]

    ours, theirs = [], []
    verdict = asyncio.run(
        check(call(command), ScriptedProvider(**script), config, observer=ours.append)
    )
    effects = Spies(ScriptedProvider(**script)).effects
    expected = shell.check(
        "tool_guard", call(command), config=config, effects=effects, observer=theirs.append
    )
    assert seen(verdict, ours) == seen(expected, theirs)


def test_the_loop_runs_while_jev_is_asked_and_a_cancelled_call_is_recorded():
    asked, answer, records = threading.Event(), threading.Event(), []
    provider = ScriptedProvider(during=lambda: (asked.set(), answer.wait(10)))

    async def cancel_in_flight():
        task = asyncio.create_task(check(call("make deploy"), provider, observer=records.append))
        await asyncio.to_thread(asked.wait, 10)
        task.cancel()
        await asyncio.sleep(0)
        answer.set()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_in_flight())
    assert [(each.reason, each.bytes_sent > 0) for each in records] == [("superseded", True)]


@pytest.mark.parametrize("command", ["git reset --hard", "make deploy"])
def test_a_flood_of_calls_lets_nothing_through(release_the_workers, command):
    provider = ScriptedProvider()
    verdict = asyncio.run(check(call(command), provider, timeout_seconds=0.01))
    assert (verdict.stops, provider.requests) == (True, [])


def test_a_guard_switched_off_during_the_wait_does_not_read_its_source(release_the_workers):
    config, reads = enabling("tool_guard", export=["tool_guard"]), []

    async def switch_off_while_waiting():
        task = asyncio.create_task(check(lambda: reads.append(1), config=config))
        await asyncio.sleep(0)
        config["jev"]["enabled"] = False
        release_the_workers()
        return await task

    assert (asyncio.run(switch_off_while_waiting()).basis, reads) == ("off", [])
