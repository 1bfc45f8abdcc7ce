"""The cases that missed or failed, in words, and with their input where it is at hand."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Final

from msgspec import UNSET, Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.parsing.jsondata import Json
from core.qualification.cases import LabelledCase, digest_of
from core.qualification.manifest import LabelledQuestion
from core.qualification.report import Qualification
from core.qualification.scoring import CaseResult, Check, Scores
from core.qualification.table import LabelledRow, LabelledTable, row_name
from core.reasons import PASSED, Refusal, bad_input
from core.secrets import mask_json
from core.tables.rows import Row

# Over all of a table's questions, each of which may repeat a row. A browser must open the page.
MOST_TEXT_CHARACTERS: Final = 8_000_000


class Miss(Struct, frozen=True):
    name: str
    why: str
    # Each field of the input, with its text.
    fields: Sequence[tuple[str, str]]


class Misses(Struct, frozen=True):
    title: str
    shown: Sequence[Miss]
    note: str


def misses_of(scores: Scores, report: Qualification, most: int | None = None) -> Misses | None:
    """`most` applies to a table, whose misses are in order of confidence."""
    cases = list(filter(_is_miss, scores.cases))
    if not cases:
        return None
    total, notes = scores.states["missed"] + scores.states["failed"], []
    if report.questions:
        cases = cases[:most]
        if len(cases) < total:
            notes.append(f"Only {len(cases):,} are shown.")
        notes.append("The most confident come first: check their labels, which may be wrong.")
    if cases[0].text is None and not cases[0].line:
        notes.append("Add --cases with the file of this run to see their text.")
    elif (with_text := sum(case.text is not None for case in cases)) < len(cases):
        notes.append(f"The rows are long, so only the first {with_text:,} have their text.")
    title = "Misses and failures" if scores.states["failed"] else "Misses"
    shown = [_miss(case, in_table=bool(report.questions)) for case in cases]
    return Misses(f"{title} ({total:,})", shown, " ".join(notes))


def _is_miss(case: CaseResult) -> bool:
    return case.state in ("missed", "failed")


def _miss(case: CaseResult, *, in_table: bool) -> Miss:
    figures = ", ".join(f"{name} {value:.2f}" for name, value in case.figures.items())
    if case.state == "failed":
        why = f"failed with {case.reason}"
    elif in_table:
        (check,) = case.checks
        why = f"{_wrong(check)} with probability {case.figures[check.question]:.2f}"
    else:
        wrong = (f"{each.question} {_wrong(each)}" for each in case.checks if not each.agreed)
        why = f"{'; '.join(wrong)} [{figures}]"
    name = f"Row {case.id}" if in_table else case.id
    return Miss(row_name(case.id, case.line) if case.line else name, why, _fields(case.text))


def _wrong(check: Check) -> str:
    expected, given = (json.dumps(x, ensure_ascii=False) for x in (check.expected, check.given))
    return f"labelled {expected}, answered {given}"


def _fields(text: str | None) -> list[tuple[str, str]]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text or ""), dict):
            return [(name, _as_text(value)) for name, value in fields.items()]
    return [("input", text)] if text else []


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _with_each_miss(
    report: Qualification, change: Callable[[str, CaseResult], CaseResult]
) -> Qualification:
    def in_section(name: str, scores: Scores) -> Scores:
        cases = (change(name, case) if _is_miss(case) else case for case in scores.cases)
        return replace(scores, cases=tuple(cases))

    return report.with_each_section(in_section)


def _masked(value: Json) -> str:
    """A report gets shared, so it shows no secret that a request would not."""
    masked = mask_json(value).map(lambda each: each.value)
    return json.dumps(masked.value_or("[withheld]"), ensure_ascii=False)


def with_cases(
    report: Qualification, cases: Sequence[LabelledCase]
) -> Result[Qualification, Refusal]:
    in_split = [case for case in cases if case.split == report.split]
    for name, scores in report.capabilities.items():
        if digest_of([c for c in in_split if c.capability == name]) != Success(scores.cases_digest):
            return _of_another_run(f"its {report.split} cases for {name} differ")
    inputs = {(case.capability, case.id): case.input for case in in_split}
    return Success(
        _with_each_miss(report, lambda name, c: replace(c, text=_masked(inputs.get((name, c.id)))))
    )


class _Texts:
    """Of as many of a question's first misses as fit in `room`. Rows come in any order."""

    def __init__(self, cases: Sequence[CaseResult], room: int) -> None:
        self.by_id: dict[str, str | None] = dict.fromkeys(case.id for case in cases)
        self._room = room

    def add(self, case_id: str, text: str) -> None:
        self.by_id[case_id] = text
        self._room -= len(text)
        while self._room < 0:
            _, dropped = self.by_id.popitem()
            self._room += len(dropped or "")


def with_rows(
    report: Qualification, table: LabelledTable, rows: Iterable[Row]
) -> Result[Qualification, Refusal]:
    wanted = {case.id for scores in report.questions.values() for case in scores.cases}
    room = MOST_TEXT_CHARACTERS // len(report.questions)
    texts = {name: _Texts(scores.cases, room) for name, scores in report.questions.items()}
    lines: dict[str, int] = {}

    def keep(row: LabelledRow) -> Result[None, Refusal]:
        if (case_id := str(row.number)) in wanted:
            lines[case_id] = row.line
            takers = [each for each in texts.values() if case_id in each.by_id]
            text = _masked(row.state) if takers else ""
            for each in takers:
                each.add(case_id, text)
        return PASSED

    def with_text(name: str, case: CaseResult) -> CaseResult:
        return replace(case, text=texts[name].by_id.get(case.id), line=lines.get(case.id, UNSET))

    def if_same(questions: Mapping[str, LabelledQuestion]) -> Result[Qualification, Refusal]:
        for name, scores in report.questions.items():
            if questions[name].cases_digest != scores.cases_digest:
                return _of_another_run(f"its rows or their labels for `{name}` differ")
        return Success(_with_each_miss(report, with_text))

    return table.survey(rows, keep).bind(if_same)


def _of_another_run(why: str) -> Failure[Refusal]:
    return bad_input(f"It is not the file that this record was made from: {why}.")
