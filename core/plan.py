"""Validates, masks and encodes one input. A plan is everything that a call could send."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.answers import Answers, Reading
from core.capabilities import Capability
from core.jsondata import Json, with_valid_unicode
from core.key import ApiKey
from core.reasons import Refusal
from core.request import Prompt, Request, canonical, digest, digest_input, encode_request
from core.secrets import Masker, mask_fields
from core.settings import JevSettings
from core.shapes import conform

if TYPE_CHECKING:
    from core.guards.case import Case
    from core.guards.surroundings import Surroundings

# Masking can shrink an input, but this much is refused without the wait.
_MOST_WORTH_MASKING = 2 * limits.REQUEST_BYTES
_OVER_ONE_REQUEST = Refusal(
    "input_too_large",
    f"The input is over the request limit of {limits.size_name(limits.REQUEST_BYTES)}.",
)


class Plan(Struct, frozen=True):
    """A question makes one request. A guard makes one for each part, or none."""

    requests: Result[tuple[Request, ...], Refusal]
    input_digest: str | None = None
    masked: Mapping[str, int] = {}
    read: Callable[[Answers], Reading] | None = None
    case: "Case | None" = None
    value: Json = None

    def sends_whole(self) -> bool:
        """Whether nothing of the input was masked, withheld or left out."""
        sent = b"".join(request.body for request in self.requests.value_or(()))
        return bool(sent) and not self.masked and all(each in sent for each in _leaves(self.value))

    def exposes(self, key: ApiKey) -> bool:
        """Whether the key is in a request, or would be but for a mask that alarms nobody."""
        if any(key.occurs_in(request.body) for request in self.requests.value_or(())):
            return True
        return (
            bool(self.masked)
            and key.occurs_in(msgspec.json.encode(self.value))
            and key.occurs_in(
                msgspec.json.encode(mask_fields(self.value, Masker(certain_only=True)))
            )
        )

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
    written = canonical(value)
    if isinstance(written, Failure):
        return Plan(written)
    input_digest = digest(written.unwrap())
    capability = capability_named(name)
    given = conform(value, capability.input_type)
    if isinstance(given, Failure):
        return Plan(given, input_digest)
    if len(written.unwrap()) > _MOST_WORTH_MASKING:
        return Plan(Failure(_OVER_ONE_REQUEST), input_digest)
    prompt = capability.prompt(given.unwrap())
    if isinstance(prompt, Failure):
        return Plan(prompt, input_digest)
    return Plan(
        _encode(model, (prompt.unwrap(),)),
        input_digest,
        prompt.unwrap().masked,
        read=partial(capability.read, given.unwrap()),
        value=value,
    )


def plan_guard(name: str, value: Json, jev: JevSettings, around: "Surroundings") -> Plan:
    from core.guards.case import guard_named

    # An agent can really produce a lone surrogate, and must not escape judgment by it.
    value = with_valid_unicode(value)
    input_digest = digest_input(value).unwrap()
    guard = guard_named(name)
    given = conform(value, guard.input_type)
    if isinstance(given, Failure):
        return Plan(given, input_digest)
    case = guard.frame(given.unwrap(), getattr(jev, name), around)
    requests = case.prompts.bind(partial(_encode, jev.model))
    return Plan(requests, input_digest, case.masked, case=case, value=value)


def _encode(model: str, prompts: tuple[Prompt, ...]) -> Result[tuple[Request, ...], Refusal]:
    requests = []
    for prompt in prompts:
        request = encode_request(model, prompt)
        if isinstance(request, Failure):
            return request
        requests.append(request.unwrap())
    return Success(tuple(requests))


def require_one(requests: tuple[Request, ...]) -> Result[tuple[Request, ...], Refusal]:
    """One annotation stands for one request, so a guard's other cases need `check`."""
    if not requests:
        return Failure(Refusal("invalid_input", "The guard has nothing to ask about this input."))
    if len(requests) > 1:
        detail = f"{_OVER_ONE_REQUEST.detail} `check` judges it in parts."
        return Failure(Refusal("input_too_large", detail))
    return Success(requests)
