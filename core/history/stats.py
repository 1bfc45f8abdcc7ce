"""Sums up a history. Every figure carries the number of calls that it was taken over."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Final, Literal, get_args

from msgspec import Struct

from core.guards.findings import Action, Basis
from core.history.record import Decision, HistoryEntry, Record
from core.reasons import STATUS_OF, Reason, Status

# TypeSafe's list price. Output tokens are free.
DOLLARS_PER_MILLION_INPUT_TOKENS: Final = 0.042

# Latency is never pooled across these: a cache hit or a refusal would flatter the provider.
Route = Literal["sent", "cached", "unsent"]


def dollars_for(tokens: int) -> float:
    return tokens * DOLLARS_PER_MILLION_INPUT_TOKENS / 1e6


class Proportion(Struct, frozen=True):
    count: int
    of: int


class Spread(Struct, frozen=True):
    """Nearest-rank percentiles of `of` values, so each is a value that really occurred."""

    of: int
    p50: float
    p95: float
    p99: float
    max: float


class Summary(Struct, frozen=True, kw_only=True):
    calls: int
    # Those that the rules decided with no request.
    not_asked: Proportion
    # Each of these adds up to the rest.
    outcomes: Mapping[Status, int]
    reasons: Mapping[Reason, int]
    sent: Proportion
    cached: Proportion
    # Of the completed calls that are not a guard's, since a guard cannot abstain.
    abstentions: Proportion
    dismissals: Proportion
    requests: int
    bytes_sent: int
    masked: Mapping[str, int]
    # The sent calls whose usage came back. Tokens and cost are theirs alone.
    metered: Proportion
    input_tokens: int
    output_tokens: int
    estimated_cost_usd: float
    latency_ms: Mapping[Route, Spread]


class Verdicts(Struct, frozen=True, kw_only=True):
    """The calls for which a guard, when enforcing, gives one action."""

    calls: Proportion
    # The rest were only observed.
    enforced: Proportion
    dismissals: Proportion
    bases: Mapping[Basis, int]
    figures: Mapping[str, Spread]


class RuleCount(Struct, frozen=True):
    calls: int
    dismissed: int


class Stats(Struct, frozen=True, kw_only=True):
    # Seconds since the epoch.
    period: tuple[float, float] | None
    total: Summary
    capabilities: Mapping[str, Summary]
    guards: Mapping[str, Mapping[Action, Verdicts]]
    # By id, the most frequent first. A call can match several.
    rules: Mapping[str, RuleCount]


def spread_of(values: Sequence[float]) -> Spread:
    """`values` must not be empty."""
    ordered = sorted(values)
    ranks = (-(-percent * len(ordered) // 100) for percent in (50, 95, 99, 100))
    return Spread(len(ordered), *(ordered[rank - 1] for rank in ranks))


class StatsBuilder:
    """Takes entries one at a time, in any order, and keeps only their numbers."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._rules: Counter[str] = Counter()
        self._dismissed_rules: Counter[str] = Counter()
        self._capabilities: dict[str, _Calls] = defaultdict(_Calls)
        self._guards: dict[str, dict[Action, _Verdicts]] = defaultdict(
            lambda: defaultdict(_Verdicts)
        )

    def add(self, entry: HistoryEntry) -> None:
        record, decision = entry.record, entry.record.decision
        name = record.capability or "unknown"
        self._times.append(record.at)
        self._capabilities[name].add(record, entry.dismissed)
        for rule in dict.fromkeys(record.rules):
            self._rules[rule] += 1
            self._dismissed_rules[rule] += entry.dismissed
        # A guard that was switched off meanwhile sent a request, and judged nothing.
        if decision is not None and decision.basis != "off":
            self._guards[name][decision.observed].add(decision, entry.dismissed)

    def stats(self) -> Stats:
        busiest = sorted(self._capabilities.items(), key=lambda each: (-each[1].calls, each[0]))
        total = _Calls()
        for _, calls in busiest:
            total.absorb(calls)
        return Stats(
            period=(min(self._times), max(self._times)) if self._times else None,
            total=total.summary(),
            capabilities={name: calls.summary() for name, calls in busiest},
            guards={name: self._verdicts(name) for name, _ in busiest if name in self._guards},
            rules={
                rule: RuleCount(calls, self._dismissed_rules[rule])
                for rule, calls in self._rules.most_common()
            },
        )

    def _verdicts(self, guard: str) -> dict[Action, Verdicts]:
        found = self._guards[guard]
        judged = sum(each.calls for each in found.values())
        return {each: found[each].summary(judged) for each in get_args(Action) if each in found}


class _Calls:
    def __init__(self) -> None:
        self.calls = self.answered = self.abstained = self.dismissed = self.metered = 0
        self.requests = self.bytes_sent = self.input_tokens = self.output_tokens = 0
        self.reasons: Counter[Reason] = Counter()
        self.masked: Counter[str] = Counter()
        self.sent_ms: list[int] = []
        self.cached_ms: list[int] = []
        self.unsent_ms: list[int] = []

    def add(self, record: Record, dismissed: bool) -> None:
        self.calls += 1
        if record.reason != "not_asked":
            self.reasons[record.reason] += 1
        self.dismissed += dismissed
        if record.decision is None and record.status == "completed":
            self.answered += 1
            self.abstained += record.abstained
        if not record.requests:
            (self.cached_ms if record.cached else self.unsent_ms).append(record.elapsed_ms)
            return
        self.sent_ms.append(record.elapsed_ms)
        self.requests += record.requests
        self.bytes_sent += record.bytes_sent
        self.metered += record.input_tokens > 0
        self.input_tokens += record.input_tokens
        self.output_tokens += record.output_tokens
        if record.masked:
            self.masked.update(record.masked)

    def absorb(self, other: "_Calls") -> None:
        """Every field is a number, a counter or a list, and so adds up."""
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    def summary(self) -> Summary:
        sent = len(self.sent_ms)
        latencies = zip(
            get_args(Route), (self.sent_ms, self.cached_ms, self.unsent_ms), strict=True
        )
        outcomes: Counter[Status] = Counter()
        for reason, count in self.reasons.items():
            outcomes[STATUS_OF[reason]] += count
        return Summary(
            calls=self.calls,
            not_asked=Proportion(self.calls - self.reasons.total(), self.calls),
            outcomes=dict(outcomes.most_common()),
            reasons=dict(self.reasons.most_common()),
            sent=Proportion(sent, self.calls),
            cached=Proportion(len(self.cached_ms), self.calls),
            abstentions=Proportion(self.abstained, self.answered),
            dismissals=Proportion(self.dismissed, self.calls),
            requests=self.requests,
            bytes_sent=self.bytes_sent,
            masked=dict(self.masked),
            metered=Proportion(self.metered, sent),
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            # A token's price has nine decimal places.
            estimated_cost_usd=round(dollars_for(self.input_tokens), 9),
            latency_ms={route: spread_of(each) for route, each in latencies if each},
        )


class _Verdicts:
    def __init__(self) -> None:
        self.calls = self.enforced = self.dismissed = 0
        self.bases: dict[Basis, int] = defaultdict(int)
        self.figures: dict[str, list[float]] = defaultdict(list)

    def add(self, decision: Decision, dismissed: bool) -> None:
        self.calls += 1
        self.enforced += decision.action == decision.observed
        self.dismissed += dismissed
        self.bases[decision.basis] += 1
        for name, value in decision.figures.items():
            self.figures[name].append(value)

    def summary(self, judged: int) -> Verdicts:
        return Verdicts(
            calls=Proportion(self.calls, judged),
            enforced=Proportion(self.enforced, self.calls),
            dismissals=Proportion(self.dismissed, self.calls),
            bases=dict(Counter(self.bases).most_common()),
            figures={name: spread_of(values) for name, values in self.figures.items()},
        )
