"""Scores one capability. A failed or unrun case is in every denominator, and is never right."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, get_args

from msgspec import UNSET, Struct, UnsetType

from core.catalog import GUARDS
from core.guards.guard import Level
from core.protocol.answers import Answer, Answers, NoulAnswer, ScoreAnswer
from core.qualification import labels
from core.qualification.cases import Tag
from core.qualification.labels import ABSTENTIONS, FLAGGED, Label, class_of, same
from core.qualification.manifest import CapabilityCases, RecordedCase
from core.qualification.measures import Calibration, CalibrationSums, Rate, rate, rate_of
from core.qualification.thresholds import Thresholds, flags
from core.reasons import Reason
from core.results.annotation import WireAnnotation

State = Literal["agreed", "missed", "failed", "unrun"]


class Check(Struct, frozen=True):
    question: str
    expected: Label
    given: Label | None

    @property
    def agreed(self) -> bool:
        return same(self.given, self.expected)


class CaseResult(Struct, frozen=True, kw_only=True):
    """A case agrees when each of its checks does. A guard's one check is its verdict."""

    id: str
    state: State
    reason: Reason | None
    tags: tuple[Tag, ...]
    checks: tuple[Check, ...]
    # By question: a noul, a score, or the probability of the option chosen.
    figures: Mapping[str, float]
    # The input, as JSON.
    text: str | None
    # Where a row starts in its file, if that was given.
    line: int | UnsetType = UNSET


class Abstentions(Struct, frozen=True):
    """How often an answer abstained. The first should be high, and the second low."""

    when_expected: Rate
    when_not_expected: Rate


class Errors(Struct, frozen=True, kw_only=True):
    """A guard's errors at one level. An unanswered case counts as the error that it could be."""

    level: str | None
    false_alarms: Rate
    misses: Rate
    unanswered: int


class Scores(Struct, frozen=True, kw_only=True):
    cases_digest: str
    rubric_digest: str
    thresholds: Thresholds
    agreement: Rate
    states: Mapping[State, int]
    classes: Mapping[str, Rate]
    # By the class expected, then the class given.
    confusion: Mapping[str, Mapping[str, int]]
    tags: Mapping[Tag, Rate] = {}
    abstentions: Abstentions | None = None
    levels: tuple[Errors, ...] = ()
    calibration: Calibration | None
    # Every case of a capability. Of a table's question, the most confident misses.
    cases: tuple[CaseResult, ...]
    # Of a table's question: 1 at the number of each row that agreed. It is only for comparing.
    agreed_rows: bytes | UnsetType = UNSET


def score(
    name: str,
    listed: CapabilityCases,
    outcomes: Mapping[str, WireAnnotation],
    thresholds: Thresholds,
) -> Scores:
    """`outcomes` is by case id, and lacks the cases that were never tried."""

    def grade_all(under: Thresholds) -> list[CaseResult]:
        return [_grade(name, case, outcomes.get(case.id), under) for case in listed.cases]

    graded = grade_all(thresholds)
    checks = [check for case in graded for check in case.checks]
    classify = partial(class_of, name)
    in_order = sorted(checks, key=lambda each: classify(each.expected, each.expected).lower())
    classes, confusion = by_class(Counter(in_order), classify)
    tagged = {tag: [case for case in graded if tag in case.tags] for tag in get_args(Tag)}
    if "level" in thresholds:
        levels = [_errors(at, grade_all({**thresholds, "level": at})) for at in get_args(Level)]
    else:
        levels = [_errors(None, graded)] if name in GUARDS else []
    return Scores(
        cases_digest=listed.cases_digest,
        rubric_digest=listed.rubric_digest,
        thresholds=thresholds,
        agreement=agreement(graded),
        states={state: sum(case.state == state for case in graded) for state in get_args(State)},
        classes=classes,
        confusion=confusion,
        tags={tag: agreement(group) for tag, group in tagged.items() if group},
        abstentions=_abstentions(checks, ABSTENTIONS[name]) if name in ABSTENTIONS else None,
        levels=tuple(levels),
        calibration=_calibration(listed, outcomes),
        cases=tuple(graded),
    )


def by_class(
    checks: Mapping[Check, int], classify: Callable[[Label | None, Label], str]
) -> tuple[dict[str, Rate], dict[str, dict[str, int]]]:
    """For each class expected, how often it was given, and what was given in all."""
    agreed: Counter[str] = Counter()
    given: dict[str, Counter[str]] = {}
    for check, count in checks.items():
        kind = classify(check.expected, check.expected)
        given.setdefault(kind, Counter())[classify(check.given, check.expected)] += count
        if check.agreed:
            agreed[kind] += count
    return (
        {kind: rate(agreed[kind], each.total()) for kind, each in given.items()},
        {kind: _commonest_first(each) for kind, each in given.items()},
    )


def _commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    # Ties go by name, so that the order in which answers arrived changes nothing.
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def agreement(cases: Iterable[CaseResult]) -> Rate:
    return rate_of(case.state == "agreed" for case in cases)


def _answers(outcome: WireAnnotation | None) -> Answers:
    return outcome.answers if outcome and outcome.used else {}


def _grade(
    name: str, case: RecordedCase, outcome: WireAnnotation | None, under: Thresholds
) -> CaseResult:
    answers = _answers(outcome)
    if name in GUARDS:
        verdict = (case.stopped_locally or flags(name, answers, under)) if answers else None
        checks = [Check(FLAGGED, case.expected[FLAGGED], verdict)]
    else:
        given = {question: labels.read(answer)[0] for question, answer in answers.items()}
        checks = [Check(key, label, given.get(key)) for key, label in case.expected.items()]
    state: State
    if answers:
        state = "agreed" if all(check.agreed for check in checks) else "missed"
    else:
        state = "failed" if outcome else "unrun"
    return CaseResult(
        id=case.id,
        state=state,
        reason=outcome.reason if outcome else None,
        tags=case.tags,
        checks=tuple(checks),
        figures={question: _figure(answer) for question, answer in answers.items()},
        text=case.text,
    )


def _figure(answer: Answer) -> float:
    if isinstance(answer, NoulAnswer):
        return answer.noul
    return answer.score if isinstance(answer, ScoreAnswer) else labels.read(answer)[1]


def _abstentions(checks: Sequence[Check], abstaining: tuple[str, ...]) -> Abstentions:
    return Abstentions(
        rate_of(each.given in abstaining for each in checks if each.expected in abstaining),
        rate_of(each.given in abstaining for each in checks if each.expected not in abstaining),
    )


def _errors(level: str | None, graded: Sequence[CaseResult]) -> Errors:
    verdicts = [case.checks[0] for case in graded]
    return Errors(
        level=level,
        false_alarms=rate_of(not each.agreed for each in verdicts if not each.expected),
        misses=rate_of(not each.agreed for each in verdicts if each.expected),
        unanswered=sum(each.given is None for each in verdicts),
    )


def _calibration(
    listed: CapabilityCases, outcomes: Mapping[str, WireAnnotation]
) -> Calibration | None:
    sums = CalibrationSums()
    for case in listed.cases:
        for question, answer in _answers(outcomes.get(case.id)).items():
            if question in case.expected:
                given, probability = labels.read(answer)
                sums.add(probability, same(given, case.expected[question]))
    return sums.calibration()
