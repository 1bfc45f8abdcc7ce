"""Plain JSON values: finite, at most 64 deep, with no key twice.

Depth is bounded before anything recurses, because a decoder can overflow a thread's stack.
"""

import json
import marshal
import math
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, NoReturn, TypeAlias

from returns.result import Failure, Result, Success

from core import limits
from core.reasons import Refusal, bad_input, recover

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"

_TOO_DEEP = Refusal("input_too_large", f"The input is nested more than {limits.NESTING} deep.")
# However much text a value may hold, walking more parts than this would be slow.
_MOST_PARTS = 512 * limits.KIB
# Python will not print a longer integer, so it could not be digested.
_LARGEST_INTEGER = 10**4000
_ONLY_TEXT = frozenset({str})
_KEY_TYPES = frozenset({str, int, float})
_BAD_KEY = "has a key that is not text or a number"


class _RefusedError(Exception):
    """Unwinds a walk. It never leaves this module."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class _UnfitError(Exception):
    """A part of a value is not JSON. Each level that this unwinds adds its step to the place."""

    def __init__(self, why: str) -> None:
        self.why = why
        self.steps: list[Any] = []


def _unfit(why: str) -> NoReturn:
    raise _UnfitError(why)


def _invalid(detail: str) -> _RefusedError:
    return _RefusedError(Refusal("invalid_input", detail))


def parse_file(raw: bytes) -> Result[Json, Refusal]:
    """Parse JSON as an editor saved it: UTF-8 or UTF-16, with or without a BOM."""
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        return bad_input("The input is not Unicode text. Save it as UTF-8.")
    return parse(text)


def parse(text: str) -> Result[Json, Refusal]:
    """Parse JSON text. NaN and infinities pass, so that the caller can name them."""
    if _nests_too_deep(text):
        return Failure(_TOO_DEEP)
    try:
        return Success(_DECODER.decode(text))
    except _RefusedError as error:
        return Failure(error.refusal)
    except json.JSONDecodeError as error:
        detail = _why_not_json(error)
    except ValueError:
        detail = "The input holds a number with too many digits."
    return bad_input(detail)


def _why_not_json(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "The input is empty."
    if re.search(r"^[ \t]*(?:```|~~~)", error.doc, re.MULTILINE):
        return "The input is not JSON: it is in a Markdown code fence. Keep only what is inside."
    place = f"at line {error.lineno}, column {error.colno}"
    if error.doc.startswith(("//", "/*", "#"), error.pos):
        return f"The input is not JSON: it has a comment {place}. JSON allows none."
    if error.doc[: error.pos].rstrip().endswith(",") and error.doc.startswith(
        ("}", "]"), error.pos
    ):
        return f"The input is not JSON: it has a trailing comma before the bracket {place}."
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"The input is not JSON: {cause} {place}."


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise _invalid("An object in the input has the same key twice.")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def _nests_too_deep(text: str) -> bool:
    if text.count("{") + text.count("[") <= limits.NESTING:
        return False
    outside_strings = "".join(text.replace("\\\\", "").replace('\\"', "").split('"')[::2])
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", outside_strings))
    return any(depth > limits.NESTING for depth in accumulate(steps))


def too_large(limit: int) -> Refusal:
    detail = f"The input is over the input limit of {limits.size_name(limit)}."
    return Refusal("input_too_large", detail)


def snapshot(value: object, limit: int = limits.INPUT_BYTES) -> Result[Json, Refusal]:
    """Copy a caller's value as plain JSON, so that what is checked is what is sent."""
    try:
        return Success(_Copier(limit).copy_all((value,), 1)[0])
    except _RefusedError as error:
        return Failure(error.refusal)
    except _UnfitError as error:
        from core.parsing.python_values import describe_place

        place = describe_place(error.steps[1:])
        return bad_input(f"{place} {error.why}.")


def is_same(value: Any, copy: Any) -> bool:
    """Whether two plain values are one input. To `==`, 1 is True and options have no order."""
    try:
        # Version 2 writes equal values alike, whether or not they are one object.
        return marshal.dumps(value, 2) == marshal.dumps(copy, 2)
    except ValueError:
        return False


class _Copier:
    """Spends a size budget as it goes, so that a huge or self-sharing value fails at once."""

    __slots__ = ("_budget", "_limit", "_part_cost")

    def __init__(self, limit: int) -> None:
        self._budget = self._limit = limit
        self._part_cost = limit // _MOST_PARTS

    def copy_all(self, values: Iterable[object], depth: int) -> list[Any]:
        copies: list[Json] = []
        for value in values:
            if isinstance(value, str):
                self._budget -= len(value) + self._part_cost
                # A subclass could print or compare as something it is not.
                copies.append(value if type(value) is str else str.__str__(value))
            else:
                self._budget -= self._part_cost
                try:
                    copies.append(self._copy_other(value, depth))
                except _UnfitError as error:
                    error.steps.insert(0, len(copies))
                    raise
            if self._budget < 0:
                raise _RefusedError(too_large(self._limit))
        return copies

    def _copy_other(self, value: object, depth: int) -> Json:
        if value is None or value is True or value is False:
            return value
        if isinstance(value, (dict, list, tuple, set, frozenset, Mapping)):
            if depth > limits.NESTING:
                raise _RefusedError(_TOO_DEEP)
            if isinstance(value, (list, tuple)):
                return self.copy_all(value, depth + 1)
            if isinstance(value, (set, frozenset)):
                # A set's own order differs from one process to the next, and so would its digest.
                return sorted(self.copy_all(value, depth + 1), key=repr)
            return self._copy_members(value, depth + 1)
        if isinstance(value, int) and abs(value) < _LARGEST_INTEGER:
            self._budget -= value.bit_length() // 4
            return int(value)
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        return self._copy_simplified(value, depth)

    def _copy_members(self, members: Mapping[object, object], depth: int) -> Json:
        try:
            keys = self.copy_all(members, depth)
        except _UnfitError:
            raise _UnfitError(_BAD_KEY) from None
        if not _ONLY_TEXT.issuperset(map(type, keys)):
            if not _KEY_TYPES.issuperset(map(type, keys)):
                raise _UnfitError(_BAD_KEY)
            keys = list(map(str, keys))
        try:
            copy = dict(zip(keys, self.copy_all(members.values(), depth), strict=True))
        except _UnfitError as error:
            error.steps[0] = (error.steps[0], keys[error.steps[0]])
            raise
        if len(copy) < len(keys):
            raise _UnfitError("has two keys that are the same as text")
        return copy

    def _copy_simplified(self, value: object, depth: int) -> Json:
        from core.parsing.python_values import simplify

        simple = recover(simplify(value), _unfit)
        if not isinstance(simple, str):
            return self._copy_other(simple, depth)
        self._budget -= len(simple)
        return str.__str__(simple)


def with_valid_unicode(value: Json) -> Json:
    """`value` with U+FFFD for each lone surrogate, which no request may hold."""
    if isinstance(value, str):
        if value.isascii():
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [with_valid_unicode(item) for item in value]
    if isinstance(value, dict):
        return {
            str(with_valid_unicode(key)): with_valid_unicode(item) for key, item in value.items()
        }
    return value
