"""Checks a plain value against a type, and says what is wrong without quoting the value."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec
from msgspec import Meta, Struct
from returns.result import Failure, Result, Success

from core.reasons import Reason, Refusal

T = TypeVar("T")


class RuleError(ValueError):
    """Raised by a `__post_init__` for a rule that spans fields. Its text must be our own."""


class Exact(Struct, frozen=True, forbid_unknown_fields=True):
    """An input object, whose keys must match exactly."""


def how_many(most: int, what: str) -> Meta:
    return Meta(min_length=1, max_length=most, description=f"a list of 1 to {most} {what}")


def require_distinct(ids: Iterable[str], field: str) -> None:
    first_seen: dict[str, int] = {}
    for index, name in enumerate(ids):
        if (first := first_seen.setdefault(name, index)) != index:
            raise RuleError(f"has the same id in `{field}[{first}]` and `{field}[{index}]`")


def conform(
    value: object, shape: type[T], *, reason: Reason = "invalid_input", name: str = ""
) -> Result[T, Refusal]:
    """`value` as a `shape`. A refusal names the field, under `name`, and what it accepts."""
    try:
        return Success(msgspec.convert(value, shape))
    except msgspec.ValidationError as error:
        from core.parsing.shape_errors import explain

        rule = str(error.__cause__) if isinstance(error.__cause__, RuleError) else ""
        detail = explain(error, shape, name, broken_rule=rule)
    except UnicodeError:
        detail = "A text holds a lone surrogate, which is not Unicode."
    return Failure(Refusal(reason, detail))
