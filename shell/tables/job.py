"""Opens and checks the files of a run over a table, before anything is sent."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final, TypeVar

import msgspec
from msgspec import Struct
from returns.result import Result

from core.plan import plan_question
from core.reasons import PASSED, Refusal, bad_input, require
from core.settings import Settings
from core.tables.layout import format_of
from core.tables.outcomes import added_columns
from core.tables.packing import MOST_PACKED, Entry, Packer
from core.tables.resuming import Identity, failed_before, untried
from shell.pipeline.questions_file import read_questions
from shell.pipeline.sources import Stream
from shell.tables import progress_file
from shell.tables.progress_file import ProgressFile
from shell.tables.reading import Table, TableChangedError, open_table
from shell.tables.writing import NOT_OURS, Output

R = TypeVar("R")
CAPABILITY: Final = "judge"

_BAD_PACK: Final = Refusal("invalid_input", f"--pack must be from 1 to {MOST_PACKED}.")
_KEPT: Final = "The answers so far are kept"


class Wanted(Struct, frozen=True, kw_only=True):
    questions: os.PathLike[str] | Stream
    input: str
    columns: Sequence[str]
    # A preview needs none.
    out: str | None
    prefix: str = ""
    pack: int = 1


class TableJob(Struct, frozen=True):
    table: Table
    packer: Packer
    output: Output
    identity: Identity
    progress: ProgressFile

    def unanswered(self, on_empty: Callable[[], object]) -> Iterator[Entry]:
        table, progress = self.table, self.progress
        yield from untried(table.rows(), progress.saved(), table.selected, on_empty)
        if progress.failed:
            yield from failed_before(table.rows(), progress.saved(), table.selected)


def with_job(
    wanted: Wanted,
    settings: Settings,
    work: Callable[[TableJob], Result[R, Refusal]],
    *,
    is_preview: bool = False,
) -> Result[R, Refusal]:
    """What `work` gives while no other run can use the output. A preview creates no file."""
    out = os.path.realpath(wanted.out) if wanted.out else ""

    def holding_progress(
        table: Table, questions: dict[str, Any], identity: Identity, output: Output
    ) -> Result[R, Refusal]:
        path = out + progress_file.ENDING
        is_new = not (out and os.path.lexists(path))
        if is_new and os.path.lexists(out):
            return bad_input(NOT_OURS.detail)
        with progress_file.opening(None if is_new and is_preview else path) as progress:
            return (
                progress.check_resumable(identity)
                .bind(lambda _: output.check_ours(progress) if out else PASSED)
                .map(lambda _: Packer(questions, wanted.pack))
                .bind(lambda packer: work(TableJob(table, packer, output, identity, progress)))
            )

    try:
        return Result.do(
            done
            for _ in require(1 <= wanted.pack <= MOST_PACKED, _BAD_PACK)
            for kind in format_of(wanted.out or ".csv", "output")
            for questions in read_questions(wanted.questions, settings)
            for table in open_table(wanted.input, wanted.columns, settings)
            for added in added_columns(questions, table.columns, wanted.prefix)
            for identity in _identify(table, questions, settings)
            for done in holding_progress(
                table,
                questions,
                identity,
                Output(path=out, format=kind, questions=len(questions), added=added),
            )
        )
    except TableChangedError:
        return bad_input(f"The input changed while it was read. {_KEPT}: restore it to go on.")
    except OSError as error:
        return bad_input(f"The output cannot be written: {error.strerror}.")
    except (sqlite3.Error, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            return bad_input("Another run is writing this output.")
        name = os.path.basename(out) + progress_file.ENDING
        return bad_input(f"The progress file {name} cannot be used: {error}.")


def _identify(
    table: Table, questions: dict[str, Any], settings: Settings
) -> Result[Identity, Refusal]:
    plan = plan_question(CAPABILITY, {"state": "", "questions": questions}, settings.jev.model)
    return plan.requests.map(
        lambda requests: Identity(table.digest, table.selected, requests[0].rubric.digest)
    )
