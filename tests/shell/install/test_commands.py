"""The commands as a user runs them, trial run and all."""

import os
import subprocess
import sys
import tomllib

import pytest

from core.install.launch import Launch
from core.settings import Settings
from shell.install import actions, preflight
from tests.support.cli import cli, process
from tests.support.host_homes import (
    CLAUDE_HOOKS,
    CLAUDE_SERVERS,
    CODEX_CONFIG,
    HOSTS,
    every_file,
    install,
    read,
    read_json,
    server_of,
    write,
    zot_manifest,
)


@pytest.fixture
def run(tmp_path):
    """With a temporary folder of its own, since this checkout may be inside the usual one."""
    (tmp_path / "temporary").mkdir()

    def run(*words, cwd=None, **variables):
        environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")} | variables
        return process(*words, env=environment, cwd=cwd)

    return run


@pytest.mark.parametrize("host", HOSTS)
def test_install_says_what_remains_and_enables_nothing(host, run):
    ran = run("install", host)
    assert ran.code == 0, ran.err
    assert "anvil-jev enable tool_guard --allow-api --allow-export" in ran.out
    assert "Restart" in ran.out
    name = server_of(host)
    prefixes = {"claude-code": f"mcp__{name}__", "codex": f"mcp__{name.replace('-', '_')}__"}
    assert f"Server: {name}\n" in ran.out
    assert f": {prefixes.get(host, '')}jev_judge\n" in ran.out
    assert ("trust" in ran.out) == (host == "codex")
    assert "Uninstalled" in cli("uninstall", host).out
    assert "Not installed" in cli("uninstall", host).out
    assert not every_file()


def test_the_enable_step_is_left_out_once_done():
    cli("enable", "tool_guard", "--allow-api", "--allow-export")
    assert install("zot").unwrap().remaining == ("Restart zot.",)


def test_a_dry_run_shows_our_lines_only_and_writes_nothing(run):
    write(CLAUDE_SERVERS, '{"mcpServers":{"db":{"env":{"PASS":"neighbour"}}}}')
    write(CLAUDE_HOOKS, {"env": {"PASS": "neighbour"}})
    before = every_file()
    shown = run("install", "claude-code", "--dry-run").out
    assert '+ "PreToolUse": [' in shown
    assert "neighbour" not in shown
    assert "Server:" not in shown
    assert every_file() == before

    install("claude-code").unwrap()
    servers = read_json(CLAUDE_SERVERS)
    servers["mcpServers"][server_of("claude-code")]["env"] = {"TYPESAFE_API_KEY": "neighbour"}
    write(CLAUDE_SERVERS, servers)
    before = every_file()
    ran = cli("uninstall", "claude-code", "--dry-run", "--json")
    assert '- "type": "stdio"' in ran.data["files"][1]["diff"]
    assert "neighbour" not in ran.out
    assert every_file() == before


def test_a_relative_config_is_written_whole(run, tmp_path):
    assert run("install", "codex", "--config", "my jev.toml", cwd=tmp_path).code == 0
    arguments = tomllib.loads(read(CODEX_CONFIG))["mcp_servers"][server_of("codex")]["args"]
    assert arguments[-2:] == ["--config", str(tmp_path.resolve() / "my jev.toml")]


def test_the_settings_in_force_are_recorded(run, tmp_path):
    assert run("install", "zot", cwd=tmp_path, ANVIL_JEV_CONFIG="jev.toml").code == 0
    recorded = ["--fallback-config", str(tmp_path.resolve() / "jev.toml")]
    assert read_json(zot_manifest())["args"][-3:] == ["zot", *recorded]


def test_invalid_settings_are_refused():
    config = write("jev.toml", "[jev]\nenabled = 1")
    assert (
        cli("install", "zot", "--config", config, "--json").json["error"]["code"]
        == "invalid_config"
    )
    assert list(every_file()) == [config]


def test_the_written_command_runs_none_of_a_projects_code(tmp_path):
    for name in ("anvil_jev_launcher", "sitecustomize", "core", "shell", "json", "runpy"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    install("zot").unwrap()
    manifest = read_json(zot_manifest())
    done = subprocess.run(
        [manifest["exec"], *manifest["args"]],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "."},
        input=b"",
        capture_output=True,
    )
    assert b'"hello"' in done.stdout
    assert not (tmp_path / "ran").exists()


def test_an_environment_in_the_temporary_folder_is_refused(run):
    ran = run("install", "codex", "--json", TMPDIR=os.path.dirname(sys.prefix))
    assert ran.code == 1
    assert "temporary environment" in ran.json["error"]["message"]
    assert not every_file()


@pytest.mark.parametrize(("tagged", "refused"), [("cache", True), ("cache/entry/env", False)])
def test_an_environment_in_a_cache_is_refused(tagged, refused, home):
    write(f"{tagged}/CACHEDIR.TAG", "")
    check = "import sys; from shell.install.preflight import *;"
    check += "print(check_lasting(Launch(sys.argv[1])))"
    (home / "temporary").mkdir()
    said = subprocess.check_output(
        [sys.executable, "-c", check, home / "cache/entry/env/bin/python"],
        env=os.environ | {"TMPDIR": str(home / "temporary")},
    )
    assert (b"temporary environment" in said) == refused


@pytest.mark.parametrize("path", ["/a/${HOME}/jev.toml", "/a\nb", "/a\udcff"])
def test_a_path_that_a_host_would_change_is_refused(path):
    for launch in (Launch(sys.executable, path), Launch(sys.executable, fallback=path)):
        assert "plainer" in preflight.check("codex", launch).failure().detail


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
@pytest.mark.parametrize("script", ["exit 1", "echo noise", "echo '{\"result\": {}}'", None])
def test_a_command_that_does_not_introduce_itself_is_not_written(script, home):
    python = write("python", f"#!/bin/sh\n{script}\n")
    python.chmod(0o700 if script else 0o600)
    result = actions.install(
        "codex", Launch(str(python)), Settings(), dry_run=False, attempt=preflight.handshake
    )
    assert "did not answer" in result.failure().detail
    assert list(every_file()) == [python]
