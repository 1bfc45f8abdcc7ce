import json
import tomllib
from pathlib import Path

import pytest

from core.hosts import all_hosts
from core.hosts.codex import trust
from core.install.hooks import hooks_in, is_our_hook
from shell.doctor.hosts import agent_hosts
from shell.install.actions import installations
from tests.support.cli import cli
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    CODEX_CONFIG,
    CODEX_HOOKS,
    faults_of,
    install,
    read,
    read_json,
    state_of,
    uninstall,
    users_hook,
    write,
    zot_manifest,
)


def key(place):
    return f"{Path.home() / CODEX_HOOKS}:{place}"


def record(place, digest):
    return f'\n[hooks.state.{json.dumps(key(place))}]\ntrusted_hash = "{digest}"\n'


def trust_ours():
    """As Codex does when the user agrees."""
    hooks = read_json(CODEX_HOOKS)
    records = [
        record(trust._suffix(position)[1:], trust._hash(hooks, position, handler))
        for position, handler in hooks_in(hooks)
        if is_our_hook(handler)
    ]
    write(CODEX_CONFIG, read(CODEX_CONFIG) + "\n[hooks.state]\n" + "".join(records))


def test_nothing_is_installed_in_a_new_home():
    assert [(each.host, each.installed, each.faults) for each in installations()] == [
        (host, False, ()) for host in all_hosts()
    ]


@pytest.mark.parametrize("host", ["claude-code", "zot"])
def test_a_fresh_installation_is_sound(host):
    install(host).unwrap()
    assert state_of(host).installed
    assert faults_of(host) == []


@pytest.mark.parametrize(
    ("host", "setting", "code"),
    [
        ("claude-code", ("tool_guard.on_failure", "ask"), "failure_policy_changed"),
        ("codex", ("prose_check.on_failure", "block"), "failure_policy_changed"),
        ("codex", ("api_key_env", "OTHER_KEY"), "key_variable_changed"),
        ("claude-code", ("api_key_env", "OTHER_KEY"), None),
        ("codex", ("tool_guard.level", "strict"), None),
        ("zot", ("tool_guard.on_failure", "block"), None),
    ],
)
def test_which_settings_need_a_reinstall(host, setting, code):
    install(host).unwrap()
    assert cli("set", *setting).code == 0
    assert [f.code for f in state_of(host).faults if f.needs_reinstall] == [code] * bool(code)
    install(host).unwrap()
    assert not state_of(host).needs_reinstall


def test_an_installation_is_judged_by_the_settings_that_it_names():
    config = write("jev.toml", '[jev.tool_guard]\non_failure = "block"')
    install("claude-code", config=config).unwrap()
    assert faults_of("claude-code") == []
    write("jev.toml", "")
    (fault,) = state_of("claude-code").faults
    assert "blocks a call" in fault.message
    assert "install claude-code --config" in fault.message
    write("jev.toml", "not = valid = toml")
    assert faults_of("claude-code") == []
    assert str(config) in install("claude-code").unwrap().warnings[0]


def test_an_executable_that_is_gone(home):
    install("claude-code", python=str(home / "gone" / "python")).unwrap()
    assert faults_of("claude-code") == ["executable_gone"]
    install("claude-code").unwrap()
    assert faults_of("claude-code") == []


@pytest.mark.parametrize("lost", [CLAUDE_SERVERS, CLAUDE_HOOKS])
def test_half_an_installation_is_reported_and_mended(lost, home):
    install("claude-code").unwrap()
    (home / lost).unlink()
    assert faults_of("claude-code") == ["half_installed"]
    install("claude-code").unwrap()
    assert faults_of("claude-code") == []


def test_hooks_from_another_version():
    install("claude-code").unwrap()
    write(CLAUDE_HOOKS, read(CLAUDE_HOOKS).replace("${cwd}", "${folder}"))
    assert faults_of("claude-code") == ["outdated"]


def test_an_unreadable_file_is_reported():
    write(CODEX_CONFIG, "=")
    assert faults_of("codex") == ["unreadable"]


@pytest.mark.parametrize(
    ("host", "name", "old", "new"),
    [
        ("claude-code", CLAUDE_HOOKS, "{", '{"disableAllHooks": true,'),
        ("codex", CODEX_CONFIG, "\n", "\nenabled = false\n"),
        ("codex", CODEX_CONFIG, "daemon_auto", "hooks = false\ndaemon_auto"),
        ("zot", None, "{", '{"enabled": false,'),
    ],
)
def test_a_hosts_own_off_switch_is_reported_and_left_alone(host, name, old, new):
    install(host).unwrap()
    name = name or zot_manifest()
    write(name, read(name).replace(old, new, 1))
    done = install(host).unwrap()
    assert not done.changes
    assert "runs no guard" in done.warnings[0]
    assert "switched_off" in faults_of(host)


def test_the_hash_is_the_one_that_codex_0_177_gave():
    handler = {
        "type": "mcp_tool",
        "server": "anvil-jev",
        "tool": "hook",
        "timeout": 120,
        "onFailure": "block",
        "input": {"b": "${cwd}", "a": "x"},
    }
    digest = "sha256:a31fa426b0ac96e06055c26bc1daefe6ba37c9aa24332f032ee23a05cccaf304"
    hooks = {"hooks": {"PreToolUse": [{"hooks": [handler]}]}}
    position = ("PreToolUse", 0, 0)
    assert trust._hash(hooks, position, handler) == digest

    handler["server"] = "anvil-jev-0123abcd"
    trusted = {"trusted_hash": trust._hash(hooks, position, handler)}
    config = {"hooks": {"state": {"/h.json:pre_tool_use:0:0": trusted}}}
    assert trust.untrusted_events(config, hooks, ["/h.json"]) == []
    assert trust.untrusted_events(config, hooks, ["/other.json"]) == ["PreToolUse"]


def test_trust_is_left_to_the_user_and_ends_when_a_hook_changes():
    assert any("trust" in step for step in install("codex").unwrap().remaining)
    assert "trusted_hash" not in read(CODEX_CONFIG)
    assert faults_of("codex") == ["untrusted"]
    trust_ours()
    assert not install("codex").unwrap().changes
    assert faults_of("codex") == []
    cli("set", "tool_guard.on_failure", "block")
    install("codex").unwrap()
    assert faults_of("codex") == ["untrusted"]


def test_trust_outlasts_a_reinstall_that_changes_the_servers_command(monkeypatch):
    install("codex").unwrap()
    trust_ours()
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(write("other.toml", "")))
    (change,) = install("codex").unwrap().changes
    assert "other.toml" in change.after
    assert faults_of("codex") == []


def test_trust_in_our_hooks_goes_with_them():
    write(CODEX_CONFIG, 'model = "m"\n')
    install("codex").unwrap()
    trust_ours()
    uninstall("codex").unwrap()
    assert read(CODEX_CONFIG) == 'model = "m"\n'


def test_trust_follows_a_users_hook_that_moves_up():
    write(CODEX_HOOKS, {"hooks": {"PreToolUse": [{"hooks": [users_hook("a")]}]}})
    install("codex").unwrap()
    trust_ours()
    hooks = read_json(CODEX_HOOKS)
    hooks["hooks"]["PreToolUse"] += [{"hooks": [users_hook(name)]} for name in "bc"]
    write(CODEX_HOOKS, hooks)
    places = {"a": 0, "b": 2, "c": 3}
    records = "".join(record(f"pre_tool_use:{at}:0", name) for name, at in places.items())
    write(CODEX_CONFIG, read(CODEX_CONFIG) + records)
    uninstall("codex").unwrap()
    assert tomllib.loads(read(CODEX_CONFIG))["hooks"]["state"] == {
        key(f"pre_tool_use:{at}:0"): {"trusted_hash": name} for at, name in enumerate("abc")
    }


def on_stop(handler, **group):
    return {"hooks": {"Stop": [{**group, "hooks": [handler]}]}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\ufeff{}", "byte order mark"),
        ({"$schema": "s"}, "top-level key"),
        (on_stop({"type": "http", "url": "u"}), "`hooks.Stop[0].hooks[0]` has a `type`"),
        (on_stop({"type": "command"}), "no `command`"),
        (on_stop(users_hook("a") | {"timeout": 1.5}), "`timeout`"),
        (on_stop(users_hook("a") | {"onFailure": "stop"}), "`onFailure`"),
        (on_stop(users_hook("a"), matcher=1), "`matcher`"),
        ({"description": "d", **on_stop({"type": "prompt", "extra": 1})}, None),
        ({"hooks": {"MessageDisplay": [{"hooks": [{"type": "http"}]}]}}, None),
    ],
)
def test_what_makes_codex_discard_its_hooks_file_is_a_warning(content, cause):
    write(CODEX_HOOKS, content)
    warnings = install("codex").unwrap().warnings
    assert [cause in warning for warning in warnings] == [True] * bool(cause)
    assert ("hooks_discarded" in faults_of("codex")) == bool(cause)


def test_the_doctor_fails_only_an_installation_that_does_not_work():
    assert agent_hosts(None).state == "skip"
    install("zot").unwrap()
    assert (agent_hosts(None).state, agent_hosts(None).finding) == ("ok", "Installed for zot.")
    write(CLAUDE_HOOKS, "[")
    assert agent_hosts(None).state == "warn"
    install("codex").unwrap()
    assert agent_hosts(None).state == "fail"
    assert "trust" in agent_hosts(None).fix


def test_set_says_when_a_change_needs_a_reinstall():
    install("claude-code").unwrap()
    assert cli("set", "tool_guard.level", "strict", "--json").data["warnings"] == []
    assert "anvil-jev install claude-code" in cli("set", "tool_guard.on_failure", "block").out
