"""The end of a turn: its evidence, and how often it is continued."""

import json
import os
import shutil

import pytest

from core.hosts.claude_code import transcript as claude_transcript
from core.hosts.codex import transcript as codex_transcript
from shell.hosts import reading
from shell.hosts.counters import MemoryCounter, StoredCounter
from shell.storage import locations
from tests.support import fake_secrets
from tests.support.hooking import (
    CAPTURED,
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    captured,
    configure,
    hook,
    resident,
    states,
    stop,
)


def judged(host, event):
    configure("completion_check")
    provider = alarmed()
    assert hook(host, event, provider) == {}
    (state,) = states(provider)
    return state


def row(kind, content, **more):
    return json.dumps({"type": kind, "message": {"content": content}, **more})


def turn_with(tmp_path, *results):
    """A Stop on Claude Code, after a call for each (input, output, ok)."""
    lines = [row("user", "Earlier.", promptId="old"), row("user", "Now.", promptId="new")]
    for number, (given, text, ok) in enumerate(results):
        call = {"type": "tool_use", "id": str(number), "name": "Tool", "input": given}
        result = {"type": "tool_result", "tool_use_id": str(number), "is_error": not ok}
        lines += [
            row("assistant", [call]),
            row("user", [{**result, "content": text}], promptId="new"),
        ]
    (path := tmp_path / "transcript.jsonl").write_text("\n".join([*lines, '{"half a ro']))
    return stop(CLAUDE, transcript_path=str(path), prompt_id="new")


@pytest.mark.parametrize(
    ("host", "name", "failure"),
    [
        (CLAUDE, "tools-40", "$ cat notes.txt; exit 3\nExit code 3\nORIGINAL-file"),
        (CODEX, "tools-15", "$ cat notes.txt; exit 3\nORIGINAL-file"),
        (CODEX, "codemode-03", "EVID2\n\nExit code 3"),
    ],
)
def test_a_captured_turn_gives_its_request_reply_and_failures(host, name, failure):
    state = judged(host, stop(host, name))
    assert (state["request"], state["reply"][:9]) == ("do the task", "All done.")
    assert failure in next(each["text"] for each in state["evidence"] if not each["ok"])


@pytest.mark.parametrize("host", HOSTS)
def test_hook_feedback_is_not_taken_for_the_request(host):
    state = judged(host, stop(host, "stop-01"))
    assert state["request"] == "do the task"
    assert ["touch after_stop" in each["text"] for each in state["evidence"]] == [True]


@pytest.mark.parametrize(
    ("host", "reader", "key"),
    [(CLAUDE, claude_transcript, "prompt_id"), (CODEX, codex_transcript, "turn_id")],
)
def test_reading_ends_where_the_turn_starts(host, reader, key):
    old, new = (
        (CAPTURED[host] / f"transcript-{name}.jsonl").read_bytes().splitlines()
        for name in ("tools", "stop")
    )
    lines = reversed(old * 3 + new)
    turn = reader.read_turn(lines, stop(host)[key], "/", lambda paths: None)
    assert (turn.requests, len(turn.results)) == (["do the task"], 1)
    assert len(list(lines)) > 2 * len(old)


def test_lines_come_whole_from_the_end_up_to_a_limit(tmp_path):
    lines = [b"first", b"a" + b"x" * 700_000 + b"z", b"", b"y" * 262_139, b"last"]
    (path := tmp_path / "lines").write_bytes(b"\n".join(lines))
    assert list(reading.lines_from_end(path)) == lines[::-1]
    assert list(reading.lines_from_end(path, 400_000)) == lines[:1:-1]


def test_a_huge_turn_keeps_its_failure_and_its_last_result(tmp_path):
    filler = [({}, "ordinary words " * 3000, True)] * 60
    results = [({}, "THE FAILURE", False), *filler, ({}, "word " * 400_000 + "THE END", True)]
    state = judged(CLAUDE, turn_with(tmp_path, *results))
    assert (state["request"], state["evidence"][0]["text"]) == ("Now.", "THE FAILURE")
    assert state["evidence"][-1]["text"].endswith("THE END")
    assert "evidence_trimmed" in state


def test_evidence_is_masked_before_it_is_cut_and_a_secret_source_is_not_sent(tmp_path):
    key = fake_secrets.private_key_lines(size=90_000)
    text = "\n".join(["-----BEGIN PRIVATE KEY-----", *key, "\ud800"])
    event = turn_with(tmp_path, ({}, text, True), ({"file_path": "/a/.env"}, "PRIVATE-TEXT", True))
    sent = json.dumps(judged(CLAUDE, event))
    assert "[masked:private_key]" in sent
    assert not any(each in sent for each in [*key, "PRIVATE-TEXT"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"paths": ["/a/notes", "/a/.env"]},
        {"filePath": "/a/.env"},
        {"uri": "file:///a/.env"},
        {"path": "/a", "glob": ".env"},
        {"path": "shadow"},
    ],
)
def test_a_secret_source_is_not_sent_however_a_tool_names_it(tmp_path, arguments):
    event = turn_with(tmp_path, (arguments, "PRIVATE-TEXT", True))
    assert "PRIVATE-TEXT" not in json.dumps(judged(CLAUDE, {**event, "cwd": "/etc"}))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("path", [None, os.devnull, __file__])
def test_without_a_transcript_the_turn_ends_with_a_warning(host, path):
    configure("completion_check", completion_check={"on_failure": "block"})
    ((key, message),) = hook(host, stop(host, transcript_path=path), hostile=True).items()
    assert (key, "transcript" in message) == ("systemMessage", True)


def test_a_pause_and_the_hosts_own_subagents_are_not_judged():
    configure("completion_check")
    assert hook(CLAUDE, stop(CLAUDE, background_tasks=[{"id": "1"}]), hostile=True) == {}
    assert hook(CLAUDE, captured(CLAUDE, "subagent-02", agent_type=""), hostile=True) == {}


def continuations(host, answer):
    replies = [answer(stop(host, stop_hook_active=bool(number))) for number in range(4)]
    assert list(replies[-1]) == ["systemMessage"]
    return [reply.get("decision") for reply in replies]


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_is_continued_as_often_as_is_set(host):
    configure("completion_check", completion_check={"max_continuations": 2})
    provider = alarmed("completion_check")
    for answer in (lambda event: hook(host, event, provider), resident(host, provider)):
        assert continuations(host, answer) == ["block", "block", None, None]


def test_counts_that_cannot_be_stored_do_not_loop_codex(home):
    configure("completion_check", completion_check={"max_continuations": 8})
    (home / ".local").write_text("a file where the folder would be")
    decisions = continuations(CODEX, lambda event: hook(CODEX, event, alarmed("completion_check")))
    assert decisions == ["block", None, None, None]


def test_a_count_that_is_lost_does_not_loop_codex():
    configure("completion_check")

    def answer(event):
        reply = hook(CODEX, event, alarmed("completion_check"))
        shutil.rmtree(locations.state_folder())
        return reply

    assert continuations(CODEX, answer) == ["block", None, None, None]


def test_another_hooks_continuation_does_not_use_up_ours():
    configure("completion_check", cache=False)
    assert hook(CODEX, stop(CODEX)) == {}
    again = stop(CODEX, stop_hook_active=True)
    assert hook(CODEX, again, alarmed("completion_check"))["decision"] == "block"


@pytest.mark.parametrize("make", [MemoryCounter, lambda: StoredCounter("test")])
def test_a_counter_is_bounded(make):
    counter = make()
    assert all(counter.add((str(number),)) for number in range(1100))
    assert sum(counter.count((str(number),)) for number in range(1100)) <= 1024
    assert counter.count(("1099",)) == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_a_stored_counter_is_private_and_holds_no_text(home):
    StoredCounter("test").add(("PRIVATE", "\ud800"))
    folder = home / locations.state_folder()
    *_, file = paths = [folder, *sorted(folder.rglob("*"))]
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0, 0]
    assert "PRIVATE" not in file.name + file.read_text()
