"""Rows as inputs of `judge`: each alone, or several under named keys in one request."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Final, TypeVar

from msgspec import Struct

from core import limits
from core.parsing.jsondata import Json

P = TypeVar("P")

MOST_PACKED: Final = limits.QUESTIONS
_ABOUT: Final = "Consider only `{key}`, and ignore the other rows."
# For a row's key in the state, and for what names the row in each question.
_ROW_BYTES: Final = 12
_QUESTION_BYTES: Final = 80


class Entry(Struct, frozen=True):
    """A row to ask about. One that is `alone` shares its request with no other."""

    number: int
    line: int
    state: dict[str, Json]
    alone: bool = False

    def __repr__(self) -> str:
        return f"Entry({self.number})"


Pack = tuple[Entry, ...]


class Packer:
    """`questions` are those of `judge`, already checked."""

    def __init__(self, questions: Mapping[str, Any], most: int = 1) -> None:
        self._questions = questions
        self._most = max(1, min(most, limits.QUESTIONS // len(questions)))
        self._overhead = _ROW_BYTES + _size_of(questions) + _QUESTION_BYTES * len(questions)

    def planned(
        self,
        entries: Iterable[Entry],
        plan: Callable[[dict[str, Any]], P],
        is_sendable: Callable[[P], bool],
    ) -> Iterator[tuple[Pack, P]]:
        """Each pack with its plan. One that cannot be sent is halved, so no row fails another."""

        def fitted(pack: Pack) -> Iterator[tuple[Pack, P]]:
            planned = plan(self._input_for(pack))
            if len(pack) == 1 or is_sendable(planned):
                yield pack, planned
            else:
                yield from fitted(pack[: len(pack) // 2])
                yield from fitted(pack[len(pack) // 2 :])

        for pack in self._packs(entries):
            yield from fitted(pack)

    def ids_in(self, pack: Pack) -> list[Sequence[str]]:
        """For each row, the ids of its answers, in the order of the questions."""
        if len(pack) == 1:
            return [tuple(self._questions)]
        return [[f"{key}.{name}" for name in self._questions] for key in _keys(pack)]

    def _packs(self, entries: Iterable[Entry]) -> Iterator[Pack]:
        pack: list[Entry] = []
        filled = 0
        for entry in entries:
            if entry.alone or self._most == 1:
                yield (entry,)
                continue
            size = _size_of(entry.state) + self._overhead
            if pack and (len(pack) == self._most or filled + size > limits.REQUEST_BYTES):
                yield tuple(pack)
                pack, filled = [], 0
            pack.append(entry)
            filled += size
        if pack:
            yield tuple(pack)

    def _input_for(self, pack: Pack) -> dict[str, Any]:
        if len(pack) == 1:
            return {"state": pack[0].state, "questions": self._questions}
        keys = _keys(pack)
        return {
            "state": {key: entry.state for key, entry in zip(keys, pack, strict=True)},
            "questions": {
                f"{key}.{name}": _about(key, question)
                for key in keys
                for name, question in self._questions.items()
            },
        }


def _keys(pack: Pack) -> list[str]:
    # By position, so that packs of one size have the same questions, which are masked once.
    return [f"row_{position}" for position in range(1, len(pack) + 1)]


def _about(key: str, question: Mapping[str, Any]) -> dict[str, Any]:
    """The model never sees an id, so the instructions have to name the row."""
    about = _ABOUT.format(key=key)
    match question.get("instructions"):
        case None:
            return {**question, "instructions": about}
        case str(text):
            return {**question, "instructions": f"{about} {text}"}
        case structured:
            return {**question, "instructions": [about, structured]}


def _size_of(value: object) -> int:
    """Close to its size as JSON. The plan has the last word, since masking changes it."""
    return len(repr(value).encode())
