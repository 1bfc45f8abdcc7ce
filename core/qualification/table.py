"""A labelled table: the columns that are sent, and a column of labels for each question."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.parsing.jsondata import Json
from core.protocol.request import canonical
from core.qualification.labels import Label
from core.qualification.manifest import LabelClass, LabelledQuestion
from core.qualification.typed_labels import LabelReader
from core.reasons import PASSED, Refusal, bad_input, collect, require
from core.tables.layout import match_columns
from core.tables.rows import Row

_MOST_MISTAKES: Final = 5


class LabelledRow(Struct, frozen=True):
    number: int
    line: int
    state: dict[str, Json]
    expected: dict[str, Label]

    def __repr__(self) -> str:
        return f"LabelledRow({self.number})"


def row_name(number: int | str, line: int) -> str:
    return f"Row {number} (line {line})"


class LabelledTable:
    """`columns` and `label_columns` are as the file spells them."""

    def __init__(
        self,
        columns: Sequence[str],
        label_columns: Mapping[str, str],
        classes: Mapping[str, Sequence[LabelClass]],
    ) -> None:
        self.columns = tuple(columns)
        self._label_columns = label_columns
        self._classes = classes
        self._readers = {name: LabelReader(each) for name, each in classes.items()}

    def labelled(
        self, rows: Iterable[Row], mistake: Callable[[Row, str], object] = lambda *_: None
    ) -> Iterator[LabelledRow]:
        """The rows that have a label and something to send. No other could be scored."""
        for row in rows:
            expected: dict[str, Label] = {}
            for name, column in self._label_columns.items():
                match self._readers[name].read(row.cells.get(column)):
                    case Success(label) if label is not None:
                        expected[name] = label
                    case Failure(why):
                        mistake(row, f"the label for `{name}` {why}")
            if expected and not row.is_empty_in(self.columns):
                yield LabelledRow(row.number, row.line, row.select(self.columns), expected)

    def survey(
        self, rows: Iterable[Row], visit: Callable[[LabelledRow], Result[object, Refusal]]
    ) -> Result[dict[str, LabelledQuestion], Refusal]:
        """Counts and digests each question's labels. A failure of `visit` ends it."""
        mistakes: dict[str, str] = {}
        counts: dict[str, Counter[Label]] = {name: Counter() for name in self._classes}
        digests = {name: sha256() for name in self._classes}
        positions: dict[str, set[int]] = {name: set() for name in self._classes}

        def noting_positions(row: Row) -> Row:
            for name, column in self._label_columns.items():
                if (at := self._readers[name].position_in(row.cells.get(column))) is not None:
                    positions[name].add(at)
            return row

        def note(row: Row, why: str) -> None:
            if len(mistakes) < _MOST_MISTAKES:
                mistakes.setdefault(why, f"{row_name(row.number, row.line)}: {why}.")

        for row in self.labelled(map(noting_positions, rows), note):
            match PASSED if mistakes else visit(row):
                case Failure(refusal):
                    return Failure(refusal)
            state = canonical(row.state).value_or(b"")
            for name, label in row.expected.items():
                counts[name][label] += 1
                digests[name].update(msgspec.json.encode((row.number, label)) + state)
        if mistakes:
            return bad_input(" ".join(mistakes.values()))
        for name, reader in self._readers.items():
            if doubt := reader.doubt_about(positions[name]):
                return bad_input(f"The labels for `{name}` {doubt}.")
        if bare := [name for name, counted in counts.items() if not counted]:
            return bad_input(f"No row has both something to send and a label for `{bare[0]}`.")
        return Success(
            {
                name: LabelledQuestion(
                    cases_digest=digests[name].hexdigest(),
                    classes=tuple(replace(each, rows=counts[name][each.label]) for each in classes),
                )
                for name, classes in self._classes.items()
            }
        )


def labelled_table(
    header: Sequence[str], columns: Sequence[str], classes: Mapping[str, Sequence[LabelClass]]
) -> Result[LabelledTable, Refusal]:
    def label_column(question: str, sent: Sequence[str]) -> Result[str, Refusal]:
        leak = f"`{question}` holds labels, which must not be sent. Take it out of --columns."
        return Result.do(
            column
            for (column,) in match_columns([question], header)
            for _ in require(column not in sent, Refusal("invalid_input", leak))
        )

    return Result.do(
        LabelledTable(sent, dict(zip(classes, found, strict=True)), classes)
        for sent in match_columns(columns, header)
        for found in collect(label_column(question, sent) for question in classes)
    )
