"""The field types that Anvil's capabilities share, and how a list of them is sent."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

from msgspec import Meta

from core.parsing.shapes import Exact

Item = TypeVar("Item")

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


class TextWithId(Exact, frozen=True):
    id: Id
    text: Text


def by_key(prefix: str, items: Iterable[Item]) -> dict[str, Item]:
    """Jev miscounts a long list, so a question points at a key.

    The keys are ours, since masking would take an id such as `password` for a secret's name.
    """
    return {f"{prefix}{number}": item for number, item in enumerate(items, start=1)}
