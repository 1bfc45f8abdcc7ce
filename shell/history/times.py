"""A record's time. JSON and transcripts are in UTC, and a person sees local time."""

from datetime import UTC, datetime


def in_utc(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def in_local_time(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC).astimezone()
