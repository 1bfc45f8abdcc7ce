"""Validated answers, and what a capability makes of them locally."""

from typing import Annotated, Final, Literal, TypeAlias, TypedDict

from msgspec import Meta, Struct

Probability = Annotated[float, Meta(ge=0, le=1)]


class NoulAnswer(Struct, frozen=True, forbid_unknown_fields=True, tag="noul"):
    """The probability of yes."""

    noul: Probability

    @property
    def is_yes(self) -> bool:
        return self.noul >= 0.5


class ChoiceAnswer(Struct, frozen=True, forbid_unknown_fields=True, tag="choice"):
    """`confidence` says how concentrated the probabilities are, not how often Jev is right."""

    choice: str
    confidence: Probability
    probabilities: dict[str, Probability]


class ScoreAnswer(Struct, frozen=True, forbid_unknown_fields=True, tag="score"):
    """The expected level, counted from 0. It may be fractional."""

    score: Annotated[float, Meta(ge=0, le=9)]
    confidence: Probability
    probabilities: dict[str, Probability]

    @property
    def nearest_level(self) -> int:
        return int(self.score + 0.5)


Answer: TypeAlias = NoulAnswer | ChoiceAnswer | ScoreAnswer
Answers: TypeAlias = dict[str, Answer]


class Usage(TypedDict, total=False):
    """Both counts, or neither when no valid usage arrived."""

    input_tokens: int
    output_tokens: int


class UsageReceipt(Struct, frozen=True, forbid_unknown_fields=True):
    """What the reply said that the call cost. The counts are null unless validated."""

    state: Literal["not_received", "validated", "invalid"]
    input_tokens: Annotated[int, Meta(ge=0)] | None
    output_tokens: Annotated[int, Meta(ge=0)] | None


NO_RECEIPT: Final = UsageReceipt("not_received", None, None)
INVALID_RECEIPT: Final = UsageReceipt("invalid", None, None)


class Ranking(Struct, frozen=True):
    """The same ids twice: as they were given, and most relevant first."""

    baseline: tuple[str, ...]
    order: tuple[str, ...]


class Reading(Struct, frozen=True):
    """The answers in our own words. Jev wrote none of this text."""

    summary: str
    abstained: bool = False
    ranking: Ranking | None = None
    next_check: str | None = None


# Validation has matched each answer to its question's type, which these three rely on.


def noul_of(answers: Answers, question: str) -> float:
    answer = answers[question]
    assert isinstance(answer, NoulAnswer)
    return answer.noul


def choice_of(answers: Answers, question: str) -> str:
    answer = answers[question]
    assert isinstance(answer, ChoiceAnswer)
    return answer.choice


def score_of(answers: Answers, question: str) -> ScoreAnswer:
    answer = answers[question]
    assert isinstance(answer, ScoreAnswer)
    return answer
