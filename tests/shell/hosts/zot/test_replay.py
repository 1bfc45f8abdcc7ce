"""Frames captured from zot 380eca9 get, from our extension, answers of the captured kind."""

import json
import subprocess

import pytest

from shell.storage import history
from shell.testing import ScriptedProvider
from tests.support.cli import EXECUTABLE, ROOT
from tests.support.guarding import CALM
from tests.support.zot import Zot, running, turn_on

RECORDINGS = {"frames-print.jsonl": 8, "frames-tui.jsonl": 3}
ON = ("tool_guard", "prose_check", "reply_review", "judge")
# What the captured extension did for each marker, as scripted answers.
MARKERS = {"m_deny": {"destructive": 0.9}, "m_warn": {"destructive": 0.5}, "SECRET": {"secret": 1}}
ANSWERS = {
    "event_intercept": "event_intercept_response",
    "tool_call": "tool_result",
    "command_invoked": "command_response",
    "panel_key": "panel_render",
    "shutdown": "shutdown_ack",
}


def replay(zot, recording, steer):
    """`steer` is given the answers for the next frame, or None for a provider that hangs."""
    rows = list(
        map(json.loads, (ROOT / "tests/data/zot-380eca9" / recording).read_text().splitlines())
    )
    captured = [row["frame"] for row in rows if row["dir"] == "ext->zot"]
    for ours in zot.greeting:
        assert set(ours) == set(next(each for each in captured if each["type"] == ours["type"]))
    assert {each["type"] for each in zot.greeting} == {each["type"] for each in captured[:5]}

    expected, intercepts = iter(captured[5:]), 0
    for frame in (row["frame"] for row in rows if row["dir"] == "zot->ext"):
        # The panel's id is the extension's to choose.
        line = json.dumps(frame).replace('"panel_id": "p"', '"panel_id": "jev"')
        flagged = next((answers for marker, answers in MARKERS.items() if marker in line), {})
        if frame["type"] == "event_intercept":
            steer(None if "m_slow" in line else CALM | flagged)
        zot.write(line.encode())
        if frame["type"] not in ANSWERS:
            continue
        *notes, ours = zot.until(ANSWERS[frame["type"]])
        theirs = next(expected)
        if warned := theirs["type"] == "notify":
            theirs = next(expected)
        assert ours.get("id") == theirs.get("id")
        if frame.get("event") == "assistant_message":
            assert set(ours) == {"type", "id", "replace_text"}
            assert "SECRET" not in ours["replace_text"]
        else:
            assert set(ours) - {"is_error"} == set(theirs)
            assert bool(notes) == (warned or "block" in theirs)
        if "open_panel" in theirs:
            assert set(ours["open_panel"]) == set(theirs["open_panel"])
        intercepts += frame["type"] == "event_intercept"
    assert intercepts == RECORDINGS[recording]


@pytest.mark.parametrize("recording", RECORDINGS)
def test_the_frames_replay(recording):
    turn_on(*ON, tool_guard={"on_failure": "block"})
    provider = ScriptedProvider()

    def steer(answers):
        provider.answers, provider.failure = answers, None if answers else "timeout"

    with running(provider=provider) as zot:
        replay(zot, recording, steer)
    actions = [entry.record.decision.action for entry in history.recent(50, guards_only=True)]
    assert {"warn", "withhold"} <= set(actions)


@pytest.mark.parametrize("recording", RECORDINGS)
def test_the_frames_replay_through_the_real_process_and_tls(recording, sealed):
    config = turn_on(*ON, path=sealed.home / "jev.toml", tool_guard={"on_failure": "block"})

    def steer(answers):
        sealed.behave(answers=answers, think_ms=0 if answers else 20_000)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with sealed.popen([EXECUTABLE, "zot", "--config", config], **pipes) as extension:
        try:
            replay(Zot(extension.stdin, extension.stdout), recording, steer)
        finally:
            extension.stdin.close()
        assert (extension.wait(60), extension.stderr.read()) == (0, b"")
    assert any(b"touch m_warn" in request.body for request in sealed.requests)
