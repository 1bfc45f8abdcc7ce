"""A record's first line: what the run asks, fixed before the first request.

A manifest holds no time, so the same run gives the same bytes. One kind lists the cases of our
rubrics. The other only counts a table's labels, since there may be millions of rows.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, field

from core.catalog import GUARDS
from core.parsing.shapes import Exact
from core.qualification import thresholds
from core.qualification.cases import QUALIFIABLE, Expected, Split, Tag
from core.qualification.labels import FLAGGED, Label
from core.qualification.thresholds import Thresholds
from core.results.annotation import Digest
from core.settings import ModelPin

Labeller = Literal["model-labelled", "user-supplied"]
Count = Annotated[int, Meta(ge=0)]
# Scoring keeps a few bytes for each row number.
LAST_ROW = 100_000_000


class RecordedCase(Exact, frozen=True, kw_only=True):
    id: str
    tags: tuple[Tag, ...]
    expected: Expected
    # A guard's local rule stops it, whatever Jev says.
    stopped_locally: bool
    # The input as JSON, for a bundled case only.
    text: str | None


class CapabilityCases(Exact, frozen=True, kw_only=True):
    cases_digest: Digest
    rubric_digest: Digest
    thresholds: Thresholds
    cases: Annotated[tuple[RecordedCase, ...], Meta(min_length=1)]


class CasesManifest(Exact, frozen=True, kw_only=True, tag="manifest"):
    schema: Literal["anvil.jev.qualification.v1"] = "anvil.jev.qualification.v1"
    model: ModelPin
    split: Split
    labels: Labeller
    capabilities: Annotated[dict[str, CapabilityCases], Meta(min_length=1)] = field(name="subjects")

    @property
    def cases(self) -> int:
        return sum(len(each.cases) for each in self.capabilities.values())

    def is_valid(self) -> bool:
        return all(
            name in QUALIFIABLE
            and thresholds.are_valid(name, each.thresholds)
            and len({case.id for case in each.cases}) == len(each.cases)
            and (name not in GUARDS or all(map(_expects_a_verdict, each.cases)))
            for name, each in self.capabilities.items()
        )


def _expects_a_verdict(case: RecordedCase) -> bool:
    return isinstance(case.expected.get(FLAGGED), bool)


class LabelClass(Exact, frozen=True):
    """One answer that a question can have, and how many rows are labelled with it."""

    label: Label
    # "yes" or "no", the option, or the level's own words.
    name: str
    rows: Count = 0


class LabelledQuestion(Exact, frozen=True, kw_only=True):
    # Of the rows that are labelled for it, so that another wording can be compared with this one.
    cases_digest: Digest
    classes: Annotated[tuple[LabelClass, ...], Meta(min_length=2)]


class TableManifest(Exact, frozen=True, kw_only=True, tag="manifest"):
    schema: Literal["anvil.jev.qualification.table.v1"] = "anvil.jev.qualification.table.v1"
    model: ModelPin
    rubric_digest: Digest
    columns: tuple[str, ...]
    # The rows that have a label. The others are not sent.
    cases: Annotated[int, Meta(ge=1)]
    last_row: Annotated[int, Meta(ge=1, le=LAST_ROW)]
    questions: Annotated[dict[str, LabelledQuestion], Meta(min_length=1)]

    def is_valid(self) -> bool:
        return all(
            0 < sum(each.rows for each in question.classes) <= self.cases
            for question in self.questions.values()
        )


Manifest: TypeAlias = CasesManifest | TableManifest


def differences(recorded: Manifest, wanted: Manifest) -> Iterator[str]:
    """Why the record cannot be continued as the run that is wanted."""
    if recorded.model != wanted.model:
        yield f"its model is {recorded.model}"
    match recorded, wanted:
        case CasesManifest() as before, CasesManifest() as now:
            yield from _differences_of_cases(before, now)
        case TableManifest() as before, TableManifest() as now:
            if before.rubric_digest != now.rubric_digest:
                yield "its questions differ"
            if before.columns != now.columns:
                yield f"its columns are {', '.join(before.columns)}"
            if before.questions != now.questions:
                yield "its rows or their labels differ"
        case _:
            yield "only one of the two has --questions"


def _differences_of_cases(recorded: CasesManifest, wanted: CasesManifest) -> Iterator[str]:
    if recorded.split != wanted.split:
        yield f"its split is {recorded.split}"
    if recorded.labels != wanted.labels:
        yield f"its cases are {recorded.labels}"
    if recorded.capabilities.keys() != wanted.capabilities.keys():
        yield f"it covers {', '.join(recorded.capabilities)}"
        return
    for name, before in recorded.capabilities.items():
        now = wanted.capabilities[name]
        if before.cases_digest != now.cases_digest:
            yield f"its cases for {name} differ"
        if before.rubric_digest != now.rubric_digest:
            yield f"its rubric for {name} differs"
        moved = thresholds.changes(before.thresholds, now.thresholds)
        if moved and recorded.split == "holdout":
            yield f"{name} has changed {', '.join(moved)} since its thresholds were frozen"
