"""A saved audit or assessment, and which of its items are still current."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Final

from msgspec import Meta, Struct
from returns.result import Result

from core import limits
from core.parsing.jsondata import Json
from core.parsing.shapes import conform
from core.reasons import Refusal
from core.results.annotation import WireAnnotation
from core.results.verification import Check, Verification

# An assessment is several times the size of its PRD.
SAVED_BYTES: Final = 32 * limits.INPUT_BYTES
NOT_IN_THE_INPUT: Final = Verification({"input": False})


class SavedItem(Struct, frozen=True):
    id: str
    annotation: WireAnnotation


class SavedCriterion(Struct, frozen=True):
    id: str
    line: int
    text: str
    request: str


class SavedBatch(Struct, frozen=True):
    """An audit, or with `criteria` an assessment. What is not compared is ignored."""

    items: Annotated[tuple[SavedItem, ...], Meta(min_length=1, description="a list of items")]
    criteria: tuple[SavedCriterion, ...] | None = None
    named_sections: tuple[str, ...] = ()


class VerifiedItem(Struct, frozen=True):
    """An audit's item, or a criterion with its line: the saved one, if it is no longer there."""

    id: str
    verification: Verification
    line: int | None = None

    def to_dict(self) -> dict[str, Any]:
        found = self.verification.to_dict()
        return {"id": self.id, "line": self.line} | {
            key: found[key] for key in ("current", "state", "checks")
        }


class BatchVerification(Verification, frozen=True):
    """A check passes if it does for every item. `added` are in the input, and were never asked."""

    items: tuple[VerifiedItem, ...] = ()
    added: tuple[VerifiedItem, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return Verification.to_dict(self) | {
            "items": [item.to_dict() for item in self.items],
            "added": [{"id": item.id, "line": item.line} for item in self.added],
        }


def without_envelope(saved: Json) -> Json:
    """What `--json` printed, or else `saved` itself."""
    match saved:
        case {"ok": _, "command": _, "data": data, **rest} if not rest:
            return data
    return saved


def is_batch(saved: Json) -> bool:
    schemas = ("anvil.jev.audit.v1", "anvil.jev.assessment.v1")
    return isinstance(saved, dict) and saved.get("schema") in schemas


def parse_batch(saved: Json) -> Result[SavedBatch, Refusal]:
    return conform(saved, SavedBatch, name="annotation")


def verified(items: Iterable[VerifiedItem], added: Iterable[VerifiedItem]) -> BatchVerification:
    items, added = tuple(items), tuple(added)
    checks: dict[Check, bool] = {"input": bool(items)}
    for item in (*items, *added):
        for check, passed in item.verification.checks.items():
            checks[check] = checks.get(check, True) and passed
    return BatchVerification(checks, items=items, added=added)


def pair_criteria(saved: Sequence[SavedCriterion], shown: Mapping[str, str]) -> dict[str, str]:
    """Each saved id beside the id that its criterion has now, whose text is in `shown`.

    They are paired by text, since adding one criterion renumbers all that follow.
    """
    waiting: defaultdict[str, deque[str]] = defaultdict(deque)
    for name, text in shown.items():
        waiting[text].append(name)
    return {each.id: waiting[each.text].popleft() for each in saved if waiting[each.text]}
