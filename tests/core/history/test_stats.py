import pytest

from core.history.record import HistoryEntry
from core.history.stats import Proportion, Spread, StatsBuilder, spread_of
from tests.support.records import NOON, UNSENT, record, verdict


def stats_of(*records, dismissed=()):
    builder = StatsBuilder()
    for number, each in enumerate(records, 1):
        builder.add(HistoryEntry(number, number in dismissed, each))
    return builder.stats()


@pytest.mark.parametrize(
    ("values", "spread"),
    [
        ([7], Spread(1, 7, 7, 7, 7)),
        ([9, 1], Spread(2, 1, 9, 9, 9)),
        (range(100, 0, -1), Spread(100, 50, 95, 99, 100)),
        (range(1, 22), Spread(21, 11, 20, 21, 21)),
    ],
)
def test_percentiles_are_by_nearest_rank(values, spread):
    assert spread_of(values) == spread


def test_no_calls_give_no_figures():
    stats = stats_of()
    assert (stats.period, stats.total.sent, stats.total.latency_ms) == (None, Proportion(0, 0), {})


def test_each_figure_has_its_own_denominator():
    stats = stats_of(
        record(abstained=True, at=NOON + 5),
        record(masked={"jwt": 2}),
        record("timeout"),
        record("missing_credentials", masked={"jwt": 1}, **UNSENT),
        verdict("none", requests=3, input_tokens=999_400, at=NOON - 5),
        verdict("none", cached=True, **UNSENT),
        dismissed={2},
    )
    total = stats.total
    assert stats.period == (NOON - 5, NOON + 5)
    assert total.outcomes == {"completed": 4, "unavailable": 2}
    assert total.reasons == {"validated": 4, "timeout": 1, "missing_credentials": 1}
    assert (total.sent, total.cached, total.metered) == (
        Proportion(4, 6),
        Proportion(1, 6),
        Proportion(3, 4),
    )
    assert (total.abstentions, total.dismissals) == (Proportion(1, 2), Proportion(1, 6))
    assert (total.requests, total.bytes_sent, total.masked) == (6, 4800, {"jwt": 2})
    assert (total.input_tokens, total.output_tokens) == (1_000_000, 90)
    assert total.estimated_cost_usd == 0.042
    calls = [(name, each.calls) for name, each in stats.capabilities.items()]
    assert calls == [("evidence_triage", 4), ("tool_guard", 2)]


def test_cache_hits_and_refusals_do_not_flatter_latency_and_timeouts_count():
    hits = [verdict("none", cached=True, elapsed_ms=1, **UNSENT)] * 90
    refusals = [record("invalid_input", elapsed_ms=0, **UNSENT)] * 8
    stats = stats_of(*hits, *refusals, record(), record("timeout", elapsed_ms=3500))
    assert stats.total.latency_ms == {
        "sent": Spread(2, 200, 3500, 3500, 3500),
        "cached": Spread(90, 1, 1, 1, 1),
        "unsent": Spread(8, 0, 0, 0, 0),
    }


def test_verdicts_are_grouped_by_what_enforcing_does():
    stats = stats_of(
        verdict("none", figures={"destructive": 0.1}),
        verdict("none", "ask", figures={"destructive": 0.8}),
        verdict("ask", figures={"destructive": 0.9}),
        verdict("ask", basis="local"),
        verdict("none", basis="off", reason="policy_changed"),
        record(),
        dismissed={3},
    )
    assert list(stats.guards) == ["tool_guard"]
    calm, asked = stats.guards["tool_guard"].values()
    assert (calm.calls, asked.calls) == (Proportion(1, 4), Proportion(3, 4))
    assert (asked.enforced, asked.dismissals) == (Proportion(2, 3), Proportion(1, 3))
    assert asked.bases == {"jev": 2, "local": 1}
    assert asked.figures == {"destructive": Spread(2, 0.8, 0.9, 0.9, 0.9)}
