"""The field types that Anvil's capabilities share."""

from typing import Annotated

from msgspec import Meta

from core.parsing.shapes import Exact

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
