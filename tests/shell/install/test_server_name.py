import re
import shutil

import pytest

from core.guards import selects
from core.settings import parse_settings
from shell.storage import locations
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    CODEX_CONFIG,
    CODEX_HOOKS,
    HOSTS,
    every_file,
    faults_of,
    install,
    read,
    read_json,
    uninstall,
    write,
    zot_manifest,
)
from tests.support.zot import running

FILES = {"claude-code": (CLAUDE_SERVERS, CLAUDE_HOOKS), "codex": (CODEX_CONFIG, CODEX_HOOKS)}
on_both_hosts = pytest.mark.parametrize("host", FILES)


def names_in(file):
    return set(re.findall(r"anvil-jev-[0-9a-f]{8}", read(file)))


@on_both_hosts
def test_each_first_install_picks_another_name_for_the_server_and_its_hooks(host):
    name = install(host).unwrap().server
    assert [names_in(file) for file in FILES[host]] == [{name}, {name}]
    assert install(host, dry_run=True).unwrap().server == name
    uninstall(host).unwrap()
    assert install(host).unwrap().server != name


def test_zots_folder_manifest_and_greeting_share_a_name_that_no_project_can_know(home, monkeypatch):
    name = install("zot").unwrap().server
    assert names_in(zot_manifest()) == {name}
    assert zot_manifest() == f"zot/extensions/{name}/extension.json"
    assert not install("zot").unwrap().changes
    monkeypatch.chdir((home / zot_manifest()).parent)
    with running() as zot:
        assert zot.greeting[0]["name"] == name
    monkeypatch.chdir(home)
    uninstall("zot").unwrap()
    assert install("zot").unwrap().server != name


def test_one_zot_extension_of_ours_is_left_and_anothers_is_left_alone(home):
    write("zot/extensions/anvil-jev/extension.json", {"name": "anvil-jev", "exec": "theirs"})
    before = every_file()
    install("zot").unwrap()
    write("zot/extensions/anvil-jev-00000000/extension.json", read(zot_manifest()))
    install("zot").unwrap()
    assert len(list((home / "zot/extensions").iterdir())) == 2
    assert "theirs" not in read(zot_manifest())
    uninstall("zot").unwrap()
    assert every_file() == before


@on_both_hosts
@pytest.mark.parametrize("lost", [0, 1], ids=["server", "hooks"])
def test_either_file_is_enough_to_find_the_name(host, lost, home):
    install(host).unwrap()
    before = every_file()
    (home / FILES[host][lost]).unlink()
    install(host).unwrap()
    assert every_file() == before


@on_both_hosts
def test_uninstall_needs_no_receipt(host):
    write(FILES[host][1], '{"hooks": {}}')
    install(host).unwrap()
    shutil.rmtree(locations.state_folder())
    uninstall(host).unwrap()
    assert not every_file()


def test_hooks_copied_from_another_machine_are_pointed_at_this_ones_server():
    name = install("claude-code").unwrap().server
    write(CLAUDE_HOOKS, read(CLAUDE_HOOKS).replace(name, "anvil-jev-00000000"))
    assert faults_of("claude-code") == ["outdated"]
    install("claude-code").unwrap()
    assert names_in(CLAUDE_HOOKS) == {name}


@on_both_hosts
def test_uninstall_removes_each_server_of_ours_from_a_merged_file(host):
    name, file = install(host).unwrap().server, FILES[host][0]
    if host == "codex":
        entry = read(file).partition("[features]")[0].rstrip() + "\n"
        write(file, entry.replace(name, "anvil-jev-00000000") + read(file))
    else:
        entry = read_json(file)["mcpServers"][name]
        write(file, {"mcpServers": {name: entry, "anvil-jev-00000000": entry}})
    uninstall(host).unwrap()
    assert not every_file()


@pytest.mark.parametrize("name", ["anvil-jev", "anvil-jev-00000000"])
def test_the_users_server_of_a_like_name_is_left_alone(name):
    write(CODEX_CONFIG, f'[mcp_servers.{name}]\ncommand = "anvil-jev"\nargs = ["mcp"]\n')
    before = every_file()
    assert install("codex").unwrap().server != name
    uninstall("codex").unwrap()
    assert every_file() == before


@on_both_hosts
def test_an_entry_that_the_user_took_over_is_refused(host):
    name, file = install(host).unwrap().server, FILES[host][0]
    write(file, read(file).replace("anvil_jev_launcher", "mine"))
    before = every_file()
    assert f"`{name}` that `install` did not write" in install(host).failure().detail
    assert every_file() == before


@pytest.mark.parametrize("host", HOSTS)
def test_our_own_judge_tools_output_is_not_screened(host):
    jev = parse_settings({"jev": {"injection_screen": {"tools": ["*"]}}}).unwrap().jev
    assert not selects("injection_screen", install(host).unwrap().judge_tool, jev)
    assert selects("injection_screen", "mcp__anvil-jev-other__jev_judge", jev)
