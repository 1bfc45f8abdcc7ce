"""From a raw reply to answers. A reply is accepted whole or refused whole.

Only numbers and our own labels survive: no text of the provider's is kept, in answers or refusals.
"""

from collections.abc import Collection, Mapping
from operator import mul

from msgspec import Struct
from returns.result import Failure, Result, Success

from core import limits
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.protocol.answers import (
    INVALID_RECEIPT,
    NO_RECEIPT,
    Answer,
    Answers,
    ChoiceAnswer,
    NoulAnswer,
    ScoreAnswer,
    Usage,
    UsageReceipt,
)
from core.protocol.exchange import Reply
from core.protocol.questions import Choice, Noul, Question, Score
from core.protocol.rejections import refusal_for
from core.protocol.request import Request
from core.reasons import Reason, Refusal

# The provider rounds to a 0.01 grid. The tail is there because 1 - 0.98 exceeds 0.02 in floats.
_ROUNDING = 0.02 + 1e-9
_MOST_TOKENS = 2**40


class Response(Struct, frozen=True):
    """Valid usage is kept even when the answers are refused, because it is billed."""

    answers: Result[Answers, Refusal]
    usage: Usage = {}
    receipt: UsageReceipt = NO_RECEIPT


class _RefusedError(Exception):
    """Unwinds validation. It never leaves this module."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def read_reply(reply: Reply, request: Request) -> Response:
    if reply.status != 200:
        return Response(Failure(refusal_for(reply, request.body)))
    usage: Usage = {}
    receipt = NO_RECEIPT
    try:
        document = _document(reply.body)
        # A JSON object has arrived, so from here a fault in its usage is an invalid receipt.
        receipt = INVALID_RECEIPT
        counts = _object(document.get("usage"))
        usage = {
            "input_tokens": _count(counts, "input_tokens"),
            "output_tokens": _count(counts, "output_tokens"),
        }
        receipt = UsageReceipt("validated", usage["input_tokens"], usage["output_tokens"])
        if not isinstance(document.get("model"), str):
            raise _RefusedError("malformed_response")
        if document["model"] != request.model:
            raise _RefusedError("model_mismatch")
    except _RefusedError as error:
        return Response(Failure(Refusal(error.reason)), usage, receipt)
    answers = _as_asked(document.get("answers"), request.originals)
    return Response(read_answers(answers, request.rubric.questions), usage, receipt)


def _as_asked(answers: Json, originals: Mapping[str, str]) -> Json:
    """The answers under the caller's own ids and labels, where placeholders were sent for them."""
    if not originals or not isinstance(answers, dict):
        return answers

    def renamed(members: dict[str, Json]) -> dict[str, Json]:
        restored = {originals.get(name, name): each for name, each in members.items()}
        # One answer under both names is not what was asked for, and must not pass as it.
        return restored if len(restored) == len(members) else members

    def relabelled(answer: Json) -> Json:
        match answer:
            case {"choice": str(choice), "probabilities": dict(shares)} if isinstance(answer, dict):
                choice = originals.get(choice, choice)
                return {**answer, "choice": choice, "probabilities": renamed(shares)}
        return answer

    return renamed({name: relabelled(answer) for name, answer in answers.items()})


def read_answers(given: Json, questions: Mapping[str, Question]) -> Result[Answers, Refusal]:
    try:
        by_id = _exactly(given, questions)
        return Success({name: _answer(by_id[name], asked) for name, asked in questions.items()})
    except KeyError:
        return Failure(Refusal("malformed_response"))
    except _RefusedError as error:
        return Failure(Refusal(error.reason))


def _document(body: bytes) -> dict[str, Json]:
    if len(body) > limits.REPLY_BYTES:
        raise _RefusedError("response_limit")
    try:
        document = jsondata.parse(body.decode()).value_or(None)
    except UnicodeDecodeError:
        document = None
    return _object(document)


def _object(value: Json) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise _RefusedError("malformed_response")
    return value


def _exactly(value: Json, keys: Collection[str]) -> dict[str, Json]:
    members = _object(value)
    if members.keys() != set(keys):
        raise _RefusedError("answer_mismatch")
    return members


def _number(value: Json, highest: int = 1) -> float:
    # `type`, because a boolean is an int. NaN fails the comparison.
    if (type(value) is float or type(value) is int) and 0 <= value <= highest:
        return float(value)
    raise _RefusedError("invalid_number")


def _count(counts: dict[str, Json], name: str) -> int:
    if name not in counts:
        raise _RefusedError("malformed_response")
    if type(value := counts[name]) is int and 0 <= value <= _MOST_TOKENS:
        return value
    raise _RefusedError("invalid_number")


def _answer(value: Json, question: Question) -> Answer:
    given = _object(value)
    if given["type"] != question.__struct_config__.tag:
        raise _RefusedError("answer_mismatch")
    match question:
        case Noul():
            return NoulAnswer(_number(given["noul"]))
        case Choice():
            return _choice(given, question)
        case Score():
            return _score(given, question)


def _distribution(given: dict[str, Json], labels: Collection[str]) -> dict[str, float]:
    shares = _exactly(given["probabilities"], labels)
    probabilities = {label: _number(shares[label]) for label in labels}
    if abs(sum(probabilities.values()) - 1) > _ROUNDING:
        raise _RefusedError("invalid_number")
    return probabilities


def _choice(given: dict[str, Json], question: Choice) -> ChoiceAnswer:
    probabilities = _distribution(given, question.criteria)
    choice = given["choice"]
    if not isinstance(choice, str) or choice not in probabilities:
        raise _RefusedError("answer_mismatch")
    if max(probabilities.values()) - probabilities[choice] > _ROUNDING:
        raise _RefusedError("answer_mismatch")
    return ChoiceAnswer(choice, _number(given["confidence"]), probabilities)


def _score(given: dict[str, Json], question: Score) -> ScoreAnswer:
    levels = len(question.criteria)
    probabilities = _distribution(given, [*map(str, range(levels))])
    score = _number(given["score"], levels - 1)
    expected = sum(map(mul, range(levels), probabilities.values()))
    # Each probability is off by up to half a grid step, times its level, and so is the score.
    grid_error = 0.005 * (1 + levels * (levels - 1) / 2)
    if abs(score - expected) > grid_error + _ROUNDING:
        raise _RefusedError("answer_mismatch")
    return ScoreAnswer(score, _number(given["confidence"]), probabilities)
