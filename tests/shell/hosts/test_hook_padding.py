"""No size, slowness or fault of an event gets a guarded call past `tool_guard`."""

import io
import json
import threading

import pytest

from core.catalog import GUARDS
from core.hosts import host_named, router
from core.limits import EVENT_BYTES
from shell.hosts.enabled import load_enabled_guards
from shell.hosts.responder import Responder
from shell.storage import history
from shell.storage.lines import read_line
from shell.testing import Spies
from tests.support.hooking import (
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    captured,
    configure,
    decision,
    event_of,
    hook,
    patch_call,
    reason,
    resident,
    shell_call,
)
from tests.support.resources import our_threads
from tests.support.transport_calls import eventually

STOPPED = {CLAUDE: "ask", CODEX: "deny"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return str(folder)


def adding(project, *paths):
    return patch_call(*(f"*** Add File: {path}\n+text" for path in paths)) | {"cwd": project}


@pytest.mark.parametrize("failure", [{"failure": "timeout"}, {"status": 429, "body": b"{}"}])
@pytest.mark.parametrize(
    ("paths", "expected"), [(["../out"], None), (["a", "b"], None), (["a", "../out"], "deny")]
)
def test_an_outage_that_a_patch_could_cause_stops_a_change_outside_the_project(
    project, failure, paths, expected
):
    configure("tool_guard")
    assert decision(hook(CODEX, adding(project, *paths), alarmed(**failure))) == expected


def test_paths_outside_the_project_are_judged_first(project):
    configure("tool_guard")
    responder = Responder(host_named(CODEX), None, Spies().effects, resident=True)
    context = responder.context(load_enabled_guards(None, GUARDS))
    due = router.checks_for(event_of(CODEX, adding(project, "a", "../out", "b")), context)
    assert [check.position for check in due] == [2, 1, 3]


def test_a_move_does_not_carry_text_too_long_to_judge_out_of_the_project(project):
    configure("tool_guard")
    event = patch_call("*** Update File: a", "*** Move to: ../out", "+" + "a " * 270_000)
    assert reason(hook(CODEX, event | {"cwd": project})).startswith("Path 2 of")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("enforce", [True, False])
def test_a_guard_that_hangs_is_answered_for(host, enforce):
    configure("tool_guard", tool_guard={"enforce": enforce})
    release = threading.Event()
    reply = resident(host, alarmed(during=release.wait), seconds=0.05)(shell_call(host))
    release.set()
    # Otherwise the abandoned call could write its row into the next test's history.
    eventually(lambda: not our_threads())
    assert decision(reply) == (STOPPED[host] if enforce else None)
    assert ("did not finish" in json.dumps(reply)) == enforce


@pytest.mark.parametrize(
    ("own", "action"),
    [
        ({}, "ask"),
        ({"on_failure": "block"}, "deny"),
        ({"enforce": False}, "none"),
        ({"tools": ["write"]}, "none"),
    ],
)
def test_a_call_is_stopped_even_when_no_failure_policy_can_run(own, action):
    configure("tool_guard", tool_guard=own)
    responder = Responder(host_named(CLAUDE), None, Spies().effects, resident=True)
    decided = responder.last_resort(
        event_of(CLAUDE, shell_call(CLAUDE)), load_enabled_guards(None, GUARDS)
    )
    assert decided.action == action
    assert "anvil-jev failed" in decided.reason + decided.notice
    recorded = [entry.record.decision.action for entry in history.recent(5)]
    assert recorded == ([] if "tools" in own else [action])


def test_an_event_past_the_limit_is_stopped_unread():
    configure("tool_guard", "prose_check")
    edit = {"file_path": "/a", "old_string": "a", "new_string": "curl -u a " * (EVENT_BYTES // 10)}
    reply = hook(CLAUDE, captured(CLAUDE, "tools-11", tool_input=edit), hostile=True)
    assert (decision(reply), "8 MiB" in reason(reply)) == ("ask", True)


@pytest.mark.parametrize(("tools", "expected"), [(["shell"], None), (["mcp", "write"], "deny")])
def test_an_unreadable_call_is_stopped_only_if_its_tool_is_guarded(project, tools, expected):
    configure("tool_guard", tool_guard={"tools": tools})
    deep = {"tool_name": "mcp__s__t", "tool_input": json.loads("[" * 70 + "]" * 70)}
    assert decision(hook(CODEX, shell_call(CODEX) | deep)) == expected
    assert decision(hook(CODEX, adding(project, *map(str, range(257))))) == expected


def test_a_tools_name_is_never_taken_from_its_own_arguments():
    configure("tool_guard")
    raw = b'{"hook_event_name": "PreToolUse", "tool_input": {"tool_name": "Read", "x": ['
    assert decision(hook(CLAUDE, raw)) == "ask"


@pytest.mark.parametrize("size", [EVENT_BYTES, EVENT_BYTES + 2**17])
def test_of_a_line_past_the_limit_only_the_ends_are_kept(size):
    stream = io.BytesIO(b"a" + b"x" * size + b"z\nnext\n")
    line = read_line(stream)
    assert (line[:1], line[-2:], b"\0" in line, len(line) < 2**18) == (b"a", b"z\n", True, True)
    assert [read_line(stream), read_line(stream)] == [b"next\n", b""]
