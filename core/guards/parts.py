"""Masks a text and splits it into overlapping requests, so that all of it is judged or none is."""

from collections.abc import Mapping
from typing import Final

import msgspec
from returns.result import Failure, Result, Success

from core import limits
from core.guards.findings import Prepared, unsendable
from core.guards.paths import PathContext
from core.parsing.jsondata import Json
from core.protocol.questions import Rubric
from core.protocol.request import Prompt, encode_body
from core.reasons import Refusal, recover, require
from core.secrets import Masker

MOST_PARTS: Final = 16
# Characters that neighbours share, so that a sentence on a boundary is whole in one of them.
_OVERLAP = 512
_LEAST_ROOM = 1024
_WIDEST_LABEL = f"{MOST_PARTS} of {MOST_PARTS}"


class PromptBuilder:
    """Makes the prompts for one input. They share a masker, so a secret has one mask in all."""

    def __init__(self, paths: PathContext) -> None:
        self.paths = paths
        self.masker = Masker()

    def for_text(
        self,
        facts: Mapping[str, Json],
        text: str,
        rubric: Rubric,
        max_bytes: int = limits.REQUEST_BYTES,
    ) -> Prepared:
        """Masks `text` and its `facts`, and asks about all of it. A blank one needs no request."""

        def prepare(_: None) -> Prepared:
            if not text.strip():
                return Prepared()
            masked = self.masker.mask(text)
            return self.for_masked(self.mask_facts(facts), "text", masked, rubric, max_bytes)

        return recover(check_size(text, max_bytes=max_bytes).map(prepare), unsendable)

    def for_masked(
        self,
        facts: Mapping[str, Json],
        field: str,
        text: str,
        rubric: Rubric,
        max_bytes: int = limits.REQUEST_BYTES,
    ) -> Prepared:
        prompts = in_parts(facts, field, text, rubric, self.paths.model, max_bytes)
        return Prepared(prompts, self.masker.counts)

    def mask_facts(self, facts: Mapping[str, Json]) -> dict[str, Json]:
        """Masks the short texts that go with a judged one, such as its tool and path."""
        mask = self.masker.mask
        return {name: mask(fact) if isinstance(fact, str) else fact for name, fact in facts.items()}


def encoded_size(value: object) -> int:
    return len(msgspec.json.encode(value))


def in_parts(
    facts: Mapping[str, Json],
    field: str,
    text: str,
    rubric: Rubric,
    model: str,
    max_bytes: int = limits.REQUEST_BYTES,
) -> Result[tuple[Prompt, ...], Refusal]:
    """Prompts whose state is `facts` with a piece of `text` as `field`. Both must be masked."""
    whole: Json = {**facts, field: text}
    if len(text) < max_bytes and len(encode_body(model, whole, rubric)) <= max_bytes:
        return Success((Prompt(whole, rubric),))
    room = max_bytes - len(encode_body(model, {**facts, "part": _WIDEST_LABEL, field: ""}, rubric))
    pieces = _split(text, room) if room >= _LEAST_ROOM else None
    if pieces is None:
        return Failure(_too_long(max_bytes))
    return Success(
        tuple(
            Prompt({**facts, "part": f"{number} of {len(pieces)}", field: piece}, rubric)
            for number, piece in enumerate(pieces, start=1)
        )
    )


def check_size(*texts: str, max_bytes: int = limits.REQUEST_BYTES) -> Result[None, Refusal]:
    """Refuses texts that plainly cannot fit, which then need not wait to be masked."""
    return require(sum(map(len, texts)) <= MOST_PARTS * max_bytes, _too_long(max_bytes))


def _too_long(max_bytes: int) -> Refusal:
    limit = f"{MOST_PARTS} requests of {limits.size_name(max_bytes)}"
    return Refusal("input_too_large", f"The input is over the limit of {limit}.")


def _split(text: str, room: int) -> list[str] | None:
    pieces: list[str] = []
    start = 0
    while len(pieces) < MOST_PARTS:
        piece = head_within(text[start : start + room], room)
        pieces.append(piece)
        if start + len(piece) == len(text):
            return pieces
        start += len(piece) - min(_OVERLAP, len(piece) // 2)
    return None


def head_within(text: str, room: int) -> str:
    """A start of `text` that takes at most `room` bytes inside a JSON string."""
    while text and (size := encoded_size(text) - len('""')) > room:
        text = text[: max(0, len(text) * room // size)]
    return text
