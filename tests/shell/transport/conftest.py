import logging
import socket
import sys
import threading
from contextlib import ExitStack

import pytest

from core.gate.key import parse_key
from tests.support.loopback import LoopbackServer
from tests.support.proxy import Proxy
from tests.support.transport_calls import KEY, LONG, swap


@pytest.fixture
def effects(standin_effects, capfd, caplog):
    """With a sentinel for a key. The test fails if anything is printed or logged."""
    caplog.set_level(logging.DEBUG)
    yield swap(standin_effects, credentials=lambda grant: parse_key(KEY, "the test"))
    assert tuple(capfd.readouterr()) == ("", "")
    assert caplog.get_records("call") == []


@pytest.fixture
def proxy(standin):
    with Proxy(standin.address) as server:
        yield server


@pytest.fixture
def refusing():
    """An address that refuses connections."""
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        yield unlistening.getsockname()


@pytest.fixture
def dead():
    """Makes an address that neither accepts nor refuses: a listener whose queue is full."""
    if sys.platform != "linux":
        pytest.skip("only Linux is known to ignore a connection when the queue is full")
    with ExitStack() as stack:

        def make(host="127.0.0.1"):
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            try:
                listener = socket.create_server((host, 0), family=family, backlog=0)
            except OSError:
                pytest.skip(f"this machine has no {host}")
            address = stack.enter_context(listener).getsockname()[:2]
            stack.enter_context(socket.create_connection(address))
            return address

        yield make


class _Mute(LoopbackServer):
    def serve(self, peer, number):
        while peer.recv(4096):
            pass


@pytest.fixture
def mute():
    """A server that accepts, and says nothing."""
    with _Mute() as server:
        yield server


class _HungResolver:
    def __init__(self):
        self.calls = []
        self.released = threading.Event()

    def __call__(self, host, port):
        self.calls.append(threading.current_thread())
        self.released.wait(LONG)
        return []


@pytest.fixture
def hung():
    """A resolver that does not answer."""
    resolver = _HungResolver()
    yield resolver
    resolver.released.set()
    for thread in resolver.calls:
        thread.join()
