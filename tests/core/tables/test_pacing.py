import heapq

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from core.history.stats import dollars_for
from core.reasons import Refusal
from core.results.annotation import blank
from core.tables.pacing import OVER_BUDGET, UNTIL_ONE_ENDS, Limits, Pacer, Window

SENT = blank("jev-1.13.0", "judge", requested=True).sent(300)
ANSWERED = replace(SENT.completed({}, None), usage={"input_tokens": 100, "output_tokens": 1})
LIMITED = SENT.refused(Refusal("rate_limited", retry_after=7.0))


def arrivals(rate, calls):
    """When the provider sees each call, which is `share` of the way through its `seconds`."""
    window, now, ends, seen = Window(), 0.0, [], []
    for seconds, share in calls:
        while wait := window.take(1, rate, now):
            if ends and ends[0] <= now + wait:
                now = heapq.heappop(ends)
                window.release(1, sent=1, now=now)
            else:
                now += wait
        heapq.heappush(ends, now + seconds)
        seen.append(now + seconds * share)
    return sorted(seen)


@given(
    st.integers(1, 9),
    st.lists(st.tuples(st.integers(0, 70), st.sampled_from([0, 0.5, 1])), max_size=60),
)
def test_no_minute_at_the_provider_holds_more_than_the_rate(rate, calls):
    seen = arrivals(rate, calls)
    assert all(later - earlier >= 60 for earlier, later in zip(seen, seen[rate:], strict=False))


def test_a_minutes_requests_may_go_at_once_and_a_long_run_keeps_the_rate():
    seen = arrivals(1000, [(0.25, 0)] * 5001)
    assert (seen[999], seen[1000], seen[5000]) == (0, 60.25, 5 * 60.25)


def test_earlier_requests_count_and_a_call_that_sent_nothing_does_not():
    window = Window([30.0, 10.0])
    assert window.take(1, 3, 40.0) == 0
    window.release(1, sent=0, now=41.0)
    assert [window.take(1, 3, 41.0), window.take(1, 3, 41.0), window.take(0, 3, 41.0)] == [0, 29, 0]


def started(count, **limits):
    pacer = Pacer(Limits(**limits))
    for _ in range(count):
        pacer.start(100)
    return pacer


def test_after_a_429_it_pauses_and_then_sends_one_at_a_time_until_an_answer():
    pacer = started(2)
    pacer.end(100, [LIMITED], 10.0)
    pacer.end(100, [ANSWERED], 11.0)
    assert [pacer.wait_for(100, now) for now in (11.0, 17.0)] == [6, 0]
    pacer.start(100)
    assert pacer.wait_for(100, 17.0) == UNTIL_ONE_ENDS
    pacer.end(100, [ANSWERED], 18.0)
    pacer.start(100)
    assert (pacer.wait_for(100, 18.0), pacer.stopped) == (0, None)


def test_one_rate_limit_that_fails_every_call_in_flight_does_not_end_the_run():
    pacer = started(128, concurrency=128)
    for _ in range(128):
        pacer.end(100, [LIMITED], 1.0)
    assert pacer.stopped is None


@pytest.mark.parametrize("reason", ["disabled", "policy_changed"])
def test_an_off_switch_is_one_cause_wherever_a_call_met_it(reason):
    pacer = started(1)
    pacer.end(100, [SENT.refused(Refusal(reason))], 0)
    assert pacer.stopped.reason == "policy_changed"


def test_a_rate_limit_that_lasts_ten_minutes_ends_the_run():
    pacer = started(3)
    for now in (5.0, 604.0):
        pacer.end(100, [LIMITED], now)
    assert pacer.stopped is None
    pacer.end(100, [LIMITED], 605.0)
    assert pacer.stopped.detail == "Nothing was answered for 10 minutes."


@pytest.mark.parametrize(("other", "reason"), [(ANSWERED, None), (None, "connect_failed")])
def test_a_failed_connection_ends_only_a_run_that_has_had_no_answer(other, reason):
    pacer, unreachable = started(2), SENT.refused(Refusal("connect_failed"))
    pacer.end(100, [unreachable], 1.0)
    pacer.end(100, [other or unreachable], 1.0)
    assert (pacer.stopped and pacer.stopped.reason) == reason


def test_calls_in_flight_and_lost_replies_count_against_the_cost():
    pacer = started(2, max_cost=dollars_for(550))
    assert (pacer.wait_for(351, 0), pacer.wait_for(350, 0), pacer.stopped) == (
        UNTIL_ONE_ENDS,
        0,
        None,
    )
    pacer.end(100, [ANSWERED], 0)
    pacer.end(100, [SENT.refused(Refusal("timeout"))], 0)
    pacer.wait_for(51, 0)
    assert (pacer.tokens, pacer.stopped) == (500, OVER_BUDGET)
