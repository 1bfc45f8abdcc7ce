"""Masking changes nothing but the secrets, and a second pass changes nothing.

A certain secret has a vendor's format, or looks generated and has a secret's name or place. Any
other find is a possible one. Requests lose both, and what the user reads loses only the first.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Final, Generic, TypeVar

from msgspec import Struct

from core.secrets import finding, generated, key_blocks
from core.secrets.spans import BLANK, GENERATED, Span, compiled

T = TypeVar("T")

# A placeholder changes the text around it, which can uncover another secret. Real text settles
# in two passes. The limit keeps time linear on text that was built not to.
_PASSES: Final = 6
# The most that may stay visible beside a value whose place is known.
_OVERSHOOT: Final = 7
# Most keys and ids, which are not worth a search.
_TOO_PLAIN: Final = r"[\w-]{0,11}+|[a-z_]{1,15}+"
_PLACEHOLDER: Final = r"\[masked:[a-z_]{1,24}+\d{0,7}+\]"


class Masked(Struct, Generic[T], frozen=True):
    """A value without its secrets, and how many spans of each kind were masked."""

    value: T
    counts: dict[str, int]


class Masker(Struct):
    """Masks the texts of one request, so that equal values, and only they, read the same in all."""

    certain_only: bool = False
    counts: dict[str, int] = {}
    # Whether any of the secrets was certain.
    found_certain: bool = False
    # The hashes that proved to be secrets, which are then masked where they stand bare too.
    hashes: set[str] = set()
    _placeholders: dict[str, tuple[str, str]] = {}
    _taken: set[str] = set()
    _numbers: dict[str, int] = {}

    def __repr__(self) -> str:
        return f"Masker({self.counts})"

    def copy(self) -> "Masker":
        return Masker(*(copy(getattr(self, name)) for name in self.__struct_fields__))

    def reserve(self, text: str) -> str:
        """Keep the placeholders already in `text` from new values. Gives it with them blanked."""
        if "[masked:" not in text:
            return text
        self._taken.update(compiled(_PLACEHOLDER).findall(text))
        return compiled(_PLACEHOLDER).sub(lambda found: BLANK * len(found[0]), text)

    def mask(self, text: str, known: Sequence[Span] = (), named: Sequence[Span] = ()) -> str:
        """Mask what is found in `text`, and the spans that its surroundings gave away."""
        if not (known or named) and compiled(_TOO_PLAIN).fullmatch(text):
            return text
        for _ in range(_PASSES):
            blanked = self.reserve(text)
            formats, others = finding.find(blanked)
            if self.hashes:
                hashes = compiled(generated.HASH).finditer(blanked)
                others += [(*each.span(), "secret") for each in hashes if each[0] in self.hashes]
            if not (formats or others or known or named):
                break
            spans = self._chosen(blanked, [*known, *formats], [*named, *others])
            if not spans:
                break
            text, known, named = self._replace(text, spans), (), ()
        return text

    def _chosen(self, text: str, formats: list[Span], others: list[Span]) -> list[Span]:
        others = list(dict.fromkeys(others))
        certain = [span for span in others if finding.is_certain(text[span[0] : span[1]], span[2])]
        self.found_certain |= bool(formats or certain)
        for start, end, _ in certain:
            if compiled(generated.HASH).fullmatch(text[start:end]):
                self.hashes.add(text[start:end])
        return list(_merged(text, formats, certain if self.certain_only else others))

    def _replace(self, text: str, spans: list[Span]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, kind in spans:
            placeholder, kind = self._placeholder(text[start:end], kind)
            pieces += text[position:start], placeholder
            self.counts[kind] = self.counts.get(kind, 0) + 1
            position = end
        return "".join(pieces) + text[position:]

    def _placeholder(self, value: str, kind: str) -> tuple[str, str]:
        while value not in self._placeholders:
            number = self._numbers[kind] = self._numbers.get(kind, 0) + 1
            placeholder = f"[masked:{kind}]" if number == 1 else f"[masked:{kind}_{number}]"
            if placeholder not in self._taken:
                self._placeholders[value] = placeholder, kind
        return self._placeholders[value]


def _merged(text: str, formats: list[Span], others: list[Span]) -> Iterator[Span]:
    """Join spans that overlap, under the kind that says most, and leave placeholders out."""
    ranked = [(*span, 2) for span in formats] + [(*s, int(s[2] != GENERATED)) for s in others]
    groups: list[list[tuple[int, int, str, int]]] = []
    reach = 0
    for span in sorted(ranked):
        if not groups or span[0] >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span[1])
    for group in groups:
        *_, kind, rank = max(group, key=lambda span: span[3])
        start, end = group[0][0], max(span[1] for span in group)
        # A format or a name knows where its value is, and the look of one can overshoot. The next
        # pass judges what is left by itself.
        if placed := [span for span in group if span[3]]:
            last = max(span[1] for span in placed)
            start, end = placed[0][0], last if end - last <= _OVERSHOOT or rank == 2 else end
        for piece in compiled(f"[^{BLANK}]+").finditer(text, start, end):
            yield *piece.span(), kind


def mask_text(text: str) -> Masked[str]:
    """For a request of one text."""
    masker = Masker()
    return Masked(masker.mask(text), masker.counts)


def redact(text: str) -> Masked[str]:
    """For the user's eyes, where a needless mask does harm: only certain secrets go."""
    masker = Masker(certain_only=True)
    return Masked(masker.mask(text), masker.counts)


def holds_secret(text: str) -> bool:
    """Whether it holds a certain one."""
    return bool(redact(text).counts)


def mask_batch(text: str, *, in_key_block: bool) -> tuple[Masked[str], bool]:
    """Redact whole lines of a stream. Pass the flag that is returned to the next call."""
    masker = Masker(certain_only=True)
    spans, still_open = key_blocks.scan(masker.reserve(text), is_open=in_key_block)
    return Masked(masker.mask(text, spans), masker.counts), still_open
