"""Reads what a run asks: the bundled cases, a user's cases, or a user's questions and table."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

from msgspec import Struct
from returns.result import Result, Success

from core.capabilities.judge import check_questions
from core.parsing.jsondata import Json
from core.plan import Plan
from core.qualification import misses
from core.qualification.cases import LabelledCase, Split, parse_cases, select
from core.qualification.manifest import LabelClass, Labeller, Manifest, TableManifest
from core.qualification.planning import RunPlan, plan_cases, plan_table
from core.qualification.report import Qualification
from core.qualification.table import LabelledTable, labelled_table
from core.qualification.typed_labels import classes_of
from core.reasons import Refusal, bad_input
from core.settings import Settings
from shell.pipeline import planning, sources
from shell.pipeline.admission import Admission, Check
from shell.pipeline.batch import Progress, tell_progress
from shell.pipeline.questions_file import read_questions
from shell.pipeline.sending import AuthorizedCall
from shell.qualification import bundled
from shell.tables.reading import Table, TableChangedError, open_table

T = TypeVar("T")
Source: TypeAlias = os.PathLike[str] | sources.Stream


class CasesInput(Struct, frozen=True):
    capabilities: Sequence[str]
    split: Split
    # None means the bundled cases.
    source: Source | None


class TableInput(Struct, frozen=True):
    questions: Source
    source: Source
    columns: Sequence[str]


Input: TypeAlias = CasesInput | TableInput


def plan_to_send(
    given: Input, admission: Admission, progress: Progress | None
) -> Result[tuple[RunPlan, Check], Refusal]:
    """The plan, and a check that the settings and the input are still as they were."""
    settings = admission.grant.settings
    if isinstance(given, TableInput):

        def watching(plan: RunPlan, table: Table) -> tuple[RunPlan, Check]:
            return plan, lambda: admission.check_current().bind(lambda _: table.check_unchanged())

        return _plan_table(given, settings, progress).map(lambda planned: watching(*planned))
    if given.source is None:
        return _plan_bundled(given, settings).map(lambda plan: (plan, admission.check_current))
    call = AuthorizedCall(admission, given.source)
    return Result.do(
        (plan, call.check_current)
        for cases in call.content.bind(sources.as_json).bind(parse_cases)
        for plan in _plan_cases(cases, "user-supplied", given, settings)
    )


def plan_to_price(
    given: Input, settings: Settings, progress: Progress | None
) -> Result[RunPlan | None, Refusal]:
    """With no grant, nothing here can send. A user's JSON cases are read only with consent."""
    if isinstance(given, TableInput):
        return _plan_table(given, settings, progress).map(lambda planned: planned[0])
    return _plan_bundled(given, settings) if given.source is None else Success(None)


def _plan_one(settings: Settings, capability: str, value: Json) -> Plan:
    return planning.plan(capability, Success(value), settings)


def _plan_bundled(given: CasesInput, settings: Settings) -> Result[RunPlan, Refusal]:
    cases = bundled.load(given.capabilities)
    return cases.bind(lambda found: _plan_cases(found, "model-labelled", given, settings))


def _plan_cases(
    cases: Sequence[LabelledCase], labels: Labeller, given: CasesInput, settings: Settings
) -> Result[RunPlan, Refusal]:
    plan = partial(_plan_one, settings)
    selected = select(cases, given.capabilities, given.split)
    return selected.bind(lambda each: plan_cases(each, given.split, labels, settings.jev, plan))


def _plan_table(
    given: TableInput, settings: Settings, progress: Progress | None
) -> Result[tuple[RunPlan, Table], Refusal]:
    def plan(
        questions: Json, table: Table, labelled: LabelledTable
    ) -> Result[tuple[RunPlan, Table], Refusal]:
        def checked(number: int) -> None:
            tell_progress(progress, number, table.count)

        planner = partial(_plan_one, settings)
        planned = plan_table(labelled, table.rows, table.count, questions, planner, checked)
        return planned.map(lambda each: (each, table))

    return Result.do(
        planned
        for questions in read_questions(given.questions, settings)
        for parsed in check_questions(questions)
        for planned in _with_table(
            given.source,
            given.columns,
            {name: classes_of(question) for name, question in parsed.items()},
            settings,
            partial(plan, questions),
        )
    )


def _with_table(
    source: Source,
    columns: Sequence[str],
    classes: Mapping[str, Sequence[LabelClass]],
    settings: Settings,
    use: Callable[[Table, LabelledTable], Result[T, Refusal]],
) -> Result[T, Refusal]:
    def explained(why: Refusal) -> Result[Table, Refusal]:
        lacks_labels = any(f"no column `{name}`" in why.detail for name in classes)
        advice = " Each question needs a column of labels with its name." if lacks_labels else ""
        return bad_input(why.detail + advice)

    if isinstance(source, sources.Stream):
        return bad_input("A table is read more than once, so it must be a file and not a pipe.")
    try:
        return Result.do(
            used
            for table in open_table(os.fspath(source), [*columns, *classes], settings).lash(
                explained
            )
            for labelled in labelled_table(table.columns, columns, classes)
            for used in use(table, labelled)
        )
    except TableChangedError:
        return bad_input("The input changed while it was being read. Run the command again.")


def with_text(
    report: Qualification, manifest: Manifest, source: Source, settings: Settings
) -> Result[Qualification, Refusal]:
    """The report with the text of each miss, if `source` holds the record's very cases."""
    if isinstance(manifest, TableManifest):
        return _with_table(
            source,
            manifest.columns,
            {name: question.classes for name, question in manifest.questions.items()},
            settings,
            lambda table, labelled: misses.with_rows(report, labelled, table.rows()),
        )
    cases = sources.read_locally(source, settings).bind(parse_cases)
    return cases.bind(partial(misses.with_cases, report))
