"""The second half of the one path, and the only way to the network.

read source -> plan -> read key -> authorize again -> send -> validate -> still current?
"""

import os
from functools import partial

from msgspec.structs import replace
from returns.result import Failure, Result

from core import freshness
from core.annotation import Annotation, blank
from core.catalog import input_limit
from core.exchange import Exchange
from core.jsondata import is_same
from core.key import ApiKey
from core.plan import Plan, require_one
from core.reasons import Refusal
from core.request import Request
from core.response import Response, read_reply
from shell import planning, sources
from shell.admission import Admission
from shell.deadline import Deadline
from shell.effects import AnswerCache
from shell.observing import Observer, report_sending
from shell.sources import Content

_KEY_IN_BODY = Refusal("sensitive_source", "The input holds the TypeSafe API key.")


class Passage:
    """An admitted call on its way through, which reads its source when it is made."""

    __slots__ = ("_source", "admission", "content", "in_flight", "observer")

    def __init__(
        self, admission: Admission, source: object, observer: Observer | None = None
    ) -> None:
        self.admission = admission
        self.observer = observer
        self._source = source
        self.content = self._fetch()
        if isinstance(source, sources.Deferred):
            # The program that fills a pipe may be slow, and its time is not the call's.
            self.admission = replace(admission, began=admission.call.effects.clock())
        # What may have left, should the call end before it has an annotation.
        self.in_flight: list[Annotation] = []

    def _fetch(self) -> Result[Content, Refusal]:
        read_file = partial(self.admission.call.effects.sources, self.admission.grant)
        return sources.fetch(self._source, read_file, input_limit(self.admission.grant.capability))

    def drift(self) -> Refusal | None:
        """Why an answer would now be stale. A revoked call's source is not read again."""
        if refusal := self.admission.drift():
            return refusal
        first = self.content.unwrap()
        # A plain value can be compared as it stands, which saves copying it a second time.
        if isinstance(self._source, dict) and is_same(self._source, first):
            return None
        again = self._fetch()
        unchanged = not isinstance(again, Failure) and is_same(again.unwrap(), first)
        return None if unchanged else freshness.SOURCE_CHANGED

    def plan(self, project: str | None = None, *, unwatched_input: bool = False) -> Plan:
        grant = self.admission.grant
        assert grant.capability is not None, "a batch is admitted again for each item"
        value = self.content.bind(partial(sources.as_json, limit=input_limit(grant.capability)))
        return planning.plan(
            grant.capability, value, grant.settings, project, unwatched_input=unwatched_input
        )

    def ask(self) -> Annotation:
        """The annotation of a call that makes one request."""
        plan = self.plan()
        (annotation,) = self.send(replace(plan, requests=plan.requests.bind(require_one)))
        return annotation

    def refuse(self, refusal: Refusal) -> Annotation:
        """The annotation of a call that ends here."""
        (annotation,) = self.send(Plan(Failure(refusal)))
        return annotation

    def send(self, plan: Plan, *, use_cache: bool = False) -> list[Annotation]:
        """One annotation for each request, or a single one when the plan was refused."""
        admission = self.admission
        call, grant = admission.call, admission.grant
        # A guard's time starts here, or text that is slow to mask could pass as an outage.
        spent = 0.0 if plan.case else call.effects.clock() - admission.began
        deadline = Deadline(
            admission.seconds - spent, call.effects.clock, call.cancellation, admission.drift
        )
        base = replace(
            blank(grant.settings.jev.model, grant.capability, requested=True),
            input_digest=plan.input_digest,
            masked=plan.masked,
            witness=admission.witness,
        )
        if isinstance(plan.requests, Failure):
            annotations = [base.refused(plan.requests.failure())]
        else:
            annotations = self._send_all(plan, base, deadline, use_cache)
        elapsed_ms = max(0, round((call.effects.clock() - admission.began) * 1000))
        return [replace(annotation, elapsed_ms=elapsed_ms) for annotation in annotations]

    def _send_all(
        self, plan: Plan, base: Annotation, deadline: Deadline, use_cache: bool
    ) -> list[Annotation]:
        requests = plan.requests.unwrap()
        if not requests:
            return []
        unsent = [replace(base, rubric_digest=request.rubric.digest) for request in requests]
        key = self._key_for(plan)
        refusal = key.failure() if isinstance(key, Failure) else self.admission.drift()
        if refusal:
            return [annotation.refused(refusal) for annotation in unsent]

        if self.observer:
            marks = {"call_id": os.urandom(8).hex(), "sent_whole": plan.sends_whole()}
            unsent = [replace(annotation, **marks) for annotation in unsent]
        cache = self.admission.call.effects.cache if use_cache else None
        parts = [
            (request, _from_cache(cache, request, annotation))
            for request, annotation in zip(requests, unsent, strict=True)
        ]
        if self.observer and not all(annotation.cached for _, annotation in parts):
            self.in_flight = [_as_in_flight(*part) for part in parts]
            report_sending(self.observer, self.in_flight)
        send_one = partial(self._send_one, plan, key.unwrap(), deadline, cache)
        if len(parts) == 1:
            sent = [send_one(*parts[0])]
        else:
            from shell.threads import in_parallel

            sent = in_parallel(lambda part: send_one(*part), parts)
        refusal = self.drift()
        return [annotation.refused(refusal) for annotation in sent] if refusal else sent

    def _key_for(self, plan: Plan) -> Result[ApiKey, Refusal]:
        try:
            key = self.admission.call.effects.credentials(self.admission.grant)
        except Exception:
            return Failure(Refusal("invalid_credentials", "Reading it raised an exception."))
        # Every part is searched before any is sent, since a neighbour may hold half of the key.
        if not isinstance(key, Failure) and plan.exposes(key.unwrap()):
            return Failure(_KEY_IN_BODY)
        return key

    def _send_one(
        self,
        plan: Plan,
        key: ApiKey,
        deadline: Deadline,
        cache: AnswerCache | None,
        request: Request,
        annotation: Annotation,
    ) -> Annotation:
        if annotation.cached:
            return annotation
        exchange = self._exchange(key, request, deadline)
        if isinstance(exchange.reply, Failure):
            response = Response(exchange.reply)
        else:
            response = read_reply(exchange.reply.unwrap(), request)
        annotation = replace(
            annotation,
            request_started=exchange.request_started,
            bytes_sent=len(request.body) if exchange.request_started else 0,
            usage=response.usage,
        )
        if isinstance(response.answers, Failure):
            return annotation.refused(response.answers.failure())
        answers = response.answers.unwrap()
        if cache and not self.admission.drift():
            cache.put(request, answers)
        return annotation.completed(answers, plan.read(answers) if plan.read else None)

    def _exchange(self, key: ApiKey, request: Request, deadline: Deadline) -> Exchange:
        if not deadline.remaining():
            return Exchange(False, Failure(Refusal("timeout")))
        effects = self.admission.call.effects
        try:
            return effects.transport(
                self.admission.grant, key, request.body, effects.resolver, deadline
            )
        except Exception:
            # Only a replaced transport raises. It may have sent, and egress is never denied.
            return Exchange(True, Failure(Refusal("transport_error")))


def _from_cache(cache: AnswerCache | None, request: Request, unsent: Annotation) -> Annotation:
    answers = cache.get(request) if cache else None
    return replace(unsent, cached=True).completed(answers, None) if answers else unsent


def _as_in_flight(request: Request, annotation: Annotation) -> Annotation:
    if annotation.cached:
        return annotation
    started = replace(annotation, request_started=True, bytes_sent=len(request.body))
    return started.refused(freshness.SUPERSEDED)
