"""What came of each row, and the columns that say so."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core.parsing.jsondata import Json
from core.protocol.answers import Answer, ChoiceAnswer, NoulAnswer
from core.reasons import Reason, Refusal, Status, bad_input
from core.results.annotation import Annotation
from core.tables.layout import fold

# The provider refused something in the request, and in a pack it could be any row's text.
_REFUSED_FOR_CONTENT: Final[frozenset[Reason]] = frozenset(
    {"content_rejected", "request_rejected", "sensitive_source"}
)
_PROVENANCE: Final = (
    "status",
    "reason",
    "model",
    "rows_in_request",
    "masked",
    "rubric_digest",
    "input_digest",
)


class Outcome(Struct, frozen=True, array_like=True):
    """It is saved as it is, so it holds no text of the row's."""

    status: Status | Literal["not_asked"]
    reason: Reason | Literal["empty", "not_reached"]
    model: str | None = None
    rows_in_request: int | None = None
    masked: int | None = None
    rubric_digest: str | None = None
    # None unless the input was sent whole: a digest confirms a guess at whatever was kept back.
    input_digest: str | None = None
    # For each question in order, its answer and that answer's probability.
    answers: tuple[tuple[bool | float | str, float], ...] = ()

    @property
    def is_answered(self) -> bool:
        return self.status == "completed"

    @property
    def goes_alone(self) -> bool:
        return self.reason in _REFUSED_FOR_CONTENT

    def cells(self, questions: int) -> list[Json]:
        """In the order of `added_columns`."""
        answers = self.answers or ((None, None),) * questions
        provenance = (getattr(self, name) for name in _PROVENANCE)
        return [*(cell for answer in answers for cell in answer), *provenance]


EMPTY: Final = Outcome("not_asked", "empty")
NOT_REACHED: Final = Outcome("not_asked", "not_reached")


def outcomes_of(annotation: Annotation, ids: Sequence[Sequence[str]]) -> Iterator[Outcome]:
    """One for each row of a request. `ids` are those of each row's answers."""
    shared = Outcome(annotation.status, annotation.reason, annotation.model)
    if annotation.request_started:
        shared = replace(
            shared,
            rows_in_request=len(ids),
            masked=sum(annotation.masked.values()),
            rubric_digest=annotation.rubric_digest,
            input_digest=annotation.input_digest if annotation.sent_whole else None,
        )
    for own in ids:
        answers = (_summed_up(annotation.answers[name]) for name in own if annotation.used)
        yield replace(shared, answers=tuple(answers))


def _summed_up(answer: Answer) -> tuple[bool | float | str, float]:
    if isinstance(answer, NoulAnswer):
        return answer.is_yes, _without_tail(answer.noul)
    if isinstance(answer, ChoiceAnswer):
        return answer.choice, _without_tail(answer.probabilities[answer.choice])
    probability = answer.probabilities[str(answer.nearest_level)]
    return _without_tail(answer.score), _without_tail(probability)


def _without_tail(number: float) -> float:
    """The provider sends 0.07 as 0.07000000000000001."""
    return round(float(number), 10)


def added_columns(
    questions: Mapping[str, object], given: Sequence[str], prefix: str
) -> Result[tuple[str, ...], Refusal]:
    """The columns that follow the input's. None may pass for another, in any letter case."""
    answers = (name + ending for name in questions for ending in ("", "_probability"))
    added = tuple(prefix + name for name in (*answers, *(f"jev_{each}" for each in _PROVENANCE)))
    theirs, ours = set(map(fold, given)), set()
    for name in added:
        if fold(name) in theirs:
            return bad_input(
                f"The input already has a column `{name}`, which the output would add. "
                "Set the new columns apart with a prefix, such as `--prefix new_`."
            )
        if fold(name) in ours:
            return bad_input(f"The output would have two columns `{name}`. Rename a question.")
        ours.add(fold(name))
    return Success(added)
