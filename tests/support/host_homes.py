"""Installs into the test's own home, without the trial run, which takes a process."""

import json
import os
import sys
from pathlib import Path

import pytest
from returns.result import Success

from core.hosts import host_named
from core.install.launch import Launch
from shell.install import actions, host_files
from shell.install.actions import installations
from shell.settings import config_file
from shell.storage.environment import current_environment

HOSTS = ("claude-code", "codex", "zot")
CLAUDE_SERVERS, CLAUDE_HOOKS = ".claude.json", ".claude/settings.json"
CODEX_CONFIG, CODEX_HOOKS = ".codex/config.toml", ".codex/hooks.json"


@pytest.fixture(autouse=True)
def own_hosts(home, monkeypatch):
    """Import this into a test module, so that no variable leads it to a real host's files."""
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.setenv("ZOT_HOME", str(home / "zot"))


def install(host, *, python=sys.executable, config=None, dry_run=False, no_server=False):
    return actions.install(
        host,
        Launch(python, str(config))
        if config
        else Launch(python, fallback=config_file.path_of(None)),
        config_file.load(config).settings.unwrap(),
        dry_run=dry_run,
        no_server=no_server,
        attempt=lambda *_: Success(None),
    )


def zot_manifest():
    """Ours, or before an install the place of 0.1.0's."""
    (manifest,) = host_named("zot").installer().files(current_environment())
    return os.path.relpath(manifest.path, Path.home())


def server_of(host):
    return host_files.load(host).unwrap().name


def uninstall(host, *, dry_run=False):
    return actions.uninstall(host, dry_run=dry_run)


def state_of(host):
    return next(each for each in installations() if each.host == host)


def faults_of(host):
    return [fault.code for fault in state_of(host).faults]


def write(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(name):
    return (Path.home() / name).read_bytes().decode()


def read_json(name):
    return json.loads(read(name).removeprefix("\ufeff"))


def every_file():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def users_hook(command):
    return {"type": "command", "command": command}
