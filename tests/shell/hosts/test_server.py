"""The MCP server, with the SDK's own client and as a real process."""

import json
import signal
import subprocess
import sys
import threading

import anyio
import jsonschema
import pytest
from mcp import ClientSession, types
from mcp.server.runner import serve_loop
from mcp.shared.exceptions import MCPError
from mcp.shared.memory import create_client_server_memory_streams

from core.hosts import asking, judge_tool
from core.hosts.decisions import Decision
from shell.hosts.server import Tools
from shell.testing import ScriptedProvider, Spies
from tests.support import fake_secrets
from tests.support.cli import EXECUTABLE
from tests.support.hooking import (
    CAPTURED,
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    configure,
    decision,
    event_of,
    shell_call,
    templated,
)
from tests.support.resources import threads_limited_to

QUESTION = {"state": "It started.", "questions": {"up": {"type": "noul", "instructions": "Up?"}}}
STOP, GO_ON = asking.FORM["properties"]["decision"]["enum"]


def talk(host, provider, conversation, ask_seconds=30, queue_seconds=30, **client):
    async def main():
        server = Tools(host, None, Spies(provider).effects, ask_seconds, queue_seconds).server()
        async with (
            create_client_server_memory_streams() as (ours, its),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(lambda: serve_loop(server, *its, lifespan_state=None))
            async with ClientSession(*ours, **client) as session:
                await session.initialize()
                result = await conversation(session)
            tasks.cancel_scope.cancel()
        return result

    return anyio.run(main)


async def hooked(session, host, command="touch marker"):
    result = await session.call_tool("hook", templated(host, shell_call(host, command)))
    assert not result.is_error
    return json.loads(result.content[0].text or "{}")


async def offered(session):
    return [tool.name for tool in (await session.list_tools()).tools]


def test_settings_apply_from_the_next_event_and_the_hook_is_never_listed():
    heard = []

    async def hear(message):
        heard.append(message.method)

    async def conversation(session):
        seen = [(await offered(session), decision(await hooked(session, CLAUDE)))]
        for enabled in (True, False):
            configure("tool_guard", "judge", enabled=enabled)
            reply = await hooked(session, CLAUDE)
            seen.append((await offered(session), decision(reply)))
        return seen

    seen = talk(CLAUDE, alarmed("tool_guard"), conversation, message_handler=hear)
    assert seen == [([], None), (["jev_judge"], "ask"), ([], None)]
    assert heard == ["notifications/tools/list_changed"] * 2


def test_without_a_host_there_is_only_the_judge():
    configure("tool_guard", "judge")

    async def conversation(session):
        with pytest.raises(MCPError, match="no tool of that name"):
            await hooked(session, CLAUDE)
        return await session.call_tool("jev_judge", QUESTION)

    jsonschema.validate(QUESTION, judge_tool.INPUT_SCHEMA)
    result = talk(None, ScriptedProvider({"up": 0.75}), conversation)
    answer = json.loads(result.content[0].text)
    assert (result.is_error, answer["answers"]) == (False, {"up": {"type": "noul", "noul": 0.75}})
    assert "not proof or approval" in answer["attribution"]


@pytest.mark.parametrize(
    ("settings", "arguments", "words"),
    [
        ({"enabled": False}, QUESTION, "Jev is off"),
        ({"export": []}, QUESTION, "`anvil-jev enable judge --allow-export`"),
        ({}, {**QUESTION, "questions": {"up": {"type": "bool"}}}, "choice or score"),
        ({}, {}, "`state`"),
    ],
)
def test_a_judge_call_that_is_refused_says_what_to_do(settings, arguments, words):
    configure("judge", **settings)
    result = talk(None, provider := alarmed(), lambda each: each.call_tool("jev_judge", arguments))
    assert (result.is_error, provider.requests) == (True, [])
    assert words in result.content[0].text


def test_events_are_handled_at_once():
    configure("tool_guard")
    provider = alarmed(during=threading.Barrier(45, timeout=30).wait)
    replies = []

    async def conversation(session):
        async def one():
            replies.append(await hooked(session, CODEX))

        async with anyio.create_task_group() as tasks:
            for _ in range(45):
                tasks.start_soon(one)

    talk(CODEX, provider, conversation)
    assert replies == [{}] * 45


def test_an_event_that_waits_too_long_is_stopped_before_the_host_would_run_it():
    configure("tool_guard")
    release, decisions = threading.Event(), []

    async def conversation(session):
        async def one():
            decisions.append(decision(await hooked(session, CLAUDE)))
            release.set()

        async with anyio.create_task_group() as tasks:
            for _ in range(65):
                tasks.start_soon(one)

    talk(CLAUDE, alarmed(during=lambda: release.wait(30)), conversation, queue_seconds=0.5)
    assert decisions == ["ask"] + [None] * 64


def test_with_no_thread_to_be_had_every_call_is_answered():
    configure("tool_guard", "judge")

    async def conversation(session):
        return await hooked(session, CLAUDE), await session.call_tool("jev_judge", QUESTION)

    with threads_limited_to(0):
        reply, judged = talk(CLAUDE, alarmed(), conversation)
    assert (decision(reply), judged.is_error) == ("ask", True)


def test_under_an_address_cap_the_real_process_judges_50_events_at_once(sealed):
    settings = configure("tool_guard", timeout_seconds=30, tool_guard={"on_failure": "block"})
    sealed.behave(think_ms=300)
    frames = (CAPTURED[CLAUDE] / "mcp_tool-wire.jsonl").read_text().replace("hookcheck", "hook")
    _, initialize, initialized, _, call, *_ = frames.splitlines()
    calls = [json.loads(call.replace("m_deny", f"m{n}")) | {"id": 100 + n} for n in range(50)]
    command = [EXECUTABLE, "mcp", "--host", CLAUDE, "--config", settings]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with sealed.popen(["prlimit", f"--as={10**9}", *command], text=True, **pipes) as server:
        print(initialize, initialized, sep="\n", file=server.stdin, flush=True)
        server.stdout.readline()
        print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
        replies = [json.loads(server.stdout.readline()) for _ in calls]
    assert [reply["result"]["content"][0]["text"] for reply in replies] == [""] * 50
    assert (len(sealed.requests), server.returncode) == (50, 0)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (types.ElicitResult(action="accept", content={"decision": GO_ON}), None),
        (types.ElicitResult(action="accept", content={"decision": STOP}), "deny"),
        (types.ElicitResult(action="accept", content={}), "deny"),
        (types.ElicitResult(action="decline", content={"decision": GO_ON}), "deny"),
        (types.ElicitResult(action="cancel"), "deny"),
        (types.ErrorData(code=-1, message="broken"), "deny"),
        (None, "deny"),
    ],
)
def test_on_codex_only_the_users_choice_lifts_an_ask(answer, expected):
    configure("tool_guard")
    token, asked = fake_secrets.github_token(), []

    async def elicit(_, params):
        asked.append(params.message)
        return answer or await anyio.sleep_forever()

    reply = talk(
        CODEX,
        alarmed("tool_guard"),
        lambda session: hooked(session, CODEX, f"make \x1b[2J {token}"),
        ask_seconds=30 if answer else 0.5,
        elicitation_callback=elicit,
    )
    assert decision(reply) == expected
    assert [each.splitlines()[-1] for each in asked] == [r"$ make \x1b[2J [masked:github_token]"]
    assert "make" not in json.dumps(reply)


@pytest.mark.parametrize("words", [300, 300_000])
def test_the_user_sees_both_ends_of_a_long_command_and_is_told_of_the_rest(words):
    event = event_of(CODEX, shell_call(CODEX, f"echo {'word ' * words}; touch last"))
    question = asking.question(event, Decision("ask", "Why."), lambda _: None)
    assert question.index("have not seen the rest") < question.index("$ echo word")
    assert question.endswith("; touch last")
    assert len(question) < 1300


def test_a_client_that_cannot_be_asked_is_denied():
    configure("tool_guard")
    assert decision(talk(CODEX, alarmed("tool_guard"), lambda each: hooked(each, CODEX))) == "deny"


@pytest.mark.parametrize("host", HOSTS)
def test_the_real_process_speaks_only_the_protocol_to_a_captured_client(host):
    configure("tool_guard", tool_guard={"on_failure": "block"})
    frames = (CAPTURED[host] / "mcp_tool-wire.jsonl").read_text().replace("hookcheck", "hook")
    discover, initialize, initialized, _, call, *_ = frames.splitlines()
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([EXECUTABLE, "mcp", "--host", host], text=True, **pipes) as server:

        def exchange(*lines):
            print(*lines, sep="\n", file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        assert exchange(discover)["error"]["code"] == -32601
        assert exchange(initialize)["result"]["serverInfo"]["name"] == "anvil-jev"
        assert "error" in exchange(initialized, '{"id": 9, "method": ["PRIVATE"]}')
        for command in ("touch m_deny", r"touch \ud800 \ud83d\ude00"):
            (block,) = exchange(call.replace("touch m_deny", command))["result"]["content"]
            assert decision(json.loads(block["text"])) == "deny"
            assert "missing_credentials" in block["text"]
        assert (*server.communicate(timeout=60), server.returncode) == ("", "", 0)


@pytest.mark.parametrize("host", HOSTS)
def test_a_call_that_the_sdk_cannot_parse_is_answered_under_its_id(host):
    configure("tool_guard", "judge", export=[], tool_guard={"on_failure": "block"})
    frames = (CAPTURED[host] / "mcp_tool-wire.jsonl").read_text().replace("hookcheck", "hook")
    _, initialize, initialized, _, call, *_ = frames.splitlines()
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([EXECUTABLE, "mcp", "--host", host], text=True, **pipes) as server:

        def result_of(line):
            print(line, file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
            assert reply["id"] == json.loads(call)["id"]
            return reply["result"]["content"][0]["text"]

        print(initialize, initialized, sep="\n", file=server.stdin, flush=True)
        server.stdout.readline()
        deep, wide, long = "[" * 250 + "]" * 250, str([[]] * 2**19), f'"{"x" * 9 * 2**20}"'
        for value in (deep, wide, long, "9" * 5000):
            odd = f'{{"id": 7, "tool_name": "Other", "x": {value}}}, "was": '
            line = call.replace('"tool_input": ', f'"tool_input": {odd}')
            assert decision(json.loads(result_of(line))) == "deny"
            assert result_of(line.replace('"Bash"', '"mcp__unguarded__tool"')) == ""
            assert "nested too deep" in result_of(line.replace('"hook"', '"jev_judge"'))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_ends_the_server_while_its_input_is_open():
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([EXECUTABLE, "mcp"], text=True, **pipes) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"] == {}
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT


def test_without_the_extra_the_command_says_what_to_install():
    code = (
        "import sys; sys.modules['mcp'] = None; import anvil_jev_launcher as a; sys.exit(a.main())"
    )
    ran = subprocess.run([sys.executable, "-c", code, "mcp"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "pip install 'anvil-jev[agents]'" in ran.stderr
