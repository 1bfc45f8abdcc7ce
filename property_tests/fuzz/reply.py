"""A reply is accepted exactly when a second, plain reading of the protocol accepts it.

A payload that starts with `HTTP` goes through the HTTP reader first.
"""

import io
import json
import time
from types import SimpleNamespace

import msgspec
from returns.result import Failure

from core.plan import plan_question
from core.protocol.exchange import Reply
from core.protocol.response import read_reply
from core.reasons import STATUS_OF
from property_tests.fuzz.inputs import SENTINEL, SENTINEL_MARK, joined, plain_json, split, words
from shell.deadline import Deadline
from shell.testing import reply_to
from shell.transport import reply as http_reply
from shell.transport.faults import TransportError
from shell.transport.wire import Wire
from tests.support.replies import MODEL

WORDS = [
    *words("model usage answers type noul choice score confidence probabilities legend a b 0 1 2"),
    *["\r\n", "\n ", "HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.0", "0\r\n\r\n", ";x=y", "-1", "ff"],
    *["Content-Length: 2\r\n", "Transfer-Encoding: chunked\r\n", "Content-Encoding: gzip\r\n"],
    *["Connection: close\r\n", "999999", "204", "101", '\\"', "\\\\", "[", "{", SENTINEL_MARK],
]

_NOUL = {"type": "noul", "instructions": "Is it?"}
_CHOICE = {"type": "choice", "criteria": dict.fromkeys("abc")}
_RUBRICS = [
    {"n": _NOUL},
    {"c": _CHOICE},
    {"s": {"type": "score", "criteria": ["level"] * 10}},
    {"n": _NOUL, "c": _CHOICE, "s": {"type": "score", "criteria": ["level"] * 3}},
]
_REQUESTS = [
    plan_question("judge", {"state": "", "questions": each}, MODEL).requests.unwrap()[0]
    for each in _RUBRICS
]
_DEADLINE = Deadline(float("inf"), time.monotonic)


def seeds():
    for pick, questions in enumerate(_RUBRICS):
        reply = reply_to({"model": MODEL, "questions": questions}, {"n": 0.5, "s": 1.25})
        yield joined(pick, reply | {"later": [SENTINEL_MARK]})
    body = json.dumps(reply_to({"model": MODEL, "questions": _RUBRICS[0]}, {}))
    for status in (200, 302, 403):
        head = f"HTTP/1.1 {status} {SENTINEL_MARK}\r\nServer: {SENTINEL_MARK}\r\n"
        yield joined(0, f"{head}Content-Length: {len(body)}\r\n\r\n{body}")
        chunks = f"{len(body):x}\r\n{body}\r\n0\r\n\r\n"
        yield joined(64, f"{head}Transfer-Encoding: chunked\r\n\r\n{chunks}")


def _within(value, highest):
    return type(value) in (int, float) and 0 <= value <= highest


def _depth(value):
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _is_answer(answer, question, slack):
    kind = question["type"]
    if answer["type"] != kind:
        return False
    if kind == "noul":
        return _within(answer["noul"], 1)
    shares, size = answer["probabilities"], len(question["criteria"])
    labels = question["criteria"] if kind == "choice" else map(str, range(size))
    if not (
        sorted(shares.keys()) == sorted(labels)
        and all(_within(each, 1) for each in (answer["confidence"], *shares.values()))
        and abs(sum(shares.values()) - 1) <= slack
    ):
        return False
    if kind == "choice":
        return shares[answer["choice"]] >= max(shares.values()) - slack
    mean = sum(int(level) * share for level, share in shares.items())
    allowed = slack + 0.005 + 0.005 * sum(range(size))
    return _within(answer["score"], size - 1) and abs(answer["score"] - mean) <= allowed


def _is_valid(reply, questions, slack):
    try:
        counts = [reply["usage"][side] for side in ("input_tokens", "output_tokens")]
        return (
            reply["model"] == MODEL
            and all(type(count) is int and _within(count, 2**40) for count in counts)
            and reply["answers"].keys() == questions.keys()
            and all(_is_answer(reply["answers"][n], asked, slack) for n, asked in questions.items())
            and _depth(reply) <= 64
        )
    except (KeyError, TypeError, AttributeError, RecursionError):
        return False


def _from_wire(payload, piece):
    """The reply, or the refusal, when the socket gives `piece` bytes at a time."""
    unread = io.BytesIO(payload)
    sock = SimpleNamespace(
        settimeout=lambda seconds: None, recv_into=lambda buffer: unread.readinto(buffer[:piece])
    )
    try:
        return http_reply.read_reply(Wire(sock, _DEADLINE))[0]
    except TransportError as error:
        return error.refusal


def check(data):
    pick, payload = split(data)
    questions, request = _RUBRICS[pick % 4], _REQUESTS[pick % 4]
    reply = Reply(200, payload)
    if payload.startswith(b"HTTP"):
        reply = _from_wire(payload, len(payload))
        assert _from_wire(payload, 16 + pick // 4) == reply, "the pieces changed the outcome"
        if not isinstance(reply, Reply):
            assert SENTINEL not in reply.detail
            return

    response = read_reply(reply, request)
    assert SENTINEL not in repr(response)
    try:
        plain = plain_json(reply.body.decode())
    except UnicodeDecodeError:
        plain = None
    if isinstance(response.answers, Failure):
        assert STATUS_OF[response.answers.failure().reason] in ("unavailable", "invalid_response")
        assert reply.status != 200 or not _is_valid(plain, questions, 0.02)
        return
    assert reply.status == 200
    assert _is_valid(plain, questions, 0.020001)
    assert response.usage.items() <= plain["usage"].items()
    for name, answer in msgspec.to_builtins(response.answers.unwrap()).items():
        assert answer.items() <= plain["answers"][name].items()
