"""TLS is always verified, by the operating system or against SSL_CERT_FILE."""

import ssl
from collections.abc import Iterable
from threading import Lock
from typing import Any

from shell.storage import certificates
from shell.transport.waiting import Task


class _SharedContext(ssl.SSLContext):
    def set_alpn_protocols(self, alpn_protocols: Iterable[str]) -> None:
        """urllib3 calls this for each connection, which is unsafe while others use the context."""

    def __setattr__(self, name: str, value: object) -> None:
        # urllib3 restates this one too. Python's setter recurses once a host patches `ssl`.
        if name != "verify_mode":
            super().__setattr__(name, value)


class _SystemContext(_SharedContext):
    def wrap_socket(self, *arguments: Any, **options: Any) -> ssl.SSLSocket:
        """Each connection gets a truststore context of its own, which has no store to load.

        A shared one holds its lock through a handshake, so one slow peer would delay every call.
        """
        import truststore

        return _new_context(truststore.SSLContext).wrap_socket(*arguments, **options)


def _new_context(kind: type[ssl.SSLContext]) -> ssl.SSLContext:
    # The usual factories would write the session's secrets to SSLKEYLOGFILE.
    context = kind(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    return context


def _load_context() -> ssl.SSLContext:
    if certificates.is_left_to_the_system():
        return _new_context(_SystemContext)
    # truststore would only load this same store, and do so again for each connection.
    context = _new_context(_SharedContext)
    context.load_default_certs()
    return context


class Trust:
    def __init__(self) -> None:
        self._lock = Lock()
        self._loading: Task[ssl.SSLContext] | None = None

    def load(self) -> Task[ssl.SSLContext]:
        """Begin the load, or join it. It releases the GIL, so other start-up work overlaps it."""
        with self._lock:
            if self._loading is None or self._loading.failed:
                # Not a daemon: OpenSSL crashes if the process exits in the middle of it.
                self._loading = Task(_load_context, name="anvil-jev CA store", daemon=False)
            return self._loading
