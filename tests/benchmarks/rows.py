"""Us beside a peer: the same inputs, the same stand-in, taking turns."""

import json
import statistics
from collections import defaultdict
from functools import cache, partial

from msgspec import Struct

from tests.benchmarks import inputs
from tests.benchmarks.bench import Library, McpServer, all_used, enabling, silent, used
from tests.benchmarks.figures import Summary, Target, at_most, faster, summarise
from tests.benchmarks.installs import OURS

LATENCY = {"rtt_ms": 30, "think_ms": 100}
# Anvil's capabilities take 4,096 characters in one text, so the larger input is a list of five.
_SIZES = (("1 KB", "evidence_triage", 1000), ("20 KB", "context_ranking", 20_000))
_ANVILS = enabling("evidence_triage", "context_ranking")
AUTOGUARD = "agent-autoguard hook"
_OUR_PROGRAM = """
import shell
class Report(shell.Questions):
    down: shell.YesNo = shell.question("Is the service down?")
if shell.ask(Report, "No reply since noon.", allow_export=True).answers:
    print("yes")
"""
_SDK_PROGRAM = """
from typesafe_sdk import TypeSafeClient
questions = {"down": {"type": "noul", "instructions": "Is the service down?"}}
if TypeSafeClient().system_one("No reply since noon.", questions).answers:
    print("yes")
"""


class Line(Struct, frozen=True):
    work: str
    peer_name: str
    measure: str  # A field of Timing.
    ours: Summary
    peer: Summary
    target: Target | None
    met: bool | None
    # How many rows the work is of, if it is a table.
    rows: int = 0


def line(work, peer_name, ours, peer, target=None, measure="wall", rows=0):
    ours, peer = _summary(ours, measure), _summary(peer, measure)
    met = target and target.is_met(ours, peer)
    return Line(work, peer_name, measure, ours, peer, target, met, rows)


def _summary(rounds, measure):
    values = [[getattr(timing, measure) for timing in timings] for timings in rounds]
    if measure == "cpu":
        # A round's mean keeps what only some calls pay, such as garbage collection.
        return summarise([statistics.fmean(each) for each in values])
    return summarise([value for each in values for value in each])


def race(bench, rounds, *contenders):
    """Each contender's rounds of Timings. Round 0 warms up, and who goes first rotates."""
    kept = defaultdict(list)
    for number in range(1 + (max(1, rounds // 8) if bench.quick else rounds)):
        first = number % len(contenders)
        for contender in contenders[first:] + contenders[:first]:
            timings = contender(number)
            if number:
                kept[contender].append(timings)
    return [kept[contender] for contender in contenders]


def _calls(capability, kind, size, count, number):
    return [[capability, inputs.source(capability, kind, size, (number, n))] for n in range(count)]


def _on(library, calls):
    return lambda number: library.time(calls(number))


def _bodies(previewer, calls):
    """Exactly what we send, so that a peer with no rubric of its own can send the same."""
    return [body for (body,), _ in previewer.results(calls)]


def cpu(bench):
    config = enabling("evidence_triage", "context_ranking", "judge")
    run, previewer = (Library(bench, OURS, maker, config) for maker in ("run", "preview"))
    sdk = Library(bench, "typesafe-sdk", "sdk")

    def compare(work, capability, kind, size, rounds, target=None):
        calls = cache(partial(_calls, capability, kind, size, 50))

        def same(number):
            bodies = map(json.loads, _bodies(previewer, calls(number)))
            return [[body["state"], body["questions"]] for body in bodies]

        timings = race(bench, rounds, _on(run, calls), _on(sdk, same))
        return line(f"Warm `run`, client CPU, {work}", "typesafe-sdk", *timings, target, "cpu")

    for label, capability, size in _SIZES:
        yield compare(f"{label} of prose", capability, "prose", size, 24, at_most(0.5))
    for label, capability, size in _SIZES:
        yield compare(f"{label} of prose, own questions (`judge`)", "judge", "prose", size, 12)
        for kind in ("code", "logs"):
            target = at_most(1) if size > 1000 else None
            yield compare(f"{label} of {kind}", capability, kind, size, 12, target)


def wall(bench):
    run = Library(bench, OURS, "run", _ANVILS)
    advise = Library(bench, "anvil-state", "advise", _ANVILS)
    for label, capability, size in _SIZES:
        calls = partial(_calls, capability, "prose", size)
        timings = race(bench, 12, _on(run, partial(calls, 30)), _on(advise, partial(calls, 1)))
        yield line(f"Warm `run`, wall time, {label}", "Anvil's `advise`", *timings, faster(300))


def latency(bench):
    bench.behave(**LATENCY)
    run, previewer = (Library(bench, OURS, maker, _ANVILS) for maker in ("run", "preview"))
    bare = Library(bench, OURS, "bare")

    def same(calls, number):
        return [[body] for body in _bodies(previewer, calls(number))]

    for label, capability, size in _SIZES:
        calls = partial(_calls, capability, "prose", size, 3)
        timings = race(bench, 16, _on(run, calls), _on(bare, partial(same, calls)))
        work = f"Warm `run`, simulated latency, {label}"
        yield line(work, "a bare kept TLS socket", *timings, at_most(1.02))


def _process(bench, home, argv, stdin=lambda _: "", **checks):
    return lambda number: [bench.process(home, argv, stdin(number), **checks)]


def _envelope(number, enabled=True):
    given = inputs.source("evidence_triage", "prose", 1000, number)
    return inputs.envelope("evidence_triage", given, enabled=enabled)


def bridge(bench):
    contenders = [
        _process(
            bench, bench.home(), [*start, "bridge", "--json"], _envelope, accept=used, requests=1
        )
        for start in ([bench.ours], [bench.program("anvil-state", "anvil"), "jev"])
    ]
    timings, peer = race(bench, 16, *contenders), "`anvil jev bridge`"
    yield line("`bridge`, whole process", peer, *timings, faster(6))
    yield line("`bridge`, peak memory", peer, *timings, at_most(0.5), "peak")


def audit(bench):
    bench.behave(**LATENCY)
    anvil, theirs = bench.program("anvil-state", "anvil"), bench.home()
    bench.process(theirs, [anvil, "init"])
    bench.process(theirs, [anvil, "jev", "enable", "evidence_triage", "--allow-api"])

    def audit_in(home, start, number):
        path = home.save("items.json", inputs.audit_items(16, 1000, number))
        argv = [*start, "audit", "--input", path, "--allow-export", "--json"]
        return [bench.process(home, argv, accept=all_used, requests=16)]

    ours = partial(audit_in, bench.home(others=["evidence_triage"]), [bench.ours])
    timings = race(bench, 5, ours, partial(audit_in, theirs, [anvil, "jev"]))
    yield line("16-item `audit`, simulated latency", "`anvil jev audit`", *timings, faster(25))


def _hook(bench, home, argv, accept=silent, requests=1):
    event = partial(inputs.command_event, home)
    return _process(bench, home, argv, event, accept=accept, requests=requests)


def _autoguard(bench):
    python = bench.program("agent-autoguard", "python")
    return _hook(bench, bench.home(), [python, "-m", "autoguard", "hook"])


class _Guarded:
    """A contender: `count` guarded calls a round. With `cached`, each has been made before."""

    def __init__(self, bench, count, *, cached=False):
        self._bench, self._count, self._cached, self._made = bench, count, cached, 0
        self._home = bench.home("tool_guard", cache=cached)
        self._server = McpServer(bench, self._home)

    def __call__(self, number):
        first = 0 if self._cached else number * self._count
        events = [inputs.command_event(self._home, first + n) for n in range(self._count)]
        requests = 0 if self._cached and number else 1
        self._made += self._count
        with self._server.patiently():
            return [self._server.hook(event, requests) for event in events]

    def confirm_history(self):
        """A server that is off is silent too. The history shows that each call had Jev's answer."""

        def holds_all(ended):
            return ended.out.count('"validated"') == self._made

        argv = [self._bench.ours, "history", "--json", "-n", self._made + 1]
        self._bench.process(self._home, argv, accept=holds_all)


def resident(bench):
    ours = _Guarded(bench, 12)
    timings = race(bench, 24, ours, _autoguard(bench))
    ours.confirm_history()
    yield line("Guarded call, resident server, cache off", AUTOGUARD, *timings, faster(30))


def resident_latency(bench):
    bench.behave(**LATENCY)
    asking, remembering = _Guarded(bench, 2), _Guarded(bench, 12, cached=True)
    missed, hit, peer = race(bench, 16, asking, remembering, _autoguard(bench))
    asking.confirm_history()
    remembering.confirm_history()
    work = "Guarded call, resident server, simulated latency"
    yield line(f"{work}, cache off", AUTOGUARD, missed, peer, faster(2))
    yield line(f"{work}, cache hit", AUTOGUARD, hit, peer, faster(50))


def hook(bench):
    def allowed(ended):
        return '"permissionDecision": "allow"' in ended.out

    # The cache is on, as it is by default, and misses: each round has a new command.
    ours = _hook(bench, bench.home("tool_guard"), [bench.ours, "hook", "claude-code"])
    peer = _hook(bench, bench.home(), [bench.program("cmd-guard", "agent-guard"), "hook"], allowed)
    ours, peer, autoguard = race(bench, 24, ours, peer, _autoguard(bench))
    yield line("`hook`, whole process", "cmd-guard hook", ours, peer, faster(2))
    yield line("`hook`, whole process", AUTOGUARD, ours, autoguard)


def off(bench):
    def disabled(ended):
        return ended.data.get("status") == "disabled"

    # Switched off, which leaves a settings file to read, and so costs more than never enabled.
    home = bench.home("tool_guard", enabled=False)
    imports = "import msgspec, returns.result, tomllib, argparse"
    envelope = partial(_envelope, enabled=False)
    bridged, hooked, floor = race(
        bench,
        40,
        _process(bench, home, [bench.ours, "bridge", "--json"], envelope, accept=disabled),
        _hook(bench, home, [bench.ours, "hook", "claude-code"], requests=0),
        _process(bench, home, [bench.program(OURS, "python"), "-c", imports]),
    )
    for name, ours in (("bridge", bridged), ("hook", hooked)):
        work = f"`{name}` with Jev off, whole process"
        yield line(work, "importing four libraries", ours, floor, at_most(1.25))


def first_answer(bench):
    def program(package, text, home):
        argv = [bench.program(package, "python"), "-c", text]
        return _process(bench, home, argv, accept=lambda ended: ended.out == "yes\n", requests=1)

    ours = program(OURS, _OUR_PROGRAM, bench.home(others=["judge"]))
    timings = race(bench, 24, ours, program("typesafe-sdk", _SDK_PROGRAM, bench.home()))
    yield line("A program that imports, asks once and exits", "typesafe-sdk", *timings)


CLIENT_ROWS = {
    "cpu": cpu,
    "wall": wall,
    "latency": latency,
    "bridge": bridge,
    "audit": audit,
    "resident": resident,
    "resident-latency": resident_latency,
    "hook": hook,
    "off": off,
    "first-answer": first_answer,
}
