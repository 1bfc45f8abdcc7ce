import os
import threading

import pytest
from msgspec.structs import replace
from returns.result import Success

from core.install.launch import Launch
from core.settings import JevSettings
from shell.install import host_files
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    every_file,
    install,
    read,
    read_json,
    write,
)


def planned(name="anvil-jev-0123abcd"):
    config = host_files.load("claude-code").unwrap()
    return config.installing(Launch("/bin/python"), JevSettings(), name)


def interrupted(edit, action):
    """`action` runs after the edit has read its file, and before it replaces it."""

    def then(text, _):
        action()
        return text

    return replace(edit, then=(then,))


def test_a_write_by_the_host_meanwhile_is_kept():
    write(CLAUDE_HOOKS, {"theme": "light"})
    server, hooks = planned()
    writes = [{"theme": "dark"}]
    hooks = interrupted(hooks, lambda: writes and write(CLAUDE_HOOKS, writes.pop()))
    host_files.write([server, hooks]).unwrap()
    assert read_json(CLAUDE_HOOKS)["theme"] == "dark"
    assert "PreToolUse" in read_json(CLAUDE_HOOKS)["hooks"]


def test_a_file_that_never_rests_is_left_to_the_host():
    write(CLAUDE_SERVERS, '{"mine": 1}')
    server, hooks = planned()
    numbers = iter(range(100))
    hooks = interrupted(hooks, lambda: write(CLAUDE_HOOKS, {"n": next(numbers)}))
    assert "keeps changing" in host_files.write([server, hooks]).failure().detail
    assert list(read_json(CLAUDE_HOOKS)) == ["n"]
    assert read(CLAUDE_SERVERS) == '{"mine": 1}'


def test_a_failure_part_way_is_undone(home):
    server, hooks = planned()
    hooks = interrupted(hooks, lambda: write(".claude", "a file, where a folder is needed"))
    assert "cannot be written" in host_files.write([server, hooks]).failure().detail
    assert list(every_file()) == [home / ".claude"]


def test_undoing_spares_what_the_host_wrote_since():
    server, hooks = planned()

    def go_wrong():
        write(CLAUDE_SERVERS, read_json(CLAUDE_SERVERS) | {"numStartups": 2})
        write(".claude", "a file, where a folder is needed")

    refusal = host_files.write([server, interrupted(hooks, go_wrong)]).failure()
    assert refusal.detail.endswith(f"{server.file.path} could not be restored.")
    assert list(read_json(CLAUDE_SERVERS)) == ["mcpServers", "numStartups"]


def test_hooks_never_exist_without_their_server(home):
    server, hooks = str(home / CLAUDE_SERVERS), str(home / CLAUDE_HOOKS)
    assert [edit.file.path for edit in planned()] == [server, hooks]
    edits = host_files.load("claude-code").unwrap().uninstalling(lambda _: {})
    assert [edit.file.path for edit in edits] == [hooks, server]


def test_claude_codes_own_lock_is_waited_for(home):
    lock = home / ".claude.json.lock"
    lock.mkdir()

    def finish_writing():
        write(CLAUDE_SERVERS, {"numStartups": 2})
        lock.rmdir()

    host = threading.Timer(0.3, finish_writing)
    host.start()
    result = install("claude-code")
    host.join()
    assert isinstance(result, Success)
    assert list(read_json(CLAUDE_SERVERS)) == ["numStartups", "mcpServers"]
    assert not lock.exists()


def test_a_read_only_file_is_refused_before_any_is_written():
    write(CLAUDE_HOOKS, "{}").chmod(0o444)
    before = every_file()
    assert "read-only" in install("claude-code").failure().detail
    assert every_file() == before


@pytest.mark.skipif(os.name != "posix", reason="needs a FIFO")
def test_a_fifo_is_refused_without_blocking(home):
    os.mkfifo(home / CLAUDE_SERVERS)
    assert "Not a regular file" in install("claude-code").failure().detail
