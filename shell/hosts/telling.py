"""Tells each session once of an outage or a lasting fault, and once that an outage is over."""

import os
from collections.abc import Iterator, Sequence

from core.guards.verdict import Verdict
from core.hosts import troubles
from core.hosts.events import Event
from core.reasons import Refusal
from shell.storage import host_state

# Where a host names no session, this process stands for one.
_UNNAMED = os.urandom(8).hex()


def news(event: Event, verdicts: Sequence[Verdict], fault: Refusal | None) -> Iterator[str]:
    """`fault` is that of the settings."""
    found = [(fault, None), *((each.trouble, each.guard) for each in verdicts)]
    topics = {troubles.topic_of(trouble): (trouble, guard) for trouble, guard in found if trouble}
    for topic, (trouble, guard) in topics.items():
        if host_state.is_news(_session(event), topic):
            yield troubles.notice_of(trouble, guard)
    parts = [part for each in verdicts for part in each.annotations if not part.cached]
    is_up = parts and all(part.used for part in parts)
    if is_up and host_state.forget(_session(event), troubles.OUTAGE):
        yield troubles.OVER


def at_start(event: Event, faults: dict[str, Refusal]) -> list[str]:
    """`faults` is by guard. A session that is resumed is told again."""
    for fault in faults.values():
        host_state.is_news(_session(event), troubles.topic_of(fault))
    return [*dict.fromkeys(troubles.notice_of(fault, guard) for guard, fault in faults.items())]


def hold(event: Event, notice: str) -> None:
    if notice:
        host_state.hold(_session(event), notice)


def take_held(event: Event) -> list[str]:
    return host_state.take_held(_session(event))


def _session(event: Event) -> str:
    return event.session_id or _UNNAMED
