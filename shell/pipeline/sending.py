"""The second half of the one path, and the only way to the network.

read source -> plan -> read key -> authorize again -> record -> send -> validate -> still current?
"""

import os
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from returns.result import Failure, Result

from core.catalog import input_limit
from core.gate.freshness import SOURCE_CHANGED
from core.gate.key import ApiKey
from core.guards import Situation
from core.parsing.jsondata import is_same
from core.plan import Plan, require_one
from core.protocol.exchange import Exchange
from core.protocol.request import Request
from core.reasons import PASSED, Refusal, is_successful, recover, require
from core.results.annotation import Annotation
from shell.deadline import Deadline
from shell.effects import REAL, AnswerCache
from shell.pipeline import planning, sources
from shell.pipeline.admission import Admission
from shell.pipeline.observing import recording
from shell.pipeline.sources import Content

Part = tuple[Request, Annotation]


class AuthorizedCall:
    """An admitted call on its way through, which reads its source when it is made."""

    def __init__(self, admission: Admission, source: object) -> None:
        self.admission = admission
        self._effects = admission.call.effects
        self._source = source
        self._limit = input_limit(admission.grant.capability)
        self.content = self._fetch()
        if isinstance(source, sources.Deferred):
            # The program that fills a pipe may be slow, and its time is not the call's.
            self.admission = replace(admission, began=self._effects.clock())

    def ask(self) -> Annotation:
        """The annotation of a call that makes one request."""
        plan = self.plan()
        (annotation,) = self.send(replace(plan, requests=plan.requests.bind(require_one)))
        return annotation

    def plan(self, situation: Situation | None = None) -> Plan:
        grant = self.admission.grant
        assert grant.capability is not None, "a batch is admitted again for each item"
        value = self.content.bind(partial(sources.as_json, limit=self._limit))
        return planning.plan(
            grant.capability, value, grant.settings, situation, self.admission.call.questions
        )

    def send(self, plan: Plan, cache: AnswerCache | None = None) -> list[Annotation]:
        """One annotation for each request, or a single one when the plan was refused."""
        admission, call = self.admission, self.admission.call
        # A guard's time starts here, or text that is slow to mask could pass as an outage.
        seconds = admission.seconds - (0.0 if plan.prepared else admission.elapsed)
        deadline = Deadline(seconds, call.effects.clock, call.cancellation, admission.check_current)
        if not (unsent := plan.unsent(admission.blank())):
            return []
        is_ours = self._effects.transport is REAL.transport
        sent: Result[list[Annotation], Refusal] = Result.do(
            self._send_parts(plan, [*zip(requests, unsent, strict=True)], key, deadline, cache)
            for requests in plan.requests
            for key in self._read_key()
            for _ in plan.check_free_of(key)
            # Our own transport checks before it connects and before it writes. Another may not.
            for _ in (PASSED if is_ours else admission.check_current())
        )
        ended = recover(sent, lambda refusal: [each.refused(refusal) for each in unsent])
        return [admission.timed(annotation) for annotation in ended]

    def check_current(self) -> Result[None, Refusal]:
        """Whether an answer would still stand. A revoked call's source is not read again."""
        return self.admission.check_current().bind(lambda _: self.content.bind(self._check_source))

    def _fetch(self) -> Result[Content, Refusal]:
        read_file = partial(self._effects.sources, self.admission.grant)
        return sources.fetch(self._source, read_file, self._limit)

    def _check_source(self, first: Content) -> Result[None, Refusal]:
        # A plain value can be compared as it stands, which saves copying it a second time.
        if isinstance(self._source, dict) and is_same(self._source, first):
            return PASSED
        unchanged = self._fetch().map(partial(is_same, first)).value_or(False)
        return require(unchanged, SOURCE_CHANGED)

    def _read_key(self) -> Result[ApiKey, Refusal]:
        try:
            return self._effects.credentials(self.admission.grant)
        except Exception:
            return Failure(Refusal("invalid_credentials", "Reading it raised an exception."))

    def _send_parts(
        self,
        plan: Plan,
        parts: Sequence[Part],
        key: ApiKey,
        deadline: Deadline,
        cache: AnswerCache | None,
    ) -> list[Annotation]:
        def send(part: Part) -> Annotation:
            request, unsent = part
            if unsent.cached:
                return unsent
            annotation = plan.annotate(unsent, request, self._exchange(key, request, deadline))
            if cache and annotation.used and is_successful(self.admission.check_current()):
                cache.put(request, annotation.answers)
            return annotation

        if observer := self.admission.call.observer:
            marks = {"call_id": os.urandom(8).hex(), "sent_whole": plan.sends_whole()}
            parts = [(request, replace(unsent, **marks)) for request, unsent in parts]
        if cache:
            parts = [(request, _from_cache(cache, request, unsent)) for request, unsent in parts]
        with recording(observer, parts):
            if len(parts) == 1:
                sent = [send(parts[0])]
            else:
                from shell.threads import in_parallel

                sent = in_parallel(send, parts)
        current = self.check_current()
        return [annotation.provided(current) for annotation in sent]

    def _exchange(self, key: ApiKey, request: Request, deadline: Deadline) -> Exchange:
        if not deadline.remaining():
            return Exchange(False, Failure(Refusal("timeout")))
        grant, effects = self.admission.grant, self._effects
        try:
            return effects.transport(grant, key, request.body, effects.resolver, deadline)
        except Exception:
            # Only a replaced transport raises. It may have sent, and egress is never denied.
            return Exchange(True, Failure(Refusal("transport_error")))


def _from_cache(cache: AnswerCache, request: Request, unsent: Annotation) -> Annotation:
    answers = cache.get(request)
    return replace(unsent, cached=True).completed(answers, None) if answers else unsent
