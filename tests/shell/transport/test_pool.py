"""Connections are kept, bounded, and never shared between callers, routes or processes."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from shell.deadline import Deadline
from shell.transport import HttpsTransport
from shell.transport.pool import MOST_CONNECTIONS, Pool
from tests.support.standin import Behaviour
from tests.support.transport_calls import LONG, SHORT, ask, at_once, eventually, outcome, swap

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def echo(request):
    return {"q": request.json["state"]["text"]}


def gets_its_own(effects, number):
    return ask(effects, number / 1000).answers["q"].noul == number / 1000


def test_calls_share_one_connection_until_it_is_closed(standin, effects):
    assert all(ask(effects).used for _ in range(3))
    assert standin.connections == len(standin.lookups) == 1
    effects.transport.close()
    standin.wait_until_idle()
    assert ask(effects).used
    assert standin.connections == len(standin.lookups) == 2


def test_a_connection_that_the_server_closed_is_replaced(standin, effects):
    assert ask(effects).used
    standin.hang_up()
    assert ask(effects).used
    assert [request.connection for request in standin.requests] == [1, 2]


def test_a_close_that_races_the_send_is_not_retried(standin, effects):
    assert ask(effects).used
    standin.behave(close="before_reply")
    assert outcome(ask(effects)) == ("transport_error", True)
    assert (len(standin.requests), standin.connections) == (2, 1)


@pytest.mark.parametrize(("idle", "connections"), [(29, 1), (30, 2), (-3600, 2)])
def test_an_idle_connection_lasts_thirty_seconds(standin, effects, idle, connections):
    now = 0
    effects = swap(effects, transport=HttpsTransport(clock=lambda: now))
    assert ask(effects).used
    now = idle
    assert ask(effects).used
    effects.transport.close()
    assert standin.connections == connections


def test_resolvers_never_share_a_connection_even_when_equal(standin, effects):
    @dataclass
    class Unhashable:
        def __call__(self, host, port):
            return [standin.address]

    first, second = Unhashable(), Unhashable()
    for resolver in (first, second, first, standin.resolver, standin.resolver):
        assert ask(swap(effects, resolver=resolver)).used
    assert [request.connection for request in standin.requests] == [1, 2, 1, 3, 3]


def test_proxies_never_share_a_connection(standin, effects, proxy):
    effects = swap(effects, resolver=lambda *_: [proxy.address])
    for url in ("http://one.test:1", "http://two.test:1", "http://one.test:1"):
        assert ask(effects, proxy=url).used
    assert [request.connection for request in standin.requests] == [1, 2, 1]


def test_idle_connections_are_bounded_over_all_routes(standin, effects):
    for _ in range(MOST_CONNECTIONS + 3):
        assert ask(swap(effects, resolver=lambda *_: [standin.address])).used
    assert standin.connections == MOST_CONNECTIONS + 3
    eventually(lambda: standin.open_connections == MOST_CONNECTIONS)


def test_64_cold_callers_go_in_parallel_and_each_gets_its_own_answer(standin, effects):
    all_arrived = threading.Barrier(64, timeout=LONG)

    def reply(request):
        all_arrived.wait()
        return Behaviour(answers=echo)

    standin.behave(reply)
    for _ in range(2):
        assert all(at_once(lambda number: gets_its_own(effects, number), 64))
    assert standin.connections == 64


def test_cold_callers_share_a_lookup(standin, effects):
    entered = []

    def transport(*arguments):
        entered.append(True)
        return effects.transport(*arguments)

    def resolver(host, port):
        eventually(lambda: len(entered) == 16)
        return standin.resolver(host, port)

    standin.behave(rtt_ms=150)
    counted = swap(effects, resolver=resolver, transport=transport)
    assert all(at_once(lambda _: ask(counted).used, 16))
    assert len(standin.lookups) == 1


def test_the_ca_store_is_loaded_once(standin, effects, monkeypatch, tmp_path):
    assert ask(effects).used
    effects.transport.close()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    assert ask(effects).used
    assert standin.connections == 2


def test_callers_past_the_bound_wait_their_turn_within_their_deadline(standin, effects):
    release = threading.Event()
    standin.behave(lambda request: release.wait(LONG) and Behaviour(answers=echo))
    count = MOST_CONNECTIONS + 16
    with ThreadPoolExecutor(count) as threads:
        results = threads.map(lambda number: gets_its_own(effects, number), range(count))
        eventually(lambda: len(standin.requests) == MOST_CONNECTIONS)
        assert outcome(ask(effects, seconds=SHORT)) == ("timeout", False)
        standin.behave(answers=echo)
        assert gets_its_own(swap(effects, resolver=lambda *_: [standin.address]), 1)
        release.set()
        assert all(results)
    assert standin.connections == MOST_CONNECTIONS + 1


def test_a_freed_place_goes_to_the_longest_waiter_and_never_to_a_newcomer():
    pool, served, release = Pool(time.time), [], threading.Event()
    waiting = threading.Semaphore(0)

    class Watched(Deadline):
        """Consulted only by a caller who has to wait."""

        def remaining(self):
            waiting.release()
            return LONG

    def wait_in_line(number):
        with pool.place("route", Watched(LONG, time.monotonic)):
            served.append(number)
            release.wait(LONG)

    def take(seconds):
        return pool.place("route", Deadline(seconds, time.monotonic))

    with ThreadPoolExecutor(8) as threads, ExitStack() as held:
        for _ in range(MOST_CONNECTIONS - 1):
            held.enter_context(take(0))
        with take(0):
            for number in range(8):
                threads.submit(wait_in_line, number)
                assert waiting.acquire(timeout=LONG)
        with pytest.raises(TimeoutError), take(0):
            release.set()
        release.set()
        eventually(lambda: len(served) == 8)
    assert served == list(range(8))


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="descriptors are counted in /proc")
def test_faults_leave_no_descriptor_or_thread(standin, effects, refusing):
    def held():
        effects.transport.close()
        standin.wait_until_idle()
        return len(os.listdir("/proc/self/fd")), threading.active_count()

    descriptors, threads = held()
    for fault in [{"close": "mid_body"}, {"gzip": True}, {"raw": "?\n"}, {"status": 500}] * 5:
        standin.behave(**fault)
        assert not ask(effects).used
        assert not ask(swap(effects, resolver=lambda *_: [refusing])).used
        assert not ask(effects, proxy="http://proxy.test:1").used
    eventually(lambda: held()[0] <= descriptors and held()[1] <= threads)


def in_child(check):
    """Fork, and return a function that waits for whether `check` held there."""
    if pid := os.fork():
        return lambda: os.waitpid(pid, 0)[1] == 0
    try:
        signal.alarm(LONG)
        os._exit(0 if check() else 1)
    finally:
        os._exit(2)


@forks
def test_both_sides_of_a_fork_get_their_own_answers(standin, effects):
    standin.behave(answers=echo)
    assert gets_its_own(effects, 0)
    child = in_child(lambda: all(gets_its_own(effects, number) for number in range(500, 520)))
    assert all(gets_its_own(effects, number) for number in range(20))
    assert child()
    assert gets_its_own(effects, 21)
    sides = {(seen.connection, echo(seen)["q"] >= 0.5) for seen in standin.requests}
    assert sides == {(1, False), (2, True)}


@forks
def test_a_daemon_keeps_the_files_that_took_our_descriptors_numbers(standin, effects, tmp_path):
    standin.behave(answers=echo)
    assert gets_its_own(effects, 0)

    def daemon():
        os.closerange(3, 256)
        logs = [os.open(tmp_path / "log", os.O_WRONLY | os.O_CREAT) for _ in range(200)]
        answered = gets_its_own(effects, 1)
        return answered and all(
            os.path.samestat(os.fstat(each), os.fstat(logs[0])) for each in logs
        )

    assert in_child(daemon)()


@forks
def test_a_child_does_not_wait_for_its_parents_lookup(standin, effects, hung):
    parent = os.getpid()
    effects = swap(
        effects, resolver=lambda *name: hung(*name) if os.getpid() == parent else [standin.address]
    )
    assert ask(effects, seconds=SHORT).reason == "timeout"
    assert in_child(lambda: ask(effects, seconds=5).used)()
