import pytest

from core.secrets import Masked, mask_text, redact
from core.secrets.tokens import FORMATS
from tests.support.fake_secrets import HEX, TOKENS, URLSAFE, github_token, noise

NEIGHBOURS = [
    ("", ""),
    ("密钥是", "。"),
    ("clé", "é"),
    ("one\\n", "\\ntwo"),
    ("\x1b[1;32m", "\x1b[0m"),
    ("\\u001b[32m", "\\u001b[0m"),
    ("q=a%20", "%20b"),
    ("MY_", ""),
    ('{"a":"', '"}'),
    ("\ud800", "\x00"),
    ("Authorization: Bearer ", "\r\n"),
    ("export API_KEY=", "; ls"),
    ("https://me:", "@example.com"),
]


def test_every_format_has_a_fake():
    assert {kind for kind, _, _ in FORMATS} == set(TOKENS)


@pytest.mark.parametrize("kind", TOKENS)
def test_a_token_is_masked_whole_whatever_is_beside_it(kind):
    for seed, (before, after) in enumerate(NEIGHBOURS):
        masked = mask_text(before + TOKENS[kind](seed) + after)
        assert masked == Masked(f"{before}[masked:{kind}]{after}", {kind: 1})


@pytest.mark.parametrize(
    ("prefix", "length", "kind"),
    [
        ("github_pat_", 82, "github_token"),
        ("ghs_", 36, "github_token"),
        ("sk-", 48, "openai_key"),
        ("GOCSPX-", 28, "google_oauth_token"),
    ],
)
def test_other_prefixes_of_a_vendor(prefix, length, kind):
    assert mask_text(prefix + noise(length)).value == f"[masked:{kind}]"


def test_each_occurrence_is_counted():
    assert mask_text(f"{github_token()},{github_token(1)}").counts == {"github_token": 2}


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "sk-ant-" + "your-api-key-goes-right-here",
        "sk-proj-" + "and-other-long-prefixes-of-that-kind",
        "task-" + noise(32),
        "ghp_short",
        "commit " + noise(40, HEX),
        "sha512-" + noise(86, URLSAFE),
        "550e8400-e29b-41d4-a716-446655440000",
        "hf_hub_download_with_a_very_long_name_2",
        "the token AbstractSingletonProxyFactoryBean",
        "Bearer authentication/authorization",
    ],
)
def test_look_alikes_are_not_certain(text):
    assert redact(text) == Masked(text, {})
