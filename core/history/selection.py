"""Which records a listing or a sum is about."""

from msgspec import Struct

from core.history.record import Record


class Selection(Struct, frozen=True):
    capability: str | None = None
    # Seconds since the epoch.
    since: float | None = None
    flagged: bool = False

    @property
    def is_narrowed(self) -> bool:
        """By more than the capability."""
        return self.flagged or self.since is not None

    def includes(self, record: Record) -> bool:
        is_recent = self.since is None or record.at >= self.since
        return is_recent and (is_flagged(record) or not self.flagged)


def is_flagged(record: Record) -> bool:
    """Whether a guard warned or stopped, or would have if it were enforcing."""
    return record.decision is not None and record.decision.observed != "none"


def origin_of(record: Record) -> str:
    """The host and its tool, as far as they are known."""
    return " ".join(filter(None, (record.host, record.tool)))
