"""One self-contained HTML page. Every string goes through `_text`, and nothing can run or load."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from typing import Final

from core.parsing.printable import printable
from core.qualification import plots, wording
from core.qualification.conclusion import conclude
from core.qualification.misses import Miss, Misses, misses_of
from core.qualification.report import Qualification
from core.qualification.scoring import Scores
from core.qualification.wording import Cell, Table

# How a page of ours is told from a file that must not be overwritten.
OPENING: Final = "<!doctype html><!-- anvil-jev qualification report -->"
_MISSES_UNFOLDED = 5

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --soft: #566073; --line: #d5dae3;
  --paper: #fff; --panel: #f2f5fa; --mark: #1f5fbf; --warn: #fff4d6; --alarm: #a3161b }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ef; --soft: #a0aabb; --line: #39414f;
  --paper: #14181f; --panel: #1e2530; --mark: #7db1ff; --warn: #3b3110 } }
body { margin: 0; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif }
main { max-width: 62rem; margin: auto; padding: 1rem 1rem 3rem }
h1 { font-size: 1.05rem; color: var(--soft); font-weight: 600 }
h2 { font-size: 1.25rem; margin: 2.4rem 0 0; padding-top: 1rem; border-top: 2px solid var(--line) }
h3, figcaption { font-size: .95rem; font-weight: 700; margin: 1.3rem 0 .2rem }
h1, h2, p, li, dt, dd { overflow-wrap: anywhere }
.stand-in { margin: 0; padding: .7rem 1rem; background: var(--alarm); color: #fff;
  font-weight: 600; text-align: center }
.conclusion { padding: 1rem 1.2rem; background: var(--panel); border-left: 4px solid var(--mark) }
.conclusion p { margin: 0 }
.conclusion .headline { font-size: 1.45rem; font-weight: 700; line-height: 1.25;
  margin-bottom: .4rem }
.conclusion li { margin-top: .6rem }
.caution { padding: .5rem .8rem; background: var(--warn); border-radius: 4px }
.note, small, th, dt { color: var(--soft); font-size: .87rem }
.note { margin: .4rem 0 }
.blocks { display: grid; gap: 0 2.5rem; align-items: start;
  grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)) }
.block { overflow-x: auto }
figure { margin: 0 }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem .3rem 0; border-bottom: 1px solid var(--line); text-align: left }
th { font-weight: 500 }
td { overflow-wrap: break-word; max-width: 22rem }
td span { display: inline-block; white-space: nowrap }
ul { margin: 0; padding: 0; list-style: none }
.misses > li { padding: .5rem 0; border-bottom: 1px solid var(--line) }
dl { display: grid; grid-template-columns: fit-content(25%) 1fr; gap: .15rem .8rem;
  margin: .3rem 0 0; padding: .5rem .7rem; background: var(--panel); border-radius: 4px }
dt, dd { font-size: .87rem }
dd { margin: 0; max-height: 14em; overflow-y: auto; white-space: pre-wrap; text-align: left }
summary { padding: .5rem 0; color: var(--mark); cursor: pointer }
.bar { width: 100px; height: 10px; margin-right: .5rem }
.chart { display: block; width: 100%; max-width: 27rem; margin-top: .4rem }
circle, rect { fill: var(--mark) }
path { fill: none }
.grid { stroke: var(--line) }
.ideal { stroke: var(--soft); stroke-dasharray: 4 4 }
.range { stroke: var(--mark); stroke-width: 3; opacity: .45 }
text { fill: var(--soft); font-size: 11px; text-anchor: middle }
.axis { fill: var(--ink) }
.end { text-anchor: end }
@media (max-width: 36rem) { table { font-size: .82rem } th { font-size: .75rem }
  th, td { padding-right: .4rem } td small, .bar, dl { display: block }
  td span { white-space: normal } td { max-width: 8rem }
  td small { font-size: .75rem } .bar { width: 72px; margin: .2rem 0 0 }
  .conclusion { padding: .8rem } .conclusion .headline { font-size: 1.2rem } }
"""
_POLICY = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; "
    f"style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'"
)


def render(report: Qualification) -> str:
    return "\n".join(_page(report))


def _text(words: str) -> str:
    return escape(printable(words))


def _element(tag: str, words: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{tag}{attribute}>{_text(words)}</{tag}>"


def _named(name: str, words: str) -> str:
    # <bdi> keeps a right-to-left name from reordering the words beside it.
    return f"<b>{_element('bdi', name)}</b>: {_text(words)}"


def _page(report: Qualification) -> Iterator[str]:
    yield OPENING
    yield '<html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"{_element('title', wording.title(report))}<style>{_STYLE}</style></head><body>"
    if report.stand_in:
        yield _element("p", wording.stand_in_warning(report.answered_by), "stand-in")
    yield f"<main>{_element('h1', wording.title(report))}"
    yield from _conclusion(report)
    yield _table(wording.overview(report))
    if report.comparison:
        yield _element("h2", wording.heading("Comparison", report))
        yield _table(wording.comparison_table(report.comparison, report))
        lines = wording.comparison_lines(report.comparison, report)
        yield f"<ul>{''.join(_element('li', line) for line in lines)}</ul>"
    for name, scores in report.sections.items():
        yield _element("h2", wording.heading(name, report))
        yield from _section(scores, report)
    yield _element("h2", wording.heading("Latency", report))
    for latency in report.latency:
        figures, conditions = wording.latency_lines(latency)
        yield _element("p", figures) + _element("p", conditions, "note")
        if latency.elapsed_ms:
            yield plots.histogram(latency.elapsed_ms)
    yield "</main></body></html>\n"


def _conclusion(report: Qualification) -> Iterator[str]:
    conclusion = conclude(report)
    yield '<section class="conclusion">'
    yield _element("p", conclusion.headline, "headline") + _element("p", conclusion.detail)
    yield f"<ul>{''.join(f'<li>{_named(*point)}</li>' for point in conclusion.points)}</ul>"
    yield "</section>"
    yield from (_element("p", caution, "caution") for caution in wording.cautions(report))


def _section(scores: Scores, report: Qualification) -> Iterator[str]:
    yield from map(_table, wording.tables(scores, report))
    if fit := scores.calibration:
        table = _table(wording.calibration_table(fit))
        yield f'<div class="blocks">{table}{plots.reliability(fit)}</div>'
    if misses := misses_of(scores, report):
        yield from _misses(misses)
    yield _element("p", wording.provenance(scores), "note")


def _misses(misses: Misses) -> Iterator[str]:
    items = list(map(_miss, misses.shown))
    yield _element("h3", misses.title) + _element("p", misses.note, "note")
    yield f'<ul class="misses">{"".join(items[:_MISSES_UNFOLDED])}</ul>'
    if folded := items[_MISSES_UNFOLDED:]:
        yield f"<details><summary>Show {len(folded):,} more</summary>"
        yield f'<ul class="misses">{"".join(folded)}</ul></details>'


def _miss(miss: Miss) -> str:
    fields = "".join(
        f'{_element("dt", name)}<dd dir="auto">{_lines(text)}</dd>' for name, text in miss.fields
    )
    return f"<li>{_named(miss.name, miss.why)}{f'<dl>{fields}</dl>' if fields else ''}</li>"


def _lines(text: str) -> str:
    return "\n".join(_text(line.removesuffix("\r").expandtabs(4)) for line in text.split("\n"))


def _table(table: Table) -> str:
    header = "".join(_element("th", name) for name in table.header)
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    title = _element("h3", table.title)
    note = _element("p", table.note, "note") if table.note else ""
    return f'<div class="block">{title}<table><tr>{header}</tr>{rows}</table>{note}</div>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        # A narrow screen may break a long name between its words.
        return f"<td>{_text(cell).replace('_', '_<wbr>')}</td>"
    figure, interval = wording.rate_text(cell)
    bar = plots.interval_bar(cell) if cell.of else ""
    return f"<td>{bar}<span>{_text(figure)} {_element('small', interval)}</span></td>"
