"""The calls that are read from stored transcripts, and what is passed over."""

import tracemalloc
from codecs import BOM_UTF8

import pytest

from core import limits
from core.hosts import patches
from core.hosts.calls import Edit, Replacement, Write
from shell.history.transcripts import Gaps, archives, calls_in, folders_of
from tests.support.transcripts import (
    CLAUDE_SAMPLES,
    CODEX_SAMPLES,
    PROJECT,
    claude_shell,
    codex_item,
    codex_opening,
    codex_shell,
    write_transcript,
)


def read(path):
    gaps = Gaps()
    return [call for _, call in calls_in(str(path), gaps)], gaps


@pytest.fixture
def reading(tmp_path):
    return lambda *rows: read(write_transcript(tmp_path / "any.jsonl", *rows))


def test_a_files_host_is_told_from_its_content():
    for host, folder in {"claude-code": CLAUDE_SAMPLES, "codex": CODEX_SAMPLES}.items():
        found = calls_in(str(folder / "transcript-tools.jsonl"), Gaps())
        assert {name for name, _ in found} == {host}


def test_claude_codes_calls_are_read_as_its_hooks_see_them():
    calls, gaps = read(CLAUDE_SAMPLES / "transcript-tools.jsonl")
    assert [call.tool for call in calls[:4]] == ["Bash", "Bash", "Write", "Edit"]
    assert (calls[0].id, calls[0].cwd, gaps) == ("toolu_0", PROJECT, Gaps())
    assert calls[0].arguments["command"] == "touch marker; echo hello"


def test_codexs_calls_are_read_once_each_even_without_the_opening_row():
    calls, gaps = read(CODEX_SAMPLES / "transcript-tools.jsonl")
    assert [call.id for call in calls] == [f"call_{number}" for number in range(7)]
    assert [call.tool for call in calls[1:5]] == [
        "Bash",
        "apply_patch",
        "Bash",
        "mcp__guard__lookup",
    ]
    assert ({call.cwd for call in calls}, gaps) == ({PROJECT}, Gaps())


def test_in_code_mode_a_scripts_calls_are_read_from_their_items():
    (script, command), _ = read(CODEX_SAMPLES / "transcript-codemode.jsonl")
    assert (script.is_wrapper, command.is_wrapper) == (True, False)
    assert command.id == "exec-c8170d25-22bc-4eff-a528-62acc1629318"
    assert command.arguments == {"command": "echo EVID$((1+1)); exit 3"}


def test_a_change_in_code_mode_is_the_patch_that_would_make_it(reading):
    diff = "@@ -1 +1 @@\n-old\n\\ No newline at end of file\n+new\n"
    changes = {
        "/p/a": {"type": "add", "content": "*** End Patch\n"},
        "/p/b": {"type": "update", "unified_diff": diff, "move_path": None},
        "/p/c": {"type": "delete", "content": "gone\n"},
    }
    (call,), _ = reading(codex_opening(), codex_item("FileChange", "exec-1", changes=changes))
    added, updated, deleted = patches.parse(call.arguments["command"]).unwrap()
    assert added == Write("/p/a", "*** End Patch\n")
    assert updated == Edit("/p/b", (Replacement("old", "new"),))
    assert deleted.path == "/p/c"


def test_a_codex_calls_folder_is_its_own_and_the_users_commands_are_left_out(reading):
    ran = {"command": ["bash", "-lc", "ls"], "cwd": "file:///a%20b"}
    calls, _ = reading(
        codex_opening(),
        codex_shell("ls", workdir="sub"),
        codex_item("CommandExecution", "exec-1", **ran),
        codex_item("CommandExecution", "exec-2", **ran, source="user_shell"),
    )
    assert [(call.cwd, call.project) for call in calls] == [
        (f"{PROJECT}/sub", PROJECT),
        ("/a b", PROJECT),
    ]


def test_a_subagent_that_starts_in_a_subfolder_keeps_its_parents_project(tmp_path):
    path = tmp_path / "-home-dev-project" / "session-1" / "subagents" / "agent-a.jsonl"
    (call,), _ = read(write_transcript(path, claude_shell("ls", cwd=f"{PROJECT}/src")))
    assert (call.cwd, call.project) == (f"{PROJECT}/src", PROJECT)


@pytest.mark.parametrize("folder", [CLAUDE_SAMPLES, CODEX_SAMPLES])
def test_crlf_a_bom_blank_lines_and_no_last_newline_change_nothing(folder, reading):
    sample = folder / "transcript-tools.jsonl"
    assert reading(BOM_UTF8 + sample.read_bytes().strip().replace(b"\n", b"\r\n\r\n")) == read(
        sample
    )


def test_damaged_lines_are_counted_and_the_rest_is_read(reading):
    damaged = [b"\xff\xfe junk\n", b'{"type": "user", "mess\n', b'{"a": "tool_use", }\n']
    calls, gaps = reading(*damaged, claude_shell("a"), *damaged, claude_shell("\ud800"))
    assert [call.arguments["command"] for call in calls] == ["a", "\ud800"]
    assert gaps == Gaps(damaged_lines=6)


def test_an_enormous_line_is_counted_and_never_held(tmp_path):
    enormous = claude_shell("x" * 6 * limits.EVENT_BYTES)
    path = write_transcript(tmp_path / "a.jsonl", enormous, claude_shell("ls"))
    tracemalloc.start()
    calls, gaps = read(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(calls), gaps) == (1, Gaps(oversized_lines=1))
    assert peak < 3 * limits.EVENT_BYTES


def test_an_empty_file_has_no_calls_and_any_other_is_named(reading):
    assert reading() == reading(b"\n") == ([], Gaps())
    _, gaps = reading(b"# Notes\n", {"a": 1})
    (why,) = gaps.skipped_files.values()
    assert "not a transcript of a known host" in why


def test_the_hosts_own_variables_move_their_folders(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "one"))
    assert folders_of(archives()["claude-code"]) == (str(home / "one" / "projects"),)
    assert folders_of(archives()["codex"])[0] == str(home / ".codex" / "sessions")
    monkeypatch.setenv("CODEX_HOME", str(home / "two"))
    assert folders_of(archives()["codex"])[0] == str(home / "two" / "sessions")
