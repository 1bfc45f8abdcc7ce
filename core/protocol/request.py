"""From a masked state and a rubric to the exact bytes that are sent."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core import limits
from core.parsing.jsondata import Json
from core.protocol.questions import Choice, Question, Rubric, rubric_of
from core.reasons import Refusal, bad_input
from core.secrets import Masker, holds_secret, mask_json

SECRET_IN_LABEL = Refusal(
    "sensitive_source", "An id or label looks like a secret, and masking would change it."
)


class Prompt(Struct, frozen=True):
    """What to ask. Every text of the caller's in it has been masked, as `masked` counts."""

    state: Json
    rubric: Rubric
    masked: Mapping[str, int] = {}
    # The caller's own id or label, for each that is sent as another.
    originals: Mapping[str, str] = {}

    def __repr__(self) -> str:
        return f"Prompt({self.rubric!r})"


class Request(Struct, frozen=True):
    model: str
    rubric: Rubric
    body: bytes
    originals: Mapping[str, str] = {}

    def __repr__(self) -> str:
        return f"Request({len(self.body)} bytes, {self.rubric!r})"


def as_sent(value: object) -> Json:
    """A struct as plain JSON. `to_builtins` would keep its tuples."""
    plain: Json = msgspec.json.decode(msgspec.json.encode(value))
    return plain


def masked_prompt(
    state: object, rubric: Rubric, labels: Iterable[str] = ()
) -> Result[Prompt, Refusal]:
    """Mask `state` for a rubric of ours, whose ids and options may hold the caller's `labels`."""
    masker = Masker()
    if not (labels := list(labels)):
        plain = msgspec.to_builtins(state)
        return mask_json(plain, masker).map(lambda each: Prompt(each.value, rubric, each.counts))
    return Result.do(
        Prompt(masked.value, asked, masker.counts, originals)
        for masked in mask_json(msgspec.to_builtins(state), masker)
        for asked, originals in mask_labels(rubric, labels, masker)
    )


def mask_labels(
    rubric: Rubric, labels: Iterable[str], masker: Masker
) -> Result[tuple[Rubric, dict[str, str]], Refusal]:
    """Send a label that may be a secret as its placeholder, and refuse one that certainly is.

    The rubric keeps the caller's labels for its answers, and only what is sent changes.
    """
    labels = list(labels)
    masker.reserve("".join(labels))
    aliases = {label: sent for label in labels if (sent := masker.mask(label)) != label}
    if not aliases:
        return Success((rubric, {}))
    if any(map(holds_secret, aliases)):
        return Failure(SECRET_IN_LABEL)
    originals: dict[str, str] = {}

    def alias(name: str) -> str:
        # An id of ours can be the caller's with an ending.
        label, joint, ending = (name, "", "") if name in labels else name.rpartition("_")
        sent = aliases.get(label, label) + joint + ending
        originals[sent] = name
        return sent

    def as_asked(question: Question) -> Question:
        if not isinstance(question, Choice):
            return question
        return replace(question, criteria={alias(k): v for k, v in question.criteria.items()})

    asked = rubric_of({alias(name): as_asked(each) for name, each in rubric.questions.items()})
    return Success((replace(asked, questions=rubric.questions), originals))


def encode_body(model: str, state: Json, rubric: Rubric) -> bytes:
    return b'{"model":"%b","state":%b,"questions":%b}' % (
        model.encode(),
        msgspec.json.encode(state),
        rubric.encoded,
    )


def encode_request(model: str, prompt: Prompt) -> Result[Request, Refusal]:
    body = encode_body(model, prompt.state, prompt.rubric)
    if len(body) > limits.REQUEST_BYTES:
        limit = limits.size_name(limits.REQUEST_BYTES)
        detail = f"The request would be {len(body):,} bytes, over the request limit of {limit}."
        return Failure(Refusal("input_too_large", detail))
    return Success(Request(model, prompt.rubric, body, prompt.originals))


def digest_input(value: Json) -> Result[str, Refusal]:
    return canonical(value).map(digest)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def canonical(value: Json) -> Result[bytes, Refusal]:
    """The input as `json.dumps` writes it: sorted keys, no spaces and no ASCII escapes."""
    try:
        return Success(_CANONICAL.encode(_with_python_floats(value)))
    except UnicodeEncodeError:
        return bad_input("A text holds a lone surrogate, not Unicode.")


_CANONICAL = msgspec.json.Encoder(order="sorted")


def _with_python_floats(value: Json) -> object:
    """msgspec is several times faster than json, and differs only in how it spells a float."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _with_python_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_python_floats(item) for item in value]
    return msgspec.Raw(json.dumps(value)) if isinstance(value, float) else value
