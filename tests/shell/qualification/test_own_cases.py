import json
import re

import pytest

from shell.testing import ScriptedProvider, Spies
from tests.support import fake_secrets
from tests.support.cli import ROOT, cli
from tests.support.qualification import permit, qualify, report

PRIVATE = "the quarterly figures are down"
CASE = {
    "id": "one",
    "capability": "voice_intent",
    "split": "tuning",
    "input": {"text": PRIVATE},
    "expected": {"intent": "conversation"},
}
REPLY = CASE | {"capability": "reply_review", "expected": {"flagged": True}}


@pytest.fixture
def out(tmp_path):
    permit()
    return tmp_path / "run.jsonl"


def run_own(out, cases, *words, name="cases.json", spies=None):
    path = out.with_name(name)
    path.write_bytes(cases if isinstance(cases, bytes) else json.dumps(cases).encode())
    return qualify(out, *(words or ["voice_intent"]), "--cases", path, spies=spies or Spies())


def test_nothing_kept_holds_the_users_text(out, home):
    saved = b"\xef\xbb\xbf" + json.dumps([CASE], indent=1).replace("\n", "\r\n").encode()
    spies = Spies(ScriptedProvider({"intent": "unclear"}))
    assert run_own(out, saved, spies=spies).code == 0
    page = out.with_name("page.html")
    scored = report(out, "--html", page)
    assert (scored.code, scored.data["labels"]) == (3, "user-supplied")
    kept = [out, page, *(path for path in home.rglob("*") if path.is_file())]
    assert not any(b"quarterly" in path.read_bytes() for path in kept)


def test_the_text_of_a_miss_comes_from_the_very_cases_that_were_run(out):
    run_own(out, [CASE], spies=Spies(ScriptedProvider({"intent": "unclear"})))
    cases = out.with_name("cases.json")
    assert f"| text: {PRIVATE}" in cli("qualify", "report", out, "--cases", cases).out
    cases.write_text(json.dumps([CASE | {"input": {"text": "another"}}]))
    refused = report(out, "--cases", cases)
    assert (refused.code, "cases for voice_intent differ" in refused.out) == (1, True)


def test_cases_can_come_from_standard_input(out):
    ran = qualify(out, "voice_intent", "--cases", "-", spies=Spies(), stdin=[CASE])
    assert ran.data["completed"] == 1


def test_a_secret_source_is_refused(out):
    spies = Spies()
    assert "secret source" in run_own(out, [CASE], name=".env", spies=spies).out
    assert (spies.counts["transport"], out.exists()) == (0, False)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (CASE, "`cases[0]` and `cases[1]` have the same"),
        (PRIVATE, "`cases[1]` must be an object"),
        (CASE | {"id": ""}, "`cases[1].id` must be 1 to 64"),
        (CASE | {"id": fake_secrets.github_token()}, "looks like a secret"),
        (CASE | {"split": "test"}, "holdout"),
        (CASE | {"capability": "judge"}, "`cases[1].capability` must be one of"),
        (CASE | {"tags": [PRIVATE]}, "near_miss"),
        (CASE | {PRIVATE: 1}, "unknown key"),
        (CASE | {"id": "two", "expected": {}}, "`cases[1].expected`"),
        (CASE | {"id": "two", "expected": {PRIVATE: True}}, 'It takes "intent"'),
        (CASE | {"id": "two", "expected": {"intent": PRIVATE}}, '"conversation"'),
        (CASE | {"id": "two", "input": {}}, "Case 'two' of voice_intent: The input lacks"),
        (REPLY | {"id": "two", "expected": {"secret": True}}, "needs `flagged`"),
        (REPLY | {"id": "two", "expected": {"flagged": 1}}, "false, true"),
        (REPLY | {"id": "two", "input": {"text": "word " * 9000}}, "would make 2"),
    ],
)
def test_a_bad_case_is_named_before_anything_is_sent(out, bad, cause):
    spies = Spies()
    ran = run_own(out, [CASE, bad, REPLY], "voice_intent", "reply_review", spies=spies)
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")
    assert cause in ran.json["error"]["message"]
    assert PRIVATE not in ran.out
    assert (spies.counts["transport"], out.exists()) == (0, False)


@pytest.mark.parametrize(
    ("cases", "cause"),
    [(b"[", "not JSON"), (CASE, "must be a list"), ([REPLY], "no tuning case for voice_intent")],
)
def test_a_bad_file_is_explained(out, cases, cause):
    assert cause in run_own(out, cases).json["error"]["message"]


def test_a_tool_that_the_settings_leave_out_is_explained(out):
    permit("jev.injection_screen.tools = ['mcp']")
    assert "`injection_screen.tools`" in qualify(out, "injection_screen").out


def test_editing_the_file_stops_the_run_and_cannot_be_resumed(out):
    cases = [CASE, CASE | {"id": "two"}]
    provider = ScriptedProvider(during=lambda: out.with_name("cases.json").write_text("[]"))
    ran = run_own(out, cases, "voice_intent", "--concurrency", 1, spies=Spies(provider))
    assert (ran.data["stopped"], len(provider.requests)) == ("source_changed", 1)
    assert "its cases for voice_intent differ" in run_own(out, cases[:1]).out


def test_a_guards_local_rule_counts_towards_its_verdict(out):
    token = fake_secrets.github_token()
    provider = ScriptedProvider({"secret": 0.0})
    run_own(out, [REPLY | {"input": {"text": token}}], "reply_review", spies=Spies(provider))
    assert token not in json.dumps(provider.requests)
    assert report(out).code == 0


def test_an_id_cannot_control_the_terminal(out):
    run_own(out, [CASE | {"id": "\x1b[2J[red]x", "expected": {"intent": "unclear"}}])
    assert "\\x1b[2J[red]x: intent labelled" in cli("qualify", "report", out).out


def test_the_documented_example_runs(out):
    manual = (ROOT / "docs/reference/qualification.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"(?s)```json\n(.*?)```", manual)
    assert run_own(out, example.encode(), "evidence_triage", "tool_guard").data["completed"] == 2
