"""Times `replay` on generated transcripts of each host, and on one line of 1 GB.

The rows have each host's shape. Every command is distinct, and has 3 KB of output.
"""

import json
import sqlite3
from contextlib import closing
from functools import cache, partial

from tests.benchmarks import inputs
from tests.benchmarks.growth import growth, single
from tests.support import transcripts
from tests.support.captured_events import folder_of
from tests.support.transcripts import AT, PROJECT

_CALLS = (10, 500, 5000)
_OUTPUT = inputs.text("code", 3000)


def _claude_code(call_id, command):
    result = {"type": "tool_result", "tool_use_id": call_id, "content": _OUTPUT}
    yield transcripts.claude_shell(command, call_id)
    yield {"type": "user", "message": {"content": [result]}}


def _codex(call_id, command):
    result = {"type": "function_call_output", "call_id": call_id, "output": _OUTPUT}
    yield transcripts.codex_shell(command, call_id)
    yield transcripts.codex_row("response_item", **result)


def _copilot(call_id, command):
    call = {"toolCallId": call_id, "toolName": "bash", "arguments": {"command": command}}
    result = {"toolCallId": call_id, "success": True, "result": {"content": _OUTPUT}}
    yield {"type": "tool.execution_start", "data": call, "timestamp": AT}
    yield {"type": "tool.execution_complete", "data": result, "timestamp": AT}


def _gemini(call_id, command):
    call = {"id": call_id, "name": "run_shell_command", "args": {"command": command}}
    for state in ({"status": "scheduled"}, {"status": "success", "resultDisplay": _OUTPUT}):
        yield {"type": "gemini", "content": "", "toolCalls": [{**call, **state, "timestamp": AT}]}


def _pi(call_id, command):
    call = {"type": "toolCall", "id": call_id, "name": "bash", "arguments": {"command": command}}
    output = {"type": "text", "text": _OUTPUT}
    for role, block in (("assistant", call), ("toolResult", output)):
        yield {"type": "message", "timestamp": AT, "message": {"role": role, "content": [block]}}


def _opening(host):
    if host == "claude-code":
        return []
    if host == "codex":
        return [transcripts.codex_opening()]
    if host == "gemini":
        times = {"startTime": AT, "lastUpdated": AT}
        return [{"sessionId": "s", "projectHash": "0", "directories": [PROJECT], **times}]
    return (folder_of(host) / "transcript.jsonl").read_bytes().splitlines(keepends=True)[:1]


def _write_lines(rows_of, host, folder, calls):
    rows = (row for call in calls for row in rows_of(*call))
    return transcripts.write_transcript(folder / "session.jsonl", *_opening(host), *rows)


def _write_database(host, folder, calls):
    def part(call_id, command):
        state = {"status": "completed", "input": {"command": command}, "output": _OUTPUT}
        data = {"type": "tool", "tool": "bash", "callID": call_id, "state": state}
        return call_id, json.dumps(data)

    path = folder / "opencode.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript((folder_of(host) / "transcripts.sql").read_text("utf-8"))
        database.execute("DELETE FROM part")
        insert = "INSERT INTO part SELECT ?, '', id, 0, 0, ? FROM session LIMIT 1"
        database.executemany(insert, (part(*call) for call in calls))
    return path


_WRITERS = {
    "claude-code": partial(_write_lines, _claude_code),
    "codex": partial(_write_lines, _codex),
    "copilot": partial(_write_lines, _copilot),
    "gemini": partial(_write_lines, _gemini),
    "opencode": _write_database,
    "pi": partial(_write_lines, _pi),
}


def replay(bench):
    def replayed(path, count):
        def has_every_call(ended):
            return ended.data.get("calls") == count

        argv = [bench.ours, "replay", path, "--json"]
        return bench.process(bench.home(), argv, accept=has_every_call)

    @cache
    def written(host, count):
        calls = ((f"call_{n}", inputs.command(n)) for n in range(count))
        return _WRITERS[host](host, bench.home().project, calls)

    def measure(host, count):
        return replayed(written(host, count), count)

    for host in _WRITERS:
        yield growth(bench, f"`replay`, {host}", _CALLS, partial(measure, host), unit="calls")

    path = bench.home().project / "one.jsonl"
    with path.open("wb") as file:
        file.writelines(b"x" * 1_000_000 for _ in range(1000))
        file.write(b"\n" + written("claude-code", 10).read_bytes())
    yield single(bench, "`replay`, a line of 1 GB and 10 calls", partial(replayed, path, 10))
