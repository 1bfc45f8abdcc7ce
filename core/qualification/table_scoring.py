"""Scores a table's questions one row at a time. A row without an answer is never right."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Final

from core.parsing.phrases import shortened
from core.qualification import labels
from core.qualification.labels import NO_ANSWER, Label, same
from core.qualification.manifest import LabelClass, TableManifest
from core.qualification.measures import CalibrationSums, Rate, rate
from core.qualification.record import Attempt
from core.qualification.scoring import CaseResult, Check, Scores, State, by_class
from core.reasons import Reason

MISSES_KEPT: Final = 1000
# Ordered so that the least is the first to drop: by probability, and then the later row.
_Miss = tuple[float, int, Check, Reason]


def score_table(
    manifest: TableManifest, outcomes: Iterable[Attempt]
) -> tuple[Rate, dict[str, Scores]]:
    """How many rows agree with all of their labels, and each question's scores."""
    scorers = {name: _Scorer(name, manifest) for name in manifest.questions}
    agreed = 0
    for attempt in outcomes:
        results = [scorers[name].add(attempt) for name in attempt.expected]
        agreed += all(results)
    return rate(agreed, manifest.cases), {name: each.scores() for name, each in scorers.items()}


def short_names(classes: Sequence[LabelClass]) -> dict[Label, str]:
    """A level may be described at length. An option is always given whole."""
    names = [shortened(each.name) for each in classes]
    distinct = len(set(names)) == len(names)
    return {
        each.label: each.label
        if isinstance(each.label, str)
        else (name if distinct else f"level {each.label}")
        for each, name in zip(classes, names, strict=True)
    }


class _Scorer:
    def __init__(self, question: str, manifest: TableManifest) -> None:
        self._question = question
        self._rubric_digest = manifest.rubric_digest
        self._labelled = manifest.questions[question]
        self._names = short_names(self._labelled.classes)
        # Each row starts without an answer, and is moved when its answer is read.
        self._checks: Counter[Check] = Counter()
        for each in self._labelled.classes:
            self._checks[Check(question, self._names[each.label], None)] = each.rows
        self._states: Counter[State] = Counter({"agreed": 0, "missed": 0, "failed": 0})
        self._calibration = CalibrationSums()
        self._agreed_rows = bytearray(manifest.last_row + 1)
        self._misses: list[_Miss] = []

    def add(self, attempt: Attempt) -> bool:
        """Whether the row's answer agrees with its label."""
        row, annotation = int(attempt.case), attempt.annotation
        label = attempt.expected[self._question]
        unanswered = Check(self._question, self._names[label], None)
        if not annotation.used:
            self._states["failed"] += 1
            self._keep((-1.0, -row, unanswered, annotation.reason))
            return False
        given, probability = labels.read(annotation.answers[self._question])
        check = Check(self._question, unanswered.expected, self._names.get(given, str(given)))
        self._checks[unanswered] -= 1
        self._checks[check] += 1
        agreed = same(given, label)
        self._calibration.add(probability, agreed)
        self._states["agreed" if agreed else "missed"] += 1
        self._agreed_rows[row] = agreed
        if not agreed:
            self._keep((probability, -row, check, annotation.reason))
        return agreed

    def _keep(self, miss: _Miss) -> None:
        push = heapq.heappush if len(self._misses) < MISSES_KEPT else heapq.heappushpop
        push(self._misses, miss)

    def scores(self) -> Scores:
        rows = sum(each.rows for each in self._labelled.classes)
        order = list(self._names.values())
        counted = sorted(+self._checks, key=lambda check: order.index(str(check.expected)))
        classes, confusion = by_class(
            {check: self._checks[check] for check in counted},
            lambda name, _: NO_ANSWER if name is None else str(name),
        )
        return Scores(
            cases_digest=self._labelled.cases_digest,
            rubric_digest=self._rubric_digest,
            thresholds={},
            agreement=rate(self._states["agreed"], rows),
            states={**self._states, "unrun": rows - self._states.total()},
            classes=classes,
            confusion=confusion,
            calibration=self._calibration.calibration(),
            cases=tuple(map(_result, sorted(self._misses, reverse=True))),
            agreed_rows=bytes(self._agreed_rows),
        )


def _result(miss: _Miss) -> CaseResult:
    probability, negated_row, check, reason = miss
    answered = check.given is not None
    return CaseResult(
        id=str(-negated_row),
        state="missed" if answered else "failed",
        reason=reason,
        tags=(),
        checks=(check,),
        figures={check.question: probability} if answered else {},
        text=None,
    )
