"""The gate and the freshness check, called directly. property_tests/ has every gate's state."""

import math

import pytest
from returns.result import Failure, Success

from core.gate import freshness, policy
from core.gate.freshness import Snapshot
from core.gate.policy import Grant, Intent, OffSwitch, authorize, intend, intend_item, permit_key
from core.reasons import STATUS_OF, Refusal, is_successful
from core.settings import parse_settings
from tests.support.scripts import enabling


def granted(capability="judge", mode="call", **settings):
    configured = parse_settings(enabling("judge", "voice_intent", "tool_guard", **settings))
    return authorize(configured, intend(capability, allow_export=True, mode=mode), None)


def test_by_default_an_intent_is_one_call_without_consent():
    assert Intent("judge") == Intent("judge", allow_export=False, disabled=False, mode="call")
    assert intend("judge", allow_export=False) == Intent("judge")


@pytest.mark.parametrize("capability", [None, 7, ["judge"], b"judge", "Judge"])
def test_only_an_exact_name_is_a_capability(capability):
    assert intend(capability, allow_export=True) == Intent(None, allow_export=True)


@pytest.mark.parametrize("seal", [None, "", object()])
def test_a_grant_cannot_be_forged(seal):
    with pytest.raises(TypeError, match="only core"):
        Grant(granted().unwrap().settings, seal, "judge")


def test_what_was_authorized_cannot_be_altered():
    grant = granted().unwrap()
    snapshot = Snapshot(grant.settings, None, None)
    permission = permit_key(Success(grant.settings), None).unwrap()
    assert permission.settings == grant.settings
    for value, field in (
        (grant, "capability"),
        (permission, "settings"),
        (Intent("judge"), "mode"),
        (OffSwitch("off", ""), "name"),
        (snapshot, "stamp"),
    ):
        with pytest.raises(AttributeError, match="immutable"):
            setattr(value, field, None)


@pytest.mark.parametrize(
    ("disabled", "override", "named", "remedy"),
    [
        (False, OffSwitch("THE_SWITCH", "Unset it."), "THE_SWITCH", "Unset it."),
        (True, None, "call", "--no-jev"),
    ],
)
def test_a_refusal_says_what_turned_jev_off(disabled, override, named, remedy):
    intent = intend("judge", allow_export=True, disabled=disabled)
    refusal = authorize(parse_settings(enabling("judge")), intent, override).failure()
    assert refusal.reason == "disabled"
    assert named in refusal.detail
    assert remedy in refusal.remedy


def test_a_call_was_requested_if_only_a_permission_stopped_it():
    requested = {reason for reason in STATUS_OF if policy.was_requested(Refusal(reason))}
    assert requested == {"api_permission_required", "export_permission_required"}


def test_a_batch_needs_some_capability_to_be_on():
    intent = intend(None, allow_export=True, mode="batch")
    refusal = authorize(parse_settings(enabling()), intent, None).failure()
    assert refusal == Refusal("capability_disabled")


@pytest.mark.parametrize(
    ("capability", "setting", "shortened_to", "seconds"),
    [
        ("judge", 5, None, 5),
        (None, 5, None, 5),
        ("voice_intent", 5, None, 1),
        ("voice_intent", 0.5, None, 0.5),
        ("tool_guard", 60, None, 3.5),
        ("judge", 5, 2, 2),
        ("judge", 5, 0.25, 0.25),
        ("judge", 5, 6, 5),
        ("judge", 5, math.inf, 5),
        ("judge", 5, -1, 0),
    ],
)
def test_the_deadline_is_the_least_of_three(capability, setting, shortened_to, seconds):
    grant = granted(capability, "batch", timeout_seconds=setting).unwrap()
    assert policy.seconds_allowed(grant, shortened_to) == Success(seconds)


@pytest.mark.parametrize("shortened_to", [True, math.nan, "1"])
def test_a_deadline_that_is_no_number_is_refused(shortened_to):
    refusal = policy.seconds_allowed(granted().unwrap(), shortened_to).failure()
    assert refusal.reason == "invalid_configuration"
    assert "timeout_seconds" in refusal.detail


def test_policy_has_drifted_unless_settings_stamp_and_switches_all_stand():
    same, other = (
        each.map(lambda grant: grant.settings) for each in (granted(), granted(timeout_seconds=1))
    )
    snapshot = Snapshot(same.unwrap(), (1,), None)
    changed = Failure(Refusal("policy_changed"))
    assert freshness.check_unchanged(snapshot, same, (1,), None) == Success(None)
    assert freshness.check_unchanged(snapshot, same, (2,), None) == changed
    assert freshness.check_unchanged(snapshot, other, (1,), None) == changed
    assert freshness.check_unchanged(snapshot, same, (1,), policy.OffSwitch("a", "b")) == changed
    invalid = Failure(Refusal("invalid_configuration"))
    assert freshness.check_unchanged(snapshot, invalid, (1,), None) == changed


def test_each_kind_of_drift_has_its_reason():
    assert freshness.SOURCE_CHANGED.reason == "source_changed"
    assert freshness.SUPERSEDED.reason == "superseded"


def test_a_snapshot_does_not_show_the_callers_generation():
    assert repr(Snapshot(granted().unwrap().settings, None, "private")) == "Snapshot(...)"


@pytest.mark.parametrize(
    ("capability", "export", "mode", "is_told"),
    [
        ("judge", ["judge"], "call", True),
        ("tool_guard", [], "call", True),
        ("judge", [], "call", False),
        ("tool_guard", [], "standing", False),
    ],
)
def test_a_call_is_told_when_standing_consent_would_not_help(capability, export, mode, is_told):
    settings = parse_settings(enabling("judge", "tool_guard", export=export))
    refusal = authorize(settings, Intent(capability, mode=mode), None).failure()
    assert refusal.reason == "export_permission_required"
    assert refusal.detail.startswith("Standing consent") == is_told
    assert ("--allow-export" in refusal.remedy) == is_told


def test_permission_to_read_the_key_needs_no_consent_and_is_no_grant():
    on = parse_settings(enabling("judge"))
    assert not isinstance(permit_key(on, None).unwrap(), Grant)
    assert permit_key(on, OffSwitch("off", "")).failure().reason == "disabled"
    unpermitted = parse_settings({**enabling("judge"), "llm_allow_api": False})
    assert permit_key(unpermitted, None).failure().reason == "api_permission_required"


@pytest.mark.parametrize(("mode", "enabled"), [("batch", False), ("trial", True)])
def test_an_item_has_its_batchs_consent_and_needs_enabling_unless_on_trial(mode, enabled):
    settings = parse_settings(enabling("judge"))
    for consent in (True, False):
        item = intend_item(Intent(None, consent, mode=mode), "prd_review")
        assert item.mode == ("trial" if enabled else "call")
        assert is_successful(authorize(settings, item, None)) == (consent and enabled)


def test_only_an_item_that_saw_a_change_ends_its_batch():
    ended = {reason: freshness.check_item(reason) for reason in STATUS_OF}
    assert {key: each.failure().reason for key, each in ended.items() if each != Success(None)} == {
        "disabled": "policy_changed",
        "policy_changed": "policy_changed",
        "superseded": "superseded",
    }
