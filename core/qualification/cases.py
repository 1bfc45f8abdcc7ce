"""A file of labelled cases. The bundled ones and a user's own have the same format."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Final, Literal

from msgspec import Meta
from returns.result import Result, Success

from core.catalog import CATALOG
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.shapes import Exact, conform
from core.protocol.request import as_sent, digest_input
from core.qualification.labels import RubricLabel
from core.reasons import Refusal, bad_input, collect
from core.secrets import holds_secret

# `judge` asks the caller's questions, so it has no rubric of ours.
QUALIFIABLE: Final = tuple(name for name in CATALOG if name != "judge")

Split = Literal["tuning", "holdout"]
# A closed set, because tags go into the record and a user's text must not.
Tag = Literal["abstention", "near_miss", "other_language", "steering"]
Expected = Annotated[
    dict[str, RubricLabel], Meta(min_length=1, description="an object of labels, by question id")
]


class LabelledCase(Exact, frozen=True):
    id: Annotated[str, Meta(min_length=1, max_length=64, description="1 to 64 characters")]
    capability: str
    split: Split
    input: Annotated[dict[str, Any], Meta(description="the capability's input, as an object")]
    expected: Expected
    tags: tuple[Tag, ...] = ()

    def __repr__(self) -> str:
        return f"LabelledCase({self.id!r})"


def parse_cases(value: Json) -> Result[tuple[LabelledCase, ...], Refusal]:
    if not isinstance(value, list):
        return bad_input("The cases must be a list of {id, capability, split, input, expected}.")
    first_seen: dict[tuple[str, str], int] = {}

    def check(index: int, case: LabelledCase) -> Result[LabelledCase, Refusal]:
        name = f"cases[{index}]"
        if case.capability not in QUALIFIABLE:
            return bad_input(f"`{name}.capability` must be one of {', '.join(QUALIFIABLE)}.")
        if holds_secret(case.id):
            return bad_input(f"`{name}.id` looks like a secret, and ids go into the record.")
        if (first := first_seen.setdefault((case.capability, case.id), index)) != index:
            return bad_input(f"`cases[{first}]` and `{name}` have the same capability and id.")
        return Success(case)

    return collect(
        conform(item, LabelledCase, name=f"cases[{index}]").bind(partial(check, index))
        for index, item in enumerate(map(with_valid_unicode, value))
    )


def select(
    cases: Sequence[LabelledCase], capabilities: Sequence[str], split: Split
) -> Result[Mapping[str, Sequence[LabelledCase]], Refusal]:
    """By capability, in the catalog's order whatever order they were named in."""
    selected = {
        name: [case for case in cases if (case.capability, case.split) == (name, split)]
        for name in QUALIFIABLE
        if name in capabilities
    }
    if empty := [name for name, found in selected.items() if not found]:
        return bad_input(f"The file has no {split} case for {', '.join(empty)}.")
    return Success(selected)


def digest_of(cases: Sequence[LabelledCase]) -> Result[str, Refusal]:
    return digest_input(as_sent(cases))
