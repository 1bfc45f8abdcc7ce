"""What a run will ask. Every case is planned and its labels checked before any is sent."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from hashlib import sha256

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards.findings import stops
from core.history.stats import DOLLARS_PER_MILLION_INPUT_TOKENS
from core.plan import Plan
from core.protocol.request import Request, as_sent, digest_input
from core.qualification import thresholds
from core.qualification.cases import LabelledCase, Split, invalid
from core.qualification.labels import FLAGGED, Label, labels_for, same
from core.qualification.record import CaseKey, Labeller, Listed, Manifest, Subject
from core.reasons import Refusal, collect
from core.results import notices
from core.settings import JevSettings

# A rough fit to the usage that the provider has reported for other requests.
_TOKENS_PER_REQUEST = 300
_BYTES_PER_TOKEN = 3


class Pending(Struct, frozen=True):
    case: LabelledCase
    listed: Listed
    request: Request


class Trial(Struct, frozen=True):
    manifest: Manifest
    cases: tuple[Pending, ...]

    def without(self, settled: Collection[CaseKey]) -> list[Pending]:
        return [each for each in self.cases if (each.case.capability, each.case.id) not in settled]


class Estimate(Struct, frozen=True):
    requests: int
    input_tokens: int
    cost_usd: float

    def __str__(self) -> str:
        cost = f"about ${self.cost_usd:.4f}" if self.cost_usd >= 0.0001 else "under $0.0001"
        return (
            f"Requests: {self.requests:,}. Input tokens: about {self.input_tokens:,}. Cost: {cost}."
        )


def estimate(cases: Sequence[Pending]) -> Estimate:
    return estimate_for(len(cases), sum(len(each.request.body) for each in cases))


def estimate_for(requests: int, body_bytes: int) -> Estimate:
    tokens = requests * _TOKENS_PER_REQUEST + body_bytes // _BYTES_PER_TOKEN
    return Estimate(requests, tokens, tokens * DOLLARS_PER_MILLION_INPUT_TOKENS / 1e6)


def plan_trial(
    selected: Mapping[str, Sequence[LabelledCase]],
    split: Split,
    labels: Labeller,
    jev: JevSettings,
    plan: Callable[[LabelledCase], Plan],
) -> Result[Trial, Refusal]:
    def plan_case(case: LabelledCase) -> Result[Pending, Refusal]:
        planned = plan(case)
        return (
            planned.requests.alt(notices.cause)
            .bind(partial(_request_for, case, planned))
            .map(lambda request: Pending(case, _listing(case, planned, labels), request))
            .lash(lambda why: invalid(f"Case {case.id!r} of {case.capability}: {why}"))
        )

    def trial(planned: tuple[Pending, ...], digests: Sequence[str]) -> Trial:
        subjects = {}
        for name, digest in zip(selected, digests, strict=True):
            its = [each for each in planned if each.case.capability == name]
            subjects[name] = Subject(
                cases_digest=digest,
                rubric_digest=_combined(each.request.rubric.digest for each in its),
                thresholds=thresholds.in_force(name, jev),
                cases=tuple(each.listed for each in its),
            )
        manifest = Manifest(model=jev.model, split=split, labels=labels, subjects=subjects)
        return Trial(manifest, planned)

    return Result.do(
        trial(planned, digests)
        for planned in collect(plan_case(case) for cases in selected.values() for case in cases)
        for digests in collect(digest_input(as_sent(cases)) for cases in selected.values())
    )


def _combined(digests: Iterable[str]) -> str:
    """A rubric that names the input's ids has a digest for each case. This covers them all."""
    first, *others = dict.fromkeys(digests)
    return sha256("".join([first, *others]).encode()).hexdigest() if others else first


def _listing(case: LabelledCase, plan: Plan, labels: Labeller) -> Listed:
    local = (*plan.prepared.local, *plan.prepared.about_request) if plan.prepared else ()
    return Listed(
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
