"""A connection exists only once TLS is verified against the fixed name, proxy or no proxy."""

import os
import socket
import ssl
from http.client import HTTPException, HTTPResponse
from typing import Final, cast

from returns.result import Failure, Success
from urllib3.connection import HTTPSConnection

from core.protocol.exchange import Exchange
from shell.deadline import Deadline
from shell.transport.endpoint import HOST, PORT, USER_AGENT
from shell.transport.faults import TransportError, explain
from shell.transport.reply import read_reply
from shell.transport.waiting import shut_on_cancel, time_left
from shell.transport.wire import Stream, Wire

# By OpenSSL's verification code. Its own messages can quote the certificate.
_CERTIFICATE_FAULTS: Final = {
    9: "is not valid yet: check this machine's clock",
    10: "has expired: check this machine's clock",
    62: "is for another name",
}
_UNTRUSTED: Final = "is not trusted by the system's CA store or SSL_CERT_FILE"


def _identity(sock: socket.socket) -> tuple[int, int] | None:
    try:
        status = os.fstat(sock.fileno())
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Connection(HTTPSConnection):
    """urllib3 tunnels and secures a socket that we dialled. It never opens one itself."""

    auto_open = 0
    debuglevel = 0  # A host program can raise the inherited one, which prints.
    sock: ssl.SSLSocket

    def __init__(self, dialled: socket.socket, context: ssl.SSLContext, deadline: Deadline) -> None:
        super().__init__(HOST, PORT, ssl_context=context)
        self._dialled = dialled
        self._opening_deadline = deadline
        self._identity = _identity(dialled)

    def let_go(self) -> None:
        """Close it, unless a daemon has already, and its number now belongs to another file."""
        if _identity(self.sock) != self._identity:
            self.sock.detach()
        self.close()

    def secure(self, *, through_proxy: bool) -> None:
        if through_proxy:
            self.set_tunnel(HOST, PORT, {"Host": f"{HOST}:{PORT}", "User-Agent": USER_AGENT})
        try:
            # The handshake takes the socket object over, so cancelling needs its own handle.
            with self._dialled.dup() as handle, shut_on_cancel(handle, self._opening_deadline):
                self.connect()
        except ssl.SSLCertVerificationError as error:
            fault = _CERTIFICATE_FAULTS.get(error.verify_code, _UNTRUSTED)
            raise TransportError("tls_failed", f"The certificate for {HOST} {fault}.") from None
        except TimeoutError:
            raise
        except OSError:
            raise TransportError("tls_failed", f"The TLS handshake with {HOST} failed.") from None

    def _new_conn(self) -> socket.socket:
        self._dialled.settimeout(time_left(self._opening_deadline))
        return self._dialled

    def response_class(self, sock: socket.socket, method: str) -> HTTPResponse:  # type: ignore[override]
        """What reads the proxy's answer to CONNECT, bounded like any other reply."""
        return HTTPResponse(cast(socket.socket, Stream(Wire(sock, self._opening_deadline))))

    def _tunnel(self) -> None:
        try:
            super()._tunnel()
        except TimeoutError:
            raise
        except (OSError, HTTPException, TransportError):
            detail = f"The proxy did not open a tunnel to {HOST}:{PORT}."
            raise TransportError("connect_failed", detail) from None
        self._dialled.settimeout(time_left(self._opening_deadline))

    def exchange(self, request: bytes, deadline: Deadline) -> tuple[Exchange, bool]:
        """What happened, and whether the connection can be used again.

        The bytes are written directly: `request()` would show the key to audit hooks and tracers.
        """
        wire = Wire(self.sock, deadline)
        try:
            with shut_on_cancel(self.sock, deadline):
                wire.send(request)
                reply, reusable = read_reply(wire)
        except Exception as error:
            doing = "waiting for the reply" if wire.started else "connecting"
            return Exchange(wire.started, Failure(explain(error, deadline, doing))), False
        reusable = reusable and not self.sock.pending() and deadline.remaining() > 0
        return Exchange(True, Success(reply)), reusable
