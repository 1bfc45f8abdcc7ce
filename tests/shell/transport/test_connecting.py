"""Until TLS is verified against the fixed name, no byte of the request leaves."""

import datetime
import socket
import threading
import time

import pytest
import trustme

from shell.deadline import Deadline
from shell.effects import Effects
from shell.resolver import resolve
from tests.support.loopback import LoopbackServer
from tests.support.standin import HOST, StandIn, authority
from tests.support.transport_calls import KEY, LONG, SENTINEL, SHORT, ask, at_once, outcome, swap

PROXY = "http://proxy.test:3128"


def reaching(effects, *addresses):
    return swap(effects, resolver=lambda host, port: addresses)


def test_the_system_resolver_gives_numeric_addresses():
    assert resolve("127.0.0.1", 443) == [("127.0.0.1", 443)]


@pytest.mark.parametrize("error", [socket.gaierror, TimeoutError, RuntimeError, SystemExit])
def test_a_failed_lookup_is_not_remembered(standin, effects, error):
    errors = [error(SENTINEL)]

    def resolver(host, port):
        if errors:
            raise errors.pop()
        return [standin.address]

    effects = swap(effects, resolver=resolver)
    assert outcome(ask(effects)) == ("dns_failed", False)
    assert ask(effects).used


@pytest.mark.parametrize("found", [[], None, [SENTINEL], [("localhost", 1)]])
def test_a_lookup_must_give_numeric_addresses(effects, found):
    assert outcome(ask(swap(effects, resolver=lambda *_: found))) == ("dns_failed", False)


def test_a_hung_lookup_costs_one_thread_and_starves_no_other_resolver(effects, hung):
    stuck = swap(effects, resolver=hung)
    for _ in range(2):
        outcomes = at_once(lambda _: outcome(ask(stuck, seconds=SHORT)), 8)
        assert set(outcomes) == {("timeout", False)}
    assert len(hung.calls) == 1
    assert ask(effects).used


def test_a_lookup_that_came_too_late_serves_later_calls_while_lookups_are_slow(standin, effects):
    answers, lookups = threading.Semaphore(0), []

    def slow(host, port):
        lookups.append(threading.current_thread())
        answers.acquire(timeout=LONG)
        return [standin.address]

    effects = swap(effects, resolver=slow)
    assert outcome(ask(effects, seconds=SHORT)) == ("timeout", False)
    answers.release()
    lookups[0].join()
    for _ in range(2):
        assert ask(effects, seconds=2).used
        effects.transport.close()
    answers.release()
    lookups[1].join()
    assert len(lookups) == 2


def test_a_quick_lookup_wins_over_the_one_before(standin, effects, refusing):
    found = [[standin.address], [refusing]]
    effects = swap(effects, resolver=lambda *_: found.pop())
    assert ask(effects).reason == "connect_failed"
    assert ask(effects).used


def test_a_refused_connection(effects, refusing):
    assert outcome(ask(reaching(effects, refusing, refusing))) == ("connect_failed", False)


def test_dead_addresses_share_one_deadline(effects, dead):
    addresses = [dead() for _ in range(12)]
    assert outcome(ask(reaching(effects, *addresses), seconds=SHORT)) == ("timeout", False)


def test_a_good_address_is_reached_past_bad_ones(standin, effects, dead, refusing):
    assert ask(reaching(effects, refusing, dead(), standin.address)).used
    assert len(standin.requests) == 1


def test_dead_ipv6_delays_good_ipv4_only_once(standin, effects, dead):
    addresses = [dead("::1")] * 40
    assert ask(reaching(effects, *addresses, standin.address), seconds=5).used


def test_a_silent_handshake(effects, mute):
    assert outcome(ask(reaching(effects, mute.address), seconds=SHORT)) == ("timeout", False)


@pytest.mark.parametrize("warm", [False, True])
def test_nothing_is_sent_once_the_deadline_is_over(standin, effects, warm):
    def late(grant, key, body, resolver, deadline):
        return effects.transport(grant, key, body, resolver, Deadline(0, time.monotonic))

    assert not warm or ask(effects).used
    assert outcome(ask(swap(effects, transport=late))) == ("timeout", False)
    assert len(standin.requests) == standin.connections == len(standin.lookups) == warm


def test_request_started_is_exact_wherever_the_deadline_falls(standin, effects):
    """The clock jumps past the deadline at each of its readings in turn."""
    seen = set()
    for readings in range(1, 20):
        clock = iter([0] * readings + [99] * 20).__next__

        def transport(grant, key, body, resolver, deadline, clock=clock):
            return effects.transport(grant, key, body, resolver, Deadline(20, clock))

        standin.requests.clear()
        annotation = ask(swap(effects, transport=transport))
        effects.transport.close()
        standin.wait_until_idle()
        assert annotation.request_started == bool(standin.requests)
        seen.add(outcome(annotation))
    assert seen == {("timeout", False), ("timeout", True), ("validated", True)}


def year(number):
    return datetime.datetime(number, 1, 1, tzinfo=datetime.UTC)


CERTIFICATES = {
    "not trusted": lambda: trustme.CA().issue_cert(HOST, organization_name=SENTINEL),
    "expired": lambda: authority().issue_cert(HOST, not_after=year(2020)),
    "not valid yet": lambda: authority().issue_cert(HOST, not_before=year(2037)),
    "another name": lambda: authority().issue_cert(
        f"{SENTINEL}.test", "127.0.0.1", "proxy.test", common_name=HOST
    ),
}


@pytest.mark.parametrize("via", [None, PROXY])
@pytest.mark.parametrize("fault", CERTIFICATES)
def test_a_bad_certificate_is_named_and_gets_nothing(effects, proxy, fault, via):
    with StandIn(CERTIFICATES[fault]()) as impostor:
        proxy.upstream = impostor.address
        annotation = ask(reaching(effects, (proxy if via else impostor).address), proxy=via)
    assert outcome(annotation) == ("tls_failed", False)
    assert fault in annotation.hint
    assert (impostor.connections, impostor.requests) == (1, [])


def test_no_variable_turns_verification_off(effects, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    monkeypatch.setenv("PYTHONHTTPSVERIFY", "0")
    assert outcome(ask(effects)) == ("tls_failed", False)


def test_a_server_that_does_not_speak_tls(effects):
    class Plain(LoopbackServer):
        def serve(self, peer, number):
            peer.sendall(f"HTTP/1.1 400 {SENTINEL}\r\n\r\n".encode())

    with Plain() as server:
        assert outcome(ask(reaching(effects, server.address))) == ("tls_failed", False)


def test_tls_secrets_are_never_logged(effects, monkeypatch, tmp_path):
    monkeypatch.setenv("SSLKEYLOGFILE", str(tmp_path / "secrets"))
    assert ask(effects).used
    assert not (tmp_path / "secrets").exists()


@pytest.mark.parametrize(
    ("key", "reason"), [(KEY + "\n", "validated"), (KEY + "\r\nX-Extra: 1", "invalid_credentials")]
)
def test_a_newline_in_the_key_never_reaches_the_head(standin, effects, monkeypatch, key, reason):
    monkeypatch.setenv("TYPESAFE_API_KEY", key)
    assert ask(swap(effects, credentials=Effects().credentials)).reason == reason
    sent = [request.headers["authorization"] for request in standin.requests]
    assert sent == ([f"Bearer {KEY}"] if reason == "validated" else [])


def test_a_proxy_sees_only_the_name_and_ciphertext(standin, effects, proxy):
    asked = []
    effects = swap(effects, resolver=lambda *name: asked.append(name) or [proxy.address])
    assert [ask(effects, proxy=PROXY).used for _ in range(2)] == [True, True]
    assert asked == [("proxy.test", 3128)]
    ((line, headers),) = proxy.heads
    assert line.startswith("CONNECT api.typesafe.ai:443 HTTP/1.")
    assert set(headers) == {"host", "user-agent"}
    assert len(standin.requests) == 2
    assert SENTINEL.encode() not in proxy.relayed


PROXY_REPLIES = {
    "wants a password": f"HTTP/1.1 407 {SENTINEL}\r\n\r\n",
    "redirects": f"HTTP/1.1 302 Found\r\nLocation: /{SENTINEL}\r\n\r\n",
    "is not HTTP": f"{SENTINEL}\r\n",
    "hangs up": "",
    "never stops": "HTTP/1.1 200 OK\r\n" + f"X-Pad: {SENTINEL * 1000}\r\n" * 90,
}


@pytest.mark.parametrize("fault", PROXY_REPLIES)
def test_a_proxy_that_opens_no_tunnel(standin, effects, proxy, fault):
    proxy.reply = PROXY_REPLIES[fault].encode()
    annotation = ask(reaching(effects, proxy.address), proxy=PROXY)
    assert outcome(annotation) == ("connect_failed", False)
    assert "The proxy did not" in annotation.hint
    assert (proxy.connections, standin.requests) == (1, [])


def test_a_dripping_proxy(effects, proxy):
    proxy.drip_ms = 200
    annotation = ask(reaching(effects, proxy.address), proxy=PROXY, seconds=SHORT)
    assert outcome(annotation) == ("timeout", False)


def test_an_unreachable_proxy_is_not_bypassed(standin, effects, refusing):
    places = {HOST: standin.address, "proxy.test": refusing}
    effects = swap(effects, resolver=lambda host, port: [places[host]])
    assert ask(effects).used
    assert outcome(ask(effects, proxy=PROXY)) == ("connect_failed", False)
    assert len(standin.requests) == 1


def test_proxy_variables_are_ignored(effects, proxy, monkeypatch):
    for name in ("https_proxy", "http_proxy", "all_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, f"http://127.0.0.1:{proxy.address[1]}")
    assert ask(effects).used
    assert proxy.connections == 0
