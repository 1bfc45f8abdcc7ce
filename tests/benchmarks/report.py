"""Results as Markdown, and the machine that they came from."""

import os
import platform
import ssl
from importlib.metadata import distributions
from pathlib import Path

from tests.benchmarks.growth import Growth, Single
from tests.benchmarks.guarding import Count, Mean
from tests.benchmarks.hosts import EVENTS, HostTimes
from tests.benchmarks.installs import NPM_PEERS, OURS, PEERS
from tests.benchmarks.rows import LATENCY, Line

_OUR_LIBRARIES = ("msgspec", "returns", "urllib3", "mcp")
_MET = {True: "yes", False: "**no**", None: ""}


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _spread(summary, measure):
    scale, unit = (1e-6, "MB") if measure == "peak" else (1e3, "ms")
    median, lower, upper = (
        _number(value * scale)
        for value in (summary.median, summary.lower_quartile, summary.upper_quartile)
    )
    return f"{median} {unit} ({lower}-{upper})"


def _comparison(line):
    share, target = line.ours.median / line.peer.median, line.target

    def figure(summary):
        rate = f", {_number(line.rows / summary.median)} rows a second" if line.rows else ""
        return _spread(summary, line.measure) + rate

    return (
        line.work,
        figure(line.ours),
        f"{line.peer_name}: {figure(line.peer)}",
        f"{_number(1 / share)}x faster" if target and target.is_speedup else f"{share:.3f}x",
        target.wording if target else "none",
        _MET[line.met],
        f"{line.ours.n}, {line.peer.n}",
    )


def _count(found):
    def share(count):
        return f"{count} ({count / found.total:.1%})"

    peers = "; ".join(f"{name}: {share(count)}" for name, count in found.peers.items())
    return found.work, str(found.total), share(found.ours), peers, found.target, _MET[found.met]


def _mean(found):
    return (
        found.work,
        f"{_number(found.ours * 1e3)} ms",
        f"{found.peer_name}: {_number(found.peer * 1e3)} ms",
        f"{_number(found.peer / found.ours)}x faster",
        found.target,
        _MET[found.met],
        ", ".join(map(str, found.counts)),
    )


def _host(found):
    waits = {name: _number(each.median * 1e3) for name, each in found.waits.items()}
    return found.host, found.interface, *(waits.get(name, "") for name in EVENTS)


def _cost(timing):
    wall, cpu, peak = map(_number, (timing.wall * 1e3, timing.cpu * 1e3, timing.peak / 1e6))
    return f"{wall} ms, {cpu} CPU, {peak} MB"


def _growth(found):
    steps = zip(found.sizes, found.timings, strict=True)
    cells = [f"{size:,} {found.unit}: {_cost(timing)}" for size, timing in steps]
    return found.work, *cells, found.flag and f"**{found.flag}**"


def _single(found):
    return found.work, _cost(found.timing), found.flag and f"**{found.flag}**"


_COST = (
    "Wall time, CPU time in ms, and peak memory, each the least of the runs. Memory is what a "
    "library call allocated, or a process's resident size."
)
_TABLES = {
    Line: (
        ("Work", "Ours", "Peer", "Ratio", "Target", "Met", "n"),
        _comparison,
        "Medians, with the quartiles in brackets. A plain ratio is ours over theirs. n is ours, "
        "then the peer's; one CPU sample is the mean of a round of calls. Peak memory is that of "
        "the largest single process. Every answer came from a stand-in on loopback, whose own time "
        "is in each wall time. Simulated latency is a round trip of {rtt_ms} ms and {think_ms} ms "
        "in the model.".format(**LATENCY),
    ),
    Count: (
        ("Commands", "Of", "Ours", "Peers", "Target", "Met"),
        _count,
        "Stopped means asked about or denied. Our rules were tuned on these commands.",
    ),
    Mean: (
        ("Mean wait", "Ours", "Peer", "Ratio", "Target", "Met", "n"),
        _mean,
        "Through our resident server, with simulated latency.",
    ),
    HostTimes: (
        ("Host", "Through", *EVENTS),
        _host,
        "Median milliseconds, with every guard on, the cache off and no simulated latency.",
    ),
    Growth: (("Work", "Small", "Middle", "Large", "Flag"), _growth, _COST),
    Single: (("Work", "Cost", "Flag"), _single, _COST),
}


def tables(results):
    for kind, (heads, cells, note) in _TABLES.items():
        if rows := [cells(result) for result in results if isinstance(result, kind)]:
            lines = (f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
            yield "\n".join(lines) + f"\n\n{note}"


def machine(environments):
    def versions(package, *others):
        folders = [str(each) for each in Path(environments[package]).glob("lib/*/site-packages")]
        found = {each.name.lower(): each.version for each in distributions(path=folders)}
        return [f"{name} {found[name]}" for name in (package, *others)]

    details = Path("/proc/cpuinfo").read_text().partition("model name")[2]
    processor = details.partition("\n")[0].strip(" \t:") or platform.machine()
    peers = [name for package in environments if package in PEERS for name in versions(package)]
    peers += [f"{name} {pin}" for name, pin in NPM_PEERS.items() if name in environments]
    return {
        "Machine": f"{processor}, {len(os.sched_getaffinity(0))} cores, {platform.platform()}",
        "Load at the start": f"{os.getloadavg()[0]:.2f}",
        "Python": f"{platform.python_version()}, {ssl.OPENSSL_VERSION}",
        "Versions": ", ".join([*versions(OURS, *_OUR_LIBRARIES), *peers]),
    }
