"""`status`, `enable`, `disable` and `set`."""

import pytest

from shell.testing import Spies
from tests.support.cli import cli


def data(*words):
    return cli(*words, "--json").data


def error(*words):
    ran = cli(*words, "--json")
    assert (ran.code, ran.json["ok"], ran.err) == (1, False, "")
    return ran.json["error"]


def lists(*words):
    state = data(*words)
    return state["enabled"], state["capabilities"], state["export"]


@pytest.fixture
def settings(home):
    path = home / ".config" / "anvil-jev" / "config.toml"
    path.parent.mkdir(parents=True)
    return path


def test_status_and_a_refused_edit_make_no_file(home):
    assert data("status")["active"] is False
    assert error("enable", "judge")["code"] == "api_permission_required"
    assert error("enable", "jugde", "--allow-api")["code"] == "invalid_capability"
    assert error("enable", "--allow-api")["code"] == "invalid_capability"
    assert error("disable", "jugde")["code"] == "invalid_capability"
    assert list(home.iterdir()) == []


def test_enable_adds_while_on_resumes_when_off_and_replaces_when_named():
    data("enable", "tool_guard", "--allow-api", "--allow-export")
    both = ["tool_guard", "judge"]
    assert lists("enable", "judge") == (True, both, ["tool_guard"])
    assert lists("disable") == (False, both, ["tool_guard"])
    resumed = cli("enable").out
    assert "Standing consent" in resumed
    assert "judge sends TypeSafe" in resumed
    data("disable")
    assert lists("enable", "voice_intent") == (True, ["voice_intent"], [])


def test_leaving_the_list_ends_standing_consent():
    data("enable", "judge", "tool_guard", "voice_intent", "--allow-api", "--allow-export")
    assert lists("disable", "tool_guard") == (True, ["judge", "voice_intent"], ["judge"])
    assert lists("enable", "tool_guard")[2] == ["judge"]


def test_consent_left_behind_by_a_hand_edit_does_not_return(settings):
    settings.write_text("[jev]\nexport = ['tool_guard']\n")
    assert lists("enable", "tool_guard", "--allow-api") == (True, ["tool_guard"], [])


def test_enable_warns_of_a_missing_key(monkeypatch):
    assert "TYPESAFE_API_KEY" in data("enable", "judge", "--allow-api")["warnings"][0]
    monkeypatch.setenv("TYPESAFE_API_KEY", "a-dummy-key")
    assert data("enable", "judge")["warnings"] == []


def test_status_shows_the_overrides_and_reads_no_key(monkeypatch):
    data("enable", "judge", "--allow-api")
    spies = Spies(hostile=True)
    assert cli("status", "--json", effects=spies.effects).data["active"] is True
    assert spies.untouched
    monkeypatch.setenv("ANVIL_JEV_OFF", "1")
    monkeypatch.setenv("SSL_CERT_FILE", "/srv/ca.pem")
    assert data("status")["active"] is False
    shown = cli("status").out
    for fact in (
        "off: ANVIL_JEV_OFF overrides the settings",
        "/etc/anvil-jev/off",
        "/srv/ca.pem",
        "judge sends",
    ):
        assert fact in shown


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("timeout_seconds", "2.5", 2.5),
        ("jev.model", "jev-1.14.0", "jev-1.14.0"),
        ("cache", "false", False),
        ("api_key_file", "~/clé", "~/clé"),
        ("tool_guard.level", "strict", "strict"),
        ("tool_guard.tools", "shell, mcp__*", ["shell", "mcp__*"]),
        ("tool_guard.tools", '["shell"]', ["shell"]),
        ("tool_guard.tools", "shell", ["shell"]),
    ],
)
def test_set_and_restore(key, text, value):
    def setting(state):
        for step in key.removeprefix("jev.").split("."):
            state = state[step]
        return state

    default = setting(data("status"))
    assert setting(data("set", key, text)) == value != default
    assert setting(data("set", key, "")) == default


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("timeout_seconds", "61", "at most 60"),
        ("timeout_seconds", "5\nx = 1", "line break"),
        ("api_key_file", "/a\udcff", "invalid Unicode"),
        ("model", "jev-latest", "not an alias"),
        ("tool_guard.level", "high", "cautious"),
        ("timeout", "5", "unknown key `timeout`"),
        ("timeout", "", "unknown key `timeout`"),
        ("enabled", "true", "anvil-jev enable"),
        ("export", "judge", "anvil-jev enable"),
        ("llm_allow_api", "true", "anvil-jev enable"),
    ],
    ids=range(10),
)
def test_set_refuses_with_the_cause(settings, key, text, cause):
    problem = error("set", key, text)
    assert problem["code"] == "invalid_config"
    assert cause in problem["message"]
    assert not settings.exists()


def test_invalid_settings_can_be_mended_a_key_at_a_time(settings):
    settings.write_text("[jev]\nenabled = true\nmodel = 'jev'\nstray = 1\ncapabilities = ['x']\n")
    assert error("status")["code"] == error("enable", "judge")["code"] == "invalid_config"
    assert "invalid" in data("disable")
    assert "invalid" in data("set", "stray", "")
    assert "invalid" in data("set", "model", "jev-1.13.0")
    assert lists("disable", "x") == (False, [], [])


def test_anvils_file_is_read_and_never_written(tmp_path):
    path, text = tmp_path / "config.yaml", "jev: {enabled: true}\n"
    path.write_text(text)
    assert data("--config", path, "status")["enabled"] is True
    problem = error("disable", "--config", path)
    assert problem["code"] == "config_write_failed"
    assert "anvil jev" in problem["message"]
    assert path.read_text() == text


def test_an_unwritable_place_is_a_write_failure(tmp_path):
    (tmp_path / "file").touch()
    words = ("enable", "judge", "--allow-api", "--config", tmp_path / "file" / "config.toml")
    assert error(*words)["code"] == "config_write_failed"


def test_turning_off_the_last_capability_says_that_nothing_is_on():
    cli("enable", "tool_guard", "--allow-api")
    assert cli("disable", "tool_guard").out.startswith("No capability is on. Nothing is sent")
