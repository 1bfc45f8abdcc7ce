"""Installing the plugin, and replaying the transcripts of the hosts that load it."""

import sqlite3
import sys
from contextlib import closing

import pytest

from core.install.launch import Launch
from shell.install import host_files
from tests.support.cli import cli
from tests.support.hooking import configure
from tests.support.host_homes import every_file, faults_of, install, uninstall, write
from tests.support.plugins import CAPTURED, OPENCODE, PI

FILES = {OPENCODE: ".config/opencode/plugins/anvil-jev.js", PI: ".pi/agent/extensions/anvil-jev.js"}
on_both_hosts = pytest.mark.parametrize("host", FILES)


@on_both_hosts
def test_the_file_is_written_once_and_removed_whole(host, home):
    (change,) = install(host).unwrap().changes
    assert change.path == str(home / FILES[host])
    assert (install(host).unwrap().changes, faults_of(host)) == ((), [])
    uninstall(host).unwrap()
    assert not (home / FILES[host]).exists()


@on_both_hosts
def test_someone_elses_file_is_left_alone(host):
    write(FILES[host], "export default () => ({});\n")
    before = every_file()
    assert "`install` did not write it" in install(host).failure().detail
    assert uninstall(host).unwrap().changes == ()
    assert every_file() == before


@pytest.mark.parametrize(
    ("old", "new", "faults"),
    [
        ("\n", "\r\n", []),
        ("let count = 0", "let count = 1", ["outdated"]),
        ("const SETUP = {", "const SETUP = [", ["half_installed"]),
    ],
)
def test_a_changed_file_is_noticed_and_mended(old, new, faults, home):
    install(PI).unwrap()
    write(FILES[PI], (home / FILES[PI]).read_text().replace(old, new))
    assert faults_of(PI) == faults
    install(PI).unwrap()
    assert faults_of(PI) == []


@pytest.mark.parametrize(
    ("entries", "is_off"),
    [
        (["-extensions/anvil-jev.js"], True),
        (["-./extensions/anvil-jev.js", "+extensions/anvil-jev.js"], True),
        (["-~/.pi/agent/extensions/anvil-jev.js"], True),
        (["!anvil-*"], True),
        (["!extensions/**"], True),
        (["!**/anvil-jev.js"], True),
        (["!ext*", "!**/*agent*", "!./extensions/*", "!"], False),
        (["!*.js", "+extensions/anvil-jev.js"], False),
        (["-anvil-jev.js", "-extensions/mine.js", "!*.ts", "extensions", 7], False),
    ],
)
def test_the_plugin_being_switched_off_in_pis_settings_is_noticed(entries, is_off):
    install(PI).unwrap()
    write(".pi/agent/settings.json", {"extensions": entries})
    before = every_file()
    assert faults_of(PI) == (["switched_off"] if is_off else [])
    assert bool(install(PI).unwrap().warnings) == is_off
    assert every_file() == before


def test_a_changed_failure_policy_is_noticed():
    install(PI).unwrap()
    configure("tool_guard", tool_guard={"on_failure": "block"})
    assert faults_of(PI) == ["failure_policy_changed"]


def test_a_path_is_read_back_as_it_was_given(home):
    config = home / 'a "b" `c` \\ é;.toml'
    install(PI, config=config).unwrap()
    assert host_files.load(PI).unwrap().launch == Launch(sys.executable, str(config))


def test_pis_folder_can_be_moved(home, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", "~/elsewhere")
    (change,) = install(PI).unwrap().changes
    assert change.path == str(home / "elsewhere/extensions/anvil-jev.js")


def test_pis_transcripts_are_replayed_with_a_scripts_calls():
    write(".pi/agent/sessions/shop/a.jsonl", (CAPTURED[PI] / "transcript.jsonl").read_text())
    replayed = cli("replay", "--json").data
    (example,) = replayed["rules"]["secret.print"]["examples"]
    assert (example["host"], example["cwd"], example["text"]) == (PI, "/srv/shop", "cat .env")
    assert replayed["tools"]["shell"]["stopped"] == {"count": 1, "of": 3}


def test_opencodes_database_is_replayed_while_it_is_being_written():
    path = write(".local/share/opencode/opencode.db", "")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript((CAPTURED[OPENCODE] / "transcripts.sql").read_text())
        database.executescript("BEGIN; DELETE FROM part;")
        before = path.read_bytes()
        replayed = cli("replay", "--json").data
        assert path.read_bytes() == before
    (example,) = replayed["rules"]["secret.print"]["examples"]
    assert (example["host"], example["cwd"], example["text"]) == (OPENCODE, "/srv/shop", "cat .env")
    assert (replayed["calls"], replayed["unguarded_calls"]) == (5, 2)
