"""Packs a PRD's criteria into requests that fit, and sets each criterion beside its findings."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import asdict, replace
from returns.result import Failure, Result, Success

from core import limits
from core.capabilities.prd_review import MOST_CRITERIA, Findings, findings_for
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.text import decode_text
from core.plan import Plan, plan_question
from core.prd.coverage import Gap
from core.prd.extraction import Extraction, Section, Story, extract
from core.reasons import Refusal, bad_input
from core.results.annotation import Annotation
from core.results.audit import Audit, Item
from core.results.serialisable import Serialisable
from core.secrets import redact

CAPABILITY: Final = "prd_review"
_NO_CRITERIA: Final = (
    'The PRD has no acceptance criteria. List them under a heading or label "Acceptance criteria", '
    "or name their heading with `--section TITLE` (`sections` in the library)."
)
_MOST_GAPS_NAMED: Final = 10
_WITHHELD: Final = "[withheld: its request held a secret that cannot be masked]"


class Selected(Struct, frozen=True):
    """A criterion as it may be shown, which is masked, and the id of the request that holds it."""

    id: str
    line: int
    text: str
    request: str
    story: Story | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "line": self.line,
            "text": self.text,
            "request": self.request,
            "story": asdict(self.story) if self.story else None,
        }


class Coverage(Struct, frozen=True):
    """Where criteria were read, and where none were found. Its titles are masked, and not sent."""

    sections: tuple[Section, ...]
    gaps: tuple[Gap, ...]
    named_sections: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "sections": [*map(asdict, self.sections)],
            "gaps": [*map(asdict, self.gaps)],
            "named_sections": [*self.named_sections],
        }


class Selection(Struct, frozen=True):
    criteria: tuple[Selected, ...]
    requests: tuple[Item, ...]
    coverage: Coverage

    def plans(self, model: str) -> list[Plan]:
        return [plan_question(CAPABILITY, request.input, model) for request in self.requests]


def select(
    content: "bytes | Json", model: str, named: Sequence[str] = ()
) -> Result[Selection, Refusal]:
    """`named` are the titles of further sections to read."""
    found = _as_text(content).bind(lambda text: extract(text, named))
    return found.bind(_require_criteria).map(lambda extraction: _pack(extraction, model, named))


def _require_criteria(found: Extraction) -> Result[Extraction, Refusal]:
    if found.criteria:
        return Success(found)
    # By line alone, since a refusal never quotes its input.
    lines = ", ".join(str(gap.line) for gap in found.gaps[:_MOST_GAPS_NAMED])
    where = f" Stories or likely sections that gave none start on these lines: {lines}."
    return Failure(Refusal("invalid_input", _NO_CRITERIA + (where if lines else "")))


def _as_text(content: "bytes | Json") -> Result[str, Refusal]:
    if isinstance(content, str):
        return Success(str(with_valid_unicode(content)))
    if not isinstance(content, bytes):
        return bad_input("A PRD is Markdown text, or a `Path` to it.")
    return decode_text(content)


def _pack(found: Extraction, model: str, named: Sequence[str]) -> Selection:
    masked = cache(lambda text: redact(text).value)
    requests: dict[str, list[Json]] = {}
    selected = []
    filling, room = "", 0
    for number, (criterion, story) in enumerate(found.criteria, start=1):
        item: Json = {"id": f"c{number}", "text": criterion.text}
        alone = plan_question(CAPABILITY, {"criteria": [item]}, model).requests
        request = f"request{len(requests) + 1}"
        # One that cannot be sent stays alone, so that it is refused and no other is.
        for sendable in alone.value_or(()):
            # Masked, and with an envelope of its own: a little more than it adds to a request.
            size = len(sendable.body)
            if size > room or len(requests[filling]) == MOST_CRITERIA:
                filling, room = request, limits.REQUEST_BYTES
            request, room = filling, room - size
        requests.setdefault(request, []).append(item)
        under = replace(story, title=masked(story.title)) if story else None
        shown = masked(criterion.text)
        selected.append(Selected(f"c{number}", criterion.line, shown, request, under))
    items = (Item(name, CAPABILITY, {"criteria": held}) for name, held in requests.items())
    coverage = Coverage(
        tuple(replace(each, title=masked(each.title)) for each in found.sections),
        tuple(replace(each, title=masked(each.title)) for each in found.gaps),
        tuple(named),
    )
    return Selection(tuple(selected), tuple(items), coverage)


class Assessed(Selected, frozen=True):
    """`findings` is None unless `annotation`, which is its whole request's, is completed."""

    annotation: Annotation
    findings: Findings | None

    def to_dict(self) -> dict[str, Any]:
        found = self.findings
        return Selected.to_dict(self) | {
            "success": found.success if found else None,
            "failure": found.failure if found else None,
        }


class Assessment(Struct, Serialisable, frozen=True):
    criteria: tuple[Assessed, ...]
    audit: Audit
    coverage: Coverage

    def to_dict(self) -> dict[str, Any]:
        """An audit of the requests, and the criteria."""
        criteria = [criterion.to_dict() for criterion in self.criteria]
        own = {"schema": "anvil.jev.assessment.v1", "criteria": criteria}
        return self.audit.to_dict() | own | self.coverage.to_dict()


def assessment_of(selection: Selection, audit: Audit) -> Assessment:
    annotations = {item.id: item.annotation for item in audit.items}
    criteria = tuple(_assessed(each, annotations) for each in selection.criteria)
    return Assessment(criteria, audit, selection.coverage)


def _assessed(criterion: Selected, annotations: Mapping[str, Annotation]) -> Assessed:
    annotation = annotations[criterion.request]
    findings = findings_for(criterion.id, annotation.answers) if annotation.used else None
    # The TypeSafe key has no known format, so masking has left it in one of these texts.
    text = _WITHHELD if annotation.reason == "sensitive_source" else criterion.text
    return Assessed(
        criterion.id, criterion.line, text, criterion.request, criterion.story, annotation, findings
    )
