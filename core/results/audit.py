"""An audit: up to 16 selected items, each with an annotation of its own, in source order."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from returns.result import Result

from core import limits
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.shapes import Exact, conform, how_many, require_distinct
from core.protocol.request import digest, digest_input
from core.reasons import Refusal, bad_input
from core.results.annotation import Annotation
from core.results.serialisable import Serialisable

# It is never sent, so it may be any id that Anvil's own audit takes.
_ItemId = Annotated[
    str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z", description="1 to 64 of A-Z a-z 0-9 _ -")
]


class Item(Exact, frozen=True):
    id: _ItemId
    capability: str
    # Checked with its own capability, so that one bad input leaves the other items whole.
    input: Any


class _Selection(Exact, frozen=True):
    items: Annotated[tuple[Item, ...], how_many(limits.AUDIT_ITEMS, "of {id, capability, input}")]

    def __post_init__(self) -> None:
        require_distinct((item.id for item in self.items), "items")


def parse_items(value: Json) -> Result[tuple[Item, ...], Refusal]:
    if not isinstance(value, list):
        detail = f"An audit is a list of 1 to {limits.AUDIT_ITEMS} of {{id, capability, input}}."
        return bad_input(detail)
    return conform({"items": value}, _Selection).map(lambda selection: selection.items)


def digest_source(content: "bytes | Json") -> str:
    """Of a file's bytes, or of a value as `input_digest` is."""
    if isinstance(content, bytes):
        return digest(content)
    return digest_input(with_valid_unicode(content)).value_or("")


class Audited(Struct, frozen=True):
    id: str
    annotation: Annotation


class Audit(Struct, Serialisable, frozen=True):
    """`complete` is false when drift voided the advice. One item's failure does not change it."""

    source_digest: str
    items: tuple[Audited, ...]
    complete: bool

    @property
    def request_count(self) -> int:
        return sum(item.annotation.request_started for item in self.items)

    @property
    def answered_count(self) -> int:
        return sum(item.annotation.used for item in self.items)

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema": "anvil.jev.audit.v1",
            "advisory": True,
            "provider": "typesafe",
            "source_digest": self.source_digest,
            "items": [
                {"id": item.id, "annotation": item.annotation.to_dict()} for item in self.items
            ],
            "complete": self.complete,
            "input_count": len(self.items),
            "request_count": self.request_count,
            "answered_count": self.answered_count,
        }
