"""Trims a turn's masked evidence to a size, keeping failures and the latest."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from core.guards.parts import encoded_size, head_within

_CUT = " [...] "
# Less of a result than this tells Jev nothing.
_LEAST_USEFUL = 200


class Evidence(Struct, frozen=True):
    tool: str
    ok: bool
    text: str


def trim(evidence: Sequence[Evidence], room: int) -> list[Evidence]:
    """As much of `evidence` as takes `room` bytes of JSON, in its own order."""
    if encoded_size(evidence) <= room:
        return list(evidence)
    # No one result may crowd the others out.
    room -= len("[]")
    share = room // min(len(evidence), 4)
    kept: dict[int, Evidence] = {}
    for index in most_useful_first([each.ok for each in evidence]):
        item = evidence[index]
        overhead = encoded_size(replace(item, text="")) + len(",")
        available = min(share, room) - overhead
        if available < min(_LEAST_USEFUL, encoded_size(item.text)):
            continue
        kept[index] = replace(item, text=shorten(item.text, available))
        room -= encoded_size(kept[index]) + len(",")
    return [kept[index] for index in sorted(kept)]


def most_useful_first(succeeded: Sequence[bool]) -> list[int]:
    """The indexes of results: the last, then the failures, and the later of any two."""
    last = len(succeeded) - 1
    return sorted(range(len(succeeded)), key=lambda i: (i != last, succeeded[i], -i))


def shorten(text: str, room: int) -> str:
    """Keep both ends: a command says what it runs first and how it went last."""
    if len(text) <= room and encoded_size(text) <= room:
        return text
    half = (room - len(_CUT)) // 2
    head = head_within(text[:half], half)
    reversed_tail = head_within(text[-half:][::-1], half)
    return _without_last_word(head) + _CUT + _without_last_word(reversed_tail)[::-1]


def _without_last_word(text: str) -> str:
    # A word cut in two could be the API key, which is only recognised whole.
    return re.sub(r"\A[!-~]+", "", text[::-1])[::-1]
