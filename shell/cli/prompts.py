"""Questions at a terminal, and the key from wherever the user gives it."""

import sys
from getpass import getpass

from returns.result import Result

from core import limits
from core.gate.key import ApiKey, parse_key
from core.parsing.printable import printable
from core.reasons import Refusal

KEY_SITE = "https://console.typesafe.ai"


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def confirm(question: str) -> bool:
    """Only a plain yes is one. Enter is no, and anything else is asked again."""
    while True:
        answer = input(f"{printable(question)} [y/N] ").strip().lower()
        if answer in ("y", "yes", "", "n", "no"):
            return answer.startswith("y")


def read_key(prompt: str) -> Result[ApiKey, Refusal]:
    """From a prompt that shows nothing, or from a pipe."""
    if sys.stdin and sys.stdin.isatty():
        return parse_key(getpass(prompt), "what you typed")
    # Twice the limit, so that a key that is too long is refused, and never cut to fit.
    data = sys.stdin.buffer.read(2 * limits.KEY_BYTES) if sys.stdin else b""
    return parse_key(data.decode("utf-8-sig", "replace"), "standard input")
