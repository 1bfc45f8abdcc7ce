"""When host events stop going to a provider that is down, and when they start again.

Nothing that an agent writes may start or lengthen a pause, or it could switch Jev off.
"""

from collections.abc import Sequence
from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta, Struct
from msgspec.structs import replace

from core.guards import failures, guard_named
from core.guards.verdict import Verdict
from core.limits import KIB
from core.protocol.rejections import LONGEST_RETRY_AFTER
from core.reasons import Reason, Refusal

_OUTAGES_TO_PAUSE: Final = 3
_PAUSE_SECONDS: Final = (15.0, 30.0, 60.0, 120.0)
# Longer than a guard's deadline. After it, a probe whose process died is replaced.
_PROBE_SECONDS: Final = 5.0
# Of a request, apart from its questions.
_PADDED_BYTES: Final = 4 * KIB
_NOT_SENT: Final = "Requests are paused since then, so this one was not sent."

Outcome: TypeAlias = Refusal | Literal["reached", "unclear"]
"""What an event's requests showed of the provider. A refusal is an outage."""


class Pause(Struct, frozen=True):
    """The default is a provider in good health. Times are by a clock that all processes share."""

    outages: Annotated[int, Meta(ge=0)] = 0
    reason: Reason = "provider_error"
    since: float = 0.0
    seconds: Annotated[float, Meta(ge=0, le=LONGEST_RETRY_AFTER)] = 0.0

    def left(self, now: float) -> float:
        """Zero too if the clock has gone back, as it does when the machine restarts."""
        return max(0.0, self.since + self.seconds - now) if self.since <= now else 0.0

    def refusal(self, now: float) -> Refusal:
        """With the reason of the failure, so that the failure policy treats the two alike."""
        return Refusal(self.reason, _NOT_SENT, retry_after=self.left(now))

    def awaits_probe(self, now: float) -> bool:
        return self.outages >= _OUTAGES_TO_PAUSE and not self.left(now)

    def probed(self, now: float) -> "Pause":
        """Holds the other events back while one finds out whether the outage is over."""
        return replace(self, since=now, seconds=_PROBE_SECONDS) if self.awaits_probe(now) else self

    def after(self, outcome: Outcome, now: float, *, was_probe: bool) -> "Pause":
        left = 0.0 if was_probe else self.left(now)
        match outcome:
            case Refusal("rate_limited", retry_after=float(wait)) if wait > left:
                return Pause(0, "rate_limited", now, wait)
            case _ if left:
                # This request left before the pause began, so it is older news.
                return self
            case Refusal(reason):
                beyond = self.outages + 1 - _OUTAGES_TO_PAUSE
                seconds = _PAUSE_SECONDS[: beyond + 1][-1] if beyond >= 0 else 0.0
                return Pause(self.outages + 1, reason, now, seconds)
            case "unclear":
                # Or padded probes could hold every other call back for ever.
                return Pause(min(self.outages, _OUTAGES_TO_PAUSE - 1), self.reason)
        return Pause()


def outcome_of(verdicts: Sequence[Verdict]) -> Outcome:
    """Of an event whose requests were let through."""
    parts = [part for verdict in verdicts for part in verdict.annotations if not part.cached]
    down = [part.refusal for part in parts if part.reason in failures.OUTAGES]
    if down and _is_plain(verdicts):
        if limited := [each for each in down if each.reason == "rate_limited"]:
            return limited[0]
        if not any(part.used for part in parts):
            return down[0]
    # Without a request, the fault is the name's or the connection's, whatever the content.
    unreached = [each for each in down if each.reason in ("dns_failed", "connect_failed")]
    if unreached and not any(part.request_started for part in parts):
        return unreached[0]
    return "reached" if any(part.used for part in parts) or not down else "unclear"


def _is_plain(verdicts: Sequence[Verdict]) -> bool:
    """Whether each guard made one short request at most."""
    asked = [(each.guard, part) for each in verdicts for part in each.annotations if each.guard]
    return len({guard for guard, _ in asked}) == len(asked) and all(
        part.bytes_sent - max(len(each.encoded) for each in guard_named(guard).rubrics)
        <= _PADDED_BYTES
        for guard, part in asked
    )
