"""Reads a label as a person typed it or a spreadsheet saved it, and never by guessing."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from returns.result import Failure, Result, Success

from core.parsing.jsondata import Json
from core.parsing.phrases import shortened
from core.protocol.questions import Choice, Noul, Question
from core.qualification.labels import Label
from core.qualification.manifest import LabelClass
from core.secrets import redact

_SYNONYMS = (("no", "n", "false", "f", "0"), ("yes", "y", "true", "t", "1"))
_MOST_LISTED = 12
# A column with empty cells comes back from pandas as 1.0, or from a spreadsheet as 1,00.
_WHOLE = re.compile(r"(\d+)[.,]0{1,2}")


def classes_of(question: Question) -> tuple[LabelClass, ...]:
    if isinstance(question, Noul):
        return LabelClass(True, "yes"), LabelClass(False, "no")
    if isinstance(question, Choice):
        return tuple(LabelClass(option, option) for option in question.criteria)
    return tuple(
        LabelClass(level, words if isinstance(words, str) else f"level {level}")
        for level, words in enumerate(question.criteria)
    )


class LabelReader:
    def __init__(self, classes: Sequence[LabelClass]) -> None:
        self._classes = classes
        # Of levels such as "1 star" and "2 stars", a label of 1 means the first.
        by_position = all(type(it.label) is int and not it.name[:1].isdigit() for it in classes)
        self._positions = {str(at): at for at in range(len(classes))} if by_position else {}
        names = {_fold(each.name) for each in classes}
        self._is_yes_or_no = len(classes) == 2 and all(names & {*words} for words in _SYNONYMS)
        self._exact = _unambiguous([(each.name, each) for each in classes])
        self._loose = {
            **_unambiguous([(word, each) for each in classes for word in self._short_forms(each)]),
            **_unambiguous([(_fold(each.name), each) for each in classes]),
        }

    def _short_forms(self, each: LabelClass) -> Iterator[str]:
        name = _fold(each.name)
        for words in _SYNONYMS:
            if name in words and self._is_yes_or_no:
                yield from words
        if type(each.label) is int:
            yield _fold(each.name.partition(":")[0])
            yield from re.findall(r"^\d+\b", name)
        if self._positions:
            yield str(each.label)

    def read(self, cell: Json) -> Result[Label | None, str]:
        """None for an empty cell. A failure quotes the cell and says what it could be."""
        if not (stripped := _text_of(cell)):
            return Success(None)
        if found := self._exact.get(stripped) or self._loose.get(_fold(stripped)):
            return Success(found.label)
        return Failure(f'is "{shortened(redact(stripped).value)}", and must be {self._accepted()}')

    def position_in(self, cell: Json) -> int | None:
        """The number in a cell that gives a level by its place, and not by its words."""
        return self._positions.get(_fold(_text_of(cell))) if self._positions else None

    def doubt_about(self, positions: Collection[int]) -> str | None:
        """Only a 0 among a column's `positions` shows that they count from 0, and not from 1."""
        if not positions or 0 in positions:
            return None
        lowest = min(positions)
        one, other = (shortened(self._classes[at].name) for at in (lowest - 1, lowest))
        return (
            f'are numbers, and none is 0, so {lowest} could mean "{one}" or "{other}". '
            "Write the levels' words in the table, or begin each level in the question with its "
            f'number, as in "{lowest}: {one}"'
        )

    def _accepted(self) -> str:
        names = [f'"{shortened(each.name)}"' for each in self._classes]
        if len(names) > _MOST_LISTED:
            names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1} other options"]
        if self._positions:
            names.append(f"a level from 0 to {len(self._classes) - 1}")
        return f"{', '.join(names)} or empty"


def _text_of(cell: Json) -> str:
    if cell is None:
        return ""
    return (cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)).strip()


def _fold(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())
    plain = plain.removesuffix(".")
    return whole[1] if (whole := _WHOLE.fullmatch(plain)) else plain


def _unambiguous(forms: Sequence[tuple[str, LabelClass]]) -> dict[str, LabelClass]:
    meanings: dict[str, set[LabelClass]] = {}
    for form, meaning in forms:
        meanings.setdefault(form, set()).add(meaning)
    return {form: found.pop() for form, found in meanings.items() if len(found) == 1}
