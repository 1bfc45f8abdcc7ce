"""A run's record: JSON lines that are only ever added to, and that all belong to one manifest.

The manifest comes first. A line is added for each start, resumptions too, and for each call. A
record is read line by line, and what is kept of a case is a few bytes.
"""

from array import array
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Final

import msgspec
from msgspec import Struct, field
from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards import guard_named
from core.parsing.shapes import Exact
from core.qualification.answered_by import AnsweredBy
from core.qualification.labels import Label, same
from core.qualification.manifest import CasesManifest, Manifest, TableManifest, differences
from core.reasons import Reason, Refusal, bad_input
from core.results.annotation import WireAnnotation
from core.tables.pacing import STOPPING, UNREACHABLE

# These say nothing about the case, which is asked again when the run is resumed.
_NOT_THE_CASE: Final[frozenset[Reason]] = STOPPING | UNREACHABLE | {"rate_limited"}


class RunStart(Exact, frozen=True, kw_only=True, tag="sitting"):
    began: str
    version: str
    concurrency: int
    timeout_seconds: float
    environment: str
    # The names of the variables that replaced the system's CA store.
    trust_overrides: tuple[str, ...]


class Attempt(Exact, frozen=True, kw_only=True, omit_defaults=True, tag="attempt"):
    capability: str
    # A case's id, or the number of a table's row.
    case: str | int
    # A row's labels. A case's are in the manifest.
    expected: Mapping[str, Label] = {}
    answered_by: AnsweredBy = field(name="origin")
    annotation: WireAnnotation

    @property
    def ran_its_course(self) -> bool:
        return self.annotation.reason not in _NOT_THE_CASE


_UNRUN, _TO_REPEAT, _FAILED, _ANSWERED = range(4)
_OPENING = b'{"type":"manifest","schema":"anvil.jev.qualification.'
_MANIFESTS: Final[Mapping[bytes, type[Manifest]]] = {
    _OPENING + b'v1"': CasesManifest,
    _OPENING + b'table.v1"': TableManifest,
}
_LATER_LINE = msgspec.json.Decoder(RunStart | Attempt)


class RunRecord:
    """What a record's lines add up to. `lines` must give the same ones each time it is read."""

    def __init__(self, manifest: Manifest, lines: Iterable[bytes] = ()) -> None:
        self.manifest = manifest
        # Each start, with the number of its calls by the milliseconds that they took.
        self.starts: list[tuple[RunStart, Counter[int]]] = []
        # Every failed call, including those whose case was asked again.
        self.failures: Counter[Reason] = Counter()
        # The numbers of the lines that a kill cut short.
        self.truncated: list[int] = []
        self.ends_in_newline = True
        self._lines = lines
        self._answered_by: dict[AnsweredBy, bool] = {}
        self._positions: dict[tuple[str, str | int], int] = {}
        if isinstance(manifest, CasesManifest):
            listed = manifest.capabilities.items()
            keys = ((name, case.id) for name, each in listed for case in each.cases)
            self._positions = {key: position for position, key in enumerate(keys)}
        size = manifest.last_row + 1 if isinstance(manifest, TableManifest) else manifest.cases
        self._states = bytearray(size)
        self._outcome_lines = array("I", [0]) * size

    def _position(self, capability: str, case: str | int) -> int:
        return case if isinstance(case, int) else self._positions[capability, case]

    def is_settled(self, capability: str, case: str | int) -> bool:
        return self._states[self._position(capability, case)] >= _FAILED

    @property
    def answered(self) -> int:
        return self._states.count(_ANSWERED)

    @property
    def failed(self) -> int:
        """The cases that failed for good."""
        return self._states.count(_FAILED)

    @property
    def answered_by(self) -> tuple[AnsweredBy, ...]:
        """A call that sent nothing or was cut short gave no figure. It counts only by itself."""
        seen = self._answered_by
        counted = tuple(who for who, gave_a_figure in seen.items() if gave_a_figure)
        return counted or tuple(who for who in seen if who != "unknown")

    def add(self, line: RunStart | Attempt, number: int = 0) -> None:
        if isinstance(line, RunStart):
            self.starts.append((line, Counter()))
            return
        annotation, who = line.annotation, line.answered_by
        timed = line.ran_its_course and annotation.request_started
        self._answered_by[who] = timed or self._answered_by.get(who, False)
        if timed:
            self.starts[-1][1][annotation.elapsed_ms] += 1
        if not annotation.used:
            self.failures[annotation.reason] += 1
        if not self.is_settled(line.capability, line.case):
            position = self._position(line.capability, line.case)
            self._states[position] = self._state_after(line)
            self._outcome_lines[position] = number

    def _state_after(self, attempt: Attempt) -> int:
        if attempt.annotation.used:
            return _ANSWERED
        # A timeout is part of how a rubric of ours does. A row is asked again, as `batch` does.
        for_good = attempt.ran_its_course and isinstance(self.manifest, CasesManifest)
        return _FAILED if for_good else _TO_REPEAT

    def outcomes(self) -> Iterator[Attempt]:
        """For each case that was tried, the attempt that settled it, or else its latest."""
        last = max(self._outcome_lines)
        for number, raw in islice(enumerate(self._lines, start=1), 1, max(last, 1)):
            match _decode(raw):
                case Attempt(capability=capability, case=case) as attempt:
                    if self._outcome_lines[self._position(capability, case)] == number:
                        yield attempt

    def admits(self, attempt: Attempt) -> bool:
        """Whether the run that the manifest describes could have made this attempt."""
        manifest, annotation = self.manifest, attempt.annotation
        if annotation.used != (annotation.reason == "validated"):
            return False
        if annotation.used and annotation.model != manifest.model:
            return False
        if isinstance(manifest, TableManifest):
            return _is_a_row(attempt, manifest)
        return (attempt.capability, attempt.case) in self._positions and _can_be_judged(attempt)


def _is_a_row(attempt: Attempt, manifest: TableManifest) -> bool:
    if not isinstance(attempt.case, int) or not 0 < attempt.case <= manifest.last_row:
        return False
    return bool(attempt.expected) and all(
        name in manifest.questions
        and any(same(label, each.label) for each in manifest.questions[name].classes)
        and (name in attempt.annotation.answers or not attempt.annotation.used)
        for name, label in attempt.expected.items()
    )


def _can_be_judged(attempt: Attempt) -> bool:
    """A guard's judge relies on an answer of the right type to each question but the optional."""
    if attempt.capability not in GUARDS or not attempt.annotation.used:
        return True
    guard, given = guard_named(attempt.capability), _kinds(attempt.annotation.answers)
    return any(
        given.items() <= asked.items() and asked.keys() - given.keys() <= {*guard.optional_answers}
        for asked in (_kinds(rubric.questions) for rubric in guard.rubrics)
    )


def _kinds(by_question: Mapping[str, Struct]) -> dict[str, object]:
    return {name: each.__struct_config__.tag for name, each in by_question.items()}


def encode_line(line: Manifest | RunStart | Attempt) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def _decode(raw: bytes) -> RunStart | Attempt | Exception:
    try:
        line: RunStart | Attempt = _LATER_LINE.decode(raw)
    except (msgspec.DecodeError, UnicodeError) as error:
        return error
    return line


def parse_record(lines: Iterable[bytes]) -> Result[RunRecord, Refusal]:
    """`lines` keep their line ends, and are read again for the outcomes."""
    first = next(iter(lines), b"").removeprefix(BOM_UTF8)
    return _parse_manifest(first).bind(lambda each: _add_lines(RunRecord(each, lines), lines))


def _parse_manifest(line: bytes) -> Result[Manifest, Refusal]:
    if not line.startswith(_OPENING):
        return bad_input("The file is not a qualification record.")
    kind = next((kind for opening, kind in _MANIFESTS.items() if line.startswith(opening)), None)
    if kind is None:
        return bad_input("The record is in a format that this version of anvil-jev cannot read.")
    with suppress(msgspec.DecodeError, UnicodeError):
        manifest: Manifest = msgspec.json.decode(line, type=kind)
        if manifest.is_valid():
            return Success(manifest)
    return _damaged(1)


def _add_lines(record: RunRecord, lines: Iterable[bytes]) -> Result[RunRecord, Refusal]:
    # A kill can cut short only the last line written, so a new start must come next.
    ended = True
    for number, raw in enumerate(lines, start=1):
        record.ends_in_newline = raw.endswith(b"\n")
        if number == 1 or raw.isspace():
            continue
        match _decode(raw):
            case RunStart() as start:
                record.add(start)
                ended = False
            case Attempt() if ended:
                return _damaged(record.truncated[-1] if record.truncated else number)
            case Attempt() as attempt if record.admits(attempt):
                record.add(attempt, number)
            case Attempt() | msgspec.ValidationError():
                return _damaged(number)
            case _:
                record.truncated.append(number)
                ended = True
    return Success(record)


def _damaged(number: int) -> Failure[Refusal]:
    return bad_input(f"The record is damaged at line {number}.")


def resume(lines: Iterable[bytes], manifest: Manifest) -> Result[tuple[RunRecord, bytes], Refusal]:
    """What `lines` already hold of this run, and the bytes to add before a new start."""
    opening, first = encode_line(manifest), next(iter(lines), b"")
    if opening.startswith(first) and first != opening:
        return Success((RunRecord(manifest), opening[len(first) :]))

    def if_same_run(record: RunRecord) -> Result[tuple[RunRecord, bytes], Refusal]:
        if difference := next(differences(record.manifest, manifest), None):
            return bad_input(f"The record is of another run: {difference}. Choose another --out.")
        return Success((record, b"" if record.ends_in_newline else b"\n"))

    return (
        parse_record(lines)
        .lash(lambda why: bad_input(f"{why.detail} It was left as it is. Choose another --out."))
        .bind(if_same_run)
    )
