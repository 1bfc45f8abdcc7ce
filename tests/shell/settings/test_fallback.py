"""A project's file is never the settings of an installed command."""

import json
import os
import sys

import pytest
import tomlkit

from shell.settings.fallback import choose
from shell.testing import Spies, enabling
from tests.support.cli import cli, process
from tests.support.hooking import CLAUDE, alarmed, configure, decision, shell_call

needs_links = pytest.mark.skipif(os.name != "posix", reason="needs links")
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    (folder := home / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return folder


@pytest.fixture
def recorded(home):
    return str(home / ".config" / "anvil-jev" / "config.toml")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ANVIL_JEV_CONFIG", "jev.toml"),
        ("ANVIL_JEV_CONFIG", "../jev.toml"),
        ("ANVIL_JEV_CONFIG", "~/project/deep/jev.toml"),
        ("ANVIL_JEV_CONFIG", "{project}/../project/jev.toml"),
        ("XDG_CONFIG_HOME", "{project}"),
        pytest.param("HOME", "{project}", marks=needs_links),
        pytest.param("ANVIL_JEV_CONFIG", "/proc/self/cwd/jev.toml", marks=needs_proc),
        pytest.param("HOME", "proc/self/cwd", marks=needs_proc),
    ],
)
def test_a_projects_file_gives_way(variable, value, project, recorded, monkeypatch):
    monkeypatch.setenv(variable, value.format(project=project))
    assert choose(None, recorded) == recorded
    assert choose(None, None) is None
    assert choose("named.toml", recorded) == "named.toml"


@needs_links
@pytest.mark.parametrize(
    ("link", "target"), [("in.toml", "project/jev.toml"), ("project/out.toml", "jev.toml")]
)
def test_a_link_into_or_out_of_the_project_gives_way(link, target, home, recorded, monkeypatch):
    (home / link).symlink_to(home / target)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(home / link))
    assert choose(None, recorded) == recorded


def test_both_folders_count_as_the_project(project, home, recorded, monkeypatch):
    (other := home / "other").mkdir()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(other))
    for folder in (project, other):
        monkeypatch.setenv("ANVIL_JEV_CONFIG", str(folder / "jev.toml"))
        assert choose(None, recorded) == recorded


@pytest.mark.parametrize("start", ["project", ".", os.sep])
@pytest.mark.parametrize("value", ["", "~/mine.toml", "~/project-notes/jev.toml"])
def test_the_users_own_file_is_used_wherever_they_start(start, value, home, recorded, monkeypatch):
    monkeypatch.chdir(home / start)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", value)
    assert choose(None, recorded) is None


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot delete a working directory")
def test_a_deleted_project_is_no_error(project, recorded, monkeypatch):
    project.rmdir()
    for value, chosen in (("jev.toml", recorded), ("~/mine.toml", None)):
        monkeypatch.setenv("ANVIL_JEV_CONFIG", value)
        assert choose(None, recorded) == chosen


def test_the_hook_sends_nothing_under_a_projects_file(project, recorded, monkeypatch):
    def hook(*options):
        provider = alarmed("tool_guard")
        effects = Spies(provider).effects
        ran = cli("hook", CLAUDE, *options, stdin=shell_call(CLAUDE), effects=effects)
        return decision(json.loads(ran.out or "{}")), len(provider.requests)

    configure("tool_guard").rename(project / "jev.toml")
    mine = configure("tool_guard", tool_guard={"on_block": "deny"}).rename(f"{recorded}.draft")
    monkeypatch.setenv("ANVIL_JEV_CONFIG", "jev.toml")
    assert hook() == ("ask", 1)
    assert hook("--fallback-config", recorded) == (None, 0)
    mine.rename(recorded)
    assert hook(f"--fallback-config={recorded}") == ("deny", 1)


def test_zot_offers_no_judge_under_a_projects_file(project, recorded, monkeypatch):
    (project / "jev.toml").write_text(tomlkit.dumps(enabling("judge", export=["judge"])))
    monkeypatch.setenv("ANVIL_JEV_CONFIG", "jev.toml")
    assert "jev_judge" in process("zot", stdin=b"").out
    assert "jev_judge" not in process("zot", "--fallback-config", recorded, stdin=b"").out
