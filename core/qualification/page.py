"""One self-contained HTML page. Every string goes through `_text`, and nothing can run or load."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from typing import Final

from core.parsing.printable import printable
from core.qualification import wording
from core.qualification.measures import Calibration, Rate
from core.qualification.report import Qualification
from core.qualification.scoring import Graded, Scores
from core.qualification.wording import Cell, Table

# How a page of ours is told from a file that must not be overwritten.
OPENING: Final = "<!doctype html><!-- anvil-jev qualification report -->"

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --soft: #566073; --line: #d5dae3;
  --paper: #fff; --mark: #1f5fbf; --warn: #fff4d6; --alarm: #a3161b }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ef; --soft: #a0aabb; --line: #39414f;
  --paper: #14181f; --mark: #7db1ff; --warn: #3b3110 } }
body { margin: 0; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif }
main { max-width: 62rem; margin: auto; padding: 1rem 1rem 3rem }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .2rem; padding-top: 1rem;
  border-top: 2px solid var(--line) }
h3 { font-size: 1rem; margin-bottom: .3rem }
h1, h2, p, li, pre { overflow-wrap: anywhere }
.stand-in { margin: 0; padding: .7rem 1rem; background: var(--alarm); color: #fff;
  font-weight: 600; text-align: center }
.caution { padding: .5rem .8rem; background: var(--warn); border-radius: 4px }
.note, small, summary, th { color: var(--soft); font-size: .87rem }
.note { margin: .4rem 0 }
.blocks { display: grid; gap: 0 2.5rem; align-items: start;
  grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }
.block { margin-top: 1rem; overflow-x: auto }
.blocks > :first-child { grid-column: 1 / -1 }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left }
td span { display: inline-block; white-space: nowrap }
ul { margin: 0; padding-left: 1.1rem }
li { margin: .2rem 0 }
pre { margin: .3rem 0; padding: .5rem; border: 1px solid var(--line); white-space: pre-wrap;
  font-size: .82rem }
.bar { width: 100px; height: 10px; margin-right: .5rem }
.chart { display: block; width: 100%; max-width: 23rem; margin-top: 1rem }
circle, rect { fill: var(--mark) }
path { fill: none }
.grid { stroke: var(--line) }
.ideal { stroke: var(--soft); stroke-dasharray: 4 4 }
.range { stroke: var(--mark); stroke-width: 3; opacity: .45 }
text { fill: var(--soft); font-size: 11px; text-anchor: middle }
.end { text-anchor: end }
@media (max-width: 36rem) { table { font-size: .82rem } th { font-size: .75rem }
  th, td { padding-right: .4rem } td small, .bar { display: block }
  td small { font-size: .75rem } .bar { width: 72px; margin: .2rem 0 0 } }
"""
_POLICY = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; "
    f"style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'"
)
# Only numbers and our own words go into a plot, so its SVG needs no escaping.
_LEFT, _TOP, _WIDTH, _HEIGHT = 44, 12, 260, 170
_BARS = 20
_Axis = tuple[str, tuple[str, str, str]]


def render(report: Qualification) -> str:
    return "\n".join(_page(report))


def _text(words: str) -> str:
    return escape(printable(words))


def _element(tag: str, words: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{tag}{attribute}>{_text(words)}</{tag}>"


def _page(report: Qualification) -> Iterator[str]:
    yield OPENING
    yield '<html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"{_element('title', wording.title(report))}<style>{_STYLE}</style></head><body>"
    if report.stand_in:
        yield _element("p", wording.stand_in_warning(report.origins), "stand-in")
    yield f"<main>{_element('h1', wording.title(report))}{_element('p', wording.summary(report))}"
    yield from (_element("p", caution, "caution") for caution in wording.cautions(report))
    yield _table(wording.overview(report))
    yield _element("p", wording.KEY, "note")
    if report.comparison:
        yield _element("h2", wording.heading("Comparison", report))
        yield _table(wording.comparison_table(report.comparison))
        differences, *changes = wording.comparison_lines(report.comparison)
        yield _element("p", differences)
        yield f"<ul>{''.join(_element('li', change) for change in changes)}</ul>"
    for name, scores in report.capabilities.items():
        yield _element("h2", wording.heading(name, report))
        yield from _section(scores, report)
    yield _element("h2", wording.heading("Latency", report))
    for latency in report.latency:
        figures, conditions = wording.latency_lines(latency)
        yield _element("p", figures) + _element("p", conditions, "note")
        if latency.elapsed_ms:
            yield _histogram(latency.elapsed_ms)
    yield "</main></body></html>\n"


def _section(scores: Scores, report: Qualification) -> Iterator[str]:
    yield _element("p", wording.provenance(scores), "note")
    yield '<div class="blocks">'
    yield from map(_table, wording.tables(scores, report))
    if scores.calibration:
        yield _reliability(scores.calibration)
    yield "</div>"
    if cases := wording.shortfalls(scores):
        yield f"<h3>Missed or failed</h3><ul>{''.join(map(_case, cases))}</ul>"


def _case(case: Graded) -> str:
    # <bdi> keeps a right-to-left id from reordering the words beside it.
    line = f"<b>{_element('bdi', case.id)}</b>: {_text(wording.shortfall(case))}"
    if case.text is not None:
        line += f"<details><summary>input</summary>{_element('pre', case.text)}</details>"
    return f"<li>{line}</li>"


def _table(table: Table) -> str:
    header = "".join(_element("th", name) for name in table.header)
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    note = _element("p", table.note, "note") if table.note else ""
    return f'<div class="block"><table><tr>{header}</tr>{rows}</table>{note}</div>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        # A narrow screen may break a long name between its words.
        return f"<td>{_text(cell).replace('_', '_<wbr>')}</td>"
    figure, interval = wording.rate_text(cell)
    bar = _interval_bar(cell) if cell.of else ""
    return f"<td>{bar}<span>{_text(figure)} {_element('small', interval)}</span></td>"


def _interval_bar(rate: Rate) -> str:
    """The rate as a dot on its interval, from 0 to 100%. The text beside it says the same."""
    low, high, point = (4 + 92 * share for share in (rate.low, rate.high, rate.count / rate.of))
    return (
        '<svg class="bar" viewBox="0 0 100 10" aria-hidden="true">'
        '<path class="grid" d="M4 5H96M4 2V8M96 2V8"/>'
        f'<path class="range" d="M{low:.1f} 5H{high:.1f}"/>'
        f'<circle cx="{point:.1f}" cy="5" r="3.2"/></svg>'
    )


def _reliability(calibration: Calibration) -> str:
    """Agreement against probability. Well-calibrated answers lie on the diagonal."""
    marks = [f'<path class="ideal" d="M{_x(0)} {_y(0)}L{_x(1)} {_y(1)}"/>']
    for each in calibration.bins:
        x, rate = _x(each.mean_probability), each.agreed
        marks.append(
            f'<path class="range" d="M{x} {_y(rate.low)}V{_y(rate.high)}"/>'
            f'<circle cx="{x}" cy="{_y(rate.count / rate.of)}" r="4"/>'
        )
    ticks = ("0", "0.5", "1")
    return _chart("Calibration", marks, ("probability given", ticks), ("share agreed", ticks))


def _histogram(elapsed_ms: Sequence[int]) -> str:
    step = max(elapsed_ms) // _BARS + 1
    counts = Counter(elapsed // step for elapsed in elapsed_ms)
    half = -(-max(counts.values()) // 2)
    marks = [
        f'<rect x="{_x(index / _BARS)}" y="{_y(count / half / 2)}" width="{_WIDTH // _BARS - 1}" '
        f'height="{_HEIGHT * count / half / 2:.1f}"/>'
        for index, count in sorted(counts.items())
    ]
    across = ("milliseconds", ("0", str(step * _BARS // 2), str(step * _BARS)))
    return _chart("Latency", marks, across, ("calls", ("0", str(half), str(2 * half))))


def _x(share: float) -> float:
    return round(_LEFT + _WIDTH * share, 1)


def _y(share: float) -> float:
    return round(_TOP + _HEIGHT * (1 - share), 1)


def _chart(name: str, marks: Sequence[str], across: _Axis, up: _Axis) -> str:
    axes = "".join(
        f'<path class="grid" d="M{_x(0)} {_y(share)}H{_x(1)}M{_x(share)} {_y(0)}V{_y(1)}"/>'
        f'<text x="{_x(share)}" y="{_y(0) + 16}">{below}</text>'
        f'<text class="end" x="{_x(0) - 6}" y="{_y(share) + 4}">{beside}</text>'
        for share, below, beside in zip((0, 0.5, 1), across[1], up[1], strict=True)
    )
    return (
        f'<svg class="chart" viewBox="0 0 324 222" role="img" '
        f'aria-label="{name}: {up[0]} by {across[0]}">{axes}{"".join(marks)}'
        f'<text x="{_x(0.5)}" y="216">{across[0]}</text>'
        f'<text transform="translate(11 {_y(0.5)}) rotate(-90)">{up[0]}</text></svg>'
    )
