import json

import pytest

from core.settings import Settings
from shell.pipeline.questions_file import read_questions

TEAM = {"type": "choice", "instructions": "Which?", "criteria": {"tech": None, "billing": None}}
AS_TOML = 'type = "choice"\ninstructions = "Which?"\ncriteria = ["tech", "billing"]\n'


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_questions(folder / name, Settings())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.json", json.dumps({"team": TEAM})),
        ("q.json", json.dumps({"questions": {"team": TEAM}}).encode("utf-16")),
        ("q", json.dumps({"team": TEAM | {"criteria": ["tech", "billing"]}})),
        ("q.toml", f"[team]\n{AS_TOML}"),
        ("Q.TOML", f"\ufeff[questions.team]\n{AS_TOML}"),
    ],
)
def test_each_spelling_gives_the_same_questions_in_order(tmp_path, name, content):
    assert json.dumps(read(tmp_path, name, content).unwrap()) == json.dumps({"team": TEAM})


@pytest.mark.parametrize("name", ["questions", "type"])
def test_a_question_may_have_any_id(tmp_path, name):
    assert read(tmp_path, "q.json", json.dumps({name: TEAM})).unwrap() == {name: TEAM}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.json", "", "It is empty"),
        ("q.json", "[]", "under an id of its own"),
        ("q.json", "{}", "`questions` must be an object of 1 to 32 questions"),
        ("q.json", json.dumps(TEAM), "under an id of its own"),
        ("q.json", '{"a": {"type": "bool"}}', "`a` must be an object whose `type` is noul"),
        ("q.toml", f"[a]\n{AS_TOML}[team]\ntype = 'choice'", "`team` lacks the field `criteria`"),
        ("q.toml", "[mood]\ntype = 'score'\ncriteria = ['a', ' ']", "`mood.criteria[1]` is blank"),
        ("q.json", '{"x9K2mQ7vLp": {"type": "bool"}}', "`questions[0]` must be"),
        ("q.txt", f"[team]\n{AS_TOML}", "must end in .toml"),
        ("q.json", '{"a": {"type": "noul", "instructions": ["\\ud800"]}}', "lone surrogate"),
        ("q.json", json.dumps({"a": TEAM | {"criteria": ["x", "y", "x"]}}), "same option twice"),
        ("q.json", json.dumps({"a": TEAM | {"criteria": "x,y"}}), "must list 2 to 255 options"),
        ("q.json", json.dumps({"a": TEAM | {"criteria": ["x,y"]}}), "must list 2 to 255 options"),
        ("q.json", json.dumps({"a": TEAM | {"criteria": [1, 2]}}), "each in quotes"),
        ("q.toml", "[team", "not valid TOML"),
        ("q.toml", b"caf\xe9", "not Unicode text"),
        (".env", json.dumps({"team": TEAM}), "secret source"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, content, cause):
    detail = read(tmp_path, name, content).failure().detail
    assert detail.startswith("The questions file cannot be used. ")
    assert cause in detail
