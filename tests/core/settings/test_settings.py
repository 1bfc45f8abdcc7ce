import math

import pytest

from core.settings import parse_anvil_settings, parse_settings
from tests.support.fake_secrets import github_token


def test_nothing_is_on_by_default_and_a_hosts_keys_are_ignored():
    settings = parse_settings({"llm_provider": object(), "file": 3}).unwrap()
    jev = settings.jev
    assert (settings.llm_allow_api, jev.enabled) == (False, False)
    assert jev.capabilities == jev.export == ()
    assert (jev.model, jev.api_key_env, jev.timeout_seconds) == (
        "jev-1.13.0",
        "TYPESAFE_API_KEY",
        5,
    )


@pytest.mark.parametrize(
    ("key", "good", "bad", "accepts"),
    [
        ("enabled", [True], [1, "true", None], "true or false"),
        ("capabilities", [["judge"]], ["judge", None], "a list"),
        ("capabilities", [[]], [["judge", "jugde"]], "prd_review"),
        ("export", [["judge", "tool_guard"]], [["voice_intent"]], "tool_guard"),
        ("model", ["jev-2.0.10"], ["jev-latest", "jev-1.13", "jev-1.13.0\n", "jev-١.1.1"], "pin"),
        ("timeout_seconds", [0.001, 60], [0, 60.01, math.inf, math.nan, True, "5"], "at most 60"),
        ("api_key_env", ["MY_KEY"], ["", "A B", "KEY\n", github_token()], "variable"),
        ("api_key_file", ["~/key", "/run/key", "C:\\key"], ["key", "./key", "/a\0"], "absolute"),
        ("proxy", ["http://p:1"], ["https://p", "http://u:pw@p:1", "http://p/x"], "HOST:PORT"),
        ("proxy", ["http://p:65535"], ["http://p:0", "http://p:65536"], "1 to 65535"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_key_and_what_it_accepts(key, good, bad, accepts):
    for value in good:
        assert parse_settings({"jev": {key: value}}).value_or(None), value
    for value in bad:
        refusal = parse_settings({"jev": {key: value}}).failure()
        assert refusal.reason == "invalid_configuration"
        assert key in refusal.detail
        assert accepts in refusal.detail
        assert github_token() not in refusal.detail


@pytest.mark.parametrize("key", ["endpoint", "base_url", "verify", "api_key"])
def test_no_setting_moves_the_endpoint_or_holds_the_key(key):
    assert f"unknown key `{key}`" in parse_settings({"jev": {key: "x"}}).failure().detail


def test_a_token_pasted_as_a_key_is_not_repeated():
    assert github_token() not in parse_settings({"jev": {github_token(): 1}}).failure().detail


@pytest.mark.parametrize(
    ("proxy", "address"),
    [("http://p:3128/", ("p", 3128)), ("http://p", ("p", 80)), ("http://[::1]", ("::1", 80))],
)
def test_proxy_address(proxy, address):
    assert parse_settings({"jev": {"proxy": proxy}}).unwrap().jev.proxy_address == address


@pytest.mark.parametrize(
    "extra", [{"proxy": "http://p:1"}, {"api_key_file": "/k"}, {"export": []}, {"tool_guard": {}}]
)
def test_anvils_shape_takes_only_its_five_keys(extra):
    assert parse_settings({"jev": extra}).value_or(None)
    assert "is not taken here" in parse_anvil_settings({"jev": extra}).failure().detail
