"""One turn of a transcript, as the input of a `turn_end` guard. No text is cut before masking."""

from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.guards.evidence import most_useful_first, shorten
from core.guards.excerpts import without_secret_lines
from core.hosts.events import ToolRun, Turn
from core.hosts.host import Host
from core.hosts.sources import SavedOutputs, joined, source_fields
from core.parsing.jsondata import Json, with_valid_unicode
from core.reasons import Refusal
from core.secrets import Masker
from core.secrets.sources import is_secret_source

# Both are more than one request holds, so the guard trims further, and tells Jev that it did.
_EVIDENCE_ROOM: Final = 256 * limits.KIB
_RESULT_ROOM: Final = 48 * limits.KIB
_RESULT_OVERHEAD: Final = 128
_LEFT_OUT: Final = "(left out to fit)"
_NO_REQUEST: Final = Refusal(
    "invalid_input", "The turn's request is not in the tail of the host's transcript."
)


def completion_input(turn: Turn, reply: str, host: Host) -> Result[Json, Refusal]:
    if not turn.requests:
        return Failure(_NO_REQUEST)
    request = "\n\n".join(reversed(turn.requests))
    masker = Masker()
    kept = _evidence(_traced(turn.results[::-1], host), masker)
    # If a long result lost a secret here, the other texts must get the same placeholders.
    same = (lambda text: masker.mask(str(with_valid_unicode(text)))) if masker.counts else str
    evidence: list[Json] = [
        {
            "tool": host.tool(each.tool),
            "text": same(each.text),
            "ok": each.ok,
            **({} if each.state == "finished" else {"state": each.state}),
            **source_fields(each.source, each.also_from),
        }
        for each in kept
    ]
    return Success({"request": same(request), "reply": same(reply), "evidence": evidence})


def _traced(results: Sequence[ToolRun], host: Host) -> list[ToolRun]:
    """Output that is read back from a saved file is from the call that first gave it."""
    saved, traced = SavedOutputs(host), []
    for result in results:
        others = joined(result.also_from, saved.read_by(result.tool, result.source))
        saved.note(result.text, (result.source, *others))
        traced.append(replace(result, also_from=others))
    return traced


def _evidence(results: Sequence[ToolRun], masker: Masker) -> list[ToolRun]:
    """In their own order. One whose text has no room still shows what was changed or checked."""
    kept: dict[int, ToolRun] = {}
    text_room = call_room = _EVIDENCE_ROOM
    for index in most_useful_first([each.ok for each in results]):
        result = results[index]
        text = _shortened(result.text, masker) if text_room > 0 else _LEFT_OUT
        kept[index] = replace(result, text=text)
        text_room -= len(text)
        call_room -= _RESULT_OVERHEAD + sum(
            len(each.path or "") + len(each.command or "") + len(each.cwd or "")
            for each in (result.source, *result.also_from)
            if each
        )
        if call_room <= 0:
            break
    return [kept[index] for index in sorted(kept)]


def _shortened(text: str, masker: Masker) -> str:
    if len(text) <= _RESULT_ROOM:
        return text
    # A cut could part a secret source's lines from the name that shows whose they are.
    text = without_secret_lines(str(with_valid_unicode(text)), is_secret_source)
    return shorten(masker.mask(text), _RESULT_ROOM)
