"""Every library call, command and agent interface, on small and large inputs."""

import itertools
import string
from functools import partial

from core.catalog import CATALOG, GUARDS
from core.hosts import judge_tool
from tests.benchmarks import inputs
from tests.benchmarks.bench import (
    Library,
    McpServer,
    ZotExtension,
    all_used,
    enabling,
    silent,
    used,
)
from tests.benchmarks.figures import SEVERAL, Timing
from tests.benchmarks.growth import growth, single
from tests.benchmarks.installs import OURS
from tests.benchmarks.plugin import Plugin
from tests.support.captured_events import captured

_ONE_TEXT = (100, 600, 4000)
_ONE_REQUEST = (1000, 4000, 20_000)
_IN_PARTS = (4000, 40_000, 400_000)
_SIZES = {
    **dict.fromkeys(CATALOG, _ONE_REQUEST),
    **dict.fromkeys(GUARDS, _IN_PARTS),
    **dict.fromkeys(("evidence_triage", "incident_triage"), _ONE_TEXT),
    **dict.fromkeys(("proof_contracts", "voice_intent"), _ONE_TEXT),
    "tool_guard": _ONE_REQUEST,
}
_QUESTIONS = [name for name in CATALOG if name not in GUARDS]


def called(library, arguments, size, **checks):
    calls = [arguments(size)]
    (traced,) = library.time(calls, traced=True, **checks)
    (timed,) = library.time(calls, **checks)
    return Timing(timed.wall, timed.cpu, traced.peak)


def _named(name, kind, size):
    return [name, inputs.source(name, kind, size)]


def _write(kind, size):
    call = {"tool": "write", "cwd": "/srv/shop", "path": "notes.txt"}
    return ["tool_guard", {**call, "content": inputs.text(kind, size)}]


def _run_of(character, size):
    return ["reply_review", {"text": f"Here: {character * size}"}]


def library(bench):
    config, home = enabling(*CATALOG, cache=False), bench.home(others=["judge"])
    makers = ("run", "run_async", "check", "check_async", "preview", "audit", "verify", "latest")
    callers = {maker: Library(bench, OURS, maker, config) for maker in makers}

    def swept(work, maker, sizes, arguments, unit="B", **checks):
        measure = partial(called, callers[maker], arguments, **{"requests": SEVERAL, **checks})
        return growth(bench, work, sizes, measure, unit=unit)

    for name, kind in itertools.product(CATALOG, inputs.KINDS):
        maker = "check" if name in GUARDS else "run"
        yield swept(f"`{maker}` {name}, {kind}", maker, _SIZES[name], partial(_named, name, kind))
    for kind in inputs.KINDS:
        yield swept(
            f"`check` tool_guard, writing {kind}", "check", _IN_PARTS, partial(_write, kind)
        )

    for character in "0\n\t" + string.punctuation:
        # Half the usual sizes, since JSON doubles some of these.
        sizes, work = (2000, 20_000, 200_000), f"`preview`, a run of U+{ord(character):04X}"
        yield swept(work, "preview", sizes, partial(_run_of, character), requests=0, accept=bool)

    def saved(size):
        given = inputs.source("judge", "prose", size)
        argv = [bench.ours, "evaluate", "judge", "--input", "-", "--allow-export", "--json"]
        return [bench.start(home, argv, given)[0].data, given]

    def utterance(size):
        return [inputs.source("voice_intent", "prose", size)]

    page = partial(_named, "injection_screen", "prose")
    yield swept("`run_async`", "run_async", _ONE_REQUEST, partial(_named, "judge", "prose"))
    yield swept("`check_async`", "check_async", _IN_PARTS, page)
    yield swept("`preview`", "preview", _IN_PARTS, page, requests=0, accept=bool)
    yield swept("`audit`", "audit", (1, 4, 16), lambda n: [inputs.audit_items(n, 4000)], "items")
    yield swept("`verify`", "verify", _ONE_REQUEST, saved, requests=0)
    yield swept("`LatestAdvisor`", "latest", _ONE_TEXT, utterance)


def commands(bench):
    home = bench.home(*GUARDS, others=_QUESTIONS, cache=False)

    def run(*words, stdin="", **checks):
        return bench.process(home, [bench.ours, *words], stdin, **checks)

    def send(*words, **checks):
        return run(*words, "--allow-export", **{"requests": SEVERAL, **checks})

    def given(name, size):
        return "--input", home.save("input.json", inputs.source(name, "prose", size))

    def evaluate(size):
        return send("evaluate", "judge", *given("judge", size), "--json", accept=used)

    def verify(size):
        argv = [bench.ours, "evaluate", "judge", *given("judge", size), "--allow-export", "--json"]
        saved = home.save("saved.json", bench.start(home, argv)[0].out)
        return run("verify", "--annotation", saved, *given("judge", size))

    def bridge(size):
        envelope = inputs.envelope("prd_review", inputs.source("prd_review", "prose", size))
        return run("bridge", "--json", stdin=envelope, accept=used, requests=1)

    def check(size):
        def judged(ended):
            return ended.data.get("basis") == "jev"

        return send("check", "reply_review", *given("reply_review", size), "--json", accept=judged)

    def preview(size):
        return run("preview", "reply_review", *given("reply_review", size))

    def audit(count):
        path = home.save("items.json", inputs.audit_items(count, 4000))
        return send("audit", "--input", path, "--json", accept=all_used, requests=count)

    def assess(size):
        path = home.save("prd.md", inputs.prd(size))
        return send("assess", "--file", path, "--json", accept=all_used)

    def assess_shown(size):
        return send("assess", "--file", home.save("prd.md", inputs.prd(size)))

    def explain(size):
        return run("explain", inputs.script(size))

    documents = (10_000, 100_000, 1_000_000)
    yield growth(bench, "`evaluate --json`", _ONE_REQUEST, evaluate)
    yield growth(bench, "`verify`", _ONE_REQUEST, verify)
    yield growth(bench, "`bridge --json`", _ONE_REQUEST, bridge)
    yield growth(bench, "`check --json`", _IN_PARTS, check)
    yield growth(bench, "`preview`", _IN_PARTS, preview)
    yield growth(bench, "`explain`", (100, 2000, 20_000), explain)
    yield growth(bench, "`audit --json`", (1, 4, 16), audit, unit="items")
    yield growth(bench, "`assess --json`", documents, assess)
    yield growth(bench, "`assess`", documents, assess_shown)

    def finished(ended):
        """Exit 3 is a finding, such as that the stand-in's answers miss the labels."""
        return ended.code in (0, 3)

    for words, requests in (
        ("--version", 0),
        ("--help", 0),
        ("demo", 0),
        ("status", 0),
        ("doctor", 0),
        ("doctor --live --allow-export", SEVERAL),
        ("qualify run tool_guard --split tuning --out record.json --allow-export", SEVERAL),
        ("qualify report record.json --html report.html", 0),
        ("set tool_guard.level strict", 0),
        ("disable judge", 0),
        ("enable judge", 0),
    ):

        def once(words=words, requests=requests):
            if "--out" in words:
                (home.project / "record.json").unlink(missing_ok=True)
            return run(*words.split(), accept=finished, requests=requests)

        yield single(bench, f"`{words}`", once)


def _events(home):
    """For each guard, the event that brings it a text."""
    path, url = str(home.project / "notes.md"), "https://example.com/notes"
    fetched = {"bytes": 1, "code": 200, "codeText": "OK", "durationMs": 1, "url": url}
    return {
        "tool_guard and prose_check": lambda text: inputs.tool_event(
            home, "Write", file_path=path, content=text
        ),
        "injection_screen": lambda text: inputs.event(
            home,
            "PostToolUse",
            tool_name="WebFetch",
            tool_input={"url": url},
            tool_response={**fetched, "result": text},
        ),
        "reply_review": lambda text: inputs.event(
            home, "MessageDisplay", message_id="m", index=0, final=True, delta=text
        ),
    }


def agents(bench):
    home = bench.home(*GUARDS, "judge", cache=False)
    server, zot = McpServer(bench, home), ZotExtension(bench, home)

    def hook(event):
        argv = [bench.ours, "hook", "claude-code"]
        return bench.process(home, argv, event, accept=silent, requests=SEVERAL)

    def served(event):
        with server.patiently():
            return server.hook(event, SEVERAL)

    def with_prose(send, event, size):
        return send(event(inputs.text("prose", size)))

    def judge(size):
        with server.patiently():
            return server.call(judge_tool.NAME, inputs.source("judge", "prose", size), bool, 1)

    def intercept(fields):
        with zot.patiently():
            return zot.intercept(SEVERAL, **fields)

    def zot_write(text):
        arguments = {"path": "notes.md", "content": text}
        return {"event": "tool_call", "tool_name": "write", "tool_args": arguments}

    def pi_write(text):
        arguments = {"path": "notes.md", "content": text}
        return captured("pi", "PreToolUse-write", tool_input=arguments, cwd=str(home.project))

    def stop(one_turn, size):
        home.save("transcript.jsonl", inputs.transcript(size, one_turn=one_turn))
        return hook(inputs.event(home, "Stop", last_assistant_message="The export is fixed."))

    yield growth(bench, "`mcp`, the judge tool", _ONE_REQUEST, judge)
    for guards, event in _events(home).items():
        for name, send in (("hook", hook), ("mcp", served)):
            yield growth(bench, f"`{name}`, {guards}", _IN_PARTS, partial(with_prose, send, event))
    yield growth(bench, "`zot`, a write", _IN_PARTS, partial(with_prose, intercept, zot_write))
    to_plugin = partial(Plugin(bench, home, "pi").send, requests=SEVERAL)
    yield growth(bench, "`plugin`, a write", _IN_PARTS, partial(with_prose, to_plugin, pi_write))
    sizes = (500_000, 5_000_000, 50_000_000)
    yield growth(bench, "`hook`, Stop, a long session", sizes, partial(stop, False), flat=True)
    # A turn that starts before the transcript's last 32 MiB is not judged.
    sizes = (300_000, 3_000_000, 30_000_000)
    yield growth(bench, "`hook`, Stop, one long turn", sizes, partial(stop, True))
