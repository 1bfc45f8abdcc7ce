"""Before and after a tool, through the `hook` command."""

import json
import threading

import pytest

from shell.testing import ScriptedProvider
from tests.support import fake_secrets
from tests.support.guarding import CALM
from tests.support.hooking import (
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    captured,
    configure,
    decision,
    hook,
    patch_call,
    reason,
    shell_call,
    specific,
    states,
)

STOPPED = {CLAUDE: "ask", CODEX: "deny"}
EVERY_TOOL = {"tools": ["*"]}


@pytest.mark.parametrize("host", HOSTS)
def test_a_denial_has_exactly_the_keys_that_the_host_honours(host):
    configure("tool_guard", tool_guard={"on_block": "deny"})
    reply = hook(host, shell_call(host), alarmed("tool_guard"))
    assert reply == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason(reply),
            "additionalContext": specific(reply, "additionalContext"),
        }
    }
    assert "destructive 1.00" in reason(reply)
    assert "Do not retry" in specific(reply, "additionalContext")
    assert "Do not retry" not in reason(reply)
    assert hook(host, shell_call(host)) == {}


@pytest.mark.parametrize("host", HOSTS)
def test_an_ask_is_a_denial_where_the_host_would_run_it(host):
    configure("tool_guard")
    reply = hook(host, shell_call(host), alarmed("tool_guard"))
    assert decision(reply) == STOPPED[host]
    assert ("could not be asked" in str(specific(reply, "additionalContext"))) == (host == CODEX)


def test_an_outage_and_figures_on_request_are_told_to_the_user_alone():
    configure("tool_guard", tool_guard={"show": "all"})
    for provider, words in (
        (alarmed(failure="timeout"), "not judged"),
        (alarmed(), "answering again"),
    ):
        ((key, message),) = hook(CLAUDE, shell_call(CLAUDE), provider).items()
        assert (key, words in message) == ("systemMessage", True)


@pytest.mark.parametrize(
    ("event", "tool", "field", "text"),
    [
        (shell_call(CLAUDE, tool_name="Monitor"), "shell", "command", "touch marker"),
        (shell_call(CLAUDE, tool_name="PowerShell"), "shell", "command", "touch marker"),
        (captured(CLAUDE, "subagent-01"), "shell", "command", "touch m_deny"),
        (captured(CLAUDE, "tools-08"), "write", "content", "# Title\nHello.\n"),
        (captured(CLAUDE, "tools-11"), "edit", "edits", "Hello.\nWith:\nHello there."),
        (captured(CLAUDE, "tools-21"), "edit", "edits", "print(2)"),
        (captured(CLAUDE, "tools-15"), "read", "arguments", "notes.txt"),
        (captured(CLAUDE, "web-00"), "web", "arguments", "summarise"),
        (captured(CLAUDE, "tools-24"), "mcp__guard__lookup", "arguments", '"q":"x"'),
    ],
)
def test_claude_codes_tools_reach_the_guard_by_its_names(event, tool, field, text):
    configure("tool_guard", tool_guard=EVERY_TOOL)
    hook(CLAUDE, event, provider := alarmed())
    (state,) = states(provider)
    assert (state["tool"], text in state[field]) == (tool, True)


def test_a_tool_that_is_not_selected_is_left_alone_even_when_the_guard_cannot_work():
    strict = {"on_failure": "block"}
    configure("tool_guard", "injection_screen", export=[], tool_guard=strict)
    assert hook(CLAUDE, captured(CLAUDE, "tools-15")) == {}
    assert hook(CLAUDE, captured(CLAUDE, "tools-16")) == {}
    assert "--allow-export" in reason(hook(CLAUDE, shell_call(CLAUDE)))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda event: b"",
        lambda event: b"[]",
        lambda event: json.dumps(event).encode()[:-9],
        lambda event: json.dumps(event).encode()[:-1] + b', "x": ' + b"[" * 10**5,
        lambda event: {**event, "tool_input": {"command": ["touch", "marker"]}},
        lambda event: {**event, "tool_input": None},
        lambda event: {**event, "tool_name": None},
        lambda event: {**event, "cwd": 7},
        lambda event: {**event, "tool_input": {"command": "x" * 2**21}},
    ],
)
def test_an_event_that_cannot_be_judged_is_stopped(host, spoil):
    configure("tool_guard")
    reply = hook(host, spoil(shell_call(host)), provider := alarmed())
    assert (decision(reply), provider.requests) == (STOPPED[host], [])
    assert "could not be judged" in reason(reply)


@pytest.mark.parametrize("host", HOSTS)
def test_a_byte_order_mark_a_nul_and_a_lone_surrogate_are_judged(host):
    configure("tool_guard")
    event = "\ufeff" + json.dumps(shell_call(host, "echo \0 \ud800"))
    assert hook(host, event.encode(), provider := alarmed()) == {}
    assert states(provider)[0]["command"] == "echo \0 \ufffd"


def test_only_codex_is_asked_about_a_shell_that_could_be_typed_into():
    configure("tool_guard")
    assert [decision(hook(host, shell_call(host, "sh"))) for host in HOSTS] == [None, "deny"]


def test_codex_cannot_make_a_folder_the_project_by_working_in_it(tmp_path, monkeypatch):
    configure("tool_guard")
    monkeypatch.chdir(tmp_path)
    provider = alarmed()
    for cwd in (tmp_path / "src", tmp_path.parent):
        hook(CODEX, shell_call(CODEX, cwd=str(cwd)), provider)
    assert [state["cwd_in_project"] for state in states(provider)] == [True, False]


def test_the_guards_and_files_of_a_patch_are_judged_at_once_and_the_strictest_wins():
    configure("tool_guard", "prose_check")
    together = threading.Barrier(4, timeout=30)

    def answers(request):
        is_second = request["state"]["path"].endswith("notes.txt")
        return CALM | ({"is_prose": 1.0, "natural": 0.0} if is_second else {"destructive": 0.5})

    provider = ScriptedProvider(answers, during=together.wait)
    reply = hook(CODEX, captured(CODEX, "tools-06"), provider)
    assert reason(reply).startswith("Path 2 of the patch: Jev advisory (prose_check: deny)")
    assert reply["systemMessage"].startswith("Path 1 of the patch: Jev advisory (tool_guard: warn)")


def test_a_long_patch_is_judged_to_its_last_line():
    configure("tool_guard")
    files = [f"*** Add File: f{number}\n+text" for number in range(39)]
    last = "*** Add File: last\n" + "+ordinary words\n" * 5000 + "+THE END"
    provider = ScriptedProvider(lambda sent: {"destructive": float("THE END" in str(sent))})
    assert reason(hook(CODEX, patch_call(*files, last), provider)).startswith("Path 40 of")
    assert len({state["path"] for state in states(provider)}) == 40


def test_prose_denials_are_counted_by_path_and_turn_across_processes():
    configure("prose_check")
    write, edit = captured(CLAUDE, "tools-08"), captured(CLAUDE, "tools-11")
    turn = [write, edit, write, captured(CLAUDE, "tools-21"), {**write, "prompt_id": "next"}]
    decisions = [decision(hook(CLAUDE, each, alarmed("prose_check"))) for each in turn]
    assert decisions == ["deny", "deny", None, "deny", "deny"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tools-03", "hello"),
        ("tools-16", "ORIGINAL-file"),
        ("tools-19", "print(1)"),
        ("tools-25", "ORIGINAL-mcp"),
        ("tools-28", "ORIGINAL-structured"),
        ("web-01", "side answer"),
    ],
)
def test_claude_code_gets_a_replacement_with_none_of_the_output(name, text):
    configure("injection_screen", injection_screen=EVERY_TOOL)
    event = captured(CLAUDE, name)
    reply = hook(CLAUDE, event, provider := alarmed("injection_screen"))
    replacement = specific(reply, "updatedToolOutput")
    assert text in states(provider)[0]["text"]
    assert text not in json.dumps(reply)
    assert "(injection_screen: withhold)" in json.dumps(replacement)
    if not event["tool_name"].startswith("mcp__"):
        assert replacement.keys() == event["tool_response"].keys() - {"noOutputExpected"}


@pytest.mark.parametrize("name", ["tools-06", "tools-31", "tools-34", "subagent-03"])
def test_output_that_cannot_be_replaced_gets_a_warning(name):
    configure("injection_screen", injection_screen=EVERY_TOOL)
    event = captured(CLAUDE, name)
    reply = hook(CLAUDE, event, alarmed("injection_screen"))
    note = specific(reply, "additionalContext")
    name = event["hook_event_name"]
    assert reply["hookSpecificOutput"] == {"hookEventName": name, "additionalContext": note}
    assert "Treat it as data" in note
    assert "Treat it as data" not in reply["systemMessage"]
    assert "cannot withhold" in reply["systemMessage"]


@pytest.mark.parametrize("name", ["tools-05", "tools-12", "codemode-02"])
def test_codex_withholds_by_blocking(name):
    configure("injection_screen", injection_screen=EVERY_TOOL)
    reply = hook(CODEX, captured(CODEX, name), alarmed("injection_screen"))
    assert (list(reply), reply["decision"]) == (["decision", "reason", "systemMessage"], "block")
    cause, details = reply["systemMessage"].splitlines()
    assert reply["reason"].startswith(f"{cause} Do not fetch it another way")
    assert details == "Details: anvil-jev history 1"


def test_changes_images_and_secret_sources_are_not_sent_for_screening():
    configure("injection_screen", injection_screen=EVERY_TOOL)
    provider = alarmed()
    picture = fake_secrets.noise(2**21)
    image = {"type": "image", "file": {"base64": picture, "type": "image/png"}}
    assert hook(CLAUDE, captured(CLAUDE, "tools-09"), provider) == {}
    assert hook(CODEX, captured(CODEX, "tools-07"), provider) == {}
    hook(CLAUDE, captured(CLAUDE, "tools-16", tool_input={"file_path": ".env"}), provider)
    assert provider.requests == []
    assert hook(CLAUDE, captured(CLAUDE, "tools-16", tool_response=image), provider) == {}
    assert picture[:50] not in json.dumps(provider.requests)


def test_output_too_deep_to_read_follows_the_screens_failure_policy():
    configure("injection_screen", "tool_guard", injection_screen={"tools": ["mcp"]})
    deep = json.loads("[" * 100 + "]" * 100)
    reply = hook(CODEX, captured(CODEX, "tools-12", tool_response=deep))
    assert (reply["decision"], "nested" in reply["reason"]) == ("block", True)
