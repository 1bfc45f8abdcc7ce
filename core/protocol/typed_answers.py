"""Answers in the caller's own types: what the fields of a `Questions` class hold.

They are dataclasses and not Structs, so that pydantic and FastAPI know them as they are.
"""

from dataclasses import dataclass
from types import GenericAlias
from typing import TYPE_CHECKING, Generic, TypeVar

T = TypeVar("T")


class _KeepsOrder:
    # To typing's cache, two Literals of the same values are one, whatever their order. A score
    # declared after its own reverse would be given that one's levels. A GenericAlias has no cache.
    if not TYPE_CHECKING:
        __class_getitem__ = classmethod(GenericAlias)


@dataclass(frozen=True)
class YesNo:
    """`probability` is that of yes. It is true, as `yes` is, from 0.5 up."""

    yes: bool
    probability: float

    def __bool__(self) -> bool:
        return self.yes


@dataclass(frozen=True)
class Choice(_KeepsOrder, Generic[T]):
    """One of the options of an Enum or a Literal.

    `confidence` says how concentrated the probabilities are, not how often Jev is right.
    """

    choice: T
    confidence: float
    probabilities: dict[T, float]

    @property
    def probability(self) -> float:
        """That of the option chosen."""
        return self.probabilities[self.choice]


@dataclass(frozen=True)
class Score(_KeepsOrder, Generic[T]):
    """A place on the scale of an Enum or a Literal, whose first level is the lowest.

    `score` is the expected level, counted from 0, and `level` is the one nearest to it.
    """

    level: T
    score: float
    confidence: float
    probabilities: dict[T, float]
