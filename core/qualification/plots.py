"""The page's SVG. Only numbers and our own words go into it, so it needs no escaping."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from core.qualification.measures import Calibration, Rate

_LEFT, _TOP, _WIDTH, _HEIGHT = 62, 10, 290, 170
_TICKS = 5
_BARS_PER_TICK = 5


class _Axis(Struct, frozen=True):
    title: str
    ticks: Sequence[str]


def interval_bar(rate: Rate) -> str:
    """The rate as a dot on its interval, from 0 to 100%. The text beside it says the same."""
    low, high, point = (4 + 92 * share for share in (rate.low, rate.high, rate.share))
    return (
        '<svg class="bar" viewBox="0 0 100 10" aria-hidden="true">'
        '<path class="grid" d="M4 5H96M4 2V8M96 2V8"/>'
        f'<path class="range" d="M{low:.1f} 5H{high:.1f}"/>'
        f'<circle cx="{point:.1f}" cy="5" r="3.2"/></svg>'
    )


def reliability(calibration: Calibration) -> str:
    marks = [f'<path class="ideal" d="M{_x(0)} {_y(0)}L{_x(1)} {_y(1)}"/>']
    for each in calibration.bins:
        x, rate = _x(each.mean_probability), each.agreed
        marks.append(
            f'<path class="range" d="M{x} {_y(rate.low)}V{_y(rate.high)}"/>'
            f'<circle cx="{x}" cy="{_y(rate.share)}" r="4"/>'
        )
    shares = [index / _TICKS for index in range(_TICKS + 1)]
    return _figure(
        "Does the probability match how often it is right?",
        marks,
        _Axis("Probability of the answer given", [f"{share:g}" for share in shares]),
        _Axis("Agreed with the label", [f"{share:.0%}" for share in shares]),
        "Each dot is a group of answers, with its 95% interval. On the dashed line the "
        "probability is right; below it, too high.",
    )


def histogram(elapsed_ms: Sequence[int]) -> str:
    bars = _TICKS * _BARS_PER_TICK
    width = _round_step(max(elapsed_ms) // bars + 1)
    counts = Counter(elapsed // width for elapsed in elapsed_ms)
    step = _round_step(math.ceil(max(counts.values()) / _TICKS))
    marks = []
    for index, count in sorted(counts.items()):
        # A lone slow call is what the reader looks for, so no bar is too low to see.
        share = max(count / step / _TICKS, 1 / _HEIGHT)
        marks.append(
            f'<rect x="{_x(index / bars)}" y="{_y(share)}" width="{_WIDTH // bars - 1}" '
            f'height="{_HEIGHT * share:.1f}"/>'
        )
    across = _Axis("Time of the whole call (ms)", _multiples(width * _BARS_PER_TICK))
    up = _Axis("Number of calls", _multiples(step))
    return _figure("How long the calls took", marks, across, up, f"Each bar spans {width:,} ms.")


def _round_step(least: int) -> int:
    power: int = 10 ** (len(str(least)) - 1)
    return next(power * digit for digit in (1, 2, 3, 4, 6, 8, 10) if power * digit >= least)


def _multiples(step: int) -> list[str]:
    return [f"{step * index:,}" for index in range(_TICKS + 1)]


def _x(share: float) -> float:
    return round(_LEFT + _WIDTH * share, 1)


def _y(share: float) -> float:
    return round(_TOP + _HEIGHT * (1 - share), 1)


def _figure(title: str, marks: Sequence[str], across: _Axis, up: _Axis, note: str) -> str:
    axes = "".join(
        f'<path class="grid" d="M{_x(0)} {_y(share)}H{_x(1)}M{_x(share)} {_y(0)}V{_y(1)}"/>'
        f'<text x="{_x(share)}" y="{_y(0) + 16}">{across.ticks[index]}</text>'
        f'<text class="end" x="{_x(0) - 6}" y="{_y(share) + 4}">{up.ticks[index]}</text>'
        for index, share in ((index, index / _TICKS) for index in range(_TICKS + 1))
    )
    return (
        f'<figure><figcaption>{title}</figcaption><svg class="chart" viewBox="0 0 374 222" '
        f'role="img" aria-label="{up.title}, by: {across.title}">{axes}{"".join(marks)}'
        f'<text class="axis" x="{_x(0.5)}" y="216">{across.title}</text>'
        f'<text class="axis" transform="translate(11 {_y(0.5)}) rotate(-90)">{up.title}</text>'
        f'</svg><p class="note">{note}</p></figure>'
    )
