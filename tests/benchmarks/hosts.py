"""How long each host waits for each of its events, through the interface that it really calls.

The events are those that the real hosts sent, with the same work put in each. No command is run.
"""

import json
from functools import partial

from msgspec import Struct

from core.catalog import GUARDS
from core.hosts import HOSTS, host_named
from core.install.launch import Launch
from core.install.names import HOOK_TOOL
from tests.benchmarks import inputs
from tests.benchmarks.bench import McpServer, ZotExtension
from tests.benchmarks.figures import SEVERAL, Summary, summarise
from tests.benchmarks.installs import OURS
from tests.benchmarks.plugin import Plugin
from tests.support.captured_events import captured, folder_of
from tests.support.hooking import templated

START, READ, COMMAND, STOPPED, WRITE, OUTPUT, REPLY, END = EVENTS = (
    "Session start",
    "A command that only reads",
    "A command sent to Jev",
    "A rule's stop",
    "Writing 2 KB of prose",
    "4 KB of output",
    "A reply",
    "The turn's end",
)
_COMMANDS = {READ: "git status --short", COMMAND: "npm run build", STOPPED: "git reset --hard"}
_UNSENT = (START, READ)
_PROSE, _LOG, _REPLY = inputs.text("prose", 2000), inputs.text("logs", 4000), "The export is fixed."
_ROUNDS, _QUICK_ROUNDS = 15, 2


class HostTimes(Struct, frozen=True):
    host: str
    interface: str
    # By event.
    waits: dict[str, Summary]


def _events(host, start, shell, write, output, *, reply=None, end):
    """Each is a captured event's name, and what to change in it."""
    named = {name: (shell, {"tool_input": {"command": text}}) for name, text in _COMMANDS.items()}
    named |= {
        START: (start, {}),
        WRITE: (write[0], {"tool_input": write[1]}),
        OUTPUT: output,
        REPLY: reply,
        END: (end[0], {"transcript_path": str(folder_of(host) / end[1])} if end[1] else {}),
    }
    return {name: captured(host, it[0], **it[1]) for name, it in named.items() if it}


def _plugin_events(host, path_key, response):
    return _events(
        host,
        "SessionStart",
        "PreToolUse-bash",
        ("PreToolUse-write", {path_key: "notes.md", "content": _PROSE}),
        ("PostToolUse-bash", {"tool_response": response}),
        reply=("AgentReply", {"text": _REPLY}),
        end=("Stop", None),
    )


def _samples():
    added = "".join(f"+{line}\n" for line in _PROSE.splitlines())
    patch = f"*** Begin Patch\n*** Add File: notes.md\n{added}*** End Patch\n"
    whole = {"file_path": "notes.md", "content": _PROSE}
    return {
        "claude-code": _events(
            "claude-code",
            "tools-00",
            "tools-02",
            ("tools-08", whole),
            ("tools-03", {"tool_response": {"stdout": _LOG, "stderr": ""}}),
            reply=("tools-39", {"delta": _REPLY}),
            end=("stop-00", "transcript-stop.jsonl"),
        ),
        "codex": _events(
            "codex",
            "tools-00",
            "tools-02",
            ("tools-06", {"command": patch}),
            ("tools-03", {"tool_response": _LOG}),
            end=("stop-00", "transcript-stop.jsonl"),
        ),
        "copilot": _events(
            "copilot",
            "00",
            "01",
            ("04", {"path": "notes.md", "file_text": _PROSE}),
            ("02", {"tool_result": {"text_result_for_llm": _LOG}}),
            end=("27", "transcript.jsonl"),
        ),
        "gemini": _events(
            "gemini",
            "00",
            "01",
            ("04", whole),
            ("02", {"tool_response": {"llmContent": _LOG}}),
            end=("27", "transcript.jsonl"),
        ),
        "opencode": _plugin_events("opencode", "filePath", _LOG),
        "pi": _plugin_events("pi", "path", {"content": [{"type": "text", "text": _LOG}]}),
    }


def _is_expected(name, reply):
    """Only the stop has anything to say. A guard that failed would say so."""
    return "git.reset-hard" in reply if name == STOPPED else "jev" not in reply.lower()


def _requests(name):
    return 0 if name in _UNSENT else SEVERAL


def _process(bench, home, host):
    command = Launch(str(bench.program(OURS, "python"))).hook_command(host)

    def send(name, event):
        def accept(ended):
            return (ended.code, ended.err) == (0, "") and _is_expected(name, ended.out)

        argv = ["bash", "-c", command]
        return bench.process(home, argv, event, accept=accept, requests=_requests(name))

    return send


def _server(bench, home, host):
    server, at_start = McpServer(bench, home, host), _process(bench, home, host)

    def send(name, event):
        if name == START:
            return at_start(name, event)
        with server.patiently():
            accept = partial(_is_expected, name)
            return server.call(HOOK_TOOL, templated(host, event), accept, _requests(name))

    return send


def _plugin(bench, home, host):
    plugin = Plugin(bench, home, host)
    return lambda name, event: plugin.send(event, _requests(name), partial(_is_expected, name))


def _extension(bench, home, _host):
    zot = ZotExtension(bench, home)

    def send(name, event):
        with zot.patiently():
            return zot.exchange(
                {"type": "event_intercept", "id": "1", **event},
                # A note comes before the response. Only the stop should have one.
                is_reply=lambda frame: frame["type"] != "notify" or name != STOPPED,
                accept=lambda frame: _is_expected(name, json.dumps(frame)),
                requests=_requests(name),
            )

    return send


def _zot_events():
    def call(tool, **arguments):
        return {"event": "tool_call", "tool_name": tool, "tool_args": arguments}

    return {name: call("bash", command=text) for name, text in _COMMANDS.items()} | {
        WRITE: call("write", path="notes.md", content=_PROSE),
        REPLY: {"event": "assistant_message", "text": _REPLY},
    }


_PROCESS = {"A process for each event": _process}
_INTERFACES = {
    "claude-code": {"The resident server": _server, **_PROCESS},
    "codex": {"The resident server": _server, **_PROCESS},
    "copilot": _PROCESS,
    "gemini": _PROCESS,
    "opencode": {"The plugin": _plugin},
    "pi": {"The plugin": _plugin},
    "zot": {"The extension": _extension},
}


def hosts(bench):
    samples, rounds = _samples() | {"zot": _zot_events()}, _QUICK_ROUNDS if bench.quick else _ROUNDS
    for host in HOSTS:
        for interface, connect in _INTERFACES[host].items():
            home = bench.home(*GUARDS, cache=False, injection_screen={"tools": ["shell"]})
            send = connect(bench, home, host)
            waits = {name: [] for name in samples[host]}
            # The first round compiles, imports and connects.
            for number in range(1 + rounds):
                for name, event in samples[host].items():
                    fresh = {"cwd": str(home.project), "message_id": f"reply-{number}"}
                    waits[name].append(send(name, event | fresh).wall)
            summaries = {name: summarise(each[1:]) for name, each in waits.items()}
            yield HostTimes(host_named(host).title, interface, summaries)
