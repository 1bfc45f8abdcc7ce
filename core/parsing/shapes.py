"""Checks a plain value against a type, and says what is wrong without quoting the value."""

from typing import TypeVar

import msgspec
from returns.result import Failure, Result, Success

from core.reasons import Reason, Refusal

T = TypeVar("T")


class RuleError(ValueError):
    """Raised by a `__post_init__` for a rule that spans fields. Its text must be our own."""


def conform(
    value: object, shape: type[T], *, reason: Reason = "invalid_input", name: str = ""
) -> Result[T, Refusal]:
    """`value` as a `shape`. A refusal names the field, under `name`, and what it accepts."""
    try:
        return Success(msgspec.convert(value, shape))
    except msgspec.ValidationError as error:
        from core.parsing.shape_errors import explain

        # A setting's name is ours to repeat. A key of the input is text that must not be logged.
        detail = explain(error, shape, name, quote_unknown=reason == "invalid_configuration")
    except UnicodeError:
        detail = "A text holds a lone surrogate, which is not Unicode."
    return Failure(Refusal(reason, detail))
