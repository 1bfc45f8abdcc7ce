"""Sends a trial's cases, each as a call of its own, and records every outcome as it arrives.

The run ends as soon as the settings, a permission or the case file differ from how it began.
"""

import os
import platform
import time
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import __version__
from core.plan import Plan
from core.qualification.cases import LabelledCase, Split, invalid, parse_cases, select
from core.qualification.origin import origin_of
from core.qualification.record import Attempt, Labeller, RunRecord, RunStart, resume
from core.qualification.trial import Estimate, Pending, Trial, estimate, plan_trial
from core.reasons import Refusal
from core.results.annotation import WireAnnotation
from core.settings import Settings
from shell.effects import REAL
from shell.pipeline import planning, sources
from shell.pipeline.admission import Admission, Check
from shell.pipeline.batch import Batch, Progress
from shell.pipeline.observing import observed
from shell.pipeline.sending import AuthorizedCall
from shell.qualification import bundled, files
from shell.resolver import Address

# OpenSSL reads both in place of its built-in locations.
_TRUST_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


class RunOptions(Struct, frozen=True, kw_only=True):
    capabilities: Sequence[str]
    split: Split
    # The user's own cases, as any source. None means the bundled ones.
    source: object
    out: str
    concurrency: int
    # Told what is about to be sent, before anything is.
    announce: Callable[[Estimate], object] = lambda _: None
    progress: Progress | None = None


class RunResult(Struct, frozen=True):
    record: RunRecord
    estimate: Estimate
    # Why the run ended early, if it did.
    stopped: Refusal | None = None


def bundled_trial(wanted: RunOptions, settings: Settings) -> Result[Trial, Refusal]:
    """Needs no grant: it reads only the package's own files, and sends nothing."""
    cases = bundled.load(wanted.capabilities)
    return cases.bind(lambda found: _trial(found, "model-labelled", wanted, settings))


def _trial(
    cases: Sequence[LabelledCase], labels: Labeller, wanted: RunOptions, settings: Settings
) -> Result[Trial, Refusal]:
    def plan(case: LabelledCase) -> Plan:
        return planning.plan(case.capability, Success(case.input), settings)

    selected = select(cases, wanted.capabilities, wanted.split)
    return selected.bind(lambda each: plan_trial(each, wanted.split, labels, settings.jev, plan))


def run_trial(admission: Admission, wanted: RunOptions) -> Result[RunResult, Refusal]:
    settings = admission.grant.settings
    if wanted.source is None:
        trial, check = bundled_trial(wanted, settings), admission.check_current
    else:
        call = AuthorizedCall(admission, wanted.source)
        cases = call.content.bind(sources.as_json).bind(parse_cases)
        trial = cases.bind(lambda found: _trial(found, "user-supplied", wanted, settings))
        check = call.check_current
    return trial.bind(_Run(admission, check, wanted).resume)


class _Run:
    def __init__(self, admission: Admission, check: Check, wanted: RunOptions) -> None:
        self._admission = admission
        self._wanted = wanted
        self._stopped: Refusal | None = None
        self._addresses: list[str] = []
        self._trust_overrides = tuple(filter(os.environ.get, _TRUST_VARIABLES))
        watched = replace(admission.call.effects, resolver=self._resolve)
        self._batch = Batch(
            replace(admission, call=replace(admission.call, effects=watched)), check
        )

    def resume(self, trial: Trial) -> Result[RunResult, Refusal]:
        try:
            with files.claiming(self._wanted.out) as existing:
                resumed = resume(existing, trial.manifest)
                return resumed.map(lambda found: self._send_the_rest(trial, *found))
        except OSError as error:
            return invalid(f"The record cannot be written: {files.explain(error)}.")

    def _send_the_rest(self, trial: Trial, record: RunRecord, opening: bytes) -> RunResult:
        wanted, start = self._wanted, self._start()
        settled = {key for key, attempt in record.outcomes().items() if attempt.final}
        if pending := trial.without(settled):
            with files.appending(wanted.out, opening) as append:
                append(start)
                wanted.announce(estimate(pending))
                ask = partial(self._ask, append)
                attempts = self._batch.run(ask, pending, wanted.concurrency, wanted.progress)
            record = replace(record, starts=(*record.starts, (start, [*filter(None, attempts)])))
        return RunResult(record, estimate(pending), self._stopped)

    def _resolve(self, host: str, port: int) -> Sequence[Address]:
        """Watches the transport's own lookups, since a separate one could get another answer.

        Connections are pooled by resolver, so none from before this start is used.
        """
        addresses = self._admission.call.effects.resolver(host, port)
        self._addresses.extend(address for address, _ in addresses)
        return addresses

    def _start(self) -> RunStart:
        return RunStart(
            began=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            version=__version__,
            concurrency=self._wanted.concurrency,
            timeout_seconds=self._admission.grant.settings.jev.timeout_seconds,
            environment=f"Python {platform.python_version()} on {platform.system()} "
            f"{platform.machine()}, {os.cpu_count()} CPUs",
            trust_overrides=self._trust_overrides,
        )

    def _ask(self, append: files.Append, pending: Pending) -> Attempt | None:
        match self._batch.check_current():
            case Failure(refusal):
                self._stopped = self._stopped or refusal
        if self._stopped:
            return None
        case, observer = pending.case, self._admission.call.observer
        annotation = observed(observer, self._batch.ask(case.capability, case.input))
        attempt = Attempt(
            capability=case.capability,
            case=case.id,
            origin=origin_of(
                tuple(self._addresses),
                replaced=self._admission.call.effects != REAL,
                proxied=self._admission.grant.settings.jev.proxy is not None,
                own_trust=bool(self._trust_overrides),
            ),
            annotation=msgspec.convert(annotation.to_dict(), WireAnnotation),
        )
        if not attempt.final:
            self._stopped = annotation.refusal
        try:
            append(attempt)
        except OSError:
            # Answers that cannot be kept must not be paid for.
            self._batch.cancel()
            raise
        return attempt
