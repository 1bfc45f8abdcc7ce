"""Validates, masks and encodes one input. A plan is everything that a call could send."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.capabilities import Capability
from core.catalog import ANVIL_CAPABILITIES
from core.gate.key import ApiKey
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.shapes import conform
from core.protocol.answers import Answers, Reading
from core.protocol.exchange import Exchange
from core.protocol.request import Request, canonical, digest, digest_input, encode_request
from core.protocol.response import Response, read_reply
from core.reasons import Refusal, bad_input, collect, recover, require
from core.results.annotation import Annotation
from core.secrets import Masker, mask_fields
from core.settings import JevSettings

if TYPE_CHECKING:
    from core.guards.findings import Prepared
    from core.guards.paths import PathContext

# Masking can shrink an input, but this much is refused without the wait.
_MOST_WORTH_MASKING = 2 * limits.REQUEST_BYTES
_OVER_ONE_REQUEST = Refusal(
    "input_too_large",
    f"The input is over the request limit of {limits.size_name(limits.REQUEST_BYTES)}.",
)
_HOLDS_THE_KEY = Refusal("sensitive_source", "The input holds the TypeSafe API key.")
_TAKES_NO_QUESTIONS = Refusal(
    "invalid_input",
    f"`questions` is taken only for {', '.join(ANVIL_CAPABILITIES)}.",
    "Leave it out. `judge` has its questions in its input.",
)
# No command takes an embedder's questions.
_PREVIEW_IN_PYTHON = "Correct the input or the questions, and check them with `shell.preview`."


class Plan(Struct, frozen=True):
    """A question makes one request. A guard makes one for each part, or none."""

    requests: Result[tuple[Request, ...], Refusal]
    input_digest: str | None = None
    masked: Mapping[str, int] = {}
    read: Callable[[Answers], Reading] | None = None
    prepared: "Prepared | None" = None
    value: Json = None

    def unsent(self, blank: Annotation) -> list[Annotation]:
        """An annotation for each request, or a single one when there can be no request."""
        base = replace(blank, input_digest=self.input_digest, masked=self.masked)
        return self.requests.map(
            lambda requests: [replace(base, rubric_digest=each.rubric.digest) for each in requests]
        ).value_or([base])

    def annotate(self, unsent: Annotation, request: Request, exchange: Exchange) -> Annotation:
        """What came of sending one request."""
        response = recover(
            exchange.reply.map(lambda reply: read_reply(reply, request)),
            lambda refusal: Response(Failure(refusal)),
        )
        sent = unsent.sent(len(request.body)) if exchange.request_started else unsent
        billed = replace(sent, usage=response.usage, usage_receipt=response.receipt)
        completed = response.answers.map(
            lambda answers: billed.completed(answers, self.read(answers) if self.read else None)
        )
        return recover(completed, billed.refused)

    def sends_whole(self) -> bool:
        """Whether nothing of the input was masked, withheld or left out."""
        sent = b"".join(request.body for request in self.requests.value_or(()))
        return bool(sent) and not self.masked and all(each in sent for each in _leaves(self.value))

    def check_free_of(self, key: ApiKey) -> Result[None, Refusal]:
        """Refuses a key that is in any request, or would be but for a mask that alarms nobody."""
        is_sent = any(key.occurs_in(request.body) for request in self.requests.value_or(()))
        is_hidden = (
            self.masked
            and key.occurs_in(msgspec.json.encode(self.value))
            and key.occurs_in(
                msgspec.json.encode(mask_fields(self.value, Masker(certain_only=True)))
            )
        )
        return require(not (is_sent or is_hidden), _HOLDS_THE_KEY)

    def __repr__(self) -> str:
        return f"Plan({self.requests!r})"


def _leaves(value: Json) -> Iterator[bytes]:
    """Each text and number in `value`, as a request would spell it."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield msgspec.json.encode(value)


@cache
def capability_named(name: str) -> Capability[Any]:
    capability: Capability[Any] = import_module(f"core.capabilities.{name}").CAPABILITY
    return capability


def plan_question(name: str, value: Json, model: str) -> Plan:
    return _plan(capability_named(name), value, model)


def plan_own_questions(name: str, state: Json, questions: Json, model: str) -> Plan:
    """An embedder's questions in place of ours. The input is the state alone, as in Anvil."""
    from core.capabilities.judge import AS_ANVIL_ASKS

    if name not in ANVIL_CAPABILITIES:
        return Plan(Failure(_TAKES_NO_QUESTIONS))
    plan = _plan(AS_ANVIL_ASKS, {"state": state, "questions": questions}, model)
    requests = plan.requests.alt(lambda why: replace(why, remedy=_PREVIEW_IN_PYTHON))
    return replace(plan, requests=requests, input_digest=digest_input(state).value_or(None))


def _plan(capability: Capability[Any], value: Json, model: str) -> Plan:
    written = canonical(value)
    input_digest = written.map(digest).value_or(None)
    planned: Result[Plan, Refusal] = Result.do(
        Plan(
            encode_request(model, prompt).map(lambda request: (request,)),
            input_digest,
            prompt.masked,
            read=partial(capability.read, given),
            value=value,
        )
        for text in written
        for given in conform(value, capability.input_type)
        for _ in require(len(text) <= _MOST_WORTH_MASKING, _OVER_ONE_REQUEST)
        for prompt in capability.prompt(given)
    )
    return recover(planned, lambda refusal: Plan(Failure(refusal), input_digest))


def plan_guard(name: str, value: Json, jev: JevSettings, paths: "PathContext") -> Plan:
    from core.guards import guard_named
    from core.guards.parts import PromptBuilder

    # An agent can really produce a lone surrogate, and must not escape judgment by it.
    value = with_valid_unicode(value)
    input_digest, guard = digest_input(value).value_or(None), guard_named(name)

    def plan_for(prepared: "Prepared") -> Plan:
        if paths.is_private:
            prepared = replace(prepared, prompts=Success(()))
        requests = prepared.prompts.bind(
            lambda prompts: collect(encode_request(jev.model, prompt) for prompt in prompts)
        )
        return Plan(requests, input_digest, prepared.masked, prepared=prepared, value=value)

    outcome = conform(value, guard.input_type).map(
        lambda given: guard.prepare(given, getattr(jev, name), PromptBuilder(paths))
    )
    return recover(outcome.map(plan_for), lambda refusal: Plan(Failure(refusal), input_digest))


def require_one(requests: tuple[Request, ...]) -> Result[tuple[Request, ...], Refusal]:
    """One annotation stands for one request, so a guard's other inputs need `check`."""
    if not requests:
        return bad_input("The guard has nothing to ask about this input.")
    if len(requests) > 1:
        detail = f"{_OVER_ONE_REQUEST.detail} `check` judges it in parts."
        return Failure(Refusal("input_too_large", detail))
    return Success(requests)
