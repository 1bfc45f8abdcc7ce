"""The limits of the guards' settings. What each default does is in the other tests here."""

from typing import get_args

import pytest

from core.catalog import GUARDS, input_limit
from core.guards import Trigger, guard_named, selects
from core.panel import consent
from core.settings import JevSettings, Settings, parse_settings

LEVELS = ["permissive", "relaxed", "balanced", "cautious", "strict"]


@pytest.mark.parametrize("guard", GUARDS)
def test_no_caller_can_alter_the_defaults_of_the_next(guard):
    with pytest.raises(AttributeError, match="immutable"):
        getattr(JevSettings(), guard).enforce = False


@pytest.mark.parametrize(
    ("key", "taken", "refused", "told"),
    [
        ("tool_guard.level", LEVELS, ["lax"], "one of"),
        ("tool_guard.levle", [], ["strict"], "unknown key"),
        ("tool_guard.tools", [["a"], ["a" * 128]], [[""], ["a" * 129]], "1 to 128 characters"),
        ("tool_guard.tools", [["shell"]], [["Bash"], ["bash"], ["apply_patch"]], "Bash is shell"),
        ("tool_guard.tools", [[], ["a"] * 64], [["a"] * 65], "at most 64"),
        ("reply_review.threshold", [0, 1], [-0.01, 1.01], "from 0 to 1"),
        ("injection_screen.max_bytes", [4096, 32768], [4095, 32769], "4096 to 32768"),
        ("prose_check.revise_with", ["a", "$x:y/z.v-2", "a" * 64], ["", "a b", "a" * 65], "skill"),
    ],
)
def test_each_limit_on_both_sides(key, taken, refused, told):
    guard, name = key.split(".")
    for value in taken:
        assert parse_settings({"jev": {guard: {name: value}}}).value_or(None), value
    for value in refused:
        assert told in parse_settings({"jev": {guard: {name: value}}}).failure().detail, value


def test_a_mistyped_table_is_told_every_guards_name():
    detail = parse_settings({"jev": {"tool_gard": {}}}).failure().detail
    assert detail.endswith(f"private_projects, {', '.join(GUARDS)}.")


@pytest.mark.parametrize("name", GUARDS)
def test_each_guard_describes_itself_and_every_setting_that_the_panel_can_change(name):
    guard = guard_named(name)
    assert guard.purpose.endswith("?")
    assert guard.sends.islower()
    assert guard.trigger in get_args(Trigger)
    without_help = {"enforce", "show", "tools", "rules", "max_bytes", "revise_with"}
    assert guard.help.keys() == set(guard.settings_type.__struct_fields__) - without_help
    assert all(text.endswith(".") for text in guard.help.values())


def test_the_thresholds_are_those_that_stored_qualification_records_hold():
    assert {name: guard_named(name).thresholds for name in GUARDS} == {
        "tool_guard": (
            *("level", "block_destructive", "block_secrets", "block_untrusted_code"),
            *("block_sends_data", "block_privilege", "block_production"),
        ),
        "reply_review": ("threshold",),
        "injection_screen": ("level",),
        "prose_check": ("detect_threshold", "natural_threshold"),
        "completion_check": ("threshold",),
    }


def test_the_main_switch_first_offers_the_two_recommended_guards():
    assert consent.resumed(Settings()) == ("tool_guard", "reply_review")


def test_only_guards_with_a_tools_setting_pass_over_a_tool():
    passing = [name for name in GUARDS if not selects(name, "read", JevSettings())]
    assert passing == ["tool_guard", "injection_screen"]
    assert all(selects("tool_guard", tool, JevSettings()) for tool in ("shell", "write", "edit"))
    assert selects("injection_screen", "web", JevSettings())


def test_only_a_tool_call_may_be_larger_than_other_inputs():
    assert [name for name in GUARDS if input_limit(name) > input_limit(None)] == ["tool_guard"]


def test_the_defaults_are_valid_when_written_out():
    defaults = JevSettings().to_dict()
    assert parse_settings({"jev": defaults}).unwrap().jev.to_dict() == defaults


def test_a_stored_qualification_record_may_lack_only_the_later_questions():
    assert {name: set(guard_named(name).optional_answers) for name in GUARDS} == {
        **{name: set() for name in GUARDS},
        "tool_guard": {"untrusted_code", "sends_data", "privilege", "production"},
        "completion_check": {"reports_blocker"},
    }


def test_only_the_tool_guard_works_without_jev():
    assert [name for name in GUARDS if guard_named(name).works_offline] == ["tool_guard"]
