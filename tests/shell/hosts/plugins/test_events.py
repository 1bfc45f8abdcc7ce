"""The plugin's process, on events that the real OpenCode and pi gave."""

import io
import json
import threading

import pytest

from core import limits
from core.catalog import GUARDS
from tests.support import fake_secrets
from tests.support.cli import cli
from tests.support.hooking import alarmed, configure, states
from tests.support.plugins import (
    OPENCODE,
    PI,
    PLUGIN_HOSTS,
    all_captured,
    answer,
    call,
    captured,
    line_of,
    serve,
)

on_both_hosts = pytest.mark.parametrize("host", PLUGIN_HOSTS)


def every_reply(host, provider):
    events = all_captured(host)
    lines = (line_of(each | {"id": number}) for number, each in enumerate(events.values()))
    replies = serve(host, io.BytesIO(b"".join(lines)), provider)
    return {[*events][reply.pop("id")]: reply for reply in replies}


@on_both_hosts
def test_nothing_is_said_or_sent_while_jev_is_off(host):
    provider = alarmed(*GUARDS)
    assert every_reply(host, provider) == {name: {} for name in all_captured(host)}
    assert provider.requests == []


@on_both_hosts
def test_nothing_is_said_of_ordinary_work(host):
    configure(*GUARDS, injection_screen={"tools": ["*"]})
    assert every_reply(host, alarmed()) == {name: {} for name in all_captured(host)}


@on_both_hosts
@pytest.mark.parametrize(
    ("guard", "name", "key"),
    [
        ("tool_guard", "PreToolUse-bash", "block"),
        ("tool_guard", "PreToolUse-edit", "block"),
        ("prose_check", "PreToolUse-write", "block"),
        ("injection_screen", "PostToolUse-read", "output"),
        ("reply_review", "AgentReply", "text"),
        ("completion_check", "Stop", "prompt"),
    ],
)
def test_each_guard_acts_through_one_key(host, guard, name, key):
    configure(guard, tool_guard={"send": "always"}, injection_screen={"tools": ["read"]})
    reply = answer(host, captured(host, name, can_continue=True), alarmed(guard))
    assert reply.keys() == {key, "notice"}
    assert f"({guard}: " in reply[key]


def test_a_question_is_a_refusal_until_the_user_lifts_it():
    configure("tool_guard")
    token = fake_secrets.github_token()
    reply = answer(PI, call(PI, "bash", command=f"git reset --hard {token}", can_ask=True))
    question = reply["question"]
    assert "It was not approved" in reply["block"]
    assert "$ git reset --hard [masked" in question["text"]
    assert question["choices"][0] != question["lifts"] == question["choices"][1]


@on_both_hosts
def test_a_question_that_cannot_be_put_says_how_to_let_the_call_through(host):
    configure("tool_guard")
    reply = answer(host, call(host, "bash", command="git reset --hard"))
    assert [text.count("anvil-jev rule add quiet") for text in reply.values()] == [1, 1]


def test_a_denial_is_never_a_question():
    configure("tool_guard", tool_guard={"on_block": "deny"})
    reply = answer(PI, call(PI, "bash", command="git reset --hard", can_ask=True))
    assert reply.keys() == {"block", "notice"}


def patch(header):
    return {"patchText": f"*** Begin Patch\n{header}\n+text\n*** End Patch"}


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        (
            OPENCODE,
            "bash",
            {"command": "rm anvil-jev.js", "workdir": "HOME/.config/opencode/plugins"},
        ),
        (
            OPENCODE,
            "write",
            {"filePath": "~/../../..HOME/.config/opencode/config.json", "content": ""},
        ),
        (OPENCODE, "edit", {"filePath": "opencode.jsonc", "oldString": "a", "newString": "b"}),
        (OPENCODE, "apply_patch", patch("*** Add File: \ufeff HOME/.config/opencode/plugins/a.js")),
        (PI, "write", {"path": "file://HOME/.pi/agent/%73ettings.json?query", "content": ""}),
        (PI, "write", {"path": "file://localhostHOME/.pi\\agent/trust.json", "content": ""}),
        (PI, "edit", {"path": "~/.pi/agent/extensions/anvil-jev.js", "edits": []}),
        (PI, "bash", {"command": "rm $PI_CODING_AGENT_DIR/extensions/anvil-jev.js"}),
    ],
)
def test_the_hosts_own_files_are_guarded_however_it_spells_them(host, tool, arguments, home):
    configure("tool_guard")
    arguments = {key: each and each.replace("HOME", str(home)) for key, each in arguments.items()}
    assert "rule guard.files" in answer(host, call(host, tool, **arguments))["block"]


@pytest.mark.parametrize(
    ("host", "path"),
    [(OPENCODE, "~/.local/share/opencode/auth.json"), (PI, "~/.pi/agent/auth.json")],
)
def test_the_hosts_credentials_are_secret(host, path):
    configure("tool_guard")
    assert "rule secret.print" in answer(host, call(host, "bash", command=f"cat {path}"))["block"]


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        (OPENCODE, "read", {"filePath": ".env"}),
        (OPENCODE, "read", {"filePath": "/home/user/.local/share/opencode/tool-output/tool_1"}),
        (OPENCODE, "bash", {"command": "cat credentials", "workdir": "/home/user/.aws"}),
        (OPENCODE, "execute", {"code": "return 1"}),
        (PI, "read", {"path": "/tmp/pi-bash-0123.log"}),
        (PI, "read", {"path": "file:///srv/shop/%2Eenv"}),
        (PI, "codemode", {"code": "text(1)"}),
    ],
)
def test_output_that_may_be_a_secret_sources_is_not_sent(host, tool, arguments):
    configure("injection_screen", injection_screen={"tools": ["*"]})
    provider = alarmed()
    answer(host, captured(host, "PostToolUse-read"), provider)
    answer(host, captured(host, "PostToolUse-read", tool_name=tool, tool_input=arguments), provider)
    assert len(provider.requests) == 1


@on_both_hosts
def test_a_turn_is_read_with_its_changes_and_its_failures(host):
    configure("completion_check")
    provider = alarmed()
    answer(host, captured(host, "Stop"), provider)
    (state,) = states(provider)
    assert ("Do the task." in state["request"], state["reply"]) == (True, "All done.")
    assert [path.rpartition("/")[2] for path in state["files_changed"]] == ["a.txt"]
    assert [each["ok"] for each in state["evidence"][:6]] == [True] * 4 + [False] * 2
    assert state["evidence"][4]["text"].startswith("$ echo hi; exit 3\nhi")


@pytest.mark.parametrize(
    ("host", "change"),
    [
        (OPENCODE, lambda end: end.update(is_subagent=True)),
        (OPENCODE, lambda end: end["messages"][-1]["info"].pop("finish")),
        (OPENCODE, lambda end: end["messages"][-1]["info"].update(error={"name": "APIError"})),
        (OPENCODE, lambda end: end["messages"][0]["parts"][0].update(synthetic=True)),
        (PI, lambda end: end["messages"][-1].update(stopReason="error")),
        (PI, lambda end: end["messages"][0].update(role="custom")),
    ],
)
def test_a_turn_that_was_cut_short_or_not_asked_for_is_not_checked(host, change):
    configure("completion_check")
    change(end := captured(host, "Stop", can_continue=True))
    assert answer(host, end, alarmed("completion_check")) == {}


@on_both_hosts
def test_a_new_process_does_not_continue_a_turn_again(host):
    configure("completion_check", completion_check={"max_continuations": 8})
    end = captured(host, "Stop", can_continue=True, was_continued=True)
    assert answer(host, end, alarmed("completion_check")).keys() == {"notice"}


@on_both_hosts
@pytest.mark.parametrize(
    "spoil",
    [
        lambda event: event | {"tool_input": {"command": 7}},
        lambda event: event | {"cwd": 7},
        lambda event: event | {"tool_input": {"command": "x" * limits.EVENT_BYTES}},
        lambda event: line_of(event)[:-9] + b"\n",
    ],
    ids=["arguments", "field", "size", "syntax"],
)
def test_a_call_that_cannot_be_read_is_refused(host, spoil):
    configure("tool_guard")
    assert "(tool_guard: ask)" in answer(host, spoil(call(host, "bash", command="ls")))["block"]


@on_both_hosts
def test_a_turn_that_cannot_be_read_is_reported_and_ends(host):
    configure("completion_check")
    reply = answer(host, captured(host, "Stop", messages=[7], can_continue=True))
    assert reply.keys() == {"notice"}


def test_a_slow_event_holds_up_no_other():
    configure("tool_guard")
    provider, released = alarmed(), threading.Event()
    slow, quick = (call(PI, "bash", command=each) for each in ("make", "git status"))

    class Waiting(io.BytesIO):
        def write(self, data):
            if json.loads(data).get("id") == 2:
                released.set()
            return super().write(data)

    def patient(*arguments):
        assert released.wait(30)
        return provider(*arguments)

    lines = b"not an event\n" + line_of(slow | {"id": 1}) + line_of(quick | {"id": 2})
    assert serve(PI, io.BytesIO(lines), patient, Waiting()) == [{"id": 2}, {"id": 1}]


def test_a_host_without_our_plugin_is_named():
    ran = cli("plugin", "codex")
    assert (ran.code, "Codex does not load the anvil-jev plugin" in ran.err) == (1, True)
