"""Reads the Retry-After field, which is a number of seconds or a date."""

import re
import time
from email.utils import mktime_tz, parsedate_tz


def seconds_in(field: str | None) -> float | None:
    """None if it is absent or cannot be read. A date that has passed gives less than zero."""
    text = (field or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    try:
        date = parsedate_tz(text)
        return mktime_tz(date) - time.time() if date else None
    except (ValueError, OverflowError):
        return None
