"""One pause and one notice for an outage, shared by every process, and no gate the looser."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

import shell
from core.hosts import troubles
from core.hosts.pauses import Pause
from shell.hosts.pausing import PausingTransport
from shell.storage import history, host_state, locations
from shell.testing import Spies
from tests.support.cli import cli
from tests.support.guarding import command
from tests.support.hooking import (
    CLAUDE,
    CODEX,
    alarmed,
    captured,
    configure,
    decision,
    hook,
    patch_call,
    reason,
    shell_call,
)


class Session:
    """Each event is a run of `hook` that remembers nothing, by a clock that the test moves."""

    def __init__(self):
        self.now, self.provider, self._numbers = 1000.0, alarmed(), count()
        self.spies = Spies(self.provider)
        self.effects = replace(self.spies.effects, clock=lambda: self.now)

    def send(self, event=None, host=CLAUDE):
        """The reply, and whether a request was attempted."""
        before = len(self.spies.transport.calls)
        event = event or shell_call(host, f"touch {next(self._numbers)}")
        ran = cli("hook", host, stdin=event, effects=self.effects)
        return ran.json if ran.out else {}, len(self.spies.transport.calls) > before

    def attempts(self, times):
        return [self.send()[1] for _ in range(times)]

    def paused_by(self, failure):
        self.provider.failure = failure
        assert self.attempts(4) == [True, True, True, False]


@pytest.fixture
def session(home):
    configure("tool_guard")
    return Session()


@pytest.mark.parametrize("failure", ["timeout", "connect_failed", "provider_error"])
def test_the_user_is_told_once_and_once_when_it_is_over(session, failure):
    session.provider.failure = failure
    (first, _), *later = (session.send() for _ in range(6))
    (notice,) = first["systemMessage"].splitlines()
    assert ("Jev is not answering" in notice, failure in notice) == (True, True)
    assert later == [({}, True)] * 2 + [({}, False)] * 3
    last = history.recent(1)[0].record
    assert (last.paused, last.requests, last.bytes_sent, last.finished) == (True, 0, 0, True)
    assert (last.reason, last.decision.action) == (failure, "warn")

    session.provider.failure, session.now = None, session.now + 15
    assert [session.send(), session.send()] == [
        ({"systemMessage": troubles.OVER}, True),
        ({}, True),
    ]


def test_the_pause_grows_to_a_limit_with_one_probe_after_each(session):
    session.paused_by("timeout")
    for seconds in (15, 30, 60, 120, 120):
        session.now += seconds - 1
        assert session.attempts(1) == [False]
        session.now += 1
        assert session.attempts(2) == [True, False]


def test_an_answer_between_failures_starts_the_count_again(session):
    for failure in ["timeout", "timeout", None] * 2:
        session.provider.failure = failure
        assert session.attempts(1) == [True]


def test_of_many_events_at_once_only_one_probes(session):
    session.paused_by("timeout")
    session.now += 15
    session.provider.failure = None

    def attempt(_):
        request = b'{"model": "m", "questions": {}}'
        return PausingTransport(session.effects)(None, None, request, None, None).request_started

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(attempt, range(8))) == 1
    # That probe never reported back.
    session.now += 5
    assert session.attempts(2) == [True, True]


def test_a_rate_limit_pauses_at_once(session):
    session.provider.status = 429
    assert session.attempts(2) == [True, False]
    session.provider.status, session.now = 200, session.now + 9
    assert session.attempts(1) == [False]
    session.now += 1
    assert session.attempts(2) == [True, True]


def test_an_answer_to_an_earlier_request_does_not_end_a_pause():
    pause = Pause(0, "rate_limited", 10.0, 60.0)
    assert pause.after("reached", 11.0, was_probe=False) == pause


PADDED = shell_call(CODEX, "touch " + "a " * 4000)
MANY = patch_call("*** Add File: /opt/a\n+a", "*** Add File: /opt/b\n+b")


@pytest.mark.parametrize(
    ("event", "failure"),
    [
        (PADDED, "timeout"),
        (PADDED, "provider_error"),
        (MANY, "timeout"),
        (MANY, "rate_limited"),
        (shell_call(CODEX), "content_rejected"),
        (shell_call(CODEX), "request_rejected"),
    ],
)
def test_a_failure_that_content_could_cause_starts_no_pause(session, event, failure):
    session.provider.failure = failure
    assert all(session.send(event, CODEX)[1] for _ in range(5))
    assert session.attempts(1) == [True]


def test_a_padded_probe_does_not_lengthen_a_pause(session):
    session.paused_by("timeout")
    session.now += 15
    assert session.send(PADDED, CODEX)[1]
    assert session.attempts(2) == [True, False]


def test_a_paused_call_is_no_weaker_than_the_failure_and_says_why(session):
    session.paused_by("timeout")
    reply, attempted = session.send(MANY, CODEX)
    assert (decision(reply), attempted) == ("deny", False)
    own_settings = captured(CLAUDE, "tools-08")
    own_settings["tool_input"] = {"file_path": locations.config_file(), "content": ""}
    assert decision(session.send(own_settings)[0]) == "ask"
    configure("tool_guard", tool_guard={"on_failure": "ask"})
    cause, details = reason(session.send()[0]).splitlines()
    assert "requests are paused" in cause
    assert details == f"Details: anvil-jev history {history.recent(1)[0].id}"


def test_the_cache_still_answers_during_a_pause(session):
    from shell.effects import REAL

    session.effects = replace(session.effects, cache=REAL.cache)
    session.provider.answers = alarmed("tool_guard").answers
    session.send(event := shell_call(CLAUDE))
    session.paused_by("timeout")
    reply, attempted = session.send(event)
    assert (decision(reply), attempted, "systemMessage" in reply) == ("ask", False, False)


def test_the_library_is_never_paused(session):
    session.paused_by("timeout")
    verdict = shell.check("tool_guard", command("make"), effects=session.effects)
    assert verdict.annotations[0].request_started


def test_a_clock_that_goes_back_ends_the_pause(session):
    session.paused_by("timeout")
    session.now = 5.0
    assert session.attempts(2) == [True, False]


@pytest.mark.parametrize("state", ['{"since": 1000, "seconds": 1e9}', "[", '{"reason": "no"}'])
def test_a_damaged_pause_is_none(session, state):
    session.paused_by("timeout")
    host_state.STORE.write(lambda store: store.execute("UPDATE pause SET state = ?", (state,)), 1)
    assert session.attempts(4) == [True, True, True, False]


def test_a_damaged_file_is_replaced(session):
    path = Path(host_state.STORE.path)
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a database" * 100)
    session.paused_by("timeout")


def test_where_nothing_can_be_kept_nothing_is_paused_and_no_notice_is_lost(session):
    Path(host_state.STORE.path).mkdir(parents=True)
    session.provider.failure = "timeout"
    for reply, attempted in (session.send() for _ in range(5)):
        assert attempted
        assert "Jev is not answering" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({}, ""),
        ({"status": 401, "body": b"{}"}, "key"),
        ({"status": 402}, "key"),
        ({"status": 400, "body": b'{"detail": "unknown model"}'}, "key"),
    ],
)
def test_a_lasting_fault_is_told_once_in_each_session(session, options, key):
    def told(name):
        event = shell_call(CLAUDE, session_id=name)
        return hook(CLAUDE, event, alarmed(**options), key=key and "dummy-key-for-tests")

    first, again, other = map(told, "aab")
    assert first["systemMessage"].startswith("anvil-jev: Jev cannot be asked: ")
    assert (list(first), again, other) == (["systemMessage"], {}, first)


@pytest.mark.parametrize("host", [CLAUDE, CODEX])
def test_a_fault_told_at_the_start_is_not_told_again(session, host):
    assert "no key" in hook(host, captured(host, "tools-00"), key="")["systemMessage"]
    assert hook(host, shell_call(host), key="") == {}


@pytest.mark.parametrize("host", [CLAUDE, CODEX])
def test_a_guard_without_consent_says_nothing_of_jev_unless_its_policy_is_stricter(home, host):
    configure("tool_guard", export=[])
    assert hook(host, captured(host, "tools-00"), hostile=True) == {}
    assert hook(host, shell_call(host), hostile=True) == {}
    assert decision(hook(host, shell_call(host, "touch " + "a" * 300_000), hostile=True))
    configure("tool_guard", export=[], tool_guard={"on_failure": "block"})
    assert decision(hook(host, shell_call(host), hostile=True)) == "deny"
