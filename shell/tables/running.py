"""Asks about a table's unanswered rows, saves each outcome as it arrives, and writes the output."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TypeAlias

from returns.result import Result

from core.history.stats import dollars_for
from core.reasons import Refusal, is_successful
from core.results.annotation import Annotation
from core.tables.outcomes import Outcome, outcomes_of
from core.tables.pacing import Limits
from core.tables.packing import Pack
from core.tables.pricing import about_dollars
from core.tables.resuming import with_outcomes
from core.tables.rows import Row
from core.tables.summary import Counts, Failures, TableRun
from shell.pipeline.admission import Admission
from shell.pipeline.batch import Batch, Prepared, tell_progress, waiting_note
from shell.pipeline.interrupts import stopping_on_ctrl_c
from shell.pipeline.observing import observed
from shell.tables.job import CAPABILITY, TableJob, Wanted, with_job

Show: TypeAlias = Callable[[int, int, str], object]
"""Called with the rows that are done with, all the rows, and a few words on how the run stands."""


def run_table(
    admission: Admission, wanted: Wanted, limits: Limits, show: Show | None
) -> Result[TableRun, Refusal]:
    settings = admission.grant.settings
    return with_job(wanted, settings, lambda job: _Run(admission, job, limits, show).finish())


class _Run:
    def __init__(
        self, admission: Admission, job: TableJob, limits: Limits, show: Show | None
    ) -> None:
        def check() -> Result[None, Refusal]:
            return admission.check_current().bind(lambda _: job.table.check_unchanged())

        self._job, self._show, self._observer = job, show, admission.call.observer
        self._batch = Batch(admission, check, limits, self._tell_waiting)
        self._done, self._failed = job.progress.answered, 0
        self._failures, self._masked = Failures(), Counter[str]()

    def finish(self) -> Result[TableRun, Refusal]:
        job, batch, counts = self._job, self._batch, Counts()
        job.progress.begin(job.identity)
        self._tell()
        entries = job.unanswered(self._note_empty)
        packs = job.packer.planned(entries, self._prepare, _is_sendable)
        with (
            stopping_on_ctrl_c(batch),
            closing(batch.send(packs, report=self._save)) as ended,
        ):
            for _ in ended:
                self._tell()
        pacer = batch.sender.pacer
        return job.output.write(job.table, self._counted(counts), job.progress).map(
            lambda _: TableRun(
                counts=counts,
                failures=self._failures,
                requests=pacer.requests,
                cost_usd=dollars_for(pacer.tokens),
                masked=self._masked,
                stopped=batch.stopped,
            )
        )

    def _prepare(self, value: object) -> Prepared:
        return self._batch.prepare(CAPABILITY, value)

    def _save(self, pack: Pack, annotation: Annotation) -> None:
        outcomes = outcomes_of(annotation, self._job.packer.ids_in(pack))
        try:
            self._job.progress.save(zip((entry.number for entry in pack), outcomes, strict=True))
        finally:
            observed(self._observer, annotation)
        self._done += len(pack)
        if annotation.request_started:
            self._masked.update(annotation.masked)
        if not annotation.used:
            self._failed += len(pack)
            self._failures.add(annotation.refusal, pack[0].line, len(pack))

    def _counted(self, counts: Counts) -> Iterator[tuple[Row, Outcome]]:
        table = self._job.table
        for row, outcome in with_outcomes(table.rows(), self._job.progress.saved(), table.selected):
            counts.add(outcome)
            if counts.rows % 10_000 == 0:
                self._tell(f"writing row {counts.rows:,}")
            yield row, outcome

    def _note_empty(self) -> None:
        self._done += 1

    def _tell_waiting(self, seconds: float) -> None:
        self._tell(waiting_note(seconds))

    def _tell(self, doing: str = "") -> None:
        if self._show is None:
            return
        cost = about_dollars(dollars_for(self._batch.sender.pacer.tokens))
        failed = f"{self._failed:,} failed" if self._failed else ""
        doing = doing or ("stopping" if self._batch.stopped else "")
        note = ", ".join(filter(None, (cost, failed, doing)))
        tell_progress(self._show, self._done, self._job.table.count, note)


def _is_sendable(prepared: Prepared) -> bool:
    # A pack that the gate refused would fare no better in halves.
    return prepared.map(lambda each: is_successful(each.plan.requests)).value_or(True)
