"""`setup`, by flags and by answers. The end-to-end tests drive it in a real terminal."""

import os
import sys
from pathlib import Path

import pytest
from returns.result import Success

from core.catalog import CATALOG, GUARDS
from core.gate.key import parse_key
from core.hosts import HOSTS, host_named
from shell.cli import prompts
from shell.install import preflight
from shell.settings import config_file
from shell.storage.environment import current_environment
from shell.testing import Spies
from tests.support import fake_secrets
from tests.support.cli import cli
from tests.support.host_homes import CLAUDE_HOOKS, every_file, state_of, write

KEY = fake_secrets.password()
CONSENT = ("--allow-api", "--allow-export", "tool_guard")


@pytest.fixture(autouse=True)
def claude_code_alone(home, monkeypatch):
    (home / ".claude").mkdir()
    monkeypatch.setenv("PATH", str(home / "bin"))
    # This checkout may be inside the usual temporary folder, and a trial run takes a process.
    monkeypatch.setattr("tempfile.tempdir", "/nowhere")
    monkeypatch.setattr(preflight, "handshake", lambda *_: Success(None))


def setup(*words, stdin=b""):
    spies = Spies(hostile=True)
    ran = cli("setup", *words, stdin=stdin, effects=spies.effects)
    assert spies.untouched
    assert KEY not in ran.out + ran.err
    return ran


@pytest.fixture
def answering(monkeypatch):
    """Runs it as at a terminal. Every answer must be asked for, and an exception is raised."""

    def run(*answers, words=()):
        left = [*answers]

        def answer(prompt):
            print(prompt)
            given = left.pop(0)
            if not isinstance(given, str):
                raise given
            return given

        monkeypatch.setattr(prompts, "has_terminal", lambda: True)
        monkeypatch.setattr(prompts, "read_key", lambda it: parse_key(answer(it), "the prompt"))
        monkeypatch.setattr("builtins.input", answer)
        ran = setup(*words)
        assert not left
        return ran

    return run


def switches():
    settings = config_file.load(None).settings.unwrap()
    return settings.llm_allow_api, settings.jev.capabilities, settings.jev.export


RULES_ALONE = (False, ("tool_guard",), ())


def test_with_no_terminal_and_no_flags_it_changes_nothing_and_names_the_flags():
    ran = setup()
    assert (ran.code, every_file()) == (1, {})
    assert "--host claude-code." in ran.err


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_is_found_by_its_program_or_its_folder_and_set_up(host, home):
    (home / ".claude").rmdir()
    assert "No agent host was found" in setup("--host", "all").err
    installer = host_named(host).installer()
    program = write(f"bin/{installer.executables[0]}", "#!/bin/sh\n: >$HOME/ran\n")
    program.chmod(0o700)
    assert state_of(host).found
    program.unlink()
    os.makedirs(installer.folder(current_environment()))
    data = setup("--host", "all", "--json").data
    assert [(each["host"], each["error"]) for each in data["hosts"]] == [(host, None)]
    assert not state_of(host).needs_reinstall
    assert f"{host_named(host).title} is connected" in cli("status").out
    assert (switches(), (home / "ran").exists()) == (RULES_ALONE, False)


def test_with_no_key_it_shows_what_would_be_sent_and_sets_up_the_rules_alone(answering):
    shown = answering("y", "").out
    assert all(f"It sends {CATALOG[name].sends}." in shown for name in GUARDS)
    assert "$ rm -rf ~\n  Stopped. " in shown
    assert shown.endswith("1. Restart Claude Code.\n")
    assert switches() == RULES_ALONE


def test_enter_is_no_and_only_a_plain_yes_is_consent(answering):
    assert (answering("").code, every_file()) == (1, {})
    answering("yes", "two words", KEY, "", "sure", "n", " Y ", "", "no")
    assert switches() == (True, ("tool_guard", GUARDS[2]), (GUARDS[2],))
    assert Path(config_file.load_leniently(None).jev.api_key_file).read_text() == f"{KEY}\n"


def test_a_key_alone_permits_nothing(answering):
    answering("y", KEY, *[""] * len(GUARDS))
    assert switches() == RULES_ALONE


@pytest.mark.parametrize("ending", [KeyboardInterrupt, EOFError])
@pytest.mark.parametrize("given", range(2 + len(GUARDS)))
def test_leaving_at_any_question_changes_nothing(answering, given, ending):
    ran = answering(*["y", KEY, *["y"] * len(GUARDS)][:given], ending)
    assert (ran.code, every_file(), ran.err) == (130, {}, "\nNothing was changed.\n")


def test_a_second_run_asks_only_what_is_open_and_changes_nothing(answering):
    answering("y", KEY, "y", *[""] * (len(GUARDS) - 1))
    before = every_file()
    shown = answering(*[""] * (len(GUARDS) - 1)).out
    assert "Let tool_guard" not in shown
    assert "Restart" not in shown
    assert every_file() == before


def test_the_variables_key_is_stored_only_if_the_user_says_so(answering, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    shown = answering("y", "", "y", *[""] * (len(GUARDS) - 1)).out
    assert "started without $TYPESAFE_API_KEY cannot ask Jev" in shown
    assert KEY.encode() not in b"".join(every_file().values())
    assert "warning" not in answering("y", *[""] * (len(GUARDS) - 1)).out
    assert f"{KEY}\n".encode() in every_file().values()


def test_flags_answer_everything(answering):
    setup("--host", "codex", "--key-from", "stdin", *CONSENT, "--no-server", stdin=KEY.encode())
    assert switches() == (True, ("tool_guard",), ("tool_guard",))
    assert (state_of("codex").installed, state_of("codex").served) == (True, False)
    assert not state_of("claude-code").installed
    assert answering(words=["--host", "claude-code", "--no-input"]).code == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--allow-export", "tool_guard"], "needs --allow-api"),
        (["--key-from", "stdin"], "no key in standard input"),
        (["--key-from", "env"], "no key in the variable TYPESAFE_API_KEY"),
    ],
)
def test_flags_that_cannot_be_followed_change_nothing(words, cause):
    assert cause in setup("--host", "all", *words).err
    assert not every_file()


def test_consent_with_no_key_leaves_the_rules_alone_and_says_so():
    assert "no consent was given" in setup("--host", "all", *CONSENT).out
    assert switches() == RULES_ALONE


@pytest.mark.parametrize("by_marker_alone", [False, True])
def test_it_never_revives_a_consent_that_was_switched_off(by_marker_alone, answering, home):
    cli("enable", "tool_guard", "judge", "--allow-api", "--allow-export")
    write(".anvil-jev-off", "") if by_marker_alone else cli("disable")
    before = every_file()
    assert "--turn-on" in setup("--host", "all").err
    assert (answering("").code, every_file()) == (1, before)
    answering("y", "y", KEY, *[""] * len(GUARDS))
    assert switches() == (True, ("tool_guard",), ())
    assert not (home / ".anvil-jev-off").exists()


def test_permitting_the_api_releases_no_consent_that_was_only_written_down():
    listed = 'capabilities = ["reply_review"]\nexport = ["reply_review"]'
    write(".config/anvil-jev/config.toml", f"[jev]\nenabled = true\n{listed}")
    setup("--host", "all", "--key-from", "stdin", *CONSENT, stdin=KEY.encode())
    assert switches() == (True, ("reply_review", "tool_guard"), ("tool_guard",))


def test_one_hosts_failure_is_reported_and_the_others_are_connected():
    write(CLAUDE_HOOKS, "[")
    ran = setup("--host", "claude-code", "--host", "zot")
    assert (ran.code, state_of("zot").installed) == (3, True)
    assert "Claude Code could not be connected. " in ran.out


def test_the_sample_is_not_called_stopped_while_nothing_would_stop_it(monkeypatch):
    cli("set", "tool_guard.enforce", "false")
    assert "Not stopped. The guard only observes" in setup("--host", "all").out
    monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    assert "No guard runs, because of ANVIL_JEV_OFF" in setup("--host", "all").out


def test_settings_that_only_this_shell_leads_to_are_named_in_the_host(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "elsewhere"))
    setup("--host", "all")
    in_use = state_of("claude-code").settings
    assert in_use.from_desktop == in_use.from_here == str(home / "elsewhere/anvil-jev/config.toml")


def test_a_temporary_copy_is_refused_before_any_question(answering, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", os.path.dirname(sys.prefix))
    assert "temporary environment" in answering().err
