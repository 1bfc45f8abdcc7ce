"""The field types that Anvil's capabilities share."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from core.parsing.shapes import RuleError

Text = Annotated[
    str,
    Meta(max_length=4096, pattern=r"\S", description="text of 1 to 4,096 characters, not blank"),
]
Id = Annotated[
    str,
    Meta(
        pattern=r"\A(?!(?i:none)\Z)[A-Za-z][A-Za-z0-9_-]{0,47}\Z",
        description="an id of 1 to 48 of A-Z a-z 0-9 _ -, starting with a letter, and not `none`",
    ),
]


class Exact(Struct, frozen=True, forbid_unknown_fields=True):
    """An input object, whose keys must match exactly."""


class Passage(Exact, frozen=True):
    id: Id
    text: Text


def how_many(most: int, what: str) -> Meta:
    return Meta(min_length=1, max_length=most, description=f"a list of 1 to {most} {what}")


def require_distinct(ids: Iterable[str], field: str) -> None:
    first_seen: dict[str, int] = {}
    for index, name in enumerate(ids):
        if (first := first_seen.setdefault(name, index)) != index:
            raise RuleError(f"has the same id in `{field}[{first}]` and `{field}[{index}]`")
