import pytest

from shell.testing import ScriptedProvider
from tests.support.asking import ask

NOUL = {"type": "noul", "instructions": "Is it late?"}
CHOICE = {"type": "choice", "instructions": "Which?", "criteria": {"a": "First.", "b": None}}
SCORE = {"type": "score", "instructions": "How late?", "criteria": ["Not.", "Very."]}


def judge(question, provider=None):
    return ask("judge", {"state": "Noon.", "questions": {"good": NOUL, "q": question}}, provider)


@pytest.mark.parametrize("blank", ["", " \n\u00a0", [], {}, [""], {"text": " "}])
def test_blank_wording_is_refused_by_its_place(blank):
    provider = ScriptedProvider()
    for place, question in [
        ("instructions", NOUL | {"instructions": blank, "criteria": {"true": "Late."}}),
        ("instructions", CHOICE | {"instructions": blank}),
        ("instructions", SCORE | {"instructions": blank}),
        ("criteria.false", NOUL | {"criteria": {"true": "Late.", "false": blank}}),
        ("criteria[1]", CHOICE | {"criteria": {"a": "First.", "b": blank}}),
        ("criteria[2]", SCORE | {"criteria": ["Not.", "Very.", blank]}),
    ]:
        refused = judge(question, provider)
        assert refused.reason == "invalid_input"
        assert f"`questions[1].{place}` is blank" in refused.hint
    assert provider.requests == []


@pytest.mark.parametrize(
    ("question", "place"),
    [
        (NOUL | {"criteria": {}}, "`questions[1].criteria`"),
        (CHOICE | {"criteria": {}}, "`questions[1].criteria`"),
        (SCORE | {"criteria": []}, "`questions[1].criteria`"),
        (CHOICE | {"criteria": {"a": "First.", " ": "Second."}}, "`questions[1].criteria[1]`"),
        (NOUL | {"instructions": " "}, "`questions[1].instructions`"),
    ],
)
def test_empty_criteria_and_a_blank_label_are_refused(question, place):
    refused = judge(question)
    assert (refused.reason, refused.request_started) == ("invalid_input", False)
    assert place in refused.hint


@pytest.mark.parametrize(
    "question",
    [
        CHOICE | {"instructions": None},
        {"type": "score", "criteria": [{"minutes": 0}, {"minutes": 60}]},
        {"type": "noul", "criteria": {"true": "Late.", "false": None}},
    ],
)
def test_wording_that_is_left_out_or_is_data_is_not_blank(question):
    assert judge(question).used
