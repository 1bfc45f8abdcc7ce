"""The caller's own questions about the caller's own state. Both are masked."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.capabilities import Capability
from core.parsing.shapes import Exact, conform
from core.protocol.answers import Answers, Reading
from core.protocol.questions import Choice, Label, Question, Rubric, Wording, rubric_of
from core.protocol.request import SECRET_IN_LABEL, Prompt, total_masked
from core.reasons import Refusal
from core.secrets import Masked, mask_json, mask_text


class Input(Exact, frozen=True):
    state: Annotated[Wording, Meta(description="text, an object or a list")]
    # Each is checked apart, so that a refusal can give its position and not its id.
    questions: Annotated[
        dict[Label, Any],
        Meta(min_length=1, description=f"an object of 1 to {limits.QUESTIONS} questions, by id"),
    ]


def _prompt(given: Input) -> Result[Prompt, Refusal]:
    if len(given.questions) > limits.QUESTIONS:
        detail = (
            f"There are {len(given.questions):,} questions, over the limit of {limits.QUESTIONS}."
        )
        return Failure(Refusal("input_too_large", detail))
    asked = _masked_rubric(msgspec.json.encode(given.questions))
    if isinstance(asked, Failure):
        return asked
    rubric = asked.unwrap()
    return mask_json(given.state).map(
        lambda state: Prompt(state.value, rubric.value, total_masked(state.counts, rubric.counts))
    )


# A program asks the same few sets of questions about one state after another.
@lru_cache(maxsize=32)
def _masked_rubric(encoded: bytes) -> Result[Masked[Rubric], Refusal]:
    questions: dict[str, Question] = {}
    counts: list[Mapping[str, int]] = []
    for index, (name, shape) in enumerate(msgspec.json.decode(encoded).items()):
        if mask_text(name).counts:
            return Failure(SECRET_IN_LABEL)
        masked = _question(shape, f"questions[{index}]").bind(_mask_question)
        if isinstance(masked, Failure):
            return masked
        questions[name] = masked.unwrap().value
        counts.append(masked.unwrap().counts)
    return Success(Masked(rubric_of(questions), total_masked(*counts)))


def _question(shape: object, position: str) -> Result[Question, Refusal]:
    kind = shape.get("type") if isinstance(shape, dict) else None
    for question_type in Question.__args__:
        if kind == question_type.__struct_config__.tag:
            return conform(shape, question_type, name=position)
    detail = f"`{position}` must be an object whose `type` is noul, choice or score."
    return Failure(Refusal("invalid_input", detail))


def _mask_question(question: Question) -> Result[Masked[Question], Refusal]:
    if not isinstance(question, Choice):
        return _mask_as(question)
    if any(mask_text(label).counts for label in question.criteria):
        return Failure(SECRET_IN_LABEL)
    # Numbered for the moment, since an option named "password" describes one and is not one.
    numbered = {str(index): each for index, each in enumerate(question.criteria.values())}

    def relabel(masked: Masked[Any]) -> Masked[Question]:
        criteria = dict(zip(question.criteria, masked.value.criteria.values(), strict=True))
        return Masked(replace(masked.value, criteria=criteria), masked.counts)

    return _mask_as(replace(question, criteria=numbered)).map(relabel)


def _mask_as(question: Question) -> Result[Masked[Question], Refusal]:
    masked = mask_json(msgspec.to_builtins(question))
    if isinstance(masked, Failure):
        return masked
    value, counts = masked.unwrap().value, masked.unwrap().counts
    return Success(Masked(msgspec.convert(value, type(question)) if counts else question, counts))


def _read(_given: Input, _answers: Answers) -> Reading:
    return Reading("Every question was answered.")


CAPABILITY = Capability(Input, _prompt, _read)
