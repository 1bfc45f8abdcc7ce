"""Sends a plan's cases as a batch, and records each outcome as it arrives."""

import os
import platform
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result

from core import __version__
from core.qualification.answered_by import who_answered
from core.qualification.planning import PlannedCase, RunPlan, estimate
from core.qualification.record import Attempt, RunRecord, RunStart, resume
from core.reasons import Refusal, bad_input
from core.results.annotation import Annotation, WireAnnotation
from core.tables.pacing import Limits
from core.tables.pricing import Estimate
from shell.effects import REAL
from shell.pipeline.admission import Admission, Check
from shell.pipeline.batch import Batch, tell_progress, waiting_note
from shell.pipeline.interrupts import stopping_on_ctrl_c
from shell.qualification import files
from shell.resolver import Address
from shell.tables.reading import TableChangedError

# OpenSSL reads both in place of its built-in locations.
_TRUST_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


class RunOptions(Struct, frozen=True):
    out: str
    limits: Limits
    # Told what is about to be sent, before anything is.
    announce: Callable[[Estimate], object]
    # Told the number finished, the number to ask, and a note.
    progress: Callable[[int, int, str], object] | None


class RunResult(Struct, frozen=True):
    record: RunRecord
    estimate: Estimate
    # Why the run ended early, if it did.
    stopped: Refusal | None


def run_plan(
    plan: RunPlan, admission: Admission, check: Check, options: RunOptions
) -> Result[RunResult, Refusal]:
    """Begins the record, or goes on with it. The run ends as soon as `check` fails."""
    try:
        with files.locked(options.out) as lines:
            return resume(lines, plan.manifest).map(
                lambda found: _Run(plan, admission, check, options).send_the_rest(*found)
            )
    except OSError as error:
        return bad_input(f"The record cannot be written: {files.explain(error)}.")


class _Run:
    def __init__(
        self, plan: RunPlan, admission: Admission, check: Check, options: RunOptions
    ) -> None:
        self._plan = plan
        self._options = options
        self._effects = admission.call.effects
        self._jev = admission.grant.settings.jev
        self._addresses: set[str] = set()
        self._trust_overrides = tuple(filter(os.environ.get, _TRUST_VARIABLES))
        watched = replace(admission.call, effects=replace(self._effects, resolver=self._resolve))
        self._batch = Batch(replace(admission, call=watched), check, options.limits, self._waiting)
        self._finished = self._total = 0

    def send_the_rest(self, record: RunRecord, opening: bytes) -> RunResult:
        expected = estimate(self._unsettled(record))
        self._total = expected.requests
        if expected.requests:
            with files.appending(self._options.out, opening) as append:
                self._options.announce(expected)
                with stopping_on_ctrl_c(self._batch), closing(self._lines(record)) as lines:
                    for line in lines:
                        append(line)
                        record.add(line)
        is_cut_short = record.answered + record.failed < self._plan.manifest.cases
        changed = self._batch.check_current().swap().value_or(None) if is_cut_short else None
        return RunResult(record, expected, self._batch.stopped or changed)

    def _unsettled(self, record: RunRecord) -> Iterator[PlannedCase]:
        # The batch's check reports a table that has changed.
        with suppress(TableChangedError):
            for case in self._plan.cases():
                if not record.is_settled(case.capability, case.id):
                    yield case

    def _lines(self, record: RunRecord) -> Generator[RunStart | Attempt, None, None]:
        yield self._start()
        batch = self._batch
        cases = ((c, batch.prepare(c.capability, c.input)) for c in self._unsettled(record))
        self._show()
        with closing(batch.send(cases)) as ended:
            for case, annotation in ended:
                yield self._attempt(case, annotation)
                self._finished += 1
                self._show()

    def _waiting(self, seconds: float) -> None:
        self._show(waiting_note(seconds))

    def _show(self, note: str = "") -> None:
        tell_progress(self._options.progress, self._finished, self._total, note)

    def _resolve(self, host: str, port: int) -> Sequence[Address]:
        """Watches the transport's own lookups, since a separate one could get another answer.

        Connections are pooled by resolver, so none from before this start is used.
        """
        addresses = self._effects.resolver(host, port)
        self._addresses.update(address for address, _ in addresses)
        return addresses

    def _start(self) -> RunStart:
        return RunStart(
            began=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            version=__version__,
            concurrency=self._options.limits.concurrency,
            timeout_seconds=self._jev.timeout_seconds,
            environment=f"Python {platform.python_version()} on {platform.system()} "
            f"{platform.machine()}, {os.cpu_count()} CPUs",
            trust_overrides=self._trust_overrides,
        )

    def _attempt(self, case: PlannedCase, annotation: Annotation) -> Attempt:
        # The digest is of the input before masking, so it would confirm a guess at a secret.
        kept = annotation if annotation.sent_whole else replace(annotation, input_digest=None)
        return Attempt(
            capability=case.capability,
            case=case.id,
            expected=case.expected,
            answered_by=who_answered(
                self._addresses.copy(),
                replaced=self._effects != REAL,
                proxied=self._jev.proxy is not None,
                own_trust=bool(self._trust_overrides),
            ),
            annotation=msgspec.convert(kept.to_dict(), WireAnnotation),
        )
