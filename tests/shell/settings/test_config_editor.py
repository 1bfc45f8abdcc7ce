import codecs
import os
import subprocess
import sys
import tomllib

import pytest
from returns.result import Success

from shell.settings import config_editor
from shell.storage import atomic
from tests.support.cli import ROOT, cli

ON = 'llm_allow_api = true\n\n[jev]\nenabled = true  # é\ncapabilities = ["judge"]\n'
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "config.toml").write_text(ON, "utf-8")
    return tmp_path / "config.toml"


@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize(
    "text",
    [
        ON,
        ON.replace("\n", "\r\n"),
        ON + "timeout_seconds = nan\nsurprise = 1\n",
        ON + "this is not TOML\n[other]\nenabled = true\n",
        "jev.enabled = true\nthis is not TOML",
        "jev = {enabled = true}",
    ],
)
def test_the_off_switch_changes_one_word_whatever_else_is_wrong(path, bom, text):
    path.write_bytes(bom + text.encode())
    assert config_editor.disable(str(path), []) == Success(None)
    assert path.read_bytes() == bom + text.replace("enabled = true", "enabled = false", 1).encode()


def test_new_lines_take_the_files_line_ends(path):
    path.write_bytes(ON.replace("\n", "\r\n").encode())
    config_editor.assign(str(path), "tool_guard.level", "strict").unwrap()
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n") > ON.count("\n")


def test_a_file_that_does_not_parse_is_left_as_it_is(path):
    path.write_text("[jev\n")
    assert "not valid TOML" in config_editor.assign(str(path), "cache", "false").failure().detail
    assert path.read_text() == "[jev\n"


@posix
def test_a_link_and_its_targets_mode_survive(path, tmp_path):
    path.chmod(0o640)
    link = tmp_path / "link.toml"
    link.symlink_to(path)
    config_editor.disable(str(link), []).unwrap()
    assert link.is_symlink()
    assert "enabled = false" in path.read_text("utf-8")
    assert path.stat().st_mode & 0o777 == 0o640


@posix
def test_a_new_file_and_its_folder_are_owner_only(tmp_path):
    path = tmp_path / "new" / "config.toml"
    config_editor.assign(str(path), "cache", "false").unwrap()
    assert [each.stat().st_mode & 0o777 for each in (path, path.parent)] == [0o600, 0o700]


def test_a_failed_write_leaves_the_old_file_and_no_litter(path):
    with pytest.raises(TypeError):
        atomic.replace_file(str(path), "not bytes")
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text("utf-8") == ON


EDITOR = """
import sys
from shell.settings import config_editor
path, key = sys.argv[1:]
for count in range(1, 31):
    config_editor.assign(path, key, str(count / 100)).unwrap()
    if count == 1:
        print(flush=True)
        sys.stdin.readline()
"""


def test_concurrent_processes_lose_no_edit_and_no_disable(path):
    keys = ["block_secrets", "block_destructive", "warn_destructive"]
    editors = [
        subprocess.Popen(
            [sys.executable, "-c", EDITOR, path, f"tool_guard.{key}"],
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for key in keys
    ]

    def jev():
        return tomllib.loads(path.read_text("utf-8"))["jev"]

    for editor in editors:
        editor.stdout.readline()
    for editor in editors:
        editor.stdin.close()
    while True:
        assert cli("enable", "--config", path).code == 0
        config_editor.disable(str(path), []).unwrap()
        assert not any(jev()["enabled"] for _ in range(50))
        if all(editor.poll() is not None for editor in editors):
            break
    for editor in editors:
        editor.stdout.close()
        assert editor.returncode == 0
    assert jev()["tool_guard"] == dict.fromkeys(keys, 0.3)
    assert jev()["enabled"] is False
