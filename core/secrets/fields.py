"""Masking for JSON values. The shape stays as it is, and the input is untouched."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Final

from returns.result import Failure, Result, Success

from core.jsondata import Json
from core.reasons import Refusal
from core.secrets import literals
from core.secrets.finding import by_context, cues_in
from core.secrets.masking import Masked, Masker, holds_secret
from core.secrets.names import Meaning, is_fact, meaning_of
from core.secrets.spans import Span

_SECRET_IN_KEY: Final = Refusal(
    "sensitive_source", "An id, label or field name holds what looks like a secret. Rename it."
)
# As in {"name": "DB_PASSWORD", "value": ...}.
_NAME_FIELDS: Final = ("name", "Name", "key", "Key", "ParameterKey")
_VALUE_FIELDS: Final = frozenset(
    ("value", "Value", "ParameterValue", "values", "default", "Default", "defaultValue")
)
# A smaller number, like a fraction or a boolean, is a count, a score or a switch.
_SMALLEST_PIN: Final = 1000
# The data of a Kubernetes Secret, whose fields are all secret. It is told apart by identity.
_ALL_SECRET: Final = Meaning("secret", "literal")


def mask_json(value: Json, masker: Masker | None = None) -> Result[Masked[Json], Refusal]:
    """Mask a value for a request. A certain secret in a key is refused: it is there by mistake."""
    masker = masker or Masker()
    changed_keys: list[str] = []
    masked = mask_fields(value, masker, changed_keys)
    if any(map(holds_secret, changed_keys)):
        return Failure(_SECRET_IN_KEY)
    return Success(Masked(masked, masker.counts))


def mask_fields(value: Json, masker: Masker, changed_keys: list[str] | None = None) -> Json:
    """Mask every string and key, and each value that a field's name says is secret."""
    walk = _Walk(masker, [] if changed_keys is None else changed_keys)
    masked = walk.over(value, None)
    # An earlier string may hold, bare, a hash that a later one showed to be a secret.
    return walk.over(masked, None) if masker.hashes else masked


class _Walk:
    def __init__(self, masker: Masker, changed_keys: list[str]) -> None:
        self._masker = masker
        self._changed_keys = changed_keys

    def over(self, value: Json, meaning: Meaning | None, named: Sequence[Span] = ()) -> Json:
        if isinstance(value, str):
            named = (
                [*named, *literals.find_in(self._masker.reserve(value), meaning)]
                if meaning
                else named
            )
            return self._masker.mask(value, named=named)
        if isinstance(value, dict):
            return self._fields(value, meaning)
        if isinstance(value, (list, tuple)):
            arguments = _secret_arguments(value)
            return [self.over(item, meaning, arguments.get(n, ())) for n, item in enumerate(value)]
        if meaning and isinstance(value, int) and abs(value) >= _SMALLEST_PIN:
            masked = self.over(str(value), meaning)
            return value if masked == str(value) else masked
        return value

    def _fields(self, fields: dict[str, Json], outer: Meaning | None) -> Json:
        # No masked key may become one that is already here.
        self._masker.reserve("".join(fields))
        masked: dict[str, Json] = {}
        for key, item in fields.items():
            if (shown := self._masker.mask(key)) != key:
                self._changed_keys.append(key)
            meaning = _meaning_in(fields, key, outer)
            masked[shown] = self.over(item, meaning)
        return masked


def _meaning_in(fields: dict[str, Json], key: str, outer: Meaning | None) -> Meaning | None:
    """A field such as `value` means what its object does, or what a `name` beside it says."""
    if outer is _ALL_SECRET or (key in ("data", "stringData") and fields.get("kind") == "Secret"):
        return _ALL_SECRET
    if key in _VALUE_FIELDS:
        if outer:
            return outer
        for field in _NAME_FIELDS:
            if isinstance(name := fields.get(field), str):
                return _meaning_of_name(name)
    if outer and outer.needs == "generated" and not is_fact(key):
        return _meaning_of_name(key) or outer
    return _meaning_of_name(key)


def _meaning_of_name(name: str) -> Meaning | None:
    # A placeholder ends in a word such as `token`, which is not part of the name.
    return None if "[masked:" in name else meaning_of(name)


def _secret_arguments(items: Sequence[Json]) -> dict[int, list[Span]]:
    """Read a list as a command line, and give the spans that fall in each of its items."""
    if not any(isinstance(item, str) and item.startswith("-") for item in items):
        return {}
    arguments = [item if isinstance(item, str) else "" for item in items]
    quotes = [_quote_for(argument) for argument in arguments]
    written = [f"{quote}{each}{quote} " for quote, each in zip(quotes, arguments, strict=True)]
    starts = [0, *accumulate(map(len, written))]
    spans: dict[int, list[Span]] = {}
    line = "".join(written)
    for start, end, kind in by_context(line, cues_in(line)):
        index = bisect_right(starts, start) - 1
        offset = starts[index] + len(quotes[index])
        if offset <= start and end - offset <= len(arguments[index]):
            spans.setdefault(index, []).append((start - offset, end - offset, kind))
    return spans


def _quote_for(argument: str) -> str:
    if argument.startswith("-") or argument.replace("/", "").replace("-", "").isalnum():
        return ""
    return '"' if "'" in argument else "'"
