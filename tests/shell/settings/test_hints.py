"""A hint's fix changes the settings that the call was made under, and no others."""

import json
import re
import shlex
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import shell
from core.protocol.rejections import UNKNOWN_MODEL
from core.reasons import STATUS_OF, Refusal
from core.results import notices, remedies
from core.settings.source import ENVELOPE, VALUE, SettingsSource
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.asking import SENTINEL, ask
from tests.support.cli import cli
from tests.support.samples import sample

NAME = "evidence_triage"
FAILURES = [*(Refusal(reason) for reason in STATUS_OF if reason != "validated"), UNKNOWN_MODEL]


def ask_under(config, name=NAME, **options):
    return ask(name, sample(name), config=config, **options)


def hint_under(source, refusal, name):
    return notices.hint(remedies.under(source, refusal, name), name)


@pytest.mark.parametrize("file", [None, "my settings.toml"])
def test_the_command_in_a_hint_turns_on_the_file_in_force(tmp_path, file):
    config = file and tmp_path / file
    (command,) = re.findall(r"`anvil-jev (.*?)`", ask_under(config).hint)
    assert ("--config" in command) is bool(file)
    assert cli(*shlex.split(command)).code == 0
    assert ask_under(config).used


@pytest.mark.parametrize("name", [NAME, "tool_guard"])
@pytest.mark.parametrize("source", [VALUE, ENVELOPE, SettingsSource("anvil", "/p/config.yaml")])
def test_no_hint_edits_the_users_file_under_other_settings(source, name):
    for refusal in FAILURES:
        assert not re.search(r"anvil-jev (enable|set|status)", hint_under(source, refusal, name))


def test_under_a_named_file_every_command_names_it_once():
    source = SettingsSource("named", "/p/a.toml")
    for refusal in FAILURES:
        hint = hint_under(source, remedies.under(source, refusal, NAME), NAME)
        assert hint.count(" --config /p/a.toml`") == hint.count("`anvil-jev ")
        assert hint.count("--config") == hint.count("`anvil-jev ")


def test_anvils_file_is_changed_with_anvils_command(tmp_path):
    (config := tmp_path / "config.yaml").write_text("jev: {enabled: false}")
    assert f"`anvil jev enable {NAME} --allow-api`" in ask_under(config).hint
    assert str(config) in ask_under(config).hint
    assert "cannot list judge" in ask_under(config, "judge").hint


def test_a_mapping_is_told_its_keys_before_and_after_the_gate():
    place = "the settings passed as `config`"
    assert f"In {place}, set `jev.enabled`" in ask_under({}).hint
    assert place in ask_under(enabling(NAME), effects=Spies(key="").effects).hint
    assert place in shell.preview(NAME, sample(NAME), config={"jev": 1}).hint
    items = [{"id": "a", "capability": "judge", "input": {}}]
    audit = shell.audit(items, config=enabling(NAME), allow_export=True, effects=Spies().effects)
    assert f"In {place}, list judge" in audit.items[0].annotation.hint


def test_a_guard_names_the_same_fix():
    verdict = shell.check(
        "tool_guard",
        sample("tool_guard"),
        config=enabling("tool_guard"),
        allow_export=True,
        effects=Spies(key="").effects,
    )
    assert "`jev.api_key_file`" in verdict.message
    assert "`jev.api_key_file`" in verdict.trouble.remedy


@pytest.mark.parametrize("key", ["allow_api", "allow_export"])
def test_the_bridge_names_the_envelopes_key(key):
    envelope = {"allow_api": True, "allow_export": True, "capability": NAME, "input": {}}
    given = envelope | {"jev": enabling(NAME)["jev"], key: False}
    shown = " ".join(cli("bridge", stdin=given, effects=Spies(hostile=True).effects).out.split())
    assert f"In the envelope, set `{key}` to true." in shown


def test_an_off_switch_keeps_its_own_remedy(tmp_path):
    cli("disable")
    assert ask_under(tmp_path / "a.toml").hint == ask_under(None).hint == ask_under({}).hint


def test_a_named_file_that_is_absent_is_named_and_the_default_one_is_not(tmp_path, monkeypatch):
    spies, absent = Spies(hostile=True), tmp_path / "confg.toml"
    assert ask_under(None).hint.startswith("Jev is off. Turn it on")
    by_argument = ask_under(absent, effects=spies.effects)
    monkeypatch.setenv("ANVIL_JEV_CONFIG", str(absent))
    for annotation in (by_argument, ask_under(None, effects=spies.effects)):
        assert annotation.reason == "disabled"
        assert f"There is no settings file at {absent}." in annotation.hint
    assert spies.untouched


@pytest.mark.parametrize(
    ("config", "found"),
    [
        (enabling(NAME)["jev"], "`enabled` is a top-level key, but `enabled` belongs inside `jev`"),
        ({"jev.enabled": True}, "`jev.enabled` is a top-level key"),
        ({"jev": {"enabled": True}, "capabilities": [NAME]}, "`capabilities` is a top-level key"),
        ({SENTINEL: enabling(NAME)}, "`jev` is inside another key"),
        ({"tool": {SENTINEL: enabling(NAME)}}, "no `jev` at the top level"),
        ({"jev": {"llm_allow_api": True}}, "`llm_allow_api` is inside `jev`"),
        (
            {"jev": enabling(NAME)["jev"], SENTINEL: {"llm_allow_api": True}},
            "`llm_allow_api` is inside another key",
        ),
    ],
)
def test_keys_at_the_wrong_level_are_named(tmp_path, config, found):
    spies = Spies(hostile=True)
    (file := tmp_path / "a.yaml").write_text(json.dumps(config))
    for each in (config, file):
        hint = ask_under(each, effects=spies.effects).hint
        assert found in hint
        assert SENTINEL not in hint
    assert spies.untouched


def test_a_hosts_own_keys_are_not_blamed():
    config = {"enabled": True, "model": "its own", "jev": {"enabled": False}}
    assert ask_under(config).hint.startswith("Jev is off. In the settings")


@dataclass(frozen=True)
class Jev:
    enabled: object = True
    capabilities: tuple = (NAME,)
    model: str = "jev-1.14.0"


def test_an_object_is_read_as_strictly_as_a_mapping():
    config = SimpleNamespace(project_name="p", llm_allow_api=True, jev=Jev())
    for given in (config, lambda: config):
        annotation = ask_under(given)
        assert (annotation.used, annotation.model) == (True, "jev-1.14.0")
    assert ask_under(SimpleNamespace(jev=Jev())).reason == "api_permission_required"
    assert "`jev.enabled` must be" in ask_under(SimpleNamespace(jev=Jev(enabled="yes"))).hint
    assert ask_under(Jev()).reason == "invalid_configuration"
    revoking = ScriptedProvider(during=lambda: setattr(config, "jev", Jev(enabled=False)))
    assert ask_under(config, provider=revoking).reason == "policy_changed"
