import json
import os
import subprocess

import pytest

from shell.testing import ScriptedProvider, Spies
from tests.support.cli import EXECUTABLE, ROOT, cli

LOG = b"502 Bad Gateway\n"
QUESTIONS = """
[down]
type = "noul"
instructions = "Is it down?"

[team]
type = "choice"
instructions = "Who should fix it?"
criteria = ["web", "data"]
"""


@pytest.fixture(autouse=True)
def judge_is_on():
    assert cli("enable", "judge", "--allow-api", effects=Spies().effects).code == 0


def ask(*words, provider=None, stdin=LOG):
    return cli("ask", *words, stdin=stdin, effects=Spies(provider).effects)


@pytest.mark.parametrize(
    ("words", "scripted", "criteria", "printed"),
    [
        ((), 0.9, None, "yes"),
        ((), 0.1, None, "no"),
        (("--choice", "web, data"), "data", {"web": None, "data": None}, "data"),
        (("--score", "low,mid,high"), 1.7, ["low", "mid", "high"], "high"),
    ],
)
def test_a_pipe_gets_the_answer_alone(words, scripted, criteria, printed):
    provider = ScriptedProvider({"answer": scripted})
    ran = ask("Well?", *words, "--allow-export", provider=provider)
    assert (ran.code, ran.out) == (0, f"{printed}\n")
    assert ran.err.startswith("Jev advisory | judge")
    (request,) = provider.requests
    question = request["questions"]["answer"]
    assert (request["state"], question["instructions"]) == (LOG.decode(), "Well?")
    assert question.get("criteria") == criteria


def test_a_file_of_questions_gets_a_line_for_each(tmp_path):
    (tmp_path / "q.toml").write_text(QUESTIONS)
    provider = ScriptedProvider({"down": 0.8, "team": "data"})
    ran = ask("--questions", tmp_path / "q.toml", "--allow-export", provider=provider)
    assert (ran.code, ran.out) == (0, "down\tyes\nteam\tdata\n")


def test_a_label_cannot_forge_a_line_or_reach_the_terminal():
    ran = ask("Which?", "--choice", "a\x1b[2J\nb\tc,d", "--allow-export")
    assert ran.out.removesuffix("\n").isprintable()


def test_json_is_the_annotation_and_the_history_has_the_call():
    ran = ask("Down?", "--allow-export", "--json", provider=ScriptedProvider({"answer": 0.9}))
    assert ran.data["answers"] == {"answer": {"type": "noul", "noul": 0.9}}
    assert "judge" in cli("history").out


@pytest.mark.parametrize(("scripted", "shown"), [(0.9, "yes 90%"), (0.2, "no 80%")])
def test_a_person_sees_the_probability_of_the_answer_given(scripted, shown):
    provider = ScriptedProvider({"answer": scripted})
    row = ask("Down?", "--allow-export", "--details", provider=provider).out.splitlines()[1].split()
    assert f"{row[1]} {row[-1]}" == shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "log").write_bytes("café".encode(encoding))
    provider = ScriptedProvider()
    ask("Down?", "--input", tmp_path / "log", "--allow-export", provider=provider)
    assert provider.requests[0]["state"] == "café"


@pytest.mark.parametrize("as_json", [(), ("--json",)])
@pytest.mark.parametrize(
    ("words", "script", "said"),
    [
        ((), {}, "export_permission_required"),
        (("--allow-export", "--no-jev"), {}, "disabled"),
        (("--allow-export",), {"status": 429}, "rate_limited"),
        (("--allow-export",), {"body": b"{"}, "malformed_response"),
    ],
)
def test_with_no_answer_the_exit_code_is_3(words, script, said, as_json):
    ran = ask("Down?", *words, *as_json, provider=ScriptedProvider(**script))
    assert ran.code == 3
    if as_json:
        assert ran.data["reason"] == said
    else:
        assert (ran.out, said in ran.err) == ("", True)


def test_without_consent_it_names_a_preview_that_is_the_request():
    provider = ScriptedProvider()
    assert "with --preview" in ask("Down?", provider=provider).err
    body = ask("Down?", "--preview", "--allow-export", "--json", provider=provider).data["body"]
    assert provider.requests == []
    ask("Down?", "--allow-export", provider=provider)
    assert provider.requests == [json.loads(body)]


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"caf\xe9", "not Unicode text"),
        ("password=hunter2".encode("utf-16-le"), "not Unicode text"),
    ],
)
def test_what_is_not_a_text_is_an_error(stdin, cause):
    provider = ScriptedProvider()
    ran = ask("Down?", "--allow-export", provider=provider, stdin=stdin)
    assert (ran.code, ran.out, provider.requests) == (1, "", [])
    assert cause in ran.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "either a QUESTION or --questions"),
        (("Down?", "--questions", "q.toml"), "either a QUESTION or --questions"),
        ((" ",), "blank"),
        (("Which?", "--choice", "a"), "give 2 to 255"),
        (("Which?", "--choice", "a,b,a"), "twice"),
        (("Which?", "--choice", "a,,b"), "blank"),
        (("How?", "--score", ",".join("abcdefghijk")), "give 2 to 10"),
        (("How?", "--score", "a,b", "--choice", "a,b"), "not allowed with"),
    ],
)
def test_bad_usage_names_its_cause(words, cause):
    ran = ask(*words)
    assert (ran.code, cause in ran.err) == (2, True)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_it_does_not_wait_in_silence_for_a_terminal():
    ends = os.openpty()
    with open(ends[0], "rb"), open(ends[1], "rb") as terminal:
        ran = subprocess.run(
            [EXECUTABLE, "ask", "Down?"], stdin=terminal, capture_output=True, timeout=30
        )
    assert (ran.returncode, b"pipe in the text" in ran.stderr) == (2, True)


def test_a_questions_file_that_is_not_json_is_told_of_toml(tmp_path):
    (tmp_path / "q.txt").write_text(QUESTIONS)
    ran = ask("--questions", tmp_path / "q.txt", "--allow-export")
    assert (ran.code, "is not JSON" in ran.err, "must end in .toml" in ran.err) == (1, True, True)


def test_what_enable_says_of_standing_consent_is_what_ask_does():
    enabled = cli("enable", "judge", "--allow-export", effects=Spies().effects).out
    assert "still needs --allow-export" in enabled
    provider = ScriptedProvider()
    ran = ask("Down?", provider=provider)
    assert (ran.code, provider.requests) == (3, [])
    assert "Standing consent covers only an agent's calls" in ran.err


@pytest.mark.parametrize("flag", ["--allow-export", "--preview"])
def test_a_text_given_in_place_of_a_file_is_explained(flag):
    ran = ask("Well?", "--input", "I was charged twice.", flag)
    assert ran.code == 1
    assert "name a file that holds it with --input" in " ".join(ran.err.split())


def test_the_manuals_file_of_questions_is_taken(tmp_path):
    page = (ROOT / "docs/reference/library.md").read_text("utf-8")
    (tmp_path / "q.toml").write_text(page.partition("```toml")[2].partition("```")[0])
    ran = ask("--questions", tmp_path / "q.toml", "--allow-export")
    assert ran.out == "urgent\tno\nteam\tbilling\nmood\tcalm\n"
