import os

import pytest

from shell.settings import config_file, overrides
from tests.support.asking import SENTINEL, ask
from tests.support.samples import sample

TOML = '# réglages 设置\nllm_allow_api = true\n[jev]\nenabled = true\ncapabilities = ["judge"]\n'
YAML = "project: café\nllm_allow_api: true\njev:\n  enabled: yes\n  capabilities:\n    - judge\n"


def ask_under(path):
    return ask("judge", sample("judge"), config=path)


@pytest.mark.parametrize(("name", "text"), [("a.toml", TOML), ("a.yaml", YAML), ("a.YML", YAML)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text, encoding, newline=newline)
    assert ask_under(tmp_path / name).used


@pytest.mark.parametrize("name", ["a.toml", "a.yaml"])
def test_no_file_and_an_empty_file_are_off(tmp_path, name):
    assert ask_under(tmp_path / name).reason == "disabled"
    (tmp_path / name).touch()
    assert ask_under(tmp_path / name).reason == "disabled"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.toml", f"\nkey = {SENTINEL}".encode(), "not valid TOML at line 2"),
        ("a.toml", f"[{SENTINEL}]\n[{SENTINEL}]\n".encode(), "not valid TOML at line 2"),
        ("a.toml", TOML.encode("utf-16"), "Save it as UTF-8"),
        ("a.toml", b"a = " + b"[" * 5000, "nested too deep"),
        ("a.toml", b"#" * (2**20 + 1), "too large"),
        ("a.toml", b"[jev]\ntimeout_seconds = inf", "`jev.timeout_seconds` must be"),
        ("a.yaml", f"a: 1\nb: *{SENTINEL}".encode(), "not valid YAML at line 2"),
        ("a.yaml", b"a: !!python/name:os.getcwd ''", "not valid YAML"),
        ("a.yaml", b"- a", "must be a mapping"),
        ("a.yaml", b"jev: {proxy: 'http://p:1'}", "`jev.proxy` is not taken here"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_told_its_cause_and_is_not_quoted(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    refused = ask_under(tmp_path / name)
    assert refused.reason == "invalid_configuration"
    assert cause in refused.hint
    assert SENTINEL not in refused.hint


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
def test_a_fifo_for_settings_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "a.toml")
    assert ask_under(tmp_path / "a.toml").reason == "invalid_configuration"


def test_one_file_is_in_force(home, monkeypatch):
    assert config_file.path_of(None) == str(home / ".config/anvil-jev/config.toml")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    assert config_file.path_of(None) == str(home / "xdg/anvil-jev/config.toml")
    monkeypatch.setenv("ANVIL_JEV_CONFIG", "~/named.toml")
    assert config_file.path_of(None) == str(home / "named.toml")
    assert config_file.path_of(home / "given.toml") == str(home / "given.toml")


@pytest.mark.parametrize(
    ("value", "off"), [("1", True), ("true", True), ("yes", True), ("0", False), ("", False)]
)
def test_the_variable_stops_an_embedder(monkeypatch, value, off):
    monkeypatch.setenv("ANVIL_JEV_OFF", value)
    annotation = ask("judge", sample("judge"))
    assert annotation.used is not off
    assert ("ANVIL_JEV_OFF" in annotation.hint) is off


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_the_off_file_counts_even_as_a_dangling_link(tmp_path):
    assert not overrides.file_exists(str(tmp_path))
    (tmp_path / "off").symlink_to("nowhere")
    assert overrides.file_exists(str(tmp_path))
