import dataclasses
import enum
import sys
import textwrap
from typing import ClassVar, Literal

import pytest

from core.capabilities.judge import check_questions
from core.protocol.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer
from core.protocol.declared import Questions, answers_as, question, questions_of
from core.protocol.typed_answers import Choice, Score, YesNo

POSTPONED = "from __future__ import annotations\n"
either_way = pytest.mark.parametrize("opening", ["", POSTPONED], ids=["evaluated", "postponed"])


class Team(enum.Enum):
    TECHNICAL = "technical"
    BILLING = "billing"


class Anger(enum.IntEnum):
    CALM = 10
    ANNOYED = 20
    FURIOUS = 30


class Triage(Questions):
    team: Choice[Team] = question("Which team?", criteria={Team.BILLING: "Charges"})
    urgent: YesNo = question("Is it urgent?", criteria={False: "It can wait"})
    anger: Score[Anger] = question("How angry?", criteria={Anger.FURIOUS: "Threatens to leave"})


def run(code, opening=""):
    scope = {**globals(), "Literal": Literal}
    exec(opening + textwrap.dedent(code), scope)
    return scope


def test_a_class_stands_for_questions_in_the_order_written():
    asked = questions_of(Triage)
    assert asked == {
        "team": {
            "type": "choice",
            "instructions": "Which team?",
            "criteria": {"technical": None, "billing": "Charges"},
        },
        "urgent": {
            "type": "noul",
            "instructions": "Is it urgent?",
            "criteria": {"false": "It can wait"},
        },
        "anger": {
            "type": "score",
            "instructions": "How angry?",
            "criteria": ["CALM", "ANNOYED", "Threatens to leave"],
        },
    }
    assert list(asked["team"]["criteria"]) == ["technical", "billing"]
    assert list(check_questions(asked).unwrap()) == ["team", "urgent", "anger"]


def test_answers_come_back_in_the_callers_own_types():
    answers = {
        "team": ChoiceAnswer("billing", 0.6, {"billing": 0.8, "technical": 0.2}),
        "urgent": NoulAnswer(0.3),
        "anger": ScoreAnswer(1.5, 0.4, {"0": 0.0, "1": 0.5, "2": 0.5}),
    }
    triage = answers_as(Triage, answers)
    assert triage == Triage(
        team=Choice(Team.BILLING, 0.6, {Team.TECHNICAL: 0.2, Team.BILLING: 0.8}),
        urgent=YesNo(False, 0.3),
        anger=Score(Anger.FURIOUS, 1.5, 0.4, {10: 0.0, 20: 0.5, 30: 0.5}),
    )
    assert triage.team.probability == 0.8
    with pytest.raises(dataclasses.FrozenInstanceError):
        triage.urgent = YesNo(True, 1.0)


@pytest.mark.parametrize(("probability", "yes"), [(0, False), (0.49, False), (0.5, True)])
def test_a_yes_no_is_true_from_one_half_as_qualify_scores_it(probability, yes):
    class Down(Questions):
        down: YesNo = question("Is it down?")

    assert bool(answers_as(Down, {"down": NoulAnswer(probability)}).down) is yes


@either_way
def test_a_scale_keeps_its_own_order_after_its_reverse_was_declared(opening):
    code = """
    class Both(Questions):
        up: Score[Literal["low", "high"]] = question("How high?")
        down: Score[Literal["high", "low"]] = question("How low?")
    """
    asked = questions_of(run(code, opening)["Both"])
    assert [each["criteria"] for each in asked.values()] == [["low", "high"], ["high", "low"]]


@either_way
def test_a_type_may_be_local_to_a_function_or_to_the_class(opening):
    code = """
    def make():
        Size = Literal[1, 2]

        class Local(Questions):
            class Colour(enum.Enum):
                RED = "red"
                BLUE = "blue"

            size: Choice[Size] = question("How many?")
            colour: Choice[Colour] = question("Which colour?")

        return Local
    """
    asked = questions_of(run(code, opening)["make"]())
    assert [list(each["criteria"]) for each in asked.values()] == [["1", "2"], ["red", "blue"]]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="`type` is a statement from Python 3.12")
def test_a_type_statement_is_looked_through():
    code = """
    type Side = Literal["left", "right"]
    type Sided = Choice[Side]
    class Aliased(Questions):
        side: Sided = question("Which side?")
    """
    assert list(questions_of(run(code)["Aliased"])["side"]["criteria"]) == ["left", "right"]


def test_a_subclass_adds_and_rewords_questions_and_may_have_members_of_its_own():
    class More(Triage):
        LIMIT: ClassVar[float] = 0.9
        spam: YesNo = question("Is it spam?")
        urgent: YesNo = question("Is work stopped?")

        def is_junk(self):
            return self.spam.probability > self.LIMIT

    asked = questions_of(More)
    assert list(asked) == ["team", "urgent", "anger", "spam"]
    assert asked["urgent"] == {"type": "noul", "instructions": "Is work stopped?"}
    assert list(questions_of(Triage)) == ["team", "urgent", "anger"]


@either_way
@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("x: YesNo", "has no question"),
        ("x: YesNo = 'Is it?'", "has no question"),
        ("x = question('Is it?')", "has no type"),
        ("x: bool = question('Is it?')", "must have the type shell.YesNo"),
        ("x: Team = question('Which?')", "must have the type shell.YesNo, shell.Choice"),
        ("x: YesNo | None = question('Is it?')", "must have the type"),
        ("x: Choice = question('Which?')", "must name its options with one Enum or Literal"),
        ("x: Choice[str] = question('Which?')", "must name its options"),
        ("x: Choice['a', 'b'] = question('Which?')", "must name its options"),
        ("x: Choice[Literal['a']] = question('Which?')", "must have 2 to 255 options, and has 1"),
        ("x: Score[Literal[tuple(range(11))]] = question('How?')", "must have 2 to 10 levels"),
        ("x: Choice[Literal[1, '1']] = question('Which?')", "has 2 options that Jev would be"),
        ("x: Choice[Literal[1, True]] = question('Which?')", "has two options that are equal"),
        ("x: Choice[Literal['a', ' ']] = question('Which?')", "has a blank among its options"),
        ("x: YesNo = question(' ')", "has a question that is blank"),
        ("x: YesNo = question(None)", "has a question that is blank"),
        ("x: YesNo = question({'ask': object()})", "has wording that is not JSON"),
        ("x: YesNo = question('Is it?', criteria={'yes': 'so'})", "has `criteria` for 'yes'"),
        ("x: YesNo = question('Is it?', criteria={True: ''})", "has `criteria` that say nothing"),
        ("x: Choice[Team] = question('Which?', criteria=['a'])", "must have `criteria` that are"),
    ],
)
def test_a_wrong_declaration_names_its_field(opening, field, complaint):
    with pytest.raises(TypeError) as raised:
        run(f"class Wrong(Questions):\n    {field}", opening)
    assert str(raised.value).startswith(f"Wrong.x {complaint}")


@pytest.mark.parametrize(
    ("hint", "complaint"),
    [("Choice[Later]", "uses `Later`"), ("enum.Choise", "has a type that cannot be read")],
)
def test_a_postponed_type_that_cannot_be_read_names_its_field(hint, complaint):
    with pytest.raises(TypeError, match=f"Wrong.x {complaint}"):
        run(f"class Wrong(Questions):\n    x: {hint} = question('Which?')", POSTPONED)


def test_there_are_at_most_32_questions():
    def declare(count):
        fields = "".join(f"    q{index}: YesNo = question('Is it?')\n" for index in range(count))
        return run(f"class Many(Questions):\n{fields}")["Many"]

    assert len(questions_of(declare(32))) == 32
    with pytest.raises(TypeError, match="Many has 33 questions, over the limit of 32"):
        declare(33)


@pytest.mark.parametrize("given", [Questions, dict, {"a": {}}, "Is it down?"])
def test_only_a_class_with_questions_can_be_asked(given):
    with pytest.raises(TypeError, match=r"declares no question|subclass of shell\.Questions"):
        questions_of(given)


def test_a_question_in_a_plain_base_class_is_not_lost_in_silence():
    class Plain:
        spam: YesNo = question("Is it spam?")

    with pytest.raises(TypeError, match=r"Plain\.spam is in a class that does not derive"):

        class Mixed(Plain, Triage):
            pass


def test_changing_the_questions_does_not_change_the_class():
    questions_of(Triage)["team"]["criteria"]["sales"] = None
    assert "sales" not in questions_of(Triage)["team"]["criteria"]
