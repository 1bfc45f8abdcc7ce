"""From an event and the settings to guards' inputs, and from their verdicts to a decision.

Every host's events come through here, and a guard is known only by its trigger. The shell runs
`checks_for` an event, counts `keys_to_count`, and then has the router `decide`.
"""

from core.hosts.router.checks import checks_for, origin_of
from core.hosts.router.context import BROKEN, Check, Context, Judged, Key, unreviewed
from core.hosts.router.deciding import (
    decide,
    faults_at_start,
    keys_to_count,
    last_resort,
    on_screen,
)

__all__ = [
    "BROKEN",
    "Check",
    "Context",
    "Judged",
    "Key",
    "checks_for",
    "decide",
    "faults_at_start",
    "keys_to_count",
    "last_resort",
    "on_screen",
    "origin_of",
    "unreviewed",
]
