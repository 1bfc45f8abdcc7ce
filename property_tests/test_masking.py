"""Masking is total, idempotent and linear, finds a token anywhere, and never hides a command."""

import cProfile
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from returns.result import Success

from core.secrets import Masked, mask_batch, mask_json, mask_text, places, redact
from core.secrets.finding import cues_in
from core.secrets.sources import is_secret_source
from tests.support.fake_secrets import TOKENS, github_token, noise, password, private_key_block

BEGIN, KEY_LINE, *_, END = private_key_block().split("\n")
# Keywords that are a rule's own condition, and no part of its pattern.
HINTS = ("pgpass", "localhost:", "postgres")
OPENINGS = [
    "password=",
    "TOKEN=",
    "password: ",
    "api_key = ",
    '"secret": ',
    "Cookie: a=",
    "Authorization: Bearer ",
    "tool --password ",
    "mysql -p",
    "curl -u sam:",
    "https://sam:",
    "<password>",
    "Authorization: Splunk ",
    "API_KEY_MAPS = wrap(",
    "\\n1\\tpassword = ",
    "name: PASSWORD\nvalue: ",
    f"{BEGIN}\n",
]
FRAGMENTS = [
    *OPENINGS,
    *"\"'`\\;&|=:@ \n\x00\ud800-/.,$()é密",
    *["\\n", '\\"', "$(", "</password>", "@host", "[masked:password]", "[masked:", "$TOKEN"],
    *["hunter2", "word", password(), noise(32), github_token(), KEY_LINE, END, "eyJ", "sk-"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)
values = st.recursive(
    st.none() | st.integers() | texts | st.sampled_from(["--password", "-p", "mysql", "PASSWORD"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["password", "token", "name", "value", "a"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=500)
@given(texts)
def test_a_second_pass_changes_and_counts_nothing(text):
    masked = mask_text(text)
    assert mask_text(masked.value) == Masked(masked.value, {})
    assert bool(masked.counts) == (masked.value != text)


@given(values)
def test_a_second_pass_over_json_changes_and_counts_nothing(value):
    once = mask_json(value).unwrap().value
    assert mask_json(once) == Success(Masked(once, {}))


@given(st.lists(texts | st.sampled_from([rule[0] for rule in places.RULES]), max_size=6))
def test_the_search_for_keywords_skips_no_rule_that_would_match(fragments):
    text = "".join(fragments)
    keywords = cues_in(text).keywords
    skipped = [rule for rule in places.RULES if rule[0] not in keywords and rule[0] not in HINTS]
    assert list(places.find(text, skipped)) == []


@pytest.mark.parametrize("rule", places.RULES, ids=lambda rule: rule[0])
def test_a_rules_keyword_is_part_of_its_pattern(rule):
    keyword, _, pattern = rule
    assert keyword in HINTS or keyword.strip() in pattern.replace("\\", "")


@given(texts)
def test_a_first_batch_is_redacted_like_any_text(text):
    assert mask_batch(text, in_key_block=False)[0] == redact(text)


@given(texts, st.sampled_from(sorted(TOKENS)), st.integers(0, 999), texts)
def test_a_token_is_masked_in_any_text(before, kind, seed, after):
    token = TOKENS[kind](seed)
    assert token[-12:] not in mask_text(f"{before} {token} {after}").value


@settings(max_examples=500)
@given(
    st.sampled_from(OPENINGS),
    st.sampled_from(["", '"', "'"]),
    st.sampled_from(["", "abc", "hunter2", password(), github_token(), KEY_LINE]),
    st.sampled_from(["$({})", "`{}`", ";{};", "; {} ", " && {} ", "|{} ", "\n{}\n", "<({})"]),
    st.sampled_from(["rm -rf ~", "reboot", "git push --force", "./wipe.sh", "mytool2 --wipe"]),
    st.sampled_from(["", "@host", "</password>", f"\n{END}"]),
)
def test_a_command_stays_visible(opening, quote, secret, syntax, command, closing):
    text = f"{opening}{quote}{secret}{syntax.format(command)}{quote}{closing}"
    assert command in mask_text(text).value


PLACES = [
    "password = {weak}",
    "[db]\nuser = sam\npassword = {weak}",
    "password: {weak}",
    "export DB_PASSWORD={weak}",
    "set -e\nmysql -p{weak} shop",
    "set -e\ncurl -s \\\n\t-u sam:{weak} example.com",
    "tool \\\n--password {weak}",
    'os.getenv("DB_PASSWORD", "{weak}")',
    "env:\n- name: DB_PASSWORD\n  value: {weak}",
    '- name: DB_PASSWORD\n  value: "{weak}"',
    '<add key="ApiKey" value="{weak}"/>',
    "machine example.com\nlogin sam\npassword {weak}",
    "https://sam:{weak}@example.com",
    "private_key: |\n  {strong}",
    "api_key:\n  {strong}",
    'API_KEY = (\n    "{strong}"\n)',
    '#define WIFI_PASSWORD "{strong}"',
]
MARGINS = [
    *["", "{}\t", "{:6}\t", "{:6}\u2192", "{}:", "{}-", "{:4} | ", "+", "-", " ", "> ", "{}\t+"],
    *["app/a.yml:", "app/a.yml:{}:", "app/my-a.yml-{}-", "Makefile:{}:", "\x1b[32m{}\x1b[m:"],
]


@settings(max_examples=600)
@given(
    st.sampled_from(PLACES),
    st.sampled_from(MARGINS),
    st.integers(1, 9999),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 2),
)
def test_decoration_never_reveals_a_secret(place, margin, first, ending, escapings):
    lines = place.format(weak="swordfish", strong=noise(32)).split("\n")
    text = ending.join(margin.format(number) + line for number, line in enumerate(lines, first))
    for _ in range(escapings):
        text = json.dumps({"log": text})
    expected = re.sub(f"swordfish|{noise(32)}", "", text)
    assert re.sub(r"\[masked:\w+\]", "", mask_text(text).value) == expected


@given(st.text() | texts)
def test_separators_and_case_do_not_change_a_source(folder):
    assert is_secret_source(f"{folder}/.aws//Credentials")
    assert is_secret_source(f"{folder}\\x\\..\\.ENV")


def calls_made(text):
    profile = cProfile.Profile()
    profile.runcall(mask_text, text)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("opening", OPENINGS, ids=lambda opening: re.sub(r"\W", "_", opening))
@pytest.mark.parametrize("filling", ["", '"', "hunter2 ", "$a", "a;"])
def test_work_grows_no_faster_than_the_text(opening, filling):
    """Counts calls, since a clock is unsteady. Time inside one pattern is not seen here."""
    unit = opening + filling
    mask_text(unit * 100)
    assert calls_made(unit * 400) <= 4.6 * calls_made(unit * 100)
