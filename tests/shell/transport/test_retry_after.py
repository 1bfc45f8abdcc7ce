"""Retry-After, from the field to the refusal."""

import time
from email.utils import formatdate

import pytest

from core.protocol.exchange import Reply
from core.protocol.rejections import refusal_for
from shell.transport.retry_after import seconds_in


def wait_for(field, status=429):
    return refusal_for(Reply(status, b"", seconds_in(field)), b"").retry_after


@pytest.mark.parametrize(
    ("field", "seconds"),
    [
        ("7", 7),
        (" 2.5 ", 2.5),
        ("0", 1),
        ("9" * 5000, 300),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 1),
        *((unreadable, 10) for unreadable in (None, "", "soon", "-3", "nan", "1e9")),
        (f"Sun, 06 Nov {'9' * 30} 08:49:37 GMT", 10),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_wait_is_bounded_and_has_a_default(field, seconds):
    assert wait_for(field) == seconds


def test_a_date_counts_from_now():
    assert 60 < wait_for(formatdate(time.time() + 120, usegmt=True)) <= 120


def test_only_a_rate_limit_has_a_wait():
    assert wait_for("7", status=500) is None
