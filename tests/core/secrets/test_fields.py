import copy

import pytest

from core.secrets import Masked, mask_json
from tests.support.fake_secrets import github_token, noise

HIDDEN = "[masked:password]"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"password": "correct horse battery staple"}, {"password": HIDDEN}),
        ({"db": [{"dbPassword": 123456}]}, {"db": [{"dbPassword": HIDDEN}]}),
        ({"password": ["swordfish", None]}, {"password": [HIDDEN, None]}),
        ({"passwords": ["swordfish"]}, {"passwords": [HIDDEN]}),
        ({"name": "DB_PASSWORD", "value": "swordfish"}, {"name": "DB_PASSWORD", "value": HIDDEN}),
        (["tool", "--password", "x"], ["tool", "--password", HIDDEN]),
        (["tool", "--password", "two words", 3], ["tool", "--password", HIDDEN, 3]),
        (["mysql", "-pswordfish"], ["mysql", f"-p{HIDDEN}"]),
        (["curl", "-u", "sam:swordfish"], ["curl", "-u", f"sam:{HIDDEN}"]),
        ({"password": "hunter2$(reboot)"}, {"password": f"{HIDDEN}$(reboot)"}),
        ({"password": {"value": "swordfish"}}, {"password": {"value": HIDDEN}}),
        ({"PASSWORD_DB": noise(24)}, {"PASSWORD_DB": HIDDEN}),
        ("PASSWORD=hunter2", f"PASSWORD={HIDDEN}"),
        (["a", "password: swordfish", "b"], ["a", f"password: {HIDDEN}", "b"]),
    ],
)
def test_a_secret_is_masked_in_a_copy(value, expected):
    original = copy.deepcopy(value)
    assert mask_json(value).unwrap() == Masked(expected, {"password": 1})
    assert value == original
    assert mask_json(expected).unwrap() == Masked(expected, {})


@pytest.mark.parametrize(
    "value",
    [
        None,
        {"max_tokens": 4096, "token": "expired", "password": None, "secret": True},
        {"password": "$DB_PASSWORD", "api_key": ""},
        {"password": {"type": "string", "minLength": 8}},
        {"secret": 0.85, "secrets": "Does the command expose a secret?"},
        {"secret": "The text holds a credential"},
        {"name": "colour", "value": "swordfish"},
        {"name": HIDDEN, "value": "swordfish"},
        ["tool", "--password", "--verbose"],
        {"password": "rm -rf /"},
    ],
)
def test_a_mention_is_left_alone(value):
    assert mask_json(value).unwrap() == Masked(value, {})


def test_a_vendors_kind_wins_over_the_fields():
    masked = mask_json({"password": github_token()}).unwrap()
    assert masked == Masked({"password": "[masked:github_token]"}, {"github_token": 1})


@pytest.mark.parametrize("key", [github_token(), f"password={noise(20)}"])
def test_a_secret_in_a_key_is_refused_without_being_quoted(key):
    refusal = mask_json([{"a": {key: 1}}]).failure()
    assert refusal.reason == "sensitive_source"
    assert key not in refusal.detail
