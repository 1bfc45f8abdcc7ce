"""One turn of a transcript, as the input of a `turn_end` guard. No text is cut before masking."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, TypeVar

import msgspec
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.guards.evidence import most_useful_first, shorten
from core.hosts.events import ToolRun, Turn
from core.parsing import jsondata
from core.parsing.jsondata import Json, with_valid_unicode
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
    kept = _evidence(turn.results[::-1], masker)
    # If a long result lost a secret here, the other texts must get the same placeholders.
    same = (lambda text: masker.mask(str(with_valid_unicode(text)))) if masker.counts else str
    evidence: list[Json] = [
        {"tool": each.tool, "text": same(each.text), "ok": each.ok, "path": each.path}
        for each in kept
    ]
    return Success({"request": same(request), "reply": same(reply), "evidence": evidence})


def _evidence(results: Sequence[ToolRun], masker: Masker) -> list[ToolRun]:
    """As many as there is room for, in their own order."""
    kept: dict[int, ToolRun] = {}
    room = _EVIDENCE_ROOM
    for index in most_useful_first([each.ok for each in results]):
        result = results[index]
        if len(result.text) > _RESULT_ROOM:
            masked = masker.mask(str(with_valid_unicode(result.text)))
            result = replace(result, text=shorten(masked, _RESULT_ROOM))
        kept[index] = result
        room -= len(result.text) + len(result.path or "") + _RESULT_OVERHEAD
        if room <= 0:
            break
    return [kept[index] for index in sorted(kept)]
