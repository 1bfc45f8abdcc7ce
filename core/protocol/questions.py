"""The three kinds of question, in the provider's own shapes. Options keep the author's order."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Final, TypeAlias

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from core.parsing.shapes import RuleError

Wording: TypeAlias = str | dict[str, Any] | list[Any]
Label = Annotated[str, Meta(min_length=1)]
MOST_OPTIONS: Final = 255
MOST_LEVELS: Final = 10


class Sides(Struct, frozen=True, forbid_unknown_fields=True):
    true: Wording | UnsetType | None = UNSET
    false: Wording | UnsetType | None = UNSET


class _Question(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    instructions: Wording | UnsetType | None = UNSET


class Noul(_Question, frozen=True, kw_only=True, tag="noul"):
    """A yes/no question, answered with the probability of yes."""

    criteria: Sides | UnsetType | None = UNSET

    def __post_init__(self) -> None:
        sides = self.criteria or Sides()
        if not (self.instructions or sides.true or sides.false):
            raise RuleError("is a noul, and needs `instructions` or a described side in `criteria`")


class Choice(_Question, frozen=True, kw_only=True, tag="choice"):
    criteria: Annotated[
        dict[Label, Wording | None],
        Meta(
            min_length=2,
            max_length=MOST_OPTIONS,
            description=f"an object of 2 to {MOST_OPTIONS} labels, each with its description "
            "or null",
        ),
    ]


class Score(_Question, frozen=True, kw_only=True, tag="score"):
    criteria: Annotated[
        tuple[Wording, ...],
        Meta(
            min_length=2,
            max_length=MOST_LEVELS,
            description=f"a list of 2 to {MOST_LEVELS} levels, lowest first",
        ),
    ]


Question: TypeAlias = Noul | Choice | Score


def blank_places(question: Question) -> Iterator[str]:
    """Each field that is there and says nothing. An option is named by position, not by label."""
    if is_blank(question.instructions):
        yield "instructions"
    match question.criteria:
        case Sides(true=UnsetType(), false=UnsetType()):
            yield "criteria"
        case Sides() as sides:
            blank = (side for side in ("true", "false") if is_blank(getattr(sides, side)))
            yield from (f"criteria.{side}" for side in blank)
        case dict(options):
            for index, (label, description) in enumerate(options.items()):
                if is_blank(label) or is_blank(description):
                    yield f"criteria[{index}]"
        case tuple(levels):
            yield from (f"criteria[{index}]" for index, it in enumerate(levels) if is_blank(it))


def is_blank(wording: object) -> bool:
    if isinstance(wording, dict | list):
        return all(map(is_blank, wording.values() if isinstance(wording, dict) else wording))
    return isinstance(wording, str) and not wording.strip()


class Rubric(Struct, frozen=True):
    """Questions by id, with the bytes that are sent for them."""

    questions: Mapping[str, Question]
    encoded: bytes

    @property
    def digest(self) -> str:
        # Not at the top: a guard's rubric is built wherever its settings are read, and this
        # loads OpenSSL.
        from hashlib import sha256

        return sha256(self.encoded).hexdigest()

    def __repr__(self) -> str:
        return f"Rubric(digest={self.digest!r})"


def rubric_of(questions: Mapping[str, Question]) -> Rubric:
    return Rubric(questions, msgspec.json.encode(questions))
