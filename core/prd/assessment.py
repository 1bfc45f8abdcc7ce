"""Packs a PRD's criteria into requests that fit, and sets each criterion beside its findings."""

import json
from collections.abc import Mapping
from typing import Any, Final

from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.annotation import Annotation
from core.audit import Audit, Item
from core.capabilities.prd_review import MOST_CRITERIA, Findings, findings_for
from core.jsondata import Json, with_valid_unicode
from core.plan import Plan, plan_question
from core.prd.criteria import Criterion, extract
from core.reasons import Refusal
from core.secrets import redact

_CAPABILITY: Final = "prd_review"
_NO_CRITERIA: Final = Refusal(
    "invalid_input",
    'The PRD has no acceptance criteria. List them under a heading or label "Acceptance criteria", '
    "outside code fences and comments.",
)
_WITHHELD: Final = "[withheld: its request held a secret that cannot be masked]"


class Selected(Struct, frozen=True):
    """A criterion as it may be shown, which is masked, and the id of the request that holds it."""

    id: str
    line: int
    text: str
    request: str


class Selection(Struct, frozen=True):
    criteria: tuple[Selected, ...]
    requests: tuple[Item, ...]

    def plans(self, model: str) -> list[Plan]:
        return [plan_question(_CAPABILITY, request.input, model) for request in self.requests]


def select(content: "bytes | Json", model: str) -> Result[Selection, Refusal]:
    found = _as_text(content).bind(extract)
    return found.bind(lambda all_: Success(_pack(all_, model)) if all_ else Failure(_NO_CRITERIA))


def _as_text(content: "bytes | Json") -> Result[str, Refusal]:
    if isinstance(content, str):
        return Success(str(with_valid_unicode(content)))
    if not isinstance(content, bytes):
        return Failure(Refusal("invalid_input", "A PRD is Markdown text, or a `Path` to it."))
    try:
        return Success(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError:
        detail = "The PRD is not Unicode text. Save it as Markdown, in UTF-8."
        return Failure(Refusal("invalid_input", detail))


def _pack(criteria: list[Criterion], model: str) -> Selection:
    requests: dict[str, list[Json]] = {}
    selected = []
    filling, room = "", 0
    for number, criterion in enumerate(criteria, start=1):
        passage: Json = {"id": f"c{number}", "text": criterion.text}
        alone = plan_question(_CAPABILITY, {"criteria": [passage]}, model).requests
        request = f"request{len(requests) + 1}"
        # One that cannot be sent stays alone, so that it is refused and no other is.
        if not isinstance(alone, Failure):
            # Masked, and with an envelope of its own: a little more than it adds to a request.
            size = len(alone.unwrap()[0].body)
            if size > room or len(requests[filling]) == MOST_CRITERIA:
                filling, room = request, limits.REQUEST_BYTES
            request, room = filling, room - size
        requests.setdefault(request, []).append(passage)
        shown = redact(criterion.text).value
        selected.append(Selected(f"c{number}", criterion.line, shown, request))
    items = (Item(name, _CAPABILITY, {"criteria": held}) for name, held in requests.items())
    return Selection(tuple(selected), tuple(items))


class Assessed(Selected, frozen=True):
    """`findings` is None unless `annotation`, which is its whole request's, is completed."""

    annotation: Annotation
    findings: Findings | None

    def to_dict(self) -> dict[str, Any]:
        found = self.findings
        return {
            "id": self.id,
            "line": self.line,
            "text": self.text,
            "request": self.request,
            "success": found.success if found else None,
            "failure": found.failure if found else None,
        }


class Assessment(Struct, frozen=True):
    criteria: tuple[Assessed, ...]
    audit: Audit

    def to_dict(self) -> dict[str, Any]:
        """An audit of the requests, and the criteria."""
        criteria = [criterion.to_dict() for criterion in self.criteria]
        return self.audit.to_dict() | {"schema": "anvil.jev.assessment.v1", "criteria": criteria}


def assessment_of(selection: Selection, audit: Audit) -> Assessment:
    annotations = {item.id: item.annotation for item in audit.items}
    return Assessment(tuple(_assessed(each, annotations) for each in selection.criteria), audit)


def _assessed(criterion: Selected, annotations: Mapping[str, Annotation]) -> Assessed:
    annotation = annotations[criterion.request]
    findings = findings_for(criterion.id, annotation.answers) if annotation.used else None
    # The TypeSafe key has no known format, so masking has left it in one of these texts.
    text = _WITHHELD if annotation.reason == "sensitive_source" else criterion.text
    return Assessed(criterion.id, criterion.line, text, criterion.request, annotation, findings)
