"""What 0.1.0's `install` wrote is found, upgraded and removed."""

import json

import pytest

from tests.support import released_hosts
from tests.support.host_homes import (
    CODEX_HOOKS,
    HOSTS,
    every_file,
    faults_of,
    install,
    read,
    read_json,
    state_of,
    uninstall,
    write,
    zot_manifest,
)


@pytest.fixture(autouse=True)
def released(own_hosts, home, monkeypatch):
    for variable in ("ZOT_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    released_hosts.unpack(home)


@pytest.mark.parametrize("host", HOSTS)
def test_doctor_asks_for_the_install_that_upgrades_it(host):
    assert state_of(host).installed
    assert state_of(host).needs_reinstall
    before = every_file()
    assert install(host, dry_run=True).unwrap().changes
    assert every_file() == before
    install(host).unwrap()
    assert set(faults_of(host)) <= {"untrusted"}
    assert not install(host).unwrap().changes


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstall_gives_back_the_files_from_before_it(upgraded, home):
    for host in HOSTS:
        if upgraded:
            install(host).unwrap()
        uninstall(host).unwrap()
    before = {home / name: text.encode() for name, text in released_hosts.before().items()}
    assert every_file() == before
    assert list((home / ".local/state/zot/extensions").iterdir()) == []


def test_an_upgrade_passes_codexs_call_ids_and_so_asks_for_trust_again():
    assert "tool_use_id" not in read(CODEX_HOOKS)
    install("codex").unwrap()
    assert "tool_use_id" in read(CODEX_HOOKS)
    assert "untrusted" in faults_of("codex")


def test_zots_extension_moves_with_what_the_user_added(home):
    old = zot_manifest()
    write(old, json.dumps(read_json(old) | {"enabled": False}))
    name = install("zot").unwrap().server
    assert not (home / old).parent.exists()
    assert read_json(zot_manifest()).items() >= {("name", name), ("enabled", False)}
