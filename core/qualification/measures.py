"""The statistics. Each figure carries the number of observations that it rests on."""

import math
from collections.abc import Iterable
from typing import Final

from msgspec import Struct

# The normal quantile for a two-sided 95% interval.
_Z: Final = 1.959963984540054
BINS: Final = 5


class Rate(Struct, frozen=True):
    """`count` of `of`, with its 95% Wilson interval."""

    count: int
    of: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.count / self.of if self.of else 0.0


def rate_of(outcomes: Iterable[bool]) -> Rate:
    observed = list(outcomes)
    return rate(sum(observed), len(observed))


def rate(count: int, of: int) -> Rate:
    if not of:
        return Rate(0, 0, 0.0, 1.0)
    centre = (count + _Z**2 / 2) / (of + _Z**2)
    margin = _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4) / (of + _Z**2)
    low, high = centre - margin, centre + margin
    return Rate(count, of, low if count else 0.0, high if count < of else 1.0)


class Bin(Struct, frozen=True):
    low: float
    high: float
    mean_probability: float
    agreed: Rate


class Calibration(Struct, frozen=True):
    of: int
    brier: float
    # The gap between probability and agreement, averaged over the bins by their size.
    error: float
    bins: tuple[Bin, ...]


class CalibrationSums:
    """Takes answers one at a time, and keeps only sums."""

    def __init__(self) -> None:
        self._answers = [0] * BINS
        self._agreed = [0] * BINS
        self._probability = [0.0] * BINS
        self._squares = 0.0

    def add(self, probability: float, agreed: bool) -> None:
        """The probability that was put on the label given, and whether that label agreed."""
        index = min(int(probability * BINS), BINS - 1)
        self._answers[index] += 1
        self._agreed[index] += agreed
        self._probability[index] += probability
        self._squares += (probability - agreed) ** 2

    def calibration(self) -> Calibration | None:
        if not (total := sum(self._answers)):
            return None
        sums = list(zip(self._answers, self._agreed, self._probability, strict=True))
        bins = tuple(
            Bin(index / BINS, (index + 1) / BINS, probability / answers, rate(agreed, answers))
            for index, (answers, agreed, probability) in enumerate(sums)
            if answers
        )
        gaps = sum(abs(probability - agreed) for _, agreed, probability in sums)
        return Calibration(total, self._squares / total, gaps / total, bins)


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided chance of so uneven a split, if neither run were the better."""
    changed, fewer = gained + lost, min(gained, lost)
    # In logarithms, because exact integers take minutes over a large table.
    every = math.lgamma(changed + 1) - changed * math.log(2)
    tail = math.fsum(
        math.exp(every - math.lgamma(count + 1) - math.lgamma(changed - count + 1))
        for count in range(fewer + 1)
    )
    return min(1.0, 2 * tail)
