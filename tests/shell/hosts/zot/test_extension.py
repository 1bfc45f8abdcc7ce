"""The zot extension's guards, judge tool and life cycle."""

import json
import os
import threading

import pytest

from shell.storage import history, locations
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli, process
from tests.support.fake_secrets import github_token
from tests.support.guarding import CALM, PROJECT
from tests.support.zot import PATIENCE, running, turn_on

STILTED = {"is_prose": 1.0, "natural": 0.0}
QUESTION = {"state": "Tests pass.", "questions": {"ok": {"type": "noul", "instructions": "Ok?"}}}


def raw_call(zot, tool, arguments):
    head = f'{{"type":"event_intercept","id":"raw","event":"tool_call","tool_name":"{tool}"'
    zot.write(head.encode() + b',"tool_args":' + arguments + b"}")
    return zot.until("event_intercept_response")[-1]


def test_while_off_it_says_nothing_touches_nothing_and_offers_no_tool(home):
    spies = Spies(hostile=True)
    with running(effects=spies.effects) as zot:
        zot.event("session_start")
        assert zot.call("bash", command="rm -rf build") == {}
        assert zot.reply(github_token()) == {}
        assert zot.shut_down() == [{"type": "shutdown_ack"}]
    kinds = [frame["type"] for frame in zot.greeting]
    assert kinds == ["hello", "subscribe", "register_command", "ready"]
    assert "request_transform" not in json.dumps(zot.greeting)
    assert spies.untouched
    assert os.listdir(home) == []


@pytest.mark.parametrize(
    ("tool", "arguments", "sent"),
    [
        ("bash", {"command": "make", "timeout": 5}, {"tool": "shell", "command": "make"}),
        ("bash", {"COMMAND": "make"}, {"command": "make"}),
        ("bash", {"command": "make \ud800"}, {"command": "make \ufffd"}),
        ("powershell", {"command": "dir"}, {"tool": "shell", "command": "dir"}),
        ("write", {"path": "a.md", "content": "Hi."}, {"path": "a.md", "content": "Hi."}),
        (
            "edit",
            {"path": "a.md", "edits": [{"oldText": "a", "newText": "b"}]},
            {"edits": "Replace:\na\nWith:\nb"},
        ),
        ("db_drop", {"table": "users"}, {"tool": "db_drop", "arguments": '{"table":"users"}'}),
    ],
)
def test_each_tool_is_judged_in_the_project_that_zot_named(tool, arguments, sent):
    turn_on("tool_guard", tool_guard={"tools": ["shell", "write", "edit", "db_*"]})
    with running() as zot:
        assert zot.call(tool, **arguments) == {}
        assert zot.call("read", path="a.md") == {}
    (request,) = zot.provider.requests
    assert request["state"].items() >= {"cwd": PROJECT, **sent}.items()


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("bash", b'{"command":"ls","Command":"rm -rf ~"}'),
        ("bash", b'{"command":"rm -rf ~","command":"ls"}'),
        ("bash", b'{"command":["ls"]}'),
        ("bash", b"null"),
        ("bash", b'{"command":"ls","pad":' + b"[" * 200_000 + b"]" * 200_000 + b"}"),
        ("bash", b'{"command":"ls","pad":' + b"9" * 5_000 + b"}"),
        ("bash", b'{"command":"' + b"ls; " * 500_000 + b'"}'),
        ("bash", b'{"command":"' + b"ls; " * 2**21 + b'"}'),
        ("edit", b'{"path":"a","edits":[{"oldText":"a","newText":"b","NEWTEXT":"c"}]}'),
        ("write", b'{"path":"a","content":7}'),
    ],
    ids=range(10),
)
def test_arguments_that_cannot_be_judged_buy_no_pass(tool, arguments):
    turn_on("tool_guard")
    with running() as zot:
        assert raw_call(zot, tool, arguments)["block"] is True
        assert zot.slash("allow")["action"] in ("open_panel", "display")
    assert zot.provider.requests == []


def test_no_bad_frame_ends_the_guard():
    turn_on("tool_guard")
    lines = [b"", b"\xff\x00", b"[]", b"{", b'{"type":"new"}', b'{"type":"event","step":"x"}']
    lines += [
        b"[" * 100_000,
        b'{"type":"panel_key","panel_id":"jev","key":"y"}',
        b'{"type":"\\ud800"}',
    ]
    with running({"destructive": 1.0}) as zot:
        for line in lines:
            zot.write(line)
        assert zot.intercept("a_new_event") == {}
        assert zot.call("bash", command="rm -rf data")["block"] is True


def test_an_ask_is_a_refusal_that_sends_the_agent_to_the_user():
    turn_on("tool_guard")
    with running({"destructive": 0.9}) as zot:
        response = zot.call("bash", command="rm -rf data")
    assert response["block"] is True
    assert "they alone can type /jev allow" in response["reason"]
    assert "/jev allow" in response["notes"][0]
    assert [entry.record.decision.action for entry in history.recent(5)] == ["ask"]


def test_a_slow_judgment_holds_up_no_other_frame():
    turn_on("tool_guard")
    release = threading.Event()

    def answers(request):
        slow = request["state"]["command"] == "slow"
        return {"destructive": float(slow and release.wait(PATIENCE))}

    with running(provider=ScriptedProvider(answers)) as zot:
        slow = {"event": "tool_call", "tool_name": "bash", "tool_args": {"command": "slow"}}
        zot.send("event_intercept", id="slow", **slow)
        assert zot.call("bash", command="quick") == {}
        assert zot.slash("status")["action"] == "display"
        release.set()
        late = zot.until("event_intercept_response")[-1]
    assert (late["id"], late["block"]) == ("slow", True)


def test_a_guard_that_hangs_is_answered_for_and_does_not_delay_shutdown():
    turn_on("tool_guard", "reply_review")
    release = threading.Event()
    with running(provider=ScriptedProvider(during=release.wait), seconds=0.05) as zot:
        assert "did not finish" in zot.call("bash", command="make")["reason"]
        assert list(zot.reply("Done.")) == ["notes"]
        assert zot.shut_down() == [{"type": "shutdown_ack"}]
        release.set()


@pytest.mark.parametrize(("policy", "blocks"), [("warn", False), ("ask", True), ("block", True)])
def test_an_outage_follows_the_failure_policy(policy, blocks):
    turn_on("tool_guard", tool_guard={"on_failure": policy})
    with running(provider=ScriptedProvider(failure="connect_failed")) as zot:
        response = zot.call("bash", command="make")
    assert response.get("block", False) is blocks
    assert "connect_failed" in response["notes"][0]


def test_settings_apply_from_the_next_event():
    with running({"destructive": 0.9}) as zot:
        assert zot.call("bash", command="rm -rf data") == {}
        turn_on("tool_guard")
        assert zot.call("bash", command="rm -rf data")["block"] is True
        cli("set", "tool_guard.block_destructive", "0.95")
        assert list(zot.call("bash", command="rm -rf data")) == ["notes"]
        cli("disable")
        assert zot.call("bash", command="rm -rf data") == {}
    assert len(zot.provider.requests) == 2


def test_invalid_settings_stop_nothing_and_warn_once():
    turn_on("tool_guard", model="jev-latest")
    with running() as zot:
        response = zot.call("bash", command="make")
        assert list(response) == ["notes"]
        assert "jev.model" in response["notes"][0]
        assert zot.reply("Done.") == {}


def test_prose_is_sent_back_twice_for_a_path_in_each_turn():
    turn_on("prose_check")
    with running(STILTED) as zot:

        def blocked(path):
            return "block" in zot.call("write", path=path, content="We delve into synergy.")

        zot.event("turn_start", step=1)
        assert [blocked("a.md"), blocked("./a.md")] == [True, True]
        zot.event("turn_start", step=3)
        assert [blocked("a.md"), blocked("b.md")] == [False, True]
        zot.event("turn_start", step=1)
        assert blocked("a.md")


def test_a_reply_is_masked_or_withheld():
    turn_on("reply_review")
    with running() as zot:
        assert zot.reply("All done.") == {}
        masked = zot.reply(f"Use {github_token()} there.")
        zot.provider.answers = {"secret": 0.9}
        withheld = zot.reply("The phrase is tulip-anchor.")
    assert masked["replace_text"].startswith("Use ")
    assert github_token() not in json.dumps([zot.heard, zot.provider.requests])
    assert "tulip" not in json.dumps(withheld)
    assert "may still show the original" in withheld["notes"][0]


def test_a_guard_without_a_key_warns_at_the_start():
    turn_on("tool_guard", "reply_review")
    with running(effects=Spies(key="").effects) as zot:
        zot.event("session_start")
        (note,) = zot.until("notify")
    assert note["level"] == "warn"
    assert "no key" in note["message"]


def test_the_judge_tool_answers_only_while_enabled():
    turn_on("judge")
    with running(provider=ScriptedProvider(CALM | {"ok": 0.75})) as zot:

        def judge(arguments):
            return zot.ask("tool_call", "tool_result", name="jev_judge", args=arguments)

        assert [each["name"] for each in zot.greeting if "schema" in each] == ["jev_judge"]
        assert json.loads(judge(QUESTION)["content"][0]["text"])["answers"]["ok"]["noul"] == 0.75
        assert judge({"state": "x"})["is_error"] is True
        cli("disable", "judge")
        assert judge(QUESTION)["is_error"] is True
    assert len(zot.provider.requests) == 1


def test_the_process_greets_before_it_reads_and_acknowledges_shutdown():
    ran = process("zot", stdin=b'nonsense\n{"type":"shutdown"}\r\n')
    kinds = [json.loads(line)["type"] for line in ran.out.splitlines()]
    assert (kinds[0], kinds[-2:], ran.code, ran.err) == ("hello", ["ready", "shutdown_ack"], 0, "")
    assert not os.path.exists(locations.state_folder())
