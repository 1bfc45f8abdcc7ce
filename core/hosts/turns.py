"""One turn of a transcript, as the input of `completion_check`. No text is cut before masking."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, TypeVar

import msgspec
from msgspec import Struct
from returns.result import Failure, Result, Success

from core import jsondata, limits
from core.guards.evidence import Evidence, trim
from core.jsondata import Json, with_valid_unicode
from core.reasons import Refusal
from core.secrets import Masker

Row = TypeVar("Row")

# Both are more than one request holds, so the guard trims further, and tells Jev that it did.
_EVIDENCE_ROOM: Final = 256 * limits.KIB
_RESULT_ROOM: Final = 48 * limits.KIB
_RESULT_OVERHEAD: Final = 128
_NO_REQUEST: Final = Refusal(
    "invalid_input", "The turn's request is not in the tail of the host's transcript."
)


class ToolResult(Struct, frozen=True):
    tool: str
    text: str
    ok: bool
    path: str | None = None


class Turn(Struct, frozen=True):
    """Both lists are newest first, as a transcript is read."""

    requests: list[str] = []
    results: list[ToolResult] = []


def rows(lines: Iterable[bytes], shape: type[Row]) -> Iterator[Row]:
    """The lines that are of this shape. A transcript has many other kinds, and may be mid-write."""
    for line in lines:
        row = jsondata.parse(line.decode("utf-8", "replace")).value_or(None)
        try:
            yield msgspec.convert(row, shape)
        except (msgspec.ValidationError, UnicodeError):
            continue


def completion_input(turn: Turn, reply: str) -> Result[Json, Refusal]:
    if not turn.requests:
        return Failure(_NO_REQUEST)
    request = "\n\n".join(reversed(turn.requests))
    masker = Masker()
    kept = _evidence(turn.results, masker)
    # If a long result lost a secret here, the other texts must get the same placeholders.
    same = (lambda text: masker.mask(str(with_valid_unicode(text)))) if masker.counts else str
    evidence: list[Json] = [
        {"tool": each.tool, "text": same(each.text), "ok": each.ok, "path": each.path}
        for each in kept
    ]
    return Success({"request": same(request), "reply": same(reply), "evidence": evidence})


def _evidence(results: Sequence[ToolResult], masker: Masker) -> list[ToolResult]:
    """Oldest first. When room runs out, the last result and then the failures have had theirs."""
    kept: dict[int, ToolResult] = {}
    room = _EVIDENCE_ROOM
    for age in sorted(range(len(results)), key=lambda age: (age > 0, results[age].ok)):
        result = results[age]
        text = result.text if len(result.text) <= _RESULT_ROOM else _shortened(result, masker)
        kept[age] = ToolResult(result.tool, text, result.ok, result.path)
        room -= len(text) + len(result.path or "") + _RESULT_OVERHEAD
        if room <= 0:
            break
    return [kept[age] for age in sorted(kept, reverse=True)]


def _shortened(result: ToolResult, masker: Masker) -> str:
    masked = masker.mask(str(with_valid_unicode(result.text)))
    return trim([Evidence("", result.ok, masked)], _RESULT_ROOM)[0].text
