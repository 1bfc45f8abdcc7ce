"""A run's record: JSON lines that are only ever added to, and that all belong to one manifest.

The manifest comes first. A line is added for each start, resumptions too, and for each call.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from typing import Annotated, Final, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct
from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards import guard_named
from core.parsing.shapes import Exact
from core.qualification import thresholds
from core.qualification.cases import QUALIFIABLE, Expected, Split, Tag, invalid
from core.qualification.labels import FLAGGED
from core.qualification.origin import Origin
from core.qualification.thresholds import Thresholds
from core.reasons import Reason, Refusal
from core.results.annotation import Digest, WireAnnotation
from core.settings import ModelPin

Labeller = Literal["model-labelled", "user-supplied"]

# These say nothing about the case and would befall the next one too. They stop the run, and the
# case is asked again. Any other outcome is final.
STOPPING: Final[frozenset[Reason]] = frozenset(
    {
        "disabled",
        "invalid_configuration",
        "api_permission_required",
        "policy_changed",
        "source_changed",
        "superseded",
        "missing_credentials",
        "invalid_credentials",
        "authentication_failed",
        "payment_required",
        "rate_limited",
        "dns_failed",
        "connect_failed",
        "tls_failed",
    }
)


class Listed(Exact, frozen=True, kw_only=True):
    id: str
    tags: tuple[Tag, ...]
    expected: Expected
    # A guard's local rule stops it, whatever Jev says.
    stopped_locally: bool
    # The input as JSON, for a bundled case only.
    text: str | None


class Subject(Exact, frozen=True, kw_only=True):
    """One capability's share of the run."""

    cases_digest: Digest
    rubric_digest: Digest
    thresholds: Thresholds
    cases: Annotated[tuple[Listed, ...], Meta(min_length=1)]


class Manifest(Exact, frozen=True, kw_only=True, tag="manifest"):
    """Fixed before the first request. It holds no time, so the same run gives the same bytes."""

    schema: Literal["anvil.jev.qualification.v1"] = "anvil.jev.qualification.v1"
    model: ModelPin
    split: Split
    labels: Labeller
    subjects: Annotated[dict[str, Subject], Meta(min_length=1)]


class RunStart(Exact, frozen=True, kw_only=True, tag="sitting"):
    began: str
    version: str
    concurrency: int
    timeout_seconds: float
    environment: str
    # The names of the variables that replaced the system's CA store.
    trust_overrides: tuple[str, ...]


class Attempt(Exact, frozen=True, kw_only=True, tag="attempt"):
    capability: str
    case: str
    origin: Origin
    annotation: WireAnnotation

    @property
    def final(self) -> bool:
        return self.annotation.reason not in STOPPING


CaseKey: TypeAlias = tuple[str, str]


class RunRecord(Struct, frozen=True):
    manifest: Manifest
    starts: tuple[tuple[RunStart, list[Attempt]], ...] = ()
    # Lines that a kill cut short.
    torn: int = 0

    @property
    def attempts(self) -> Iterator[Attempt]:
        return (attempt for _, attempts in self.starts for attempt in attempts)

    def outcomes(self) -> Mapping[CaseKey, Attempt]:
        """For each case tried, its first final attempt or else its latest."""
        found: dict[CaseKey, Attempt] = {}
        for attempt in self.attempts:
            key = (attempt.capability, attempt.case)
            if key not in found or not found[key].final:
                found[key] = attempt
        return found


_OPENING = b'{"type":"manifest","schema":"anvil.jev.qualification.'
_LATER_LINE = msgspec.json.Decoder(RunStart | Attempt)


def encode_line(line: Manifest | RunStart | Attempt) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def parse_record(data: bytes) -> Result[RunRecord, Refusal]:
    first, *rest = data.removeprefix(BOM_UTF8).split(b"\n")
    if not first.startswith(_OPENING):
        return invalid("The file is not a qualification record.")
    if not first.startswith(_OPENING + b'v1"'):
        return invalid("The record is in a format that this version of anvil-jev cannot read.")
    try:
        manifest = msgspec.json.decode(first, type=Manifest)
    except (msgspec.DecodeError, UnicodeError):
        return _damaged(1)
    if not all(_is_sound(name, subject) for name, subject in manifest.subjects.items()):
        return _damaged(1)
    return _parse_lines(manifest, rest)


def _parse_lines(manifest: Manifest, lines: list[bytes]) -> Result[RunRecord, Refusal]:
    listed = {(name, case.id) for name, each in manifest.subjects.items() for case in each.cases}
    starts: list[tuple[RunStart, list[Attempt]]] = []
    torn: list[int] = []
    # A kill can tear only the last line written, so a new start must come next.
    ended = True
    for number, raw in enumerate(lines, start=2):
        if not raw.strip():
            continue
        try:
            line = _LATER_LINE.decode(raw)
        except msgspec.ValidationError:
            return _damaged(number)
        except (msgspec.DecodeError, UnicodeError):
            torn.append(number)
            ended = True
            continue
        if isinstance(line, RunStart):
            starts.append((line, []))
            ended = False
        elif ended:
            return _damaged(torn[-1] if torn else number)
        elif (line.capability, line.case) in listed and _belongs(line, manifest):
            starts[-1][1].append(line)
        else:
            return _damaged(number)
    return Success(RunRecord(manifest, tuple(starts), len(torn)))


def _damaged(number: int) -> Failure[Refusal]:
    return invalid(f"The record is damaged at line {number}.")


def _is_sound(name: str, subject: Subject) -> bool:
    return (
        name in QUALIFIABLE
        and thresholds.are_valid(name, subject.thresholds)
        and len({case.id for case in subject.cases}) == len(subject.cases)
        and all(
            isinstance(case.expected.get(FLAGGED), bool) for case in subject.cases if name in GUARDS
        )
    )


def _belongs(attempt: Attempt, manifest: Manifest) -> bool:
    annotation = attempt.annotation
    if not annotation.used:
        return annotation.reason != "validated"
    if (annotation.model, annotation.reason) != (manifest.model, "validated"):
        return False
    if attempt.capability not in GUARDS:
        return True
    # A guard's judge relies on an answer of the right type to each question that is not optional.
    guard, given = guard_named(attempt.capability), _kinds(annotation.answers)
    return any(
        given.items() <= asked.items() and asked.keys() - given.keys() <= {*guard.optional_answers}
        for asked in (_kinds(rubric.questions) for rubric in guard.rubrics)
    )


def _kinds(by_question: Mapping[str, Struct]) -> dict[str, object]:
    return {name: each.__struct_config__.tag for name, each in by_question.items()}


def resume(data: bytes, manifest: Manifest) -> Result[tuple[RunRecord, bytes], Refusal]:
    """What `data` already holds of this run, and the bytes to add before a new start."""
    opening = encode_line(manifest)
    if opening.startswith(data):
        return Success((RunRecord(manifest), opening[len(data) :]))

    def if_same_run(record: RunRecord) -> Result[tuple[RunRecord, bytes], Refusal]:
        if difference := next(_differences(record.manifest, manifest), None):
            return invalid(f"The record is of another run: {difference}. Choose another --out.")
        return Success((record, b"" if data.endswith(b"\n") else b"\n"))

    return (
        parse_record(data)
        .lash(lambda why: invalid(f"{why.detail} It was left as it is. Choose another --out."))
        .bind(if_same_run)
    )


def _differences(recorded: Manifest, wanted: Manifest) -> Iterator[str]:
    if recorded.model != wanted.model:
        yield f"its model is {recorded.model}"
    if recorded.split != wanted.split:
        yield f"its split is {recorded.split}"
    if recorded.labels != wanted.labels:
        yield f"its cases are {recorded.labels}"
    if recorded.subjects.keys() != wanted.subjects.keys():
        yield f"it covers {', '.join(recorded.subjects)}"
        return
    for name, before in recorded.subjects.items():
        now = wanted.subjects[name]
        if before.cases_digest != now.cases_digest:
            yield f"its cases for {name} differ"
        if before.rubric_digest != now.rubric_digest:
            yield f"its rubric for {name} differs"
        moved = thresholds.changes(before.thresholds, now.thresholds)
        if moved and recorded.split == "holdout":
            yield f"{name} has changed {', '.join(moved)} since its thresholds were frozen"
