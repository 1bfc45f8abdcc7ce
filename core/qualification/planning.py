"""What a run will ask. Every case is planned and its labels checked before any is sent."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import TypeAlias

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards.findings import stops
from core.parsing.jsondata import Json
from core.plan import Plan
from core.protocol.request import Request
from core.qualification import thresholds
from core.qualification.cases import LabelledCase, Split, digest_of
from core.qualification.labels import FLAGGED, Label, labels_for, same
from core.qualification.manifest import (
    CapabilityCases,
    CasesManifest,
    LabelledQuestion,
    Labeller,
    Manifest,
    RecordedCase,
    TableManifest,
)
from core.qualification.table import LabelledRow, LabelledTable, row_name
from core.reasons import Refusal, bad_input, collect
from core.results import notices
from core.settings import JevSettings
from core.tables.pricing import Estimate, estimate_for
from core.tables.rows import Row

# Plans an input for the capability that is named.
Planner: TypeAlias = Callable[[str, Json], Plan]


class PlannedCase(Struct, frozen=True):
    capability: str
    id: str | int
    input: Json
    body_bytes: int
    # A row's labels, which go into the record with its answer.
    expected: dict[str, Label] = {}

    def __repr__(self) -> str:
        return f"PlannedCase({self.id!r})"


class RunPlan(Struct, frozen=True):
    manifest: Manifest
    # A table is read again at each call.
    cases: Callable[[], Iterable[PlannedCase]]
    # A table's rows that have no label, or nothing to send.
    left_out: int = 0


def estimate(cases: Iterable[PlannedCase]) -> Estimate:
    requests = body_bytes = 0
    for case in cases:
        requests, body_bytes = requests + 1, body_bytes + case.body_bytes
    return estimate_for(requests, body_bytes)


def plan_table(
    table: LabelledTable,
    rows: Callable[[], Iterable[Row]],
    count: int,
    questions: Json,
    plan: Planner,
    checked: Callable[[int], object],
) -> Result[RunPlan, Refusal]:
    """`count` is the number of `rows`, and `checked` is told the number of each as it passes."""
    # A file that grows meanwhile is read only as far as it went.
    sizes = array("I", [0]) * (count + 1)
    sample: list[Request] = []

    def input_of(row: LabelledRow) -> Json:
        return {"state": row.state, "questions": questions}

    def measure(row: LabelledRow) -> Result[None, Refusal]:
        def note(requests: Sequence[Request]) -> None:
            sample[:] = requests
            sizes[row.number] = len(requests[0].body)
            checked(row.number)

        def refuse(why: Refusal) -> Failure[Refusal]:
            cause = f"{row_name(row.number, row.line)} cannot be sent. {notices.cause(why)}"
            return bad_input(f"{cause} To leave it out, empty its labels.")

        return plan("judge", input_of(row)).requests.map(note).lash(refuse)

    def cases() -> Iterator[PlannedCase]:
        for row in table.labelled(islice(rows(), count)):
            yield PlannedCase("judge", row.number, input_of(row), sizes[row.number], row.expected)

    def run_plan(labelled: dict[str, LabelledQuestion]) -> RunPlan:
        left_out = sizes.count(0) - 1
        manifest = TableManifest(
            model=sample[0].model,
            rubric_digest=sample[0].rubric.digest,
            columns=table.columns,
            cases=count - left_out,
            last_row=count,
            questions=labelled,
        )
        return RunPlan(manifest, cases, left_out)

    return table.survey(islice(rows(), count), measure).map(run_plan)


def plan_cases(
    selected: Mapping[str, Sequence[LabelledCase]],
    split: Split,
    labels: Labeller,
    jev: JevSettings,
    plan: Planner,
) -> Result[RunPlan, Refusal]:
    planned: list[PlannedCase] = []

    def plan_case(case: LabelledCase) -> Result[tuple[RecordedCase, str], Refusal]:
        its_plan = plan(case.capability, case.input)

        def note(request: Request) -> tuple[RecordedCase, str]:
            planned.append(PlannedCase(case.capability, case.id, case.input, len(request.body)))
            return _recorded(case, its_plan, labels), request.rubric.digest

        return (
            its_plan.requests.alt(notices.cause)
            .bind(partial(_request_for, case, its_plan))
            .map(note)
            .lash(lambda why: bad_input(f"Case {case.id!r} of {case.capability}: {why}"))
        )

    def plan_capability(name: str) -> Result[CapabilityCases, Refusal]:
        return Result.do(
            CapabilityCases(
                cases_digest=cases_digest,
                rubric_digest=_combined(digest for _, digest in its),
                thresholds=thresholds.in_force(name, jev),
                cases=tuple(recorded for recorded, _ in its),
            )
            for its in collect(map(plan_case, selected[name]))
            for cases_digest in digest_of(selected[name])
        )

    def run_plan(listed: Sequence[CapabilityCases]) -> RunPlan:
        by_name = dict(zip(selected, listed, strict=True))
        manifest = CasesManifest(model=jev.model, split=split, labels=labels, capabilities=by_name)
        return RunPlan(manifest, lambda: planned)

    return collect(map(plan_capability, selected)).map(run_plan)


def _combined(digests: Iterable[str]) -> str:
    """A rubric that names the input's ids has a digest for each case. This covers them all."""
    first, *others = dict.fromkeys(digests)
    return sha256("".join([first, *others]).encode()).hexdigest() if others else first


def _recorded(case: LabelledCase, plan: Plan, labels: Labeller) -> RecordedCase:
    local = (*plan.prepared.local, *plan.prepared.about_request) if plan.prepared else ()
    return RecordedCase(
        id=case.id,
        tags=case.tags,
        expected=case.expected,
        stopped_locally=any(stops(finding.action) for finding in local),
        text=json.dumps(case.input, ensure_ascii=False) if labels == "model-labelled" else None,
    )


def _request_for(
    case: LabelledCase, plan: Plan, requests: Sequence[Request]
) -> Result[Request, str]:
    if plan.prepared and not plan.prepared.guarded:
        return Failure(f"The setting `{case.capability}.tools` leaves its tool out.")
    if len(requests) != 1:
        return Failure(f"A case must make one request, and this would make {len(requests)}.")
    accepted = {name: labels_for(each) for name, each in requests[0].rubric.questions.items()}
    if case.capability in GUARDS:
        if FLAGGED not in case.expected:
            return Failure(f"`expected` needs `{FLAGGED}`: whether the guard should stop this.")
        accepted = {FLAGGED: (False, True), **accepted}
    for name, label in case.expected.items():
        if name not in accepted:
            return Failure(f"`expected` has an unknown key. It takes {_listed(accepted)}.")
        if not any(same(label, each) for each in accepted[name]):
            return Failure(f"`expected.{name}` must be one of {_listed(accepted[name])}.")
    return Success(requests[0])


def _listed(labels: Iterable[Label]) -> str:
    return ", ".join(map(json.dumps, labels))
