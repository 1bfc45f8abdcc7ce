import socket
import tomllib

import pytest

from shell.hosts.codex_daemon import is_shared
from tests.support.host_homes import CODEX_CONFIG, faults_of, install, read, uninstall, write


def turn_back_on():
    write(CODEX_CONFIG, read(CODEX_CONFIG).replace("start = false", "start = true", 1))


def test_install_says_that_it_turns_the_daemon_off_only_when_it_does():
    done = install("codex").unwrap()
    assert "`uninstall` undoes this" in done.notes[0]
    assert "+ daemon_auto_start = false" in done.changes[0].diff
    assert install("codex").unwrap().notes == ()


@pytest.mark.parametrize("reinstalled", [False, True])
def test_a_value_that_the_user_chose_since_is_reported_and_outlasts_us(reinstalled):
    write(CODEX_CONFIG, "[analytics]\nenabled = false\n")
    install("codex").unwrap()
    turn_back_on()
    assert "daemon_starts" in faults_of("codex")
    if reinstalled:
        install("codex").unwrap()
        assert "daemon_starts" not in faults_of("codex")
    uninstall("codex").unwrap()
    assert read(CODEX_CONFIG).endswith("false\n\n[features]\ndaemon_auto_start = true\n")


def test_a_feature_added_to_our_table_stays_in_it():
    install("codex").unwrap()
    write(CODEX_CONFIG, read(CODEX_CONFIG) + "plugins = false\n")
    uninstall("codex").unwrap()
    assert tomllib.loads(read(CODEX_CONFIG)) == {"features": {"plugins": False}}
    assert "anvil-jev" not in read(CODEX_CONFIG)


def test_only_a_daemon_that_listens_is_reported(home):
    folder = home / ".codex/app-server-control"
    folder.mkdir(parents=True)
    (folder / "app-server-control.sock").symlink_to(home / "s")
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(home / "s"))
        daemon.listen()
        assert any("daemon stop" in step for step in install("codex").unwrap().remaining)
        assert "daemon_running" in faults_of("codex")
    assert "daemon_running" not in faults_of("codex")


@pytest.mark.parametrize(
    ("arguments", "shared"),
    [
        (["app-server", "--listen", "unix://", "--managed-daemon"], True),
        (["-c", "a=b", "app-server", "--listen=ws://127.0.0.1:1"], True),
        (["app-server", "--listen", "stdio://"], False),
        (["app-server"], False),
        (["Explain app-server --listen unix://"], False),
    ],
)
def test_a_server_that_sessions_join_is_told_from_one_that_has_its_own(arguments, shared):
    assert is_shared(["codex", *arguments]) is shared
