"""A transport that answers from a script. It judges nothing."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from returns.result import Failure, Success

from core.gate.key import ApiKey
from core.gate.policy import Grant
from core.protocol.exchange import Exchange, Reply
from core.reasons import Reason, Refusal
from shell.deadline import Deadline
from shell.resolver import Resolver

Scripted: TypeAlias = float | str | Mapping[str, Any]
"""A noul's probability, a choice's label, a score's value, or a whole answer as the wire has it."""

Script: TypeAlias = Mapping[str, Scripted] | Callable[[dict[str, Any]], Mapping[str, Scripted]]

_NEVER_SENT: frozenset[Reason] = frozenset({"dns_failed", "connect_failed", "tls_failed"})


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
        body: Sent in place of a well-formed reply.
        failure: A reason to fail with, such as "timeout".
        during: Called while the request is in flight, to change something meanwhile.
    """

    def __init__(
        self,
        answers: Script | None = None,
        *,
        status: int = 200,
        body: bytes | None = None,
        failure: Reason | None = None,
        during: Callable[[], object] | None = None,
    ) -> None:
        self.answers = answers or {}
        self.status = status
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
        return Exchange(
            True, Success(Reply(self.status, well_formed if self.body is None else self.body))
        )
