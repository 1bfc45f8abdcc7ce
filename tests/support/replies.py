"""Reads a reply to some questions, by the validator that every call uses."""

import json

from msgspec.structs import replace
from returns.result import Failure

from core.plan import plan_question
from core.protocol.exchange import Reply
from core.protocol.response import read_reply

MODEL = "jev-1.13.0"
USAGE = {"input_tokens": 300, "output_tokens": 20}


def document(answers):
    return {"model": MODEL, "usage": dict(USAGE), "answers": answers}


def read(questions, body, status=200, originals=None):
    """`body` is bytes, or a value to send as JSON."""
    (request,) = plan_question(
        "judge", {"state": "", "questions": questions}, MODEL
    ).requests.unwrap()
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return read_reply(Reply(status, raw), replace(request, originals=originals or {}))


def reason_of(response):
    failed = isinstance(response.answers, Failure)
    return response.answers.failure().reason if failed else "validated"
