import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from shell.storage import history, locations
from shell.testing import ScriptedProvider, Spies
from tests.support import fake_secrets
from tests.support.cli import cli
from tests.support.records import record
from tests.support.stores import files_in, output_of, posix_only

ON = 'llm_allow_api = true\n[jev]\nenabled = true\ncapabilities = ["proof_contracts"]\n'
PERMITTED = "llm_allow_api = true\n"
LIVE = ("--live", "--allow-export")


@pytest.fixture(autouse=True)
def plain_network(monkeypatch, standin_ca_file):
    monkeypatch.setenv("SSL_CERT_FILE", str(standin_ca_file))
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


def configure(text):
    path = Path(locations.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_text(text)
    return path


def doctor(*words, spies=None):
    """The checks by name, having seen that the exit code follows from them."""
    ran = cli("doctor", "--json", *words, effects=(spies or Spies()).effects)
    checks = {each["name"]: each for each in ran.data["checks"]}
    failed = any(each["state"] == "fail" for each in checks.values())
    assert (ran.code, ran.data["healthy"]) == (3 * failed, not failed)
    assert all(bool(each["fix"]) == (each["state"] in ("warn", "fail")) for each in checks.values())
    return checks


def troubles(*words, spies=None):
    states = {name: each["state"] for name, each in doctor(*words, spies=spies).items()}
    return {name: state for name, state in states.items() if state in ("warn", "fail")}


def test_a_new_installation_is_healthy_and_nothing_is_touched(home):
    spies = Spies(hostile=True)
    assert troubles(spies=spies) == {}
    assert spies.untouched
    assert not any(home.iterdir())


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (ON + 'model = "jev-latest"', {"settings": "fail"}),
        (ON.replace("api = true", "api = false"), {"permissions": "fail"}),
        (ON.replace("enabled = true", "enabled = false"), {}),
    ],
)
def test_the_key_is_not_looked_for_behind_a_closed_gate(settings, expected):
    configure(settings)
    spies = Spies()
    assert troubles(spies=spies) == expected
    assert spies.untouched


def test_an_override_is_named_and_stops_the_key_check_and_the_live_call(monkeypatch):
    configure(ON)
    monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    spies = Spies()
    assert troubles(*LIVE, spies=spies) == {"overrides": "warn", "live call": "fail"}
    assert spies.untouched


def test_a_guard_without_standing_consent_is_pointed_out():
    configure(ON.replace("proof_contracts", "reply_review"))
    assert "enable reply_review --allow-export" in doctor()["permissions"]["fix"]


def test_once_authorized_it_says_whether_there_is_a_key_and_never_shows_it():
    configure(ON)
    assert troubles(spies=Spies(key="")) == {"key": "fail"}
    spies = Spies(key=fake_secrets.password())
    checks = doctor("--allow-export", spies=spies)
    assert checks["key"]["state"] == "ok"
    assert fake_secrets.password() not in str(checks)
    assert spies.counts == {"credentials": 1, "sources": 0, "resolver": 0, "transport": 0}


@posix_only
def test_loose_modes_fail_and_the_fix_as_printed_mends_them(home):
    key = home / "my key"
    key.write_text("dummy")
    settings = configure(f'[jev]\napi_key_file = "{key}"')
    history.append(record())
    for path, mode in ((settings, 0o666), (key, 0o640), (history.STORE.path, 0o644)):
        os.chmod(path, mode)
    check = doctor()["file modes"]
    assert check["finding"] == "Open to other users: config.toml, my key, history.sqlite3."
    for command in re.findall("`(.*?)`", check["fix"]):
        subprocess.run(shlex.split(command), check=True)
    assert troubles() == {}


def test_a_damaged_history_is_reported_before_and_after_it_is_set_aside(home):
    history.append(record())
    history.STORE.close()
    Path(history.STORE.path).write_text("rubbish" * 100)
    before = files_in(home)
    assert troubles() == {"history": "fail"}
    assert files_in(home) == before
    history.append(record())
    assert troubles() == {"history": "warn"}


@pytest.mark.parametrize("contents", [None, "", "not a certificate"])
def test_a_ca_file_that_holds_no_certificate_fails(monkeypatch, tmp_path, contents):
    bundle = tmp_path / "ca.pem"
    if contents is not None:
        bundle.write_text(contents)
    monkeypatch.setenv("SSL_CERT_FILE", str(bundle))
    assert troubles() == {"CA store": "fail"}


def test_a_proxy_that_is_not_used_is_pointed_out_until_it_is(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.invalid:3128/")
    assert "set proxy http://proxy.invalid:3128" in doctor()["proxy"]["fix"]
    configure('[jev]\nproxy = "http://proxy.invalid:3128"')
    assert troubles() == {}


@pytest.mark.parametrize(
    "form", ["http://me:{}@proxy.invalid:1", "me:{}@proxy.invalid", "http://{}/x@proxy.invalid"]
)
def test_a_proxys_credentials_are_never_shown(monkeypatch, form):
    monkeypatch.setenv("https_proxy", form.format(fake_secrets.password()))
    assert troubles() == {"proxy": "warn"}
    assert fake_secrets.password() not in str(doctor()) + cli("doctor").out


WATCHED = """
import sys
sockets = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and sockets.append(event))
from shell.cli.main import main
main(["doctor"])
print(sockets, "urllib3" in sys.modules)
"""


def test_it_opens_no_socket_and_loads_no_http_client():
    configure(ON)
    assert output_of(WATCHED).splitlines()[-1] == "[] False"


def test_live_makes_one_call_while_jev_is_off_and_records_it(standin, standin_effects):
    settings = configure(PERMITTED)
    ran = cli("doctor", *LIVE, effects=standin_effects)
    assert (ran.code, len(standin.requests)) == (0, 1)
    assert "jev-1.13.0 answered" in ran.out
    (entry,) = history.recent(5)
    assert (entry.record.status, entry.record.requests) == ("completed", 1)
    assert settings.read_text() == PERMITTED


@pytest.mark.parametrize(
    ("settings", "words", "reason"),
    [(PERMITTED, ["--live"], "export_permission_required"), ("", LIVE, "api_permission_required")],
)
def test_live_still_needs_permission_and_consent(settings, words, reason):
    configure(settings)
    spies = Spies()
    assert f"({reason}). Nothing was sent." in doctor(*words, spies=spies)["live call"]["finding"]
    assert spies.untouched


def test_the_fix_for_a_live_call_with_no_permission_turns_on_nothing_new():
    configure('[jev]\nenabled = true\ncapabilities = ["tool_guard"]\n')
    fix = doctor(*LIVE, spies=Spies())["live call"]["fix"]
    assert "`anvil-jev enable tool_guard --allow-api`" in fix


@pytest.mark.parametrize("fault", [{"status": 401}, {"status": 302}, {"failure": "dns_failed"}])
def test_a_failed_live_call_gives_a_fix_other_than_running_the_doctor(fault):
    configure(PERMITTED)
    check = doctor(*LIVE, spies=Spies(ScriptedProvider(**fault)))["live call"]
    assert check["state"] == "fail"
    assert "doctor" not in check["fix"]
