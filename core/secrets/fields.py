"""Masking for JSON values. The shape and every key stay as they are, and the input is untouched."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Final

from returns.result import Failure, Result, Success

from core.parsing.jsondata import Json
from core.reasons import Refusal
from core.secrets import literals, phrases
from core.secrets.masking import Masked, mask, mask_text, may_hold
from core.secrets.names import Meaning, meaning_of
from core.secrets.spans import PLACEHOLDER_START, Span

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
_LONGEST_SHORT: Final = 4096


def mask_json(value: Json) -> Result[Masked[Json], Refusal]:
    """Mask every string, and each value that a field's name says is secret."""
    strings: list[str] = []
    keys: set[str] = set()
    _collect([value], strings, keys)
    # One look at the short strings together costs far less than a look at each.
    short = [string for string in strings if len(string) <= _LONGEST_SHORT]
    suspect = may_hold("\n".join([*sorted(keys), *short]))
    if suspect and any(mask_text(key).counts for key in keys):
        return Failure(_SECRET_IN_KEY)
    counts: dict[str, int] = {}
    if (
        suspect
        or len(short) < len(strings)
        or not _VALUE_FIELDS.isdisjoint(keys)
        or any(map(meaning_of, keys))
    ):
        value = _masked(value, None, counts)
    return Success(Masked(value, counts))


def _collect(items: Iterable[Json], strings: list[str], keys: set[str]) -> None:
    for item in items:
        if isinstance(item, str):
            strings.append(item)
        elif isinstance(item, dict):
            keys.update(item)
            _collect(item.values(), strings, keys)
        elif isinstance(item, (list, tuple)):
            _collect(item, strings, keys)


def _masked(value: Json, meaning: Meaning | None, counts: dict[str, int]) -> Json:
    if isinstance(value, str):
        return _masked_string(value, meaning, counts)
    if isinstance(value, dict):
        return {
            key: _masked(item, _meaning_in(value, key, meaning), counts)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        arguments = _secret_arguments(value)
        return [
            _masked_string(item, meaning, counts, arguments.get(index, ()))
            if isinstance(item, str)
            else _masked(item, meaning, counts)
            for index, item in enumerate(value)
        ]
    if meaning and isinstance(value, int) and abs(value) >= _SMALLEST_PIN:
        digits = str(value)
        masked = _masked_string(digits, meaning, counts)
        return value if masked == digits else masked
    return value


def _masked_string(
    text: str, meaning: Meaning | None, counts: dict[str, int], known: Sequence[Span] = ()
) -> str:
    return mask(text, counts, [*known, *literals.find_in(text, meaning)] if meaning else known)


def _meaning_in(fields: dict[str, Json], key: str, outer: Meaning | None) -> Meaning | None:
    """A field such as `value` means what its object does, or what a `name` beside it says."""
    if key in _VALUE_FIELDS:
        if outer:
            return outer
        for field in _NAME_FIELDS:
            if isinstance(name := fields.get(field), str):
                # A placeholder ends in a word such as `token`, which is not part of the name.
                return None if PLACEHOLDER_START in name else meaning_of(name)
    return meaning_of(key)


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
    for start, end, kind in phrases.find(phrases.FLAGS.rules_for(line), line):
        index = bisect_right(starts, start) - 1
        offset = starts[index] + len(quotes[index])
        if offset <= start and end - offset <= len(arguments[index]):
            spans.setdefault(index, []).append((start - offset, end - offset, kind))
    return spans


def _quote_for(argument: str) -> str:
    if argument.startswith("-") or argument.replace("/", "").replace("-", "").isalnum():
        return ""
    return '"' if "'" in argument else "'"
