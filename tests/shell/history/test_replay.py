"""`replay`, with the rules alone and with Jev."""

import json
import threading

import pytest

import shell
from shell.history import asking
from shell.storage import history
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli
from tests.support.fake_secrets import github_token
from tests.support.guarding import CALM, command, consenting, risk, write
from tests.support.stores import files_in
from tests.support.transcripts import (
    CLAUDE_SAMPLES,
    CODEX_SAMPLES,
    PROJECT,
    claude_call,
    claude_shell,
    codex_item,
    codex_opening,
    codex_shell,
    write_transcript,
)

RESET = "git reset --hard"


@pytest.fixture
def transcript(tmp_path):
    def of(*calls):
        rows = (claude_shell(each) if isinstance(each, str) else each for each in calls)
        return write_transcript(tmp_path / "session.jsonl", *rows)

    return of


def replayed(*words, **options):
    return cli("replay", "--json", *words, **options).data


def examples(data, rule):
    return [each["text"] for each in data["rules"][rule]["examples"]]


def test_it_needs_no_set_up_and_sends_and_records_nothing(home, transcript):
    spies = Spies()
    path = transcript("ls", "make", RESET, RESET, claude_call("Read", {"file_path": "a"}))
    data = replayed(path, effects=spies.effects)
    assert (data["calls"], data["unguarded_calls"], data["jev"]) == (4, 1, None)
    assert (data["stopped"], data["sent"]) == ({"count": 2, "of": 4}, {"count": 3, "of": 4})
    assert (data["rules"]["git.reset-hard"]["calls"], examples(data, "git.reset-hard")) == (
        2,
        [RESET],
    )
    assert f"git.reset-hard, 2 calls: This discards uncommitted changes.\n  | {RESET}" in (
        cli("replay", path).out
    )
    assert (spies.transport.calls, files_in(home)) == ([], {})


def test_by_default_it_reads_both_hosts_own_transcripts_and_their_subagents(home, monkeypatch):
    assert "There are no transcripts in" in cli("replay").out
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    for name in ("p/s.jsonl", "p/s/subagents/agent-a.jsonl"):
        write_transcript(home / ".claude/projects" / name, claude_shell(RESET))
    item = codex_item("CommandExecution", "exec-1", command=["bash", "-lc", RESET])
    rollout = home / "moved/sessions/2027/01/02/rollout-a.jsonl"
    write_transcript(rollout, codex_opening(), codex_shell(RESET), item)
    data = replayed()
    assert (data["files"], data["stopped"]["count"]) == (3, 4)


def test_the_captured_transcripts_stop_nothing():
    data = replayed(*CLAUDE_SAMPLES.glob("transcript*"), *CODEX_SAMPLES.glob("transcript*"))
    assert (data["files"], data["stopped"]["count"], data["damaged_lines"]) == (5, 0, 0)
    assert data["tools"].keys() == {"shell", "write", "edit"}


@pytest.mark.parametrize(
    "given",
    [
        command("cat README.md", PROJECT),
        command("rm -rf ../other", PROJECT),
        command("echo 'never closed", PROJECT),
        write(f"{PROJECT}/a.py", cwd=PROJECT),
        write(f"{PROJECT}/.claude/settings.json", cwd=PROJECT),
    ],
)
def test_it_agrees_with_the_guard_when_jev_does_not_answer(transcript, given):
    spies = Spies(ScriptedProvider(failure="timeout"))
    live = shell.check("tool_guard", given, config=consenting("tool_guard"), effects=spies.effects)
    arguments = {"file_path": given.get("path"), **given}
    data = replayed(transcript(claude_call("Bash" if "command" in given else "Write", arguments)))
    assert (data["stopped"]["count"], data["sent"]["count"]) == (live.stops, len(live.annotations))
    assert data["rules"].keys() - {"(no rule)"} == set(live.rules)


def test_the_users_own_rules_and_settings_apply(transcript):
    path = transcript("ls", "make deploy", RESET)
    cli("rule", "add", "quiet", "git.reset-hard")
    cli("rule", "add", "deny", "make deploy")
    assert replayed(path)["rules"].keys() == {"user.deny"}
    cli("set", "private_projects", PROJECT)
    assert replayed(path)["sent"]["count"] == 0
    cli("set", "tool_guard.tools", "write")
    assert replayed(path)["unguarded_calls"] == 3


def test_an_example_holds_no_secret_and_cannot_drive_a_terminal(transcript):
    token = github_token()
    path = transcript(
        f"{RESET} # {'x' * 170} {token}",
        f"{RESET} # \x1b[2J\nnext",
        "echo plain-words > ~/.netrc",
        claude_call("Write", {"file_path": "~/.netrc", "content": "plain-words"}),
    )
    for shown in (cli("replay", path).out, cli("replay", path, "--json").out):
        assert "~/.netrc" in shown
        assert not any(text in shown for text in (token[:9], "plain-words", "\x1b", "\nnext"))


def test_what_is_skipped_is_counted(transcript):
    path = transcript("ls", b"junk\n", claude_call("Bash", {"command": 7}))
    data = replayed(path)
    assert (data["calls"], data["damaged_lines"], data["malformed_calls"]) == (1, 1, 1)
    assert "Damaged lines were skipped: 1." in cli("replay", path).out


def test_arguments_that_nest_too_deep_would_be_asked_about(transcript):
    cli("set", "tool_guard.tools", "mcp")
    deep = json.loads("[" * 600 + "]" * 600)
    path = transcript("ls", claude_call("mcp__a__b", deep))
    assert replayed(path)["rules"].keys() == {"(no rule)"}


def test_a_folder_is_searched_and_a_file_is_read_once(transcript, tmp_path):
    path = transcript("ls")
    write_transcript(tmp_path / "deep" / "other.jsonl", {"a": 1})
    (tmp_path / "empty.jsonl").touch()
    data = replayed(tmp_path, path)
    assert (data["files"], data["calls"], len(data["skipped_files"])) == (2, 1, 1)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"# Notes\n", "is not a transcript")]
)
def test_a_missing_or_foreign_file_is_an_error_that_names_it(tmp_path, content, cause):
    if content:
        (tmp_path / "notes").write_bytes(content)
    ran = cli("replay", tmp_path / "notes")
    assert (ran.code, "notes" in ran.err, cause in ran.err) == (1, True, True)


@pytest.fixture
def permitted(monkeypatch):
    monkeypatch.setattr(asking, "REQUESTS_A_MINUTE", 600_000)
    assert cli("enable", "tool_guard", "--allow-api").code == 0


def sent(spies):
    return sorted(json.loads(call[2])["state"]["command"] for call in spies.transport.calls)


def test_each_distinct_call_is_asked_once_and_the_levels_are_compared(permitted, transcript):
    spies, token = Spies(ScriptedProvider(CALM | {"risk": risk(1.2)})), github_token()
    path = transcript("ls", "make", "make", f"make T={token}", RESET)
    ran = cli("replay", path, "--allow-export", "--json", effects=spies.effects)
    assert sent(spies) == [RESET, "make", "make T=[masked:github_token]"]
    assert "Requests: 3." in ran.err
    jev = ran.data["jev"]
    assert jev["answered"] == {"count": 3, "of": 3}
    assert [each["count"] for each in jev["levels"].values()] == [1, 1, 4, 4, 4]
    rows = [(each.record.host, each.record.requests) for each in history.recent(9)]
    assert rows == [("claude-code", 1)] * 3


def test_a_command_that_does_not_parse_is_not_stopped_once_jev_answers(permitted, transcript):
    effects = Spies(ScriptedProvider(CALM)).effects
    data = replayed(transcript("echo 'never closed"), "--allow-export", effects=effects)
    assert (data["stopped"]["count"], data["jev"]["levels"]["relaxed"]["count"]) == (1, 0)


def test_what_jev_alone_would_stop_is_shown(permitted, transcript):
    spies = Spies(ScriptedProvider(CALM | {"destructive": 0.9}))
    shown = cli("replay", transcript("make wipe"), "--allow-export", effects=spies.effects).out
    assert "at the relaxed level.\n  | make wipe" in shown


@pytest.mark.parametrize("gate", ["off", "no api", "override", "private", "standing consent only"])
def test_a_closed_gate_sends_nothing(transcript, monkeypatch, gate):
    spies, consent = Spies(), ["--allow-export"]
    if gate != "off":
        cli("enable", "tool_guard", *([] if gate == "no api" else ["--allow-api", *consent]))
    if gate == "override":
        monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    if gate == "private":
        cli("set", "private_projects", PROJECT)
    words = [] if gate == "standing consent only" else consent
    ran = cli("replay", transcript("make"), *words, effects=spies.effects)
    assert (spies.transport.calls, history.recent(1)) == ([], [])
    assert ran.code == (gate in ("off", "no api", "override"))


def test_an_off_switch_ends_a_run_that_is_under_way(permitted, transcript, monkeypatch):
    spies = Spies(ScriptedProvider(CALM, during=lambda: monkeypatch.setenv("ANVIL_JEV_OFF", "1")))
    path = transcript(*(f"make {n}" for n in range(100)))
    ran = cli("replay", path, "--allow-export", "--json", effects=spies.effects)
    assert (ran.code, ran.data["jev"]["ended"]["reason"]) == (1, "policy_changed")
    assert len(spies.transport.calls) <= 8


@pytest.mark.parametrize(("status", "most"), [(429, 8), (500, 24)])
def test_a_rate_limit_or_an_outage_ends_it(permitted, transcript, status, most):
    spies = Spies(ScriptedProvider(status=status))
    path = transcript(*(f"make {n}" for n in range(100)))
    ran = cli("replay", path, "--allow-export", effects=spies.effects)
    assert (ran.code, "It ended early" in ran.out) == (1, True)
    assert 0 < len(spies.transport.calls) <= most


def test_requests_keep_under_the_rate(permitted, transcript, monkeypatch):
    monkeypatch.setattr(asking, "REQUESTS_A_MINUTE", 3)
    later = threading.Timer(0.3, monkeypatch.setenv, ("ANVIL_JEV_OFF", "1"))
    all_three = threading.Barrier(3, later.start, timeout=60)
    spies = Spies(ScriptedProvider(CALM, during=all_three.wait))
    path = transcript(*(f"make {n}" for n in range(7)))
    ran = cli("replay", path, "--allow-export", "--json", effects=spies.effects)
    assert (len(spies.transport.calls), ran.data["jev"]["ended"]["reason"]) == (3, "policy_changed")
