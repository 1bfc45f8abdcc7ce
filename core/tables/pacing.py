"""When a run may send its next request, and when it must end. Every time is the caller's."""

import math
from collections import deque
from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.gate.freshness import check_item
from core.history.stats import dollars_for
from core.protocol.rejections import UNKNOWN_MODEL
from core.reasons import Reason, Refusal
from core.results.annotation import Annotation
from core.tables.pricing import tokens_charged

WINDOW_SECONDS: Final = 60.0
# The provider reportedly allows an organisation 1,200. The rest are left for its other programs.
DEFAULT_RATE: Final = 1_000
DEFAULT_CONCURRENCY: Final = 32
MOST_CONCURRENCY: Final = 128
MOST_FAILURES_IN_A_ROW: Final = 100
LONGEST_PAUSE_MINUTES: Final = 10
UNTIL_ONE_ENDS: Final = math.inf
"""A wait that only the end of a request in flight can cut short."""

# These say nothing about the input, and would befall every later one too.
STOPPING: Final[frozenset[Reason]] = frozenset(
    {
        "disabled",
        "invalid_configuration",
        "api_permission_required",
        "policy_changed",
        "source_changed",
        "superseded",
        "missing_credentials",
        "invalid_credentials",
        "authentication_failed",
        "payment_required",
        "redirect_rejected",
        "model_mismatch",
    }
)
# One item's own file may have changed. Whoever watches the source of a whole run stops it.
_STOPPING_AT_ONCE: Final = STOPPING - {"source_changed"}
# These end a run that has had no answer yet. After one, they are taken for a passing outage.
UNREACHABLE: Final[frozenset[Reason]] = frozenset({"dns_failed", "connect_failed", "tls_failed"})
_RECONNECT_SECONDS: Final = 1.0

OVER_BUDGET: Final = Refusal(
    "superseded",
    "The next request could have passed the cost limit.",
    "The limit is --max-cost (in Python, max_cost), and holds for one run.",
)
INTERRUPTED: Final = Refusal("superseded", "The run was interrupted.", "Its answers are kept.")


class Limits(Struct, frozen=True, kw_only=True):
    concurrency: int = DEFAULT_CONCURRENCY
    # Requests in any 60 seconds.
    rate: int = DEFAULT_RATE
    # Dollars, for this run alone.
    max_cost: float | None = None

    def checked(self) -> Result["Limits", Refusal]:
        cost = self.max_cost
        if type(self.concurrency) is not int or not 1 <= self.concurrency <= MOST_CONCURRENCY:
            detail = f"The concurrency must be a whole number from 1 to {MOST_CONCURRENCY}."
        elif type(self.rate) is not int or self.rate < 1:
            detail = "The rate must be a whole number of requests a minute, at least 1."
        elif cost is not None and not (type(cost) in (int, float) and cost >= 0):
            detail = "The cost limit must be a number of dollars, at least 0."
        else:
            return Success(self)
        return Failure(Refusal("invalid_input", detail, "Correct it."))


class Window:
    """The requests that count against a rate.

    The provider sees a request at some moment between its start and its end. Each one therefore
    counts from its start until 60 seconds after its end, so no delay on the way can crowd a minute.
    """

    def __init__(self, ended: Iterable[float] = ()) -> None:
        self._ended = deque(sorted(ended))
        self._in_flight = 0

    def take(self, requests: int, rate: int, now: float) -> float:
        """Zero if `requests` may start, and are now counted. Otherwise, the seconds to wait."""
        while self._ended and self._ended[0] + WINDOW_SECONDS <= now:
            self._ended.popleft()
        # A call of more parts than the rate allows gets a minute to itself.
        excess = self._in_flight + len(self._ended) + min(requests, rate) - rate
        if not requests or excess <= 0:
            self._in_flight += requests
            return 0.0
        if excess > len(self._ended):
            return WINDOW_SECONDS
        return self._ended[excess - 1] + WINDOW_SECONDS - now

    def release(self, requests: int, *, sent: int, now: float) -> None:
        self._in_flight -= requests
        self._ended.extend([now] * sent)


class Pacer:
    """One run's calls in flight, its spending, its pause, and why it stopped."""

    def __init__(self, limits: Limits) -> None:
        self.stopped: Refusal | None = None
        self.requests = self.tokens = 0
        self._limits = limits
        self._in_flight = self._reserved = self._failures = 0
        self._was_answered = False
        # Set from a pause until the first answer after it. Meanwhile one call goes at a time,
        # since each that is turned away is a failed row.
        self._resumes_at: float | None = None
        self._paused_at = 0.0

    def wait_for(self, tokens: int, now: float) -> float:
        """Seconds until a call of about that many tokens may start. It may stop the run instead."""
        limits = self._limits
        if self._in_flight >= (limits.concurrency if self._resumes_at is None else 1):
            return UNTIL_ONE_ENDS
        cost = dollars_for(self.tokens + self._reserved + tokens)
        if limits.max_cost is not None and cost > limits.max_cost:
            if not self._in_flight:
                self.stop(OVER_BUDGET)
            return UNTIL_ONE_ENDS
        return 0.0 if self._resumes_at is None else max(0.0, self._resumes_at - now)

    def start(self, tokens: int) -> None:
        self._in_flight += 1
        self._reserved += tokens

    def end(self, tokens: int, annotations: Iterable[Annotation], now: float) -> None:
        """Of the call that was started with `tokens`."""
        self._in_flight -= 1
        self._reserved -= tokens
        for annotation in annotations:
            self.requests += annotation.request_started
            self.tokens += tokens_charged(annotation)
            if annotation.used:
                self._note_answer(now)
            elif annotation.reason in _STOPPING_AT_ONCE or annotation.refusal == UNKNOWN_MODEL:
                self.stop(check_item(annotation.reason).swap().value_or(annotation.explained))
            elif annotation.status in ("unavailable", "invalid_response"):
                self._note_failure(annotation, now)

    def stop(self, why: Refusal) -> None:
        self.stopped = self.stopped or why

    def _note_answer(self, now: float) -> None:
        self._was_answered, self._failures = True, 0
        if self._resumes_at is not None and now >= self._resumes_at:
            self._resumes_at = None

    def _note_failure(self, annotation: Annotation, now: float) -> None:
        is_unreachable = annotation.reason in UNREACHABLE
        if self._resumes_at is None:
            self._paused_at = now
        # The calls that were in flight when a pause began all fail for its one cause.
        if self._resumes_at is None or now >= self._resumes_at:
            self._failures += 1
        if pause := _RECONNECT_SECONDS if is_unreachable else annotation.retry_after:
            self._resumes_at = max(self._resumes_at or now, now + pause)
        if is_unreachable and not self._was_answered and not self._in_flight:
            self.stop(annotation.explained)
        elif self._failures >= MOST_FAILURES_IN_A_ROW:
            self._give_up(annotation, f"{MOST_FAILURES_IN_A_ROW} requests in a row have failed.")
        elif now - self._paused_at >= 60 * LONGEST_PAUSE_MINUTES:
            self._give_up(annotation, f"Nothing was answered for {LONGEST_PAUSE_MINUTES} minutes.")

    def _give_up(self, last: Annotation, finding: str) -> None:
        why = last.explained
        self.stop(Refusal(why.reason, f"{why.detail} {finding}".lstrip(), why.remedy))
