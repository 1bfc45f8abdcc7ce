"""`stats`: the history summed up, each figure beside its denominator."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from core.guards.findings import Action, Basis
from core.history.selection import Selection
from core.history.stats import (
    DOLLARS_PER_MILLION_INPUT_TOKENS,
    Proportion,
    Route,
    Stats,
    StatsBuilder,
    Summary,
    Verdicts,
)
from core.parsing.phrases import counted
from core.reasons import STATUS_OF
from core.results.annotation import masked_summary
from shell.cli.commands import stores
from shell.cli.outcome import Report, Reported
from shell.history.times import in_local_time, in_utc

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Span

_ROUTES: Mapping[Route, str] = {
    "sent": "a request was sent",
    "cached": "from the cache",
    "unsent": "ended before sending",
}
_DECIDERS: Mapping[Basis, str] = {
    "jev": "Jev",
    "local": "a local rule",
    "failure_policy": "the failure policy",
}


def configure(parser: ArgumentParser) -> None:
    stores.add_filters(parser)


def run(arguments: Namespace) -> Reported:
    builder, selection = StatsBuilder(), Selection(arguments.capability, arguments.since)
    scanned = stores.scan(builder.add, selection)
    return scanned.map(lambda damaged: _report(builder.stats(), damaged, selection))


def _report(stats: Stats, damaged: int, selection: Selection) -> Report:
    def show(screen: "Screen") -> None:
        if stats.period:
            _show(screen, stats, stats.period)
        else:
            stores.show_empty(screen, selection)
        stores.show_gaps(screen, damaged)

    period = stats.period and [in_utc(at) for at in stats.period]
    data = {**msgspec.to_builtins(stats), "period": period, "damaged_rows": damaged}
    return Report(data, show)


def _show(screen: "Screen", stats: Stats, period: tuple[float, float]) -> None:
    first, last = map(in_local_time, period)
    total = stats.total
    screen.line(
        (counted(total.calls, "call"), "strong"),
        f", from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M %Z}",
    )
    screen.table(([(name, "quiet"), fact] for name, fact in _facts(total)), indent=2)
    latencies = (
        [_ROUTES[route], *(f"{figure:,}" for figure in msgspec.structs.astuple(spread))]
        for route, spread in total.latency_ms.items()
    )
    show_numbers(screen, ["Latency, ms", "Calls", "p50", "p95", "p99", "Max"], [*latencies])
    show_numbers(
        screen,
        ["Capability", "Calls", "Completed", "Sent", "p50", "p95", "Cost"],
        [_capability_row(name, summary) for name, summary in stats.capabilities.items()],
    )
    screen.line(("p50 and p95 are in ms, over the calls that were sent.", "quiet"))
    if stats.rules:
        rules = [
            [rule, f"{each.calls:,}", f"{each.dismissed:,}"] for rule, each in stats.rules.items()
        ]
        show_numbers(screen, ["Rule", "Calls", "Dismissed"], rules)
    for name, verdicts in stats.guards.items():
        _show_guard(screen, name, verdicts)


def _facts(total: Summary) -> Iterator[tuple[str, str]]:
    for status, count in total.outcomes.items():
        reasons = ", ".join(
            f"{times:,} {reason}"
            for reason, times in total.reasons.items()
            if STATUS_OF[reason] == status != "completed"
        )
        part = share(Proportion(count, total.calls))
        yield status, f"{part}: {reasons}" if reasons else part
    if total.not_asked.count:
        yield "not asked", f"{share(total.not_asked)}: decided by the rules alone"
    traffic = f"{total.bytes_sent:,} bytes in {counted(total.requests, 'request')}"
    yield "sent", f"{share(total.sent)}: {traffic}"
    yield "cached", share(total.cached)
    yield "masked", masked_summary(total.masked)
    yield "abstained", share(total.abstentions, " answers, guards aside")
    yield "dismissed", share(total.dismissals)
    metered = f"reported for {total.metered.count:,} of {total.metered.of:,} sent"
    yield "tokens", f"{total.input_tokens:,} in, {total.output_tokens:,} out; {metered}"
    price = f"${DOLLARS_PER_MILLION_INPUT_TOKENS} a million input tokens"
    yield "cost", f"{_dollars(total.estimated_cost_usd)}, estimated at {price}"


def _capability_row(name: str, summary: Summary) -> list[str]:
    counts = (summary.calls, summary.outcomes.get("completed", 0), summary.sent.count)
    sent = summary.latency_ms.get("sent")
    latency = (f"{sent.p50:,}", f"{sent.p95:,}") if sent else ("-", "-")
    cost = _dollars(summary.estimated_cost_usd)
    return [name, *(f"{count:,}" for count in counts), *latency, cost]


def show_numbers(screen: "Screen", header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table whose columns, after the first, are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    screen.line()
    for row in (header, *rows):
        cells = "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
        screen.line((cells, "strong" if row is header else "plain"))


def _show_guard(screen: "Screen", name: str, verdicts: Mapping[Action, Verdicts]) -> None:
    screen.line()
    screen.line((name, "strong"), ": its verdicts, as they are when it enforces")
    rows: list[list[Span]] = []
    for action, each in verdicts.items():
        rows.append([(action, "strong"), _verdict_line(action, each)])
        rows += (["", (line, "quiet")] for line in _bases_and_figures(each))
    screen.table(rows, indent=2)


def _verdict_line(action: Action, verdicts: Verdicts) -> str:
    parts = [share(verdicts.calls)]
    if action != "none":
        enforced = verdicts.enforced
        parts.append(f"{enforced.count:,} enforced, {enforced.of - enforced.count:,} only observed")
    if verdicts.dismissals.count:
        parts.append(f"{verdicts.dismissals.count:,} dismissed")
    return "; ".join(parts)


def _bases_and_figures(verdicts: Verdicts) -> Iterator[str]:
    if verdicts.bases.keys() != {"jev"}:
        yield ", ".join(f"{n:,} by {_DECIDERS[basis]}" for basis, n in verdicts.bases.items())
    width = max(map(len, verdicts.figures), default=0)
    for name, spread in verdicts.figures.items():
        figures = f"p50 {spread.p50:.2f}  p95 {spread.p95:.2f}  max {spread.max:.2f}"
        yield f"{name:<{width}}  {figures}  of {spread.of:,}"


def share(part: Proportion, of_what: str = "") -> str:
    percentage = f" ({part.count / part.of:.1%})" if part.of else ""
    return f"{part.count:,} of {part.of:,}{of_what}{percentage}"


def _dollars(amount: float) -> str:
    return "<$0.0001" if 0 < amount < 0.0001 else f"${amount:,.4f}"
