"""What a preview or a run of a table comes to."""

from collections import Counter

from msgspec import Struct

from core.reasons import Refusal
from core.results import notices
from core.tables.outcomes import EMPTY, NOT_REACHED, Outcome
from core.tables.pricing import Estimate


class Failed(Struct):
    """The rows that failed for one reason."""

    rows: int
    first_line: int
    cause: str


class Failures(dict[str, Failed]):
    def add(self, why: Refusal, line: int, rows: int = 1) -> None:
        failed = self.get(why.reason)
        if failed is None or line < failed.first_line:
            earlier = failed.rows if failed else 0
            failed = self[why.reason] = Failed(earlier, line, notices.cause(why))
        failed.rows += rows


class Counts(Struct):
    """Of every row of the output. The last four add up to `rows`."""

    rows: int = 0
    answered: int = 0
    failed: int = 0
    empty: int = 0
    not_reached: int = 0

    def add(self, outcome: Outcome) -> None:
        self.rows += 1
        if outcome.is_answered:
            self.answered += 1
        elif outcome is EMPTY:
            self.empty += 1
        elif outcome is NOT_REACHED:
            self.not_reached += 1
        else:
            self.failed += 1


class TablePreview(Struct, frozen=True, kw_only=True):
    rows: int
    columns: tuple[str, ...]
    # Whatever is above it is not read as rows.
    header_line: int
    answered: int
    empty: int
    to_send: int
    # The rows that would be refused here, without a request.
    failures: Failures
    estimate: Estimate
    masked: Counter[str]
    first_body: str | None


class TableRun(Struct, frozen=True, kw_only=True):
    counts: Counts
    # The rest are of this run alone.
    failures: Failures
    requests: int
    cost_usd: float
    masked: Counter[str]
    stopped: Refusal | None

    @property
    def is_complete(self) -> bool:
        return not (self.counts.failed or self.counts.not_reached)
