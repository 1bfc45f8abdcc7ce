"""Where every request goes, and the bytes that carry it. Nothing here can be configured."""

from typing import Final

from core import __version__
from core.gate.key import ApiKey

HOST: Final = "api.typesafe.ai"
PORT: Final = 443
USER_AGENT: Final = f"anvil-jev/{__version__}"

_REQUEST: Final = (
    "POST /v1/systemone HTTP/1.1\r\n"
    f"Host: {HOST}\r\n"
    f"User-Agent: {USER_AGENT}\r\n"
    "Accept: application/json\r\n"
    "Accept-Encoding: identity\r\n"
    "Content-Type: application/json\r\n"
    "Authorization: Bearer %b\r\n"
    "Content-Length: %d\r\n"
    "\r\n"
    "%b"
).encode()


def encode_request(key: ApiKey, body: bytes) -> bytes:
    return _REQUEST % (key.reveal().encode(), len(body), body)
