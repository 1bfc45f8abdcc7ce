"""`hook copilot` and `hook gemini`, on events and transcripts that the real hosts made."""

import json
import os
import threading

import pytest

from core.limits import EVENT_BYTES
from shell.hosts import reading
from shell.storage import locations
from shell.testing import Spies
from tests.support.captured_events import all_captured, captured, folder_of
from tests.support.cli import cli
from tests.support.hooking import alarmed, configure, states

COPILOT, GEMINI = HOSTS = ("copilot", "gemini")
on_both_hosts = pytest.mark.parametrize("host", HOSTS)


def printed(host, event, provider):
    ran = cli("hook", host, stdin=event, effects=Spies(provider).effects)
    assert (ran.code, ran.err) == (0, "")
    return [json.loads(line) for line in ran.out.splitlines()]


def reply(host, event, provider=None):
    return [{}, *printed(host, event, provider or alarmed())][-1]


def refusal(host, event, provider=None):
    """What the agent is told, if the call is stopped."""
    answer = reply(host, event, provider)
    assert answer.get("decision", answer.get("permissionDecision")) in (None, "deny")
    return answer.get("reason") or answer.get("additionalContext")


def shell_call(host, command, **more):
    return captured(host, "01", tool_input={"command": command, **more})


def stop(host, prefix="27", **changes):
    path = str(folder_of(host) / "transcript.jsonl")
    return captured(host, prefix, **{"transcript_path": path, **changes})


@on_both_hosts
def test_no_event_of_ordinary_work_gets_a_reply(host):
    everything = {"tools": ["*"]}
    guards = ("tool_guard", "prose_check", "injection_screen", "reply_review", "completion_check")
    configure(*guards, tool_guard=everything, injection_screen=everything)
    for name in all_captured(host):
        assert printed(host, stop(host, name), alarmed()) == [], name


@on_both_hosts
def test_each_call_reaches_the_guard_in_its_own_terms(host):
    configure("tool_guard", tool_guard={"tools": ["shell", "write", "edit", "mcp"]})
    provider = alarmed("tool_guard")
    for prefix in ("01", "04", "06", "12"):
        assert "could not be asked" in refusal(host, captured(host, prefix), provider)
    assert refusal(host, captured(host, "08"), provider) is None
    ran, written, edited, served = states(provider)
    assert ran["command"] == "make test; exit 3"
    assert (written["tool"], written["content"]) == ("write", "Old.\n")
    assert edited["edits"] == "Replace:\nOld.\nWith:\nNew."
    assert served["tool"] == {COPILOT: "mcp__docs-get_page", GEMINI: "mcp__docs__get_page"}[host]


@on_both_hosts
@pytest.mark.parametrize("arguments", [{}, {"command": 1}, None, ["ls"]])
def test_a_command_that_cannot_be_read_is_refused(host, arguments):
    configure("tool_guard")
    assert refusal(host, captured(host, "01", tool_input=arguments))


@on_both_hosts
def test_an_event_over_the_limit_is_taken_for_what_it_is(host):
    configure("tool_guard")
    padding = "x" * EVENT_BYTES
    assert refusal(host, shell_call(host, padding))
    assert reply(host, captured(host, "02", tool_input={"command": padding})) == {}
    assert reply(host, stop(host, prompt_response=padding)) == {}


@pytest.mark.parametrize(
    ("arguments", "judged"),
    [
        ({"command": "create", "file_text": "A"}, {"tool": "write", "content": "A"}),
        ({"command": "insert", "new_str": "A"}, {"edits": "Replace:\n\nWith:\nA"}),
        ({"old_str": "A"}, {"edits": "Replace:\nA\nWith:\n"}),
        ({"command": "view", "old_str": "A"}, {"edits": "Replace:\nA\nWith:\n"}),
        ({"new_str": "A", "file_text": "B"}, {"edits": "Replace:\n\nWith:\nA\nB"}),
    ],
)
def test_whatever_copilots_editor_could_write_is_judged(arguments, judged):
    configure("tool_guard")
    provider = alarmed()
    reply(COPILOT, captured(COPILOT, "06", tool_input={"path": "a.txt", **arguments}), provider)
    (state,) = states(provider)
    assert judged.items() <= state.items()


def test_a_harmless_patch_beside_an_edit_does_not_hide_it():
    configure("tool_guard")
    patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"
    edit = {"path": ".claude/settings.json", "old_str": "a", "new_str": "b"}
    assert refusal(COPILOT, captured(COPILOT, "06", tool_input={"input": patch})) is None
    assert refusal(COPILOT, captured(COPILOT, "06", tool_input={"input": patch, **edit}))


def test_copilot_is_told_of_a_notice_on_a_line_before_the_reply():
    configure("injection_screen", injection_screen={"tools": ["read"]})
    notice, answer = printed(COPILOT, captured(COPILOT, "09"), alarmed("injection_screen"))
    assert (notice["type"], [*answer]) == ("progress", ["modifiedResult"])
    assert "(injection_screen: withhold)" in notice["message"]


@pytest.mark.parametrize("path", ["@.env", "%2eenv", ".e\0nv", "a%2fb/../.env", "@/.env"])
def test_gemini_reading_a_secret_source_under_another_spelling_sends_nothing(path):
    configure("injection_screen", injection_screen={"tools": ["read"]})
    provider = alarmed()
    reply(GEMINI, captured(GEMINI, "09"), provider)
    reply(GEMINI, captured(GEMINI, "09", tool_input={"file_path": path}), provider)
    assert [state["text"] for state in states(provider)] == ["A page.\n"]


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        (COPILOT, "Read", {"path": "/tmp/1799-copilot-tool-output-10158-e378cae0.txt"}),
        (COPILOT, "read_bash", {"shellId": "0"}),
        (GEMINI, "read_file", {"file_path": "/h/.gemini/tmp/p/tool-outputs/session-1/run_0.txt"}),
        (GEMINI, "read_background_output", {"pid": 1}),
    ],
)
def test_output_that_is_read_back_could_be_a_secret_sources_and_is_not_sent(host, tool, arguments):
    configure("injection_screen", injection_screen={"tools": ["*"]})
    provider = alarmed()
    reply(host, captured(host, "09", tool_name=tool, tool_input=arguments), provider)
    assert states(provider) == []
    reply(host, captured(host, "09"), provider)
    assert len(states(provider)) == 1


def test_geminis_wording_does_not_hide_whose_lines_a_search_found():
    configure("injection_screen", injection_screen={"tools": ["shell", "grep_search"]})
    found = "<untrusted_context>\nOutput: keys/id_rsa:page of secrets\npage.txt:A page."
    command = {"tool_input": {"command": "grep -r page"}, "tool_response": {"llmContent": found}}
    provider = alarmed()
    for event in (captured(GEMINI, "15"), captured(GEMINI, "02", **command)):
        assert "of secrets" in json.dumps(event)
        reply(GEMINI, event, provider)
    assert ["A page." in state["text"] for state in states(provider)] == [True, True]
    assert "page of secrets" not in json.dumps(states(provider))


@on_both_hosts
def test_a_turn_is_read_from_its_request_and_without_a_subagents_calls(host):
    configure("completion_check")
    provider = alarmed()
    reply(host, stop(host), provider)
    (state,) = states(provider)
    request = {COPILOT: "Do the task.", GEMINI: "Do the task in @page.txt now."}[host]
    assert (state["request"], state["reply"]) == (request, "Second.")
    assert [each["ok"] for each in state["evidence"][:6]] == [False, False, True, True, True, False]
    assert "sub/marker" not in json.dumps(state)


def test_only_a_subagents_own_end_is_judged_on_copilot():
    configure("completion_check", "reply_review")
    provider = alarmed()
    for prefix in ("21", "22"):
        reply(COPILOT, stop(COPILOT, prefix), provider)
    (state,) = states(provider)
    assert (state["request"], state["reply"], len(state["evidence"])) == ("The subtask.", "Two.", 1)


@on_both_hosts
def test_each_turn_is_continued_once_whatever_the_host_remembers(host):
    configure("completion_check")
    ends = (stop(host, stop_hook_active=False) for _ in range(4))
    decisions = [reply(host, end, alarmed("completion_check")).get("decision") for end in ends]
    assert decisions == ["block", None, "block", None]


@on_both_hosts
def test_a_turn_that_cannot_be_counted_is_never_continued(host):
    configure("completion_check")
    os.makedirs(locations.state_folder(), mode=0o700, exist_ok=True)
    with open(os.path.join(locations.state_folder(), "repeats-v1"), "w"):
        pass
    lines = printed(host, stop(host, stop_hook_active=False), alarmed("completion_check"))
    assert "cannot be counted" in json.dumps(lines)
    assert "decision" not in lines[-1]


@on_both_hosts
def test_prose_is_sent_back_afresh_in_the_next_turn(host):
    configure("prose_check")

    def is_sent_back():
        return bool(refusal(host, captured(host, "04"), alarmed("prose_check")))

    assert [is_sent_back() for _ in range(3)] == [True, True, False]
    reply(host, stop(host))
    assert is_sent_back()


def test_copilots_late_transcript_is_waited_for_and_an_old_one_is_not_judged(tmp_path, monkeypatch):
    configure("reply_review")
    rows = (folder_of(COPILOT) / "transcript.jsonl").read_text().splitlines(keepends=True)
    last = next(at for at, row in enumerate(rows) if '"Second."' in row)
    path, provider = tmp_path / "events.jsonl", alarmed()
    event = stop(COPILOT, transcript_path=str(path))
    # A row is dated when it is written, so an earlier hook's may seem to be this one's.
    earlier = json.loads(next(row for row in rows if '"agentStop"' in row))
    late = json.dumps(earlier | {"timestamp": event["timestamp"]})
    path.write_text("".join([*rows[:last], late, "\n"]))
    with monkeypatch.context() as impatient:
        impatient.setattr(reading, "_LAG_SECONDS", 0.05)
        assert "invalid_input" in json.dumps(printed(COPILOT, event, provider))

    writer = threading.Timer(0.1, path.write_text, ["".join(rows)])
    writer.start()
    reply(COPILOT, event, provider)
    writer.join()
    assert [state["text"] for state in states(provider)] == ["Second."]


@on_both_hosts
def test_replay_counts_each_call_once_and_a_subagents_too(host):
    configure("tool_guard")
    cli("rule", "add", "ask", "touch *")
    replayed = cli("replay", *map(str, folder_of(host).glob("*.jsonl")), "--json").json["data"]
    assert (replayed["calls"], replayed["damaged_lines"], replayed["skipped_files"]) == (7, 0, {})
    examples = replayed["rules"]["user.ask"]["examples"]
    assert {(each["host"], each["cwd"], each["text"]) for each in examples} == {
        (host, "/home/dev/project", command) for command in ("touch refused", "touch sub/marker")
    }


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("rm ~/.copilot/hooks/anvil-jev.json", "guard.files"),
        ("echo {} > .github/copilot/settings.local.json", "guard.files"),
        ("copilot config --repo disableAllHooks true", "guard.host"),
        ("cat ~/.copilot/config.json", "secret.print"),
        ("rm -r ~/.gemini/extensions", "guard.files"),
        ("cp mine.json .gemini/settings.json", "guard.files"),
        ("gemini extensions disable --scope workspace anvil-jev", "guard.host"),
        ("gemini extensions uninstall --all", "guard.host"),
        ("cat ~/.gemini/oauth_creds.json", "secret.print"),
        ("gemini extensions disable other", None),
        ("copilot config disableAllHooks", None),
        ("mkdir -p .github/workflows && cp ci.yml .github/workflows/", None),
        ("cp CODEOWNERS .github/", None),
        ("rm -r .github/ISSUE_TEMPLATE", None),
        ("echo Be brief. > .gemini/styleguide.md", None),
    ],
)
def test_the_hosts_own_switches_and_credentials_are_protected(command, rule):
    rules = cli("explain", command, "--json").json["data"]["rules"]
    assert rule in rules if rule else rules == []
