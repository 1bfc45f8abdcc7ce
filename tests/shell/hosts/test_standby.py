"""The shell's half of a standby hook, against the markers that a server leaves."""

import os
import subprocess
from pathlib import Path

import pytest

from core.hosts.claude_code.standby import FOLDER, UNLESS_SERVED
from shell.hosts import standby
from shell.storage import locations

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")


@pytest.fixture(autouse=True)
def session(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    monkeypatch.setenv("CLAUDE_PID", str(os.getppid()))


def stands_in():
    # More than a pipe holds, so the write fails unless the hook reads it.
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["sh", "-c", f"{UNLESS_SERVED}wc -c"], **pipes) as hook:
        hook.stdin.write(bytes(300_000))
        printed, complaint = hook.communicate()
    assert (hook.returncode, complaint) == (0, b"")
    return printed.strip() == b"300000"


def markers():
    return list(Path(locations.state_folder(), FOLDER).glob("*"))


def test_it_stands_in_unless_a_living_server_has_this_session():
    assert stands_in()
    standby.mark_served("another")
    assert stands_in()
    standby.mark_served("one")
    assert not stands_in()

    with subprocess.Popen(["true"]) as ended:
        pass
    for marker in markers():
        marker.write_text(f"{ended.pid}\n")
    assert stands_in()
    standby.mark_served("one")
    assert not stands_in()


def test_only_a_sessions_start_drops_its_marker():
    standby.mark_served("one")
    standby.forget_at_start(b'{"hook_event_name":"Stop"}')
    assert not stands_in()
    standby.forget_at_start(b'{"hook_event_name":"SessionStart"}')
    assert stands_in()


def test_old_markers_go_and_no_id_names_another_file():
    standby.mark_served("old")
    os.utime(markers()[0], (0, 0))
    for name in ("../outside", "", "one"):
        standby.mark_served(name)
    assert [marker.stem for marker in markers()] == ["one"]
    assert os.listdir(locations.state_folder()) == [FOLDER]
