"""Whatever the server says, there is one request and a reason that fits."""

import http.client
import json
import threading
import time

import pytest

from core import __version__, limits
from tests.support.standin import Behaviour, answer_body
from tests.support.transport_calls import KEY, LONG, SENTINEL, SHORT, ask, outcome, swap

JSON_ERROR = json.dumps({"detail": SENTINEL})
PAGE = f"<html>{SENTINEL}</html>"
OK = "HTTP/1.1 200 OK\r\n"
CHUNKED = OK + "Transfer-Encoding: chunked\r\n\r\n"
OVERSIZE = SENTINEL.ljust(limits.REPLY_BYTES + 1)


def test_the_request_is_exactly_this(standin, effects):
    assert outcome(ask(effects)) == ("validated", True)
    (request,) = standin.requests
    assert standin.lookups == [("api.typesafe.ai", 443)]
    assert request.line == "POST /v1/systemone HTTP/1.1"
    assert request.headers == {
        "host": "api.typesafe.ai",
        "user-agent": f"anvil-jev/{__version__}",
        "accept": "application/json",
        "accept-encoding": "identity",
        "content-type": "application/json",
        "authorization": f"Bearer {KEY}",
        "content-length": str(len(request.body)),
    }


def test_a_request_longer_than_a_tls_record_arrives_whole(standin, effects):
    text = "naïve 語 %b " * 2000
    assert ask(effects, text).used
    assert standin.requests[0].json["state"]["text"] == text


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (401, JSON_ERROR, "authentication_failed"),
        (403, JSON_ERROR, "authentication_failed"),
        (403, PAGE, "content_rejected"),
        (402, JSON_ERROR, "payment_required"),
        *[(status, JSON_ERROR, "request_rejected") for status in (400, 413, 422)],
        (429, JSON_ERROR, "rate_limited"),
        *[(status, PAGE, "provider_error") for status in (201, 404, 500, 502, 503, 529)],
        *[(status, PAGE, "redirect_rejected") for status in (301, 302, 307, 308)],
    ],
)
def test_each_status_has_its_reason_and_keeps_the_connection(
    standin, effects, status, body, reason
):
    headers = {"location": f"/{SENTINEL}", "retry-after": "0"}
    standin.behave(status=status, body=body, headers=headers)
    assert outcome(ask(effects)) == (reason, True)
    assert len(standin.requests) == 1
    standin.behave()
    assert ask(effects).used
    assert standin.connections == 1


BAD_BODIES = {
    "too big": {"body": OVERSIZE},
    "cut": {"body": PAGE, "close": "mid_body"},
    "slow": {"body": PAGE * 100, "drip_ms": 100, "drip_from": "body"},
    "encoded": {"body": PAGE, "gzip": True},
}


def test_a_rate_limit_says_how_long_to_wait(standin, effects):
    standin.behave(status=429, headers={"Retry-After": "42"})
    assert ask(effects).retry_after == 42


@pytest.mark.parametrize("fault", BAD_BODIES)
def test_an_error_keeps_its_status_when_its_body_is_unreadable(standin, effects, fault):
    standin.behave(status=429, **BAD_BODIES[fault])
    began = time.monotonic()
    assert outcome(ask(effects)) == ("rate_limited", True)
    assert time.monotonic() - began < LONG / 2
    standin.behave()
    assert ask(effects).used
    assert [request.connection for request in standin.requests] == [1, 2]


FAULTS = {
    "unexpected_encoding": {
        "gzip": {"gzip": True},
        "unknown coding": {"headers": {"content-encoding": SENTINEL}},
        "transfer coding": {"raw": OK + "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"},
        "second coding": {"raw": OK + "Content-Encoding: identity\r\nCONTENT-ENCODING: br\r\n\r\n"},
    },
    "response_limit": {
        "chunked body": {"body": OVERSIZE},
        "declared length": {"raw": OK + f"Content-Length: {10**12}\r\n\r\n"},
        "undeclared length": {"raw": OK + "\r\n" + OVERSIZE},
        "5 MB of headers": {"raw": OK + f"X-Pad: {SENTINEL * 5000}\r\n" * 95},
        "one endless header": {"raw": OK + "X-Pad: " + SENTINEL * 100_000},
        "endless interim replies": {"raw": "HTTP/1.1 100 Continue\r\n\r\n" * 10_000},
        "endless trailers": {"raw": CHUNKED + "0\r\n" + f"X-Pad: {SENTINEL * 100}\r\n" * 2000},
    },
    "malformed_response": {
        "not HTTP": {"raw": SENTINEL + "\r\n"},
        "status": {"raw": f"HTTP/1.1 {SENTINEL}\r\n\r\n"},
        "version": {"raw": f"HTTP/{SENTINEL} 200 OK\r\n\r\n"},
        "header": {"headers": {f"{SENTINEL}\r\nx-next": "1"}},
        "header name": {"headers": {"content-encoding ": "gzip"}},
        "length": {"raw": OK + f"Content-Length: {SENTINEL}\r\n\r\n"},
        "negative length": {"raw": OK + "Content-Length: -1\r\n\r\n"},
        "two lengths": {"raw": OK + "Content-Length: 9\r\nContent-Length: 2\r\n\r\n{}"},
        "length and chunks": {"headers": {"Content-Length": "2"}},
        "chunk size": {"raw": CHUNKED + SENTINEL + "\r\n"},
        "negative chunk size": {"raw": CHUNKED + "-5\r\n"},
        "upgrade": {"raw": "HTTP/1.1 101 Switching Protocols\r\n\r\n"},
    },
    "transport_error": {
        "no reply": {"close": "before_reply"},
        "cut status": {"raw": "HTT", "close": "after_reply"},
        "cut head": {"raw": OK + f"X-Note: {SENTINEL}", "close": "after_reply"},
        "cut chunk": {"close": "mid_body"},
        "cut body": {"close": "mid_body", "chunked": False},
        "short of its length": {"headers": {"content-length": "9999"}, "close": "after_reply"},
    },
}


@pytest.mark.parametrize(
    ("reason", "fault"), [(reason, fault) for reason, faults in FAULTS.items() for fault in faults]
)
def test_a_faulty_reply_is_refused_and_its_connection_dropped(standin, effects, reason, fault):
    standin.behave(**FAULTS[reason][fault])
    assert outcome(ask(effects)) == (reason, True)
    standin.behave()
    assert ask(effects).used
    assert [request.connection for request in standin.requests] == [1, 2]


STALLS = {
    "silence": {"think_ms": 60_000},
    "dripped head": {"drip_ms": 50},
    "dripped body": {"drip_ms": 50, "drip_from": "body"},
}


@pytest.mark.parametrize("stall", STALLS)
def test_a_slow_reply_ends_at_the_deadline(standin, effects, stall):
    assert ask(effects).used
    standin.behave(**STALLS[stall])
    assert outcome(ask(effects, seconds=SHORT)) == ("timeout", True)
    assert len(standin.requests) == 2


def test_a_late_reply_never_reaches_the_next_caller(standin, effects):
    assert ask(effects).used
    late = threading.Event()
    standin.behave(lambda request: late.wait(LONG) and Behaviour(noul=0.9))
    assert ask(effects, seconds=SHORT).reason == "timeout"
    standin.behave(noul=0.1)
    late.set()
    assert ask(effects).answers["q"].noul == 0.1


def with_length(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def in_tiny_chunks(body):
    chunks = b"".join(b"1;x=y\r\n%c\r\n" % byte for byte in body)
    return b"transfer-encoding: Chunked\r\n\r\n" + chunks + b"0\r\nX-Trailer: 1\r\n\r\n"


START = OK.encode()
# How the answers are framed, and whether the connection then serves again.
FRAMINGS = {
    "length": (lambda body: START + with_length(body), True),
    "at the limit": (lambda body: START + with_length(body.ljust(limits.REPLY_BYTES)), True),
    "tiny chunks": (lambda body: START + in_tiny_chunks(body), True),
    "identity": (lambda body: START + b"Content-Encoding: Identity\r\n" + with_length(body), True),
    "bare newlines": (lambda body: (START + with_length(body)).replace(b"\r", b""), True),
    "folded": (lambda body: START + b"A: b\r\n Content-Length: 1\r\n" + with_length(body), True),
    "after a 100": (lambda body: b"HTTP/1.1 100 Go\r\n\r\n" + START + with_length(body), True),
    "after a 103": (
        lambda body: b"HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + START + with_length(body),
        True,
    ),
    "told to close": (lambda body: START + b"Connection: close\r\n" + with_length(body), False),
    "HTTP/1.0": (lambda body: b"HTTP/1.0 200 OK\r\n" + with_length(body), False),
    "followed by another": (lambda body: (START + with_length(body)) * 2, False),
}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_each_caller_gets_its_own_answer_however_it_is_framed(standin, effects, framing):
    frame, kept = FRAMINGS[framing]

    def reply(request):
        plan = Behaviour(noul=request.json["state"]["text"])
        return Behaviour(raw=frame(answer_body(request, plan)))

    standin.behave(reply)
    assert [ask(effects, value).answers["q"].noul for value in (0.1, 0.9)] == [0.1, 0.9]
    assert standin.connections == (1 if kept else 2)


def test_a_body_may_end_with_its_connection(standin, effects):
    def reply(request):
        raw = START + b"\r\n" + answer_body(request, Behaviour())
        return Behaviour(raw=raw, close="after_reply")

    standin.behave(reply)
    assert ask(effects).used


def test_a_reply_may_arrive_a_byte_at_a_time(standin, effects):
    standin.behave(drip_ms=0.01)
    assert ask(effects).used


def test_a_reply_with_no_body_is_not_waited_on(standin, effects):
    standin.behave(raw="HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n")
    assert [ask(effects).reason for _ in range(2)] == ["redirect_rejected"] * 2
    assert standin.connections == 1


def test_a_hosts_debug_level_prints_nothing(effects, proxy, capfd, monkeypatch):
    monkeypatch.setattr(http.client.HTTPConnection, "debuglevel", 1)
    monkeypatch.setattr(http.client.HTTPSConnection, "debuglevel", 1)
    assert ask(swap(effects, resolver=lambda *_: [proxy.address]), proxy="http://proxy:1").used
    assert capfd.readouterr().out == ""
