"""An input is one byte that picks the circumstances, then a payload.

A marker in the payload stands for a text that the checks look for afterwards. So the fuzzer can
move that text about but not damage it, and no saved input holds anything like a secret.
"""

import json
from importlib import import_module
from pathlib import Path

from tests.support.fake_secrets import github_token

TARGETS = ("reply", "bridge", "masking", "hosts", "commands")
FAILED = Path(__file__).with_name("failed")

SENTINEL, SENTINEL_MARK = "zqxsentinel", "§"
TOKEN, TOKEN_MARK = github_token(), "¤"
# The part that is secret, less a little that a neighbouring word could share by chance.
TOKEN_BODY = TOKEN[8:]


def target_named(name):
    """A module with `check(data)`, `seeds()`, and `WORDS` for the fuzzer to put in."""
    return import_module(f"property_tests.fuzz.{name}")


def once_failed(name):
    return [path.read_bytes() for path in sorted(FAILED.glob(f"{name}-*"))]


def words(text):
    return text.split()


def joined(pick, payload):
    if not isinstance(payload, bytes):
        text = payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
        payload = text.encode()
    return bytes([pick]) + payload


def split(data):
    """The first byte, and the payload with its markers filled in."""
    payload = data[1:].replace(TOKEN_BODY.encode(), b"")
    payload = payload.replace(SENTINEL_MARK.encode(), SENTINEL.encode())
    return data[0] if data else 0, payload.replace(TOKEN_MARK.encode(), f" {TOKEN} ".encode())


def plain_json(payload):
    """By the standard library alone. None for what is not JSON, or has a key twice."""

    def unique(pairs):
        if len(members := dict(pairs)) < len(pairs):
            raise ValueError
        return members

    try:
        return json.loads(payload, object_pairs_hook=unique)
    except (ValueError, RecursionError):
        return None
