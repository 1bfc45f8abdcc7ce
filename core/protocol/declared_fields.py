"""One field of a `Questions` class: the question that it asks, and how its answer is read."""

from collections import Counter
from collections.abc import Mapping
from enum import Enum
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct
from returns.result import Failure, Result, Success

from core.protocol import questions
from core.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from core.protocol.questions import Question, Wording, is_blank
from core.protocol.typed_answers import Choice, Score, YesNo

_SIZES = {Choice: (questions.MOST_OPTIONS, "options"), Score: (questions.MOST_LEVELS, "levels")}


class Asks(Struct, frozen=True):
    """What `question` was given."""

    instructions: Wording
    criteria: Mapping[Any, Wording]


class DeclaredField(Struct, frozen=True):
    encoded: bytes
    # The caller's own value for each label, in the caller's order.
    options: Mapping[str, Any]

    @property
    def question(self) -> dict[str, Any]:
        """As `judge` takes it. It is a copy, so that changing it cannot change the class."""
        return msgspec.json.decode(self.encoded, type=dict)

    def read(self, answer: Answer) -> YesNo | Choice[Any] | Score[Any]:
        match answer:
            case NoulAnswer(probability):
                return YesNo(answer.is_yes, probability)
            case ChoiceAnswer(choice, confidence, shares):
                by_option = {option: shares[label] for label, option in self.options.items()}
                return Choice(self.options[choice], confidence, by_option)
            case ScoreAnswer(score, confidence, shares):
                levels = list(self.options.values())
                by_level = {level: shares[str(index)] for index, level in enumerate(levels)}
                return Score(levels[answer.nearest_level], score, confidence, by_level)


def label_of(option: object) -> str:
    """What Jev is shown for an option. An Enum member's number would tell it nothing."""
    if isinstance(option, Enum):
        return option.value if isinstance(option.value, str) else option.name
    return str(option).lower() if isinstance(option, bool) else str(option)


def with_labels(answer: YesNo | Choice[Any] | Score[Any]) -> dict[str, Any]:
    """As JSON. An option goes by its label, since not every value can be a key."""
    if isinstance(answer, YesNo):
        return dict(vars(answer))
    chosen = "choice" if isinstance(answer, Choice) else "level"
    shares = {label_of(option): share for option, share in answer.probabilities.items()}
    return vars(answer) | {chosen: label_of(getattr(answer, chosen)), "probabilities": shares}


def declare(hint: object, asks: object) -> Result[DeclaredField, str]:
    """A failure completes a sentence that begins with the field's name."""
    if not isinstance(asks, Asks):
        return Failure('has no question. Add `= shell.question("...")`')
    hint = _unaliased(hint)
    kind = get_origin(hint) or hint
    return Result.do(
        DeclaredField(encoded, options)
        for options in _options(kind, get_args(hint))
        for _ in _check_wording(asks, options)
        for encoded in _encode(_question(kind, asks, options))
    )


def _unaliased(hint: Any) -> object:
    """What a `type` statement names."""
    return _unaliased(hint.__value__) if type(hint).__name__ == "TypeAliasType" else hint


def _options(kind: Any, arguments: tuple[object, ...]) -> Result[dict[str, Any], str]:
    if kind is YesNo:
        return Success({"true": True, "false": False})
    if kind is not Choice and kind is not Score:
        return Failure("must have the type shell.YesNo, shell.Choice[...] or shell.Score[...]")
    most, noun = _SIZES[kind]
    match [_unaliased(each) for each in arguments]:
        case [type() as enum] if issubclass(enum, Enum):
            values: list[object] = list(enum)
        case [literal] if get_origin(literal) is Literal:
            values = list(get_args(literal))
        case _:
            example = f'{kind.__name__}[Literal["a", "b"]]'
            return Failure(f"must name its {noun} with one Enum or Literal, as in {example}")
    if not 2 <= len(values) <= most:
        return Failure(f"must have 2 to {most} {noun}, and has {len(values)}")
    labels = [label_of(value) for value in values]
    [(commonest, count)] = Counter(labels).most_common(1)
    if count > 1:
        return Failure(f"has {count} {noun} that Jev would be shown as {commonest!r}")
    if len(set(values)) < len(values):
        return Failure(f"has two {noun} that are equal in Python")
    if any(map(is_blank, labels)):
        return Failure(f"has a blank among its {noun}")
    return Success(dict(zip(labels, values, strict=True)))


def _check_wording(asks: Asks, options: Mapping[str, Any]) -> Result[None, str]:
    if not _says_something(asks.instructions):
        return Failure("has a question that is blank, or is not text, a dict or a list")
    if not isinstance(asks.criteria, Mapping):
        return Failure("must have `criteria` that are a dict, from each option to what it means")
    for option, description in asks.criteria.items():
        if option not in options.values():
            known = ", ".join(map(repr, options.values()))
            return Failure(f"has `criteria` for {option!r}, which is none of {known}")
        if not _says_something(description):
            return Failure(f"has `criteria` that say nothing about {option!r}")
    return Success(None)


def _says_something(wording: object) -> bool:
    return isinstance(wording, str | dict | list) and not is_blank(wording)


def _question(kind: object, asks: Asks, options: Mapping[str, Any]) -> Question:
    described = {label: asks.criteria.get(option) for label, option in options.items()}
    if kind is Choice:
        return questions.Choice(instructions=asks.instructions, criteria=described)
    if kind is Score:
        levels = tuple(description or label for label, description in described.items())
        return questions.Score(instructions=asks.instructions, criteria=levels)
    sides = {side: description for side, description in described.items() if description}
    criteria = questions.Sides(**sides) if sides else msgspec.UNSET
    return questions.Noul(instructions=asks.instructions, criteria=criteria)


def _encode(question: Question) -> Result[bytes, str]:
    try:
        return Success(msgspec.json.encode(question))
    except (TypeError, UnicodeError) as error:
        return Failure(f"has wording that is not JSON ({error})")
