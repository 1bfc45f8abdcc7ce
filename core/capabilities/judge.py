"""The caller's own questions about the caller's own state. Both are masked."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.capabilities import Capability
from core.parsing.jsondata import Json
from core.parsing.shapes import Exact, conform
from core.protocol.answers import Answers, Reading
from core.protocol.questions import Choice, Label, Question, Wording, blank_places, rubric_of
from core.protocol.request import Prompt, canonical, mask_labels
from core.reasons import Refusal, bad_input, require
from core.secrets import Masker, mask_json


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
    return _masked_questions(msgspec.json.encode(given.questions)).bind(
        lambda asked: _with_state(given.state, asked[0], asked[1].copy())
    )


def check_questions(questions: Json) -> Result[Mapping[str, Question], Refusal]:
    """The questions by id, or what a call with them would be refused for, whatever its state."""
    return Result.do(
        prompt.rubric.questions
        for _ in canonical(questions)
        for given in conform({"state": "", "questions": questions}, Input)
        for prompt in _prompt(given)
    )


def _with_state(state: Wording, asked: Prompt, masker: Masker) -> Result[Prompt, Refusal]:
    return mask_json(state, masker).map(
        lambda masked: replace(asked, state=masked.value, masked=masked.counts)
    )


# A program asks the same few sets of questions about one state after another.
@lru_cache(maxsize=32)
def _masked_questions(encoded: bytes) -> Result[tuple[Prompt, Masker], Refusal]:
    """A prompt with no state yet, and the masker to go on with."""
    shapes, masker = msgspec.json.decode(encoded), Masker()
    checked: Result[tuple[Question, ...], Refusal] = Success(())
    for index, shape in enumerate(shapes.values()):
        checked = Result.do(
            (*earlier, masked)
            for earlier in checked
            for question in _question(shape, f"questions[{index}]")
            for _ in _check_worded(question, f"questions[{index}]")
            for masked in _mask_question(question, masker)
        )
    return Result.do(
        (Prompt(None, rubric, originals=originals), masker)
        for questions in checked
        for rubric, originals in mask_labels(
            rubric_of(dict(zip(shapes, questions, strict=True))),
            [*shapes, *(label for q in questions if isinstance(q, Choice) for label in q.criteria)],
            masker,
        )
    )


def _question(shape: object, position: str) -> Result[Question, Refusal]:
    kind = shape.get("type") if isinstance(shape, dict) else None
    for question_type in Question.__args__:
        if kind == question_type.__struct_config__.tag:
            return conform(shape, question_type, name=position)
    detail = f"`{position}` must be an object whose `type` is noul (yes or no), choice or score."
    return bad_input(detail)


def _check_worded(question: Question, position: str) -> Result[None, Refusal]:
    """The provider would answer a blank question, and the answer would mean nothing."""
    place = next(blank_places(question), None)
    return require(not place, Refusal("invalid_input", f"`{position}.{place}` is blank."))


def _mask_question(question: Question, masker: Masker) -> Result[Question, Refusal]:
    if not isinstance(question, Choice):
        return _mask_as(question, masker)
    # Numbered for the moment, since an option named "password" describes one and is not one.
    numbered = {str(index): each for index, each in enumerate(question.criteria.values())}

    def relabel(masked: Any) -> Question:
        criteria = dict(zip(question.criteria, masked.criteria.values(), strict=True))
        return Choice(instructions=masked.instructions, criteria=criteria)

    return _mask_as(replace(question, criteria=numbered), masker).map(relabel)


def _mask_as(question: Question, masker: Masker) -> Result[Question, Refusal]:
    masked = mask_json(msgspec.to_builtins(question), masker)
    return masked.map(lambda each: msgspec.convert(each.value, type(question)))


def _sorted_prompt(given: Input) -> Result[Prompt, Refusal]:
    """With every key in order, options included, which is how Anvil writes a request."""
    return Result.do(
        replace(prompt, state=json.loads(state), rubric=replace(prompt.rubric, encoded=questions))
        for prompt in _prompt(given)
        for state in canonical(prompt.state)
        for questions in canonical(json.loads(prompt.rubric.encoded))
    )


def _read(_given: Input, _answers: Answers) -> Reading:
    return Reading("Every question was answered.")


CAPABILITY = Capability(Input, _prompt, _read)
AS_ANVIL_ASKS = Capability(Input, _sorted_prompt, _read)
