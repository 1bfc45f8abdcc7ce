import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from shell.threads import MOST_THREADS, Job, Workers, in_parallel
from tests.support.resources import our_threads, threads_limited_to


def test_items_run_together_up_to_the_bound_and_come_back_in_order():
    together, names = threading.Barrier(3, timeout=30), set()

    def double(number):
        names.add(threading.get_ident())
        together.wait()
        return 2 * number

    assert in_parallel(double, range(6), 3) == [0, 2, 4, 6, 8, 10]
    assert len(names) == 3


def test_an_error_starts_nothing_more_and_leaves_no_thread():
    before, started = threading.active_count(), []

    def fail_first(number):
        started.append(number)
        if number == 0:
            raise KeyError
        time.sleep(0.2)

    with pytest.raises(KeyError):
        in_parallel(fail_first, range(9), 1)
    assert len(started) < 9
    assert threading.active_count() == before


@pytest.mark.parametrize("most", [0, 1])
def test_short_of_threads_the_work_is_still_done(most):
    with threads_limited_to(most):
        assert in_parallel(str, range(5)) == list("01234")


def test_jobs_run_in_order_of_arrival_but_for_one_that_is_withdrawn():
    workers, release, ran = Workers(1), threading.Event(), []
    jobs = [Job(partial(ran.append, number)) for number in range(4)]
    for job in (Job(release.wait), *jobs):
        assert workers.submit(job)
    assert workers.withdraw(jobs[1])
    release.set()
    workers.join()
    assert (ran, workers.withdraw(jobs[0]), our_threads()) == ([0, 2, 3], False, [])


def test_past_the_bound_of_the_process_each_set_of_workers_gets_one_thread():
    release, sets = threading.Event(), [Workers(MOST_THREADS) for _ in range(3)]
    for workers in sets:
        workers.submit(*(Job(release.wait) for _ in range(MOST_THREADS)))
    count = len(our_threads())
    release.set()
    for workers in sets:
        workers.join()
    assert count == MOST_THREADS + 2


def test_a_job_that_hangs_does_not_hold_the_exit():
    script = (
        "import threading; from shell.threads import Job, Workers;"
        "assert Workers(1).submit(Job(threading.Event().wait))"
    )
    subprocess.run([sys.executable, "-c", script], timeout=30, check=True)


@pytest.mark.parametrize(
    "call",
    [
        'shell.check("reply_review", {"text": "word " * 10_000}, **on).annotations[1]',
        'shell.audit([{"id": "a", "capability": NAME, "input": CLAIM}], **on).items[0].annotation',
        "asyncio.run(shell.run_async(NAME, CLAIM, **on))",
    ],
)
def test_a_worker_can_still_call_after_the_main_thread_has_returned(call):
    script = f"""
import asyncio, threading, shell
from shell.testing import Spies, enabling
NAME, CLAIM = "proof_contracts", {{"claim": "It works."}}
on = dict(config=enabling("reply_review", NAME), allow_export=True, effects=Spies().effects)
def work():
    threading.main_thread().join()
    print({call}.reason)
threading.Thread(target=work).start()
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (ran.stdout, ran.stderr) == ("validated\n", "")


def test_one_idle_thread_is_kept_for_the_next_job_until_the_workers_are_joined():
    workers = Workers(4, idle_seconds=600)

    def run_at_once(count):
        together = threading.Barrier(count, timeout=60)
        jobs = [Job(lambda: (together.wait(), threading.current_thread())[1]) for _ in range(count)]
        assert workers.submit(*jobs)
        assert all(job.wait(60) for job in jobs)
        return {job.result() for job in jobs}

    (first,) = run_at_once(1)
    assert run_at_once(1) == {first}
    burst = run_at_once(4)
    assert (len(burst), first in burst) == (4, True)
    workers.join()
    assert not any(thread.is_alive() for thread in burst)
