import pytest

from core.protocol.questions import Choice, Noul, Score
from core.qualification.labels import same
from core.qualification.typed_labels import LabelReader, classes_of
from tests.support import fake_secrets

URGENT = Noul(instructions="Is it urgent?")
ANGER = Score(criteria=("Calm: no complaint", "Annoyed", "Furious"))
STARS = Score(criteria=("1 star", "2 stars", "3 stars"))


def choice(*options):
    return Choice(criteria=dict.fromkeys(options))


def read(question, cell):
    return LabelReader(classes_of(question)).read(cell)


@pytest.mark.parametrize(
    ("question", "cells", "label"),
    [
        (URGENT, ["yes", " Yes ", "Y", "TRUE", "t", "1", "1.0", "1,00", True, 1, 1.0], True),
        (URGENT, ["no", "NO", "n", "False", "0", "0.0", False, 0], False),
        (choice("needs_review", "fine"), ["Needs review", "NEEDS_REVIEW\xa0"], "needs_review"),
        (choice("café", "tea"), ["CAFE\u0301"], "café"),
        (choice("US", "us"), ["us"], "us"),
        (choice("yes", "no"), [True, "TRUE", "1"], "yes"),
        (choice("1", "2", "3"), [2, "2.0"], "2"),
        (ANGER, ["calm", "Calm: no complaint", "0", 0], 0),
        (ANGER, ["furious", "Furious.", "2", 2.0], 2),
        (STARS, ["1", 1, "1 Star"], 0),
    ],
)
def test_each_spelling_gives_the_label(question, cells, label):
    for cell in cells:
        assert same(read(question, cell).unwrap(), label), cell


@pytest.mark.parametrize("cell", [None, "", " \t"])
def test_an_empty_cell_is_no_label(cell):
    assert read(URGENT, cell).unwrap() is None


@pytest.mark.parametrize(
    ("question", "cell", "message"),
    [
        (URGENT, "maybe", 'is "maybe", and must be "yes", "no" or empty'),
        (URGENT, 0.5, 'is "0.5"'),
        (URGENT, "1,000", 'is "1,000"'),
        (choice("US", "us"), "Us", '"US", "us"'),
        (choice("1", "2"), "yes", '"1", "2"'),
        (choice("a", "b"), "0", '"a", "b" or empty'),
        (choice("a", "b"), ["a"], 'is "["a"]"'),
        (choice(*map(str, range(50))), "x", '"10", 39 other options or empty'),
        (ANGER, "3", "a level from 0 to 2"),
        (ANGER, True, 'is "true"'),
        (STARS, "0", '"3 stars" or empty'),
    ],
)
def test_anything_else_is_refused_with_what_it_could_be(question, cell, message):
    assert message in read(question, cell).failure()


def test_a_refusal_quotes_no_secret_and_no_long_text():
    token = fake_secrets.github_token()
    assert token[:20] not in read(URGENT, token).failure()
    assert len(read(URGENT, "word " * 1000).failure()) < 100
