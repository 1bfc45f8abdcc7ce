"""What we rely on in a library, beyond what it promises. A failure names the file to revisit."""

import socket
from contextlib import closing, suppress

from mcp.server import Server
from urllib3.connection import HTTPSConnection

from shell.hosts.server import Tools
from shell.testing import Spies


def test_urllib3_still_dials_and_tunnels_through_the_private_methods_that_we_override():
    called = []

    class Probe(HTTPSConnection):
        def _new_conn(self):
            called.append("_new_conn")
            return socket.socket()

        def _tunnel(self):
            called.append("_tunnel")
            raise InterruptedError

    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with closing(Probe(*address, timeout=1)) as probe, suppress(Exception):
            probe.set_tunnel(*address)
            probe.connect()
    assert called == ["_new_conn", "_tunnel"], (
        "urllib3 changed, and would now connect without our resolver, proxy or deadline: "
        "see shell/transport/connection.py"
    )


def test_the_mcp_sdks_provisional_middleware_is_still_only_the_tracing_that_we_remove():
    theirs = getattr(Server("any"), "middleware", ())
    assert [type(each).__name__ for each in theirs] == ["OpenTelemetryMiddleware"], (
        "the MCP SDK changed its middleware: see `Tools.server` in shell/hosts/server.py"
    )
    assert Tools(None, None, Spies().effects).server().middleware == []
