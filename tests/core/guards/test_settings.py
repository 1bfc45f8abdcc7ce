"""The limits of the guards' settings. What each default does is in the other tests here."""

import pytest

from core.catalog import GUARDS
from core.settings import JevSettings, parse_settings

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
    assert detail.endswith(f"cache, {', '.join(GUARDS)}.")
