"""A program's own values, such as a dataclass or a date, as the JSON that stands for them.

One level at a time, since `msgspec.to_builtins` would walk a value of any size or depth. What comes
out must be open to masking, so a field keeps its name and bytes are never sent as base64.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import Enum
from typing import Any

import msgspec
from msgspec import UNSET, Struct
from returns.result import Failure, Result, Success

from core.parsing.shape_errors import is_quotable
from core.parsing.text import decode_text


def simplify(value: Any) -> Result[object, str]:
    """A text, number or container for `value`. A failure completes a sentence about it."""
    if isinstance(value, int):
        return Failure("is a number with too many digits")
    if isinstance(value, float) or (isinstance(value, Decimal) and not value.is_finite()):
        return Failure("is not a finite number")
    if isinstance(value, Enum):
        return Success(value.value)
    if isinstance(value, bytes | bytearray | memoryview):
        return decode_text(bytes(value)).alt(lambda _: "holds bytes that are not Unicode text")
    if isinstance(value, Struct):
        return Success(_struct_members(value))
    if dataclasses.is_dataclass(type(value)):
        return Success(_members(value, (field.name for field in dataclasses.fields(value))))
    if fields := getattr(type(value), "__attrs_attrs__", None):
        return Success(_members(value, (each.name for each in fields if each.name[0] != "_")))
    try:
        if hasattr(type(value), "model_dump"):
            return Success(value.model_dump(mode="json"))
        # A date, a time, a duration, a UUID or a decimal.
        return Success(msgspec.to_builtins(value))
    except (TypeError, ValueError):
        name = type(value).__name__
        kind = f"the type {name}" if name.isascii() and name.isidentifier() else "a type"
        return Failure(f"has {kind}, which cannot be written as JSON")


def describe_place(steps: Sequence[int | tuple[int, str]]) -> str:
    """A step is a list's index, or a member's position and key. A key could be a secret."""
    path = ""
    for step in steps:
        match step:
            case (position, key):
                path += f".{key}" if is_quotable(key) else f".<key {position + 1}>"
            case index:
                path += f"[{index}]"
    return f"`{path.removeprefix('.')}`" if path else "The input"


def _members(value: object, names: Iterable[str]) -> dict[str, object]:
    return {name: held for name in names if (held := getattr(value, name, UNSET)) is not UNSET}


def _struct_members(value: Struct) -> dict[str, object]:
    config = value.__struct_config__
    spelt = dict(zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True))
    tag: dict[str, object] = {config.tag_field: config.tag} if config.tag_field else {}
    return tag | {spelt[name]: held for name, held in _members(value, spelt).items()}
