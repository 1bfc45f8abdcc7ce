"""Plans every request that a run over a table would make. With no grant, nothing here can send."""

from collections import Counter
from functools import partial

from returns.result import Failure, Result, Success

from core.parsing.jsondata import snapshot
from core.plan import Plan
from core.reasons import Refusal, is_successful
from core.settings import Settings
from core.tables.pricing import estimate_for
from core.tables.summary import Failures, TablePreview
from shell.pipeline import planning
from shell.pipeline.batch import Progress, tell_progress
from shell.tables.job import CAPABILITY, TableJob, Wanted, with_job


def preview_table(
    wanted: Wanted, settings: Settings, progress: Progress | None
) -> Result[TablePreview, Refusal]:
    work = partial(_preview, settings=settings, progress=progress)
    return with_job(wanted, settings, work, is_preview=True)


def _preview(
    job: TableJob, settings: Settings, progress: Progress | None
) -> Result[TablePreview, Refusal]:
    def plan(value: object) -> Plan:
        return planning.plan(CAPABILITY, snapshot(value), settings)

    def note_empty() -> None:
        counts["empty"] += 1

    counts, masked, failures, first_body = Counter[str](), Counter[str](), Failures(), None
    table, answered = job.table, job.progress.answered
    packs = job.packer.planned(
        job.unanswered(note_empty), plan, lambda it: is_successful(it.requests)
    )
    for pack, planned in packs:
        match planned.requests:
            case Success((request,)):
                counts.update(requests=1, bytes=len(request.body), to_send=len(pack))
                masked.update(planned.masked)
                first_body = first_body or request.body.decode()
            case Failure(refusal):
                counts["refused"] += 1
                failures.add(refusal, pack[0].line)
        seen = answered + counts["empty"] + counts["to_send"] + counts["refused"]
        tell_progress(progress, seen, table.count)
    return Success(
        TablePreview(
            rows=table.count,
            columns=table.selected,
            header_line=table.layout.first_line if table.layout else 1,
            answered=answered,
            empty=counts["empty"],
            to_send=counts["to_send"],
            failures=failures,
            estimate=estimate_for(counts["requests"], counts["bytes"]),
            masked=masked,
            first_body=first_body,
        )
    )
