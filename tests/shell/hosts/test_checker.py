"""Each verdict that a host is given is in the history, and no other."""

import threading

import pytest
from returns.result import Success

from core.catalog import GUARDS
from core.history.record import HostCall
from core.hosts.router import Check
from shell.hosts.checker import Checker
from shell.hosts.enabled import load_enabled_guards
from shell.storage import history
from shell.testing import Spies
from tests.support.hooking import alarmed, configure
from tests.support.resources import our_threads, threads_limited_to
from tests.support.transport_calls import LONG, eventually

CALL = {"tool": "shell", "command": "touch marker", "cwd": "/project"}


def check(make_input, provider=None, seconds=LONG):
    configure("tool_guard")
    checker = Checker(None, Spies(provider or alarmed()).effects, seconds)
    (verdict,) = checker.run(
        [Check("tool_guard", make_input)], load_enabled_guards(None, GUARDS).jev, HostCall("codex")
    )
    return verdict


def rows():
    eventually(lambda: not our_threads())
    records = [entry.record for entry in sorted(history.recent(10), key=lambda each: each.id)]
    return [
        (each.reason, each.requests, each.decision and each.decision.action) for each in records
    ]


def test_a_verdict_in_time_is_one_row():
    assert check(lambda: Success(CALL)).basis == "jev"
    assert rows() == [("validated", 1, "none")]


def test_the_watchdogs_verdict_stands_and_the_request_that_left_is_kept():
    check(lambda: Success(CALL | {"command": "touch warm"}))
    release = threading.Event()
    verdict = check(lambda: Success(CALL), alarmed(during=lambda: release.wait(LONG)), seconds=0.5)
    release.set()
    assert verdict.action == "ask"
    assert set(rows()[1:]) == {("timeout", 0, "ask"), ("superseded", 1, None)}


def test_abandoned_work_that_sent_nothing_adds_no_row():
    release, provider = threading.Event(), alarmed()
    verdict = check(lambda: release.wait(LONG) and Success(CALL), provider, seconds=0.05)
    release.set()
    assert (rows(), provider.requests) == ([("timeout", 0, verdict.action)], [])


@pytest.mark.parametrize("threads", [0, 1])
def test_the_verdict_for_a_broken_guard_is_recorded(threads):
    def broken():
        raise SystemExit

    with threads_limited_to(threads):
        assert "error of its own" in check(broken).message
    assert rows() == [("invalid_input", 0, "ask")]
