"""What `status` and `doctor` say of each host."""

import json

from shell.doctor.hosts import agent_hosts
from shell.settings import config_file
from tests.support.cli import cli
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CODEX_CONFIG,
    install,
    read,
    read_json,
    server_of,
    state_of,
    write,
)


def test_it_says_which_hosts_are_connected_and_how(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "No agent host is connected" in cli("status").out
    (home / ".codex").mkdir()
    install("zot").unwrap()
    install("claude-code", no_server=True).unwrap()
    cli("enable", "tool_guard")
    shown, path = cli("status").out, config_file.path_of(None)
    uses = f"  It uses these settings, in {path}, which turns on tool_guard.\n"
    assert f"Claude Code is connected, through a process for each event.\n{uses}" in shown
    assert f"zot is connected, through the anvil-jev server.\n{uses}" in shown
    assert "Found but not connected: Codex. To connect, run `anvil-jev setup`." in shown
    listed = cli("status", "--json").data["installations"]
    assert [each["host"] for each in listed if each["installed"]] == ["claude-code", "zot"]


def test_settings_named_at_install_are_shown_with_their_state():
    other = write("other.toml", "")
    install("zot", config=other).unwrap()
    assert f"It uses other settings, in {other}, where no guard is on." in cli("status").out
    write("other.toml", "=")
    assert f"in {other}, which is invalid." in cli("status").out


def test_settings_that_a_desktop_launcher_would_miss_are_pointed_out(monkeypatch):
    usual = config_file.path_of(None)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(write("mine.toml", "")))
    cli("enable", "tool_guard")
    install("zot").unwrap()
    assert f"launcher, it uses other settings, in {usual}, where no guard" in cli("status").out


def test_a_variable_in_the_hosts_own_files_picks_the_settings():
    other = str(write("other.toml", ""))
    install("claude-code").unwrap()
    install("codex").unwrap()
    write(CLAUDE_HOOKS, read_json(CLAUDE_HOOKS) | {"env": {"ANVIL_JEV_CONFIG": other, "N": 1}})
    table = f"[mcp_servers.{server_of('codex')}.env]\nANVIL_JEV_CONFIG = {json.dumps(other)}\n"
    write(CODEX_CONFIG, read(CODEX_CONFIG) + table)
    for host in ("claude-code", "codex"):
        assert state_of(host).settings.from_here == state_of(host).settings.from_desktop == other


def test_a_failing_row_leads_with_its_cause(home):
    python = home / "gone" / "python"
    install("claude-code", python=str(python)).unwrap()
    row = agent_hosts(None)
    assert row.finding.startswith(f"Claude Code runs anvil-jev from {python}, which is gone.")
    assert row.fix == "Run `anvil-jev install claude-code`."
    assert "Claude Code is connected, but needs attention." in cli("status").out
