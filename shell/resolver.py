"""Name lookup: the type that the transport is given, and the system's own."""

from collections.abc import Sequence
from typing import Protocol

Address = tuple[str, int]
"""A numeric IPv4 or IPv6 address, and a port."""


class Resolver(Protocol):
    def __call__(self, host: str, port: int, /) -> Sequence[Address]:
        """Look a name up. It may block or raise: the transport bounds the wait."""


def resolve(host: str, port: int) -> list[Address]:
    """In the system's order of preference."""
    import socket

    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [(str(address[0]), port) for *_, address in found]
