"""Ways to time a process, a library and a resident server. Each confirms the call that it timed.

All of this runs inside the sealed namespace, so that entering it is no part of any figure.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import tomlkit
from msgspec import Struct

from core.install.names import HOOK_TOOL
from tests.benchmarks.caller import DONE
from tests.benchmarks.figures import IncompleteError, Timing, confirm
from tests.benchmarks.installs import OURS
from tests.support.environments import CACHE
from tests.support.guarding import CALM
from tests.support.hook_tables import HOOKS
from tests.support.sealed import Controls

_HERE = Path(__file__).parent
_PATIENCE_SECONDS = 120


class Ended(Struct, frozen=True):
    code: int
    out: str
    err: str

    @property
    def data(self):
        """The `data` of a `--json` envelope, or nothing."""
        try:
            return json.loads(self.out).get("data") or {}
        except ValueError:
            return {}


def succeeded(ended):
    return ended.code == 0


def silent(ended):
    """A hook with no objection. Every hook here prints something when its request fails."""
    return ended == Ended(0, "", "")


def used(ended):
    return ended.data.get("used") is True


def all_used(ended):
    items = ended.data.get("items")
    return bool(items) and all(item["annotation"]["used"] for item in items)


def enabling(*names, **settings):
    return {"llm_allow_api": True, "jev": {"enabled": True, "capabilities": names, **settings}}


class Home:
    """A new user, with a project folder. `guards` get standing consent, and `others` do not."""

    def __init__(self, parent, guards=(), others=(), **settings):
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.project = self.folder / "project"
        self.project.mkdir()
        self.env = {**os.environ, "HOME": str(self.folder), "CLAUDE_PROJECT_DIR": str(self.project)}
        if guards or others:
            path = self.folder / ".config" / "anvil-jev" / "config.toml"
            path.parent.mkdir(parents=True)
            settings = {"export": guards} | settings
            path.write_text(tomlkit.dumps(enabling(*guards, *others, **settings)))
            path.chmod(0o600)

    def save(self, name, content):
        path = self.project / name
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_text(text, encoding="utf-8")
        return path


class Bench(ExitStack):
    """A context manager, which ends every process and removes every file that was made on it."""

    def __init__(self, environments, *, quick):
        super().__init__()
        self.environments, self.quick = environments, quick
        self.ours = self.program(OURS, "anvil-jev")
        self._standin = Controls()
        self._log = self._standin.folder / "requests.jsonl"
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._stopwatch = Piped(self, [sys.executable, "-IS", _HERE / "stopwatch.py"], self.home())
        self.behave()

    def program(self, package, name):
        return Path(self.environments[package], "bin", name)

    @cached_property
    def lasting_folder(self):
        """One that is not in the system's temporary folder, unless the checkout is."""
        return Path(self.enter_context(tempfile.TemporaryDirectory(dir=CACHE.resolve())))

    def home(self, *guards, others=(), parent=None, **settings):
        return Home(parent or self._folder, guards, others, **settings)

    def behave(self, **behaviour):
        self._standin.behave(answers=CALM, **behaviour)

    def requests_since(self):
        """How many came since the last time of asking. Each is logged before it is answered."""
        count = self._log.read_bytes().count(b"\n")
        self._log.write_bytes(b"")
        return count

    def start(self, home, argv, stdin="", terminal=None, patience=_PATIENCE_SECONDS):
        """Run a process to its end. `stdin` is text, a value to send as JSON, or a Path."""
        source = stdin if isinstance(stdin, Path) else home.save(".stdin", stdin)
        out, err = home.save(".stdout", ""), home.save(".stderr", "")
        order = {
            "argv": [str(word) for word in argv],
            "env": home.env,
            "cwd": str(home.project),
            "streams": [str(terminal or source), str(terminal or out), str(err)],
            "patience": patience,
        }
        self.requests_since()
        self._stopwatch.write(order)
        done = self._stopwatch.read()
        ended = Ended(done["code"], *(each.read_text("utf-8", "replace") for each in (out, err)))
        return ended, Timing(*done["timing"])

    def process(self, home, argv, stdin="", *, accept=succeeded, requests=0, **options):
        ended, timing = self.start(home, argv, stdin, **options)
        name = " ".join([Path(argv[0]).name, *map(str, argv[1:3])])
        counted = self.requests_since()
        confirm(name, answered=accept(ended), counted=counted, expected=requests, seen=ended)
        return timing


class Piped:
    """A process that lives as long as the bench, and speaks in lines of JSON."""

    def __init__(self, bench, argv, home):
        self.bench = bench
        self._process = subprocess.Popen(
            argv, cwd=home.project, env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        bench.enter_context(self._process)
        bench.callback(self._process.kill)

    def write(self, message):
        self._write(_line(message))

    def read(self):
        return json.loads(self._read())

    def _write(self, line):
        self._process.stdin.write(line)
        self._process.stdin.flush()

    def _read(self):
        if line := self._process.stdout.readline():
            return line
        raise IncompleteError(f"{Path(self._process.args[0]).name} ended without answering")

    @contextmanager
    def patiently(self):
        watchdog = threading.Timer(_PATIENCE_SECONDS, self._process.kill)
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()


def _line(message):
    return json.dumps(message, ensure_ascii=False).encode() + b"\n"


class Library(Piped):
    """One of caller.py's makers, warm in a process of its own."""

    def __init__(self, bench, package, maker, config=None):
        script = [bench.program(package, "python"), "-I", _HERE / "caller.py"]
        super().__init__(bench, [*script, maker, json.dumps(config)], bench.home())
        self._name = f"{maker} in {package}"

    def results(self, calls, *, traced=False):
        with self.patiently():
            self.write({"calls": calls, "traced": traced})
            return self.read()

    def time(self, calls, *, requests=None, accept=DONE.__eq__, traced=False):
        """A Timing for each list of arguments. By default each must make one request."""
        self.bench.requests_since()
        results = self.results(calls, traced=traced)
        wrong = [ending for ending, _ in results if accept(ending) is not True]
        expected = len(calls) if requests is None else requests
        counted = self.bench.requests_since()
        confirm(self._name, answered=not wrong, counted=counted, expected=expected, seen=wrong)
        return [Timing(*timing) for _, timing in results]


class Resident(Piped):
    """One of our servers, timed from the host's side of the pipe."""

    sent = 0

    def exchange(self, message, *, is_reply, accept, requests):
        line = _line(message)
        # Linux numbers the CPU clock of another process like this.
        clock = (~self._process.pid << 3) | 2
        # Its peak memory starts again from what it holds now.
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")
        self.bench.requests_since()
        cpu, wall = time.clock_gettime(clock), time.perf_counter()
        self._write(line)
        while not is_reply(reply := self.read()):
            pass
        wall, cpu = time.perf_counter() - wall, time.clock_gettime(clock) - cpu
        counted = self.bench.requests_since()
        self.sent += counted
        confirm("server", answered=accept(reply), counted=counted, expected=requests, seen=reply)
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return Timing(wall, cpu, int(status.partition("VmHWM:")[2].split()[0]) * 1024)


class McpServer(Resident):
    """`anvil-jev mcp`, spoken to as a host does. `hook` is for Claude Code's events."""

    def __init__(self, bench, home, host="claude-code"):
        super().__init__(bench, [bench.ours, "mcp", "--host", host], home)
        self._id = 0
        client = {"name": "benchmark", "version": "1"}
        greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        with self.patiently():
            self._ask("initialize", greeting)
            self.write({"jsonrpc": "2.0", "method": "notifications/initialized"})
            self._ask("tools/list", {})

    def _ask(self, method, params, accept=bool, requests=0):
        self._id += 1
        return self.exchange(
            {"jsonrpc": "2.0", "id": self._id, "method": method, "params": params},
            is_reply=lambda reply: reply.get("id") == self._id,
            accept=lambda reply: "result" in reply and accept(reply["result"]),
            requests=requests,
        )

    def call(self, tool, arguments, accept, requests):
        def is_right(result):
            text = "".join(block["text"] for block in result["content"])
            return not result.get("isError") and accept(text)

        return self._ask("tools/call", {"name": tool, "arguments": arguments}, is_right, requests)

    def hook(self, event, requests=1, accept=lambda text: text == ""):
        """The host fills the installed template, which turns each field into text."""
        wiring = next(
            each for each in HOOKS["claude-code"] if each.event == event["hook_event_name"]
        )
        values = {name: event.get(name, "") for name in wiring.input}
        fields = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in values.items()
        }
        return self.call(HOOK_TOOL, fields, accept, requests)


class ZotExtension(Resident):
    def __init__(self, bench, home):
        super().__init__(bench, [bench.ours, "zot"], home)
        with self.patiently():
            self.read()
            self.write({"type": "hello_ack", "cwd": str(home.project), "capabilities": []})
            while self.read()["type"] != "ready":
                pass

    def intercept(self, requests, **fields):
        # A failure to judge comes first, as a note.
        return self.exchange(
            {"type": "event_intercept", "id": "1", **fields},
            is_reply=lambda frame: frame["type"] in ("event_intercept_response", "notify"),
            accept=lambda frame: frame["type"] != "notify" and not frame.get("block"),
            requests=requests,
        )
