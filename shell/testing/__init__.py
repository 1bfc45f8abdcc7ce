"""Spies for each effect and a scripted provider, for testing a program that embeds this one.

Nothing here opens a socket, and no answer from here is Jev's.
"""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, NoReturn, ParamSpec, TypeAlias, TypeVar

from returns.result import Failure, Result, Success

from core.gate.key import ApiKey, parse_key
from core.gate.policy import Grant, KeyPermission
from core.protocol.declared import Questions
from core.protocol.declared_fields import DeclaredField
from core.protocol.exchange import Exchange, Reply
from core.reasons import Reason, Refusal
from shell.deadline import Deadline
from shell.effects import CredentialReader, Effects, Transport
from shell.resolver import Resolver

P = ParamSpec("P")
R = TypeVar("R")
Scripted: TypeAlias = float | str | Mapping[str, Any]
"""A noul's probability, a choice's label, a score's value, or a whole answer as the wire has it."""

Script: TypeAlias = Mapping[str, Scripted] | Callable[[dict[str, Any]], Mapping[str, Scripted]]

_NEVER_SENT: frozenset[Reason] = frozenset({"dns_failed", "connect_failed", "tls_failed"})


def enabling(*capabilities: str, **settings: object) -> dict[str, object]:
    """A config that turns `capabilities` on and permits API calls. `settings` go under `jev`."""
    jev = {"enabled": True, "capabilities": list(capabilities), **settings}
    return {"llm_allow_api": True, "jev": jev}


def answers_for(questions: type[Questions], /, **answers: object) -> dict[str, Scripted]:
    """A script for the fields of a class, in its own types. A wrong name or value is a ValueError.

    Each is an option, a level, True or False, or a dict of those with their probabilities. A float
    is a yes/no's probability, or a score.
    """
    fields = questions.__declared__
    if unknown := answers.keys() - fields.keys():
        raise ValueError(f"{questions.__name__} has no question {min(unknown)!r}.")
    return {
        name: _scripted(f"{questions.__name__}.{name}", fields[name], value)
        for name, value in answers.items()
    }


def _scripted(name: str, field: DeclaredField, value: object) -> Scripted:
    kind, options = field.question["type"], list(field.options.values())
    if type(value) is float and kind != "choice":
        if not 0 <= value <= len(options) - 1:
            raise ValueError(f"{name} cannot be {value}: it is from 0 to {len(options) - 1}.")
        return value
    given = value if isinstance(value, Mapping) else {value: 1.0}
    for option in given:
        if option not in options:
            raise ValueError(f"{name} cannot be {option!r}: it is one of {options}.")
    if not math.isclose(sum(given.values()), 1):
        raise ValueError(f"The probabilities of {name} must add up to 1.")
    shares: list[float] = [given.get(option, 0.0) for option in options]
    if kind == "noul":
        return shares[options.index(True)]
    answer = {"type": kind, "confidence": max(shares)}
    if kind == "choice":
        by_label = dict(zip(field.options, shares, strict=True))
        return answer | {
            "choice": max(by_label, key=by_label.__getitem__),
            "probabilities": by_label,
        }
    score = sum(level * share for level, share in enumerate(shares))
    return answer | {"score": score, "probabilities": {str(i): p for i, p in enumerate(shares)}}


def answer_to(question: Mapping[str, Any], scripted: Scripted | None = None) -> dict[str, Any]:
    """A well-formed answer. By default it is no, the first option or the lowest level."""
    if isinstance(scripted, Mapping):
        return dict(scripted)
    kind, criteria = question["type"], question.get("criteria", ())
    if kind == "noul":
        return {"type": kind, "noul": scripted or 0.0}
    if kind == "choice":
        value: float | str = next(iter(criteria)) if scripted is None else scripted
        shares = {label: float(label == value) for label in criteria}
    else:
        value = score = float(scripted or 0)
        shares = {str(level): max(0.0, 1 - abs(score - level)) for level in range(len(criteria))}
    return {"type": kind, kind: value, "confidence": 1.0, "probabilities": shares}


def reply_to(request: Mapping[str, Any], answers: Mapping[str, Scripted]) -> dict[str, Any]:
    """A well-formed reply to a decoded request."""
    questions = request["questions"]
    return {
        "model": request["model"],
        "usage": {"input_tokens": len(json.dumps(request)) // 4, "output_tokens": len(questions)},
        "answers": {name: answer_to(each, answers.get(name)) for name, each in questions.items()},
    }


class ScriptedProvider:
    """Its attributes may be changed between calls. `requests` holds each decoded body it was sent.

    Args:
        answers: By question id, or a function of the decoded request that returns them.
        status: The HTTP status.
        retry_after: The seconds in its Retry-After field.
        body: Sent in place of a well-formed reply.
        failure: A reason to fail with, such as "timeout".
        during: Called while the request is in flight, to change something meanwhile.
    """

    def __init__(
        self,
        answers: Script | None = None,
        *,
        status: int = 200,
        retry_after: float | None = None,
        body: bytes | None = None,
        failure: Reason | None = None,
        during: Callable[[], object] | None = None,
    ) -> None:
        self.answers = answers or {}
        self.status = status
        self.retry_after = retry_after
        self.body = body
        self.failure = failure
        self.during = during
        self.requests: list[dict[str, Any]] = []

    def __call__(
        self, grant: Grant, key: ApiKey, body: bytes, resolver: Resolver, deadline: Deadline, /
    ) -> Exchange:
        if self.failure in _NEVER_SENT:
            return Exchange(False, Failure(Refusal(self.failure)))
        request = json.loads(body)
        self.requests.append(request)
        if self.during:
            self.during()
        if self.failure:
            return Exchange(True, Failure(Refusal(self.failure)))
        answers = self.answers(request) if callable(self.answers) else self.answers
        well_formed = json.dumps(reply_to(request, answers)).encode()
        reply = Reply(
            self.status, well_formed if self.body is None else self.body, self.retry_after
        )
        return Exchange(True, Success(reply))


class Spy(Generic[P, R]):
    """Records the positional arguments of each call, then passes it on."""

    def __init__(self, effect: Callable[P, R]) -> None:
        self._effect = effect
        self.calls: list[tuple[object, ...]] = []

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        self.calls.append(args)
        return self._effect(*args, **kwargs)


def _refuse(*_: object) -> NoReturn:
    raise AssertionError("this effect must not be used")


class Spies:
    """A spy on each effect. Pass `.effects` to a call, then look at `.counts`.

    The key is a dummy, files are really read, and no name is looked up. With `hostile`, every
    effect raises.
    """

    def __init__(
        self,
        provider: Transport | None = None,
        *,
        key: str = "dummy-key-of-a-spy",
        hostile: bool = False,
    ) -> None:
        def read_key(_: KeyPermission) -> Result[ApiKey, Refusal]:
            return parse_key(key, "the credential spy")

        credentials: CredentialReader = read_key
        self.credentials = Spy(_refuse if hostile else credentials)
        self.sources = Spy(_refuse if hostile else Effects().sources)
        self.resolver = Spy(_refuse)
        self.transport = Spy(_refuse if hostile else provider or ScriptedProvider())
        self.effects = Effects(
            credentials=self.credentials,
            sources=self.sources,
            resolver=self.resolver,
            transport=self.transport,
        )

    @property
    def counts(self) -> dict[str, int]:
        names = ("credentials", "sources", "resolver", "transport")
        return {name: len(getattr(self, name).calls) for name in names}

    @property
    def untouched(self) -> bool:
        return not any(self.counts.values())
