"""`hook` exits 0 with the host's JSON or nothing, and is inert while Jev is off."""

import json
import os
import subprocess
import sys

import pytest

from core.catalog import GUARDS
from core.limits import EVENT_BYTES
from shell.effects import Effects
from shell.testing import Spies
from tests.support.cli import EXECUTABLE, cli, process
from tests.support.hooking import (
    CLAUDE,
    CODEX,
    HOSTS,
    alarmed,
    all_captured,
    captured,
    configure,
    decision,
    hook,
    shell_call,
    stop,
)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("switch", ["no settings", "disabled", "override", "another capability"])
def test_off_says_nothing_touches_nothing_and_writes_nothing(host, switch, home, monkeypatch):
    if switch == "another capability":
        configure("judge")
    elif switch != "no settings":
        configure(*GUARDS, enabled=switch == "override")
    if switch == "override":
        monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    before, spies = sorted(home.rglob("*")), Spies(hostile=True)
    for event in [*all_captured(host).values(), stop(host), b"not json"]:
        assert cli("hook", host, stdin=event, effects=spies.effects) == (0, "", "")
    assert spies.untouched
    assert sorted(home.rglob("*")) == before


def test_off_loads_no_adapter_guard_or_transport():
    configure(*GUARDS, enabled=False)
    code = (
        "import sys; from shell.cli.main import main; main(['hook', 'codex']); print(*sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", code], input="{}", capture_output=True, text=True)
    loaded = set(ran.stdout.split())
    assert "shell.cli.commands.hook" in loaded
    assert not loaded & {"core.hosts.events", "shell.api.check", "core.secrets", "urllib3", "mcp"}


@pytest.mark.parametrize("host", HOSTS)
def test_invalid_settings_warn_once_a_session_and_stop_nothing(host):
    configure(*GUARDS).write_text("[jev]\nenabled = 'yes'\n")
    told = set()
    for event in all_captured(host).values():
        reply = hook(host, event, hostile=True)
        if event["hook_event_name"] == "MessageDisplay" or event["session_id"] in told:
            assert reply == {}
        else:
            assert list(reply) == ["systemMessage"]
            assert "jev.enabled" in reply["systemMessage"]
            told.add(event["session_id"])


@pytest.mark.parametrize("words", [[], ["zot"], ["--config"], ["--bad", "-x"], ["--help"]])
def test_bad_arguments_exit_zero_and_never_decide(words):
    assert cli("hook", *words, stdin=shell_call(CODEX))[:2] == (0, "")
    configure("tool_guard")
    ran = cli("hook", *words, stdin=shell_call(CODEX))
    assert (ran.code, ran.err.startswith("usage:")) == (0, True)
    assert list(json.loads(ran.out or "{}")) == ["systemMessage"] * (words != ["--help"])


def test_a_named_settings_file_is_used_and_a_stray_word_does_not_unguard(tmp_path):
    path = configure("tool_guard").rename(tmp_path / "other.toml")
    effects = Spies(alarmed("tool_guard")).effects
    for words in (["--config", path, "hook", CODEX], ["hook", "-x", CODEX, f"--config={path}"]):
        assert decision(cli(*words, stdin=shell_call(CODEX), effects=effects).json) == "deny"


def test_an_error_of_our_own_is_a_content_failure_and_quotes_nothing():
    configure("tool_guard")

    def clock():
        raise RuntimeError("PRIVATE")

    for event in (shell_call(CODEX), captured(CODEX, "tools-06")):
        ran = cli("hook", CODEX, stdin=event, effects=Effects(clock=clock))
        assert (ran.code, decision(ran.json), ran.err) == (0, "deny", "")
        assert "PRIVATE" not in ran.out


@pytest.mark.parametrize("host", HOSTS)
def test_a_session_starts_with_a_warning_of_what_is_missing(host):
    start = captured(host, "tools-00")
    consented, strict = ["tool_guard", "prose_check"], {"on_failure": "block"}
    configure(*consented, "reply_review", export=consented, reply_review=strict)
    keyless, unconsented = hook(host, start, key="")["systemMessage"].splitlines()
    assert "anvil-jev login" in keyless
    assert "enable reply_review --allow-export" in unconsented
    configure("tool_guard")
    assert hook(host, start) == {}


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot delete a working directory")
@pytest.mark.parametrize("host", HOSTS)
def test_the_guard_survives_a_deleted_working_directory(host, tmp_path):
    configure("tool_guard", tool_guard={"on_failure": "block"})
    (gone := tmp_path / "gone").mkdir()
    ran = process(
        "hook", host, stdin=shell_call(host, cwd=str(gone)), cwd=gone, preexec_fn=gone.rmdir
    )
    assert (ran.code, decision(ran.json), ran.err) == (0, "deny", "")
    assert "missing_credentials" in ran.out


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX pipe")
def test_a_host_that_has_gone_is_no_error():
    configure("tool_guard")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        command = [EXECUTABLE, "hook", CLAUDE]
        ran = subprocess.run(command, input=b"?", stdout=closed, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_an_event_over_the_limit_is_read_to_its_end_and_asks():
    configure("tool_guard")
    event = json.dumps(shell_call(CLAUDE) | {"padding": "x" * 3 * EVENT_BYTES}).encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([EXECUTABLE, "hook", CLAUDE], **pipes) as child:
        child.stdin.write(event)
        child.stdin.close()
        assert decision(json.load(child.stdout)) == "ask"


@pytest.mark.skipif(not os.path.exists("/proc/self/cmdline"), reason="it fakes a parent process")
def test_under_codexs_daemon_the_remedy_is_the_daemons_own():
    configure("tool_guard")
    # The shell stays as our parent, with the daemon's arguments.
    daemon = ["sh", "-c", '"$0" hook codex; true', EXECUTABLE, "app-server", "--listen", "unix://"]
    for event in (captured(CODEX, "tools-00"), shell_call(CODEX, session_id="another")):
        ran = subprocess.run(daemon, input=json.dumps(event), capture_output=True, text=True)
        assert "codex app-server daemon stop" in ran.stdout
        assert "anvil-jev enable" not in ran.stdout
