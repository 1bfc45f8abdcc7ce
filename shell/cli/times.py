"""Reads a time from the command line, where a person writes local time."""

import re
import time
from argparse import ArgumentTypeError
from datetime import datetime

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_FORMS = "an age such as 30m, 2h, 7d or 1w, or a local date such as 2027-01-02 or 2027-01-02T15:30"


def moment(word: str) -> float:
    """Seconds since the epoch."""
    now = time.time()
    if age := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw])", word.strip()):
        return max(0.0, now - float(age[1]) * _SECONDS[age[2]])
    try:
        at = datetime.fromisoformat(word.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ArgumentTypeError(f"takes {_FORMS}, and not {word[:40]!a}") from None
    if at > now:
        raise ArgumentTypeError(f"{word!a} is in the future")
    return max(0.0, at)
