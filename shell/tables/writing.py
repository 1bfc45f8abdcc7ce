"""Writes a run's output whole, in place of its own earlier output and of no other file."""

import csv
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import file_digest
from typing import Final, TextIO

from msgspec import Struct
from returns.result import Result

from core.parsing.jsondata import Json
from core.reasons import Refusal, require
from core.tables.cells import as_cell
from core.tables.layout import Format
from core.tables.outcomes import Outcome
from core.tables.rows import Row
from shell.storage.files import open_private
from shell.tables.progress_file import ProgressFile
from shell.tables.reading import Table

_DRAFT_ENDING: Final = ".jev-draft"
NOT_OURS: Final = Refusal(
    "invalid_input",
    "The --out file exists, and is not as this command wrote it. It was left as it is. "
    "Name another, or move it away.",
)


class Output(Struct, frozen=True, kw_only=True):
    # With its links followed.
    path: str
    format: Format
    questions: int
    added: Sequence[str]

    def check_ours(self, progress: ProgressFile) -> Result[None, Refusal]:
        """Raises OSError."""
        is_ours = os.path.isfile(self.path) and progress.wrote(_digest_of(self.path))
        return require(is_ours or not os.path.lexists(self.path), NOT_OURS)

    def write(
        self, table: Table, rows: Iterable[tuple[Row, Outcome]], progress: ProgressFile
    ) -> Result[None, Refusal]:
        """A new file is owner-only. Raises OSError, and then leaves the old file as it was."""
        draft = self.path + _DRAFT_ENDING
        # A spreadsheet that saved the input with a BOM needs one to read UTF-8 back.
        encoding = "utf-8-sig" if table.has_bom and self.format == "csv" else "utf-8"
        _remove(draft)
        try:
            # JSONL may hold a lone surrogate, which `backslashreplace` spells as JSON does.
            with open(
                draft,
                "x",
                encoding=encoding,
                errors="backslashreplace",
                newline="",
                opener=open_private,
            ) as file:
                write_rows = self._write_csv if self.format == "csv" else self._write_jsonl
                write_rows(file, table, rows)
                file.flush()
                os.fsync(file.fileno())
            # Noted first, so that the file is known for ours wherever a kill comes.
            progress.note_output(_digest_of(draft))
            return self.check_ours(progress).map(lambda _: self._replace_with(draft))
        finally:
            _remove(draft)

    def _replace_with(self, draft: str) -> None:
        with suppress(FileNotFoundError):
            shutil.copymode(self.path, draft)
        os.replace(draft, self.path)

    def _write_csv(self, file: TextIO, table: Table, rows: Iterable[tuple[Row, Outcome]]) -> None:
        def lines() -> Iterator[Iterable[Json]]:
            yield (*table.columns, *self.added)
            for row, outcome in rows:
                yield (*map(row.cells.get, table.columns), *outcome.cells(self.questions))

        delimiter = "\t" if self.path.lower().endswith(".tsv") else ","
        # Every text is quoted, since a spreadsheet may also split at a semicolon or a tab in one.
        writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(as_cell, cells) for cells in lines())

    def _write_jsonl(self, file: TextIO, _: Table, rows: Iterable[tuple[Row, Outcome]]) -> None:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        for row, outcome in rows:
            added = dict(zip(self.added, outcome.cells(self.questions), strict=True))
            file.write(encode({**row.cells, **added}) + "\n")


def _digest_of(path: str) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
