"""Whether an annotation still corresponds to an input and the settings, or is historical.

This shows correspondence. It cannot show that a saved annotation really came from Jev.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct
from returns.result import Result

from core.parsing.jsondata import Json
from core.parsing.shapes import conform
from core.protocol.request import Request
from core.protocol.response import read_answers
from core.reasons import Refusal, is_successful
from core.results.annotation import WireAnnotation
from core.results.serialisable import Serialisable

Check = Literal["completed", "input", "rubric", "model", "enabled", "settings", "generation"]

MISMATCHES: Mapping[Check, str] = {
    "completed": "It holds no usable answer.",
    "input": "It is about another input.",
    "rubric": "It answers other questions than would be asked now.",
    "model": "It is from another model than the one pinned now.",
    "enabled": "Its capability is now off, or not permitted.",
    "settings": "The settings have changed since it was made.",
    "generation": "The caller's generation has moved on.",
}


class Verification(Struct, Serialisable, frozen=True):
    """True only when current. `refusal` is set when the comparison could not be made."""

    checks: Mapping[Check, bool] = {}
    refusal: Refusal | None = None

    @property
    def current(self) -> bool:
        return self.refusal is None and all(self.checks.values())

    @property
    def mismatches(self) -> list[Check]:
        return [check for check, passed in self.checks.items() if not passed]

    def __bool__(self) -> bool:
        return self.current

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": "anvil.jev.verification.v1",
            "current": self.current,
            "state": "current" if self.current else "historical",
            "checks": dict(self.checks),
        }


def parse_saved(saved: Json) -> Result[WireAnnotation, Refusal]:
    """An annotation as `to_dict` gives it."""
    return conform(saved, WireAnnotation, name="annotation")


def compare(
    annotation: WireAnnotation, input_digest: str, requests: Sequence[Request], model: str
) -> dict[Check, bool]:
    """`requests` are those that the input would make now."""
    answers = annotation.to_dict()["answers"]
    completed = annotation.used and annotation.status == "completed"
    same_questions = any(
        request.rubric.digest == annotation.rubric_digest
        and (not completed or is_successful(read_answers(answers, request.rubric.questions)))
        for request in requests
    )
    return {
        "completed": completed,
        "input": annotation.input_digest == input_digest,
        "rubric": same_questions,
        "model": annotation.model == model,
    }
