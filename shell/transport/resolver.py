"""The system's name lookup, and nothing more. It may block or raise."""

import socket


def resolve(host: str, port: int) -> list[tuple[str, int]]:
    """Numeric addresses, in the system's order of preference."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [(str(address[0]), port) for *_, address in found]
