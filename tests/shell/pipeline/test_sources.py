import json
import os

import pytest

import shell
from tests.support.asking import ask
from tests.support.watching import watched

INPUT = {"text": "Où est le café? Привет 你好 😀"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, FIFOs and devices")


def saved(path, encoding="utf-8", newline="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(INPUT, ensure_ascii=False, indent=2), encoding, newline=newline)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_gives_the_same_request_as_its_value(tmp_path, encoding, newline):
    seen = shell.preview("voice_intent", saved(tmp_path / "input.json", encoding, newline))
    assert seen == shell.preview("voice_intent", INPUT) == shell.preview("voice_intent", INPUT.copy)
    assert json.loads(seen.body)["state"] == INPUT


def test_the_file_limit_is_1_mib(tmp_path):
    path = tmp_path / "input.json"
    path.write_bytes(b'{"text": "x"}'.ljust(2**20))
    assert ask("voice_intent", path).used
    path.write_bytes(b'{"text": "x"}'.ljust(2**20 + 1))
    refused = ask("voice_intent", path)
    assert refused.reason == "input_too_large"
    assert "1 MiB" in refused.detail


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("", "Is a directory")])
def test_an_unreadable_file_is_told_its_cause(tmp_path, name, cause):
    refused = ask("voice_intent", tmp_path / name)
    assert refused.reason == "invalid_input"
    assert cause in refused.detail


@pytest.mark.parametrize("name", [".env", ".ssh/id_ed25519", "tls.pem", ".anvil/config.yaml"])
def test_a_secret_source_is_refused(tmp_path, name):
    assert ask("voice_intent", saved(tmp_path / name)).reason == "sensitive_source"


def test_a_template_is_an_ordinary_file(tmp_path):
    assert ask("voice_intent", saved(tmp_path / ".env.example")).used


def test_our_own_files_are_refused_under_any_name(tmp_path, monkeypatch):
    key, settings = saved(tmp_path / "a.json"), saved(tmp_path / "b.json")
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(settings))
    for path in (key, settings):
        seen = shell.preview("voice_intent", path, config={"jev": {"api_key_file": str(key)}})
        assert seen.refusal.reason == "sensitive_source"


@posix
def test_links_fifos_and_devices_are_refused_unopened(tmp_path):
    (tmp_path / "soft").symlink_to(saved(tmp_path / ".env"))
    (tmp_path / "chain").symlink_to("soft")
    (tmp_path / ".env.local").symlink_to(saved(tmp_path / "plain"))
    (tmp_path / "through").symlink_to(".env.local")
    (tmp_path / "folder").symlink_to(saved(tmp_path / ".aws/credentials").parent)
    (tmp_path / "hard").hardlink_to(saved(tmp_path / "server.key"))
    os.mkfifo(tmp_path / "fifo")
    names = [".env", "soft", "chain", "through", "folder/credentials", "hard", "fifo", os.devnull]
    events, _ = watched(
        f"for name in {names!r}:\n"
        f"    seen = shell.preview('voice_intent', Path({str(tmp_path)!r}, name), config={{}})\n"
        "    assert seen.refusal.reason == 'sensitive_source', name",
        before="import shell; from pathlib import Path",
    )
    assert events == []


@posix
def test_a_link_to_an_ordinary_file_is_read(tmp_path):
    (tmp_path / "link").symlink_to(saved(tmp_path / "input.json"))
    assert ask("voice_intent", tmp_path / "link").used
