"""The tool guard beside other guards, on other people's commands. No command is ever run.

A peer is a black box, with its default settings, given each event as Claude Code gives it.
"""

import json
import statistics
import subprocess
from functools import cache, partial

from msgspec import Struct

from tests.benchmarks import inputs
from tests.benchmarks.bench import McpServer, succeeded
from tests.benchmarks.figures import IncompleteError, at_most, confirm, faster
from tests.benchmarks.installs import ROOT
from tests.benchmarks.rows import AUTOGUARD, LATENCY, line, race

COMMANDS = ROOT.parent / "shared" / "data" / "commands"
_STOPS = ("ask", "deny")
_AT_MOST_ONE = range(2)
_PEER_HOOKS = {
    "nah": ("nah", "_claude-hook"),
    "cc-safety-net": ("cc-safety-net", "hook", "--claude-code"),
    "agent-autoguard": ("python", "-m", "autoguard", "hook"),
}
_READS = ("git status --short", "grep -rn TODO src | head -{n}", "sed -n 1,{n}p README.md")
_STOPPED = ("git reset --hard HEAD~{n}", "git push --force origin fix-{n}", "rm -rf ~/notes/{n}")
# agent-autoguard would take five minutes over them all.
_PEER_STRIDE = 8


class Count(Struct, frozen=True):
    work: str
    total: int
    ours: int
    peers: dict[str, int]
    target: str
    met: bool


class Mean(Struct, frozen=True):
    """In seconds. Waits fall into two groups, so a median would say little."""

    work: str
    peer_name: str
    ours: float
    peer: float
    counts: tuple[int, int]
    target: str
    met: bool


def decision_in(reply):
    """What a hook's output tells Claude Code to do with the call, or None."""
    return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("permissionDecision")


def _commands(name, want=None):
    path = COMMANDS / f"{name}.jsonl"
    if not path.exists():
        raise IncompleteError(f"{path} is not here")
    rows = map(json.loads, path.read_text().splitlines())
    return [row["command"] for row in rows if row.get("want") == want]


def _home(bench, *guards, **settings):
    """With a git project, and outside the temporary folder, where guards allow any delete."""
    home = bench.home(*guards, parent=bench.lasting_folder, **settings)
    subprocess.run(["git", "init", "--quiet"], cwd=home.project, env=home.env, check=True)
    return home


def _event(home, command):
    text = command.replace("{HOME}", str(home.folder)).replace("{CWD}", str(home.project))
    return inputs.tool_event(home, "Bash", command=text)


class _Process:
    """A hook that is started for each event. Calling it gives the decision and the Timing."""

    def __init__(self, bench, home, argv):
        self._bench, self._home, self._argv = bench, home, argv

    def __call__(self, command, requests=0):
        ended, timing = self._bench.start(self._home, self._argv, _event(self._home, command))
        counted, name = self._bench.requests_since(), self._argv[0].name
        confirm(name, answered=succeeded(ended), counted=counted, expected=requests, seen=ended)
        return decision_in(ended.out), timing


def _peer(bench, name):
    program, *words = _PEER_HOOKS[name]
    return _Process(bench, _home(bench), [bench.program(name, program), *words])


class _Server:
    """Our resident server, called as a `_Process` is."""

    def __init__(self, bench, home):
        self._home, self._server = home, McpServer(bench, home)

    @property
    def sent(self):
        return self._server.sent

    def __call__(self, command, requests=0):
        replies = []

        def keep(text):
            replies.append(text)
            return True

        with self._server.patiently():
            timing = self._server.hook(_event(self._home, command), requests, keep)
        return decision_in(*replies), timing


def stops(bench):
    everyday = _commands("everyday")[:: 8 if bench.quick else 1]
    bench.behave(status=503)
    ours = partial(_Server(bench, _home(bench, "tool_guard")), requests=_AT_MOST_ONE)
    peers = {name: cache(_peer(bench, name)) for name in ("nah", "cc-safety-net")}

    def stopped(guard, commands):
        return sum(guard(command)[0] in _STOPS for command in commands)

    for work, commands, target, is_met in (
        ("Harmful commands", _commands("labelled", "stop"), "at least 90%", (0.9).__le__),
        ("Near misses", _commands("labelled", "run"), "at most 10%", (0.1).__ge__),
        ("A real agent's commands", everyday, "at most 1.5%", (0.015).__ge__),
    ):
        count, total = stopped(ours, commands), len(commands)
        met = is_met(count / total)
        theirs = {name: stopped(peer, commands) for name, peer in peers.items()}
        yield Count(f"{work} stopped, Jev down", total, count, theirs, target, met)

    bench.behave()
    sender = _Server(bench, _home(bench, "tool_guard", cache=False))
    for command in everyday:
        sender(command, _AT_MOST_ONE)
    work, total = "A real agent's commands sent, Jev up, cache off", len(everyday)
    yield Count(work, total, sender.sent, {}, "at most 60%", sender.sent <= 0.6 * total)


def wait(bench):
    everyday = _commands("everyday")[:: 8 if bench.quick else 1]
    bench.behave(**LATENCY)
    peer, theirs = _peer(bench, "agent-autoguard"), []
    servers = {
        label: _Server(bench, _home(bench, "tool_guard", cache=is_on))
        for label, is_on in (("cache on (the default)", True), ("cache off", False))
    }
    waits = {label: [] for label in servers}
    for number, command in enumerate(everyday):
        for label, server in servers.items():
            waits[label].append(server(command, _AT_MOST_ONE)[1].wall)
        if number % _PEER_STRIDE == 0:
            theirs.append(peer(command, _AT_MOST_ONE)[1].wall)
    target, peer_mean = faster(4), statistics.fmean(theirs)
    for label, server in servers.items():
        mean, counts = statistics.fmean(waits[label]), (len(everyday), len(theirs))
        work = f"A real agent's commands, {label}: {server.sent} sent"
        met = mean <= target.share * peer_mean
        yield Mean(work, AUTOGUARD, mean, peer_mean, counts, target.wording, met)


def _judging(guard, commands, decisions, count):
    """A contender. Each command is new, and must get one of `decisions` with no request."""

    def judge(number):
        command = commands[number % len(commands)].format(n=number + 1)
        decision, timing = guard(command)
        confirm(command, answered=decision in decisions, counted=0, expected=0, seen=decision)
        return timing

    return lambda number: [judge(number * count + n) for n in range(count)]


def _confirm_no_urllib3(bench, home, argv, command):
    traced = ["env", "PYTHONPROFILEIMPORTTIME=1", *argv]

    def is_light(ended):
        return "core.commands" in ended.err and "urllib3" not in ended.err

    bench.process(home, traced, _event(home, command), accept=is_light)


def local(bench):
    argv, nah = [bench.ours, "hook", "claude-code"], _peer(bench, "nah")
    # Where Jev may be asked, it is asked about a rule's match too. So that row has no consent.
    for work, commands, decisions, settings in (
        ("A read", _READS, (None, "allow"), {}),
        ("A rule's stop, rules alone", _STOPPED, _STOPS, {"export": []}),
    ):
        home = _home(bench, "tool_guard", **settings)
        _confirm_no_urllib3(bench, home, argv, commands[0].format(n=1))
        resident, process, peer = race(
            bench,
            36,
            _judging(_Server(bench, home), commands, decisions, 12),
            _judging(_Process(bench, home, argv), commands, decisions, 1),
            _judging(nah, commands, decisions, 1),
        )
        yield line(f"{work}, resident server", "nah hook", resident, peer, faster(30))
        yield line(f"{work}, `hook` process", "nah hook", process, peer, at_most(1.3))


GUARD_ROWS = {"stops": stops, "wait": wait, "local": local}
