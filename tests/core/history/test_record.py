import pytest
from returns.result import Success

from core.history.record import HistoryEntry, describe
from core.panel.judgments import judgment_lines
from core.panel.state import Facts
from core.settings import Settings
from tests.support.records import UNSENT, record, verdict


@pytest.mark.parametrize(
    ("kept", "line"),
    [
        (record(), "evidence_triage: completed; 1,200 B sent; 200 ms"),
        (
            record(abstained=True, masked={"jwt": 2}),
            "evidence_triage: abstained; 1,200 B sent; 200 ms; masked 2 jwt",
        ),
        (
            record("dns_failed", **UNSENT),
            "evidence_triage: unavailable; nothing sent; 200 ms; dns_failed",
        ),
        (
            verdict("none", figures={"secrets": 0.011}, cached=True, **UNSENT),
            "tool_guard: not flagged; cached; 200 ms; secrets 0.01",
        ),
        (
            verdict("none", "ask", "local"),
            "tool_guard: would ask; 1,200 B sent; 200 ms; by a local rule",
        ),
        (
            verdict("warn", basis="failure_policy", reason="timeout"),
            "tool_guard: warn; 1,200 B sent; 200 ms; by the failure policy; timeout",
        ),
        (
            verdict("none", basis="off", reason="policy_changed"),
            "tool_guard: unavailable; 1,200 B sent; 200 ms; policy_changed",
        ),
    ],
)
def test_one_line_says_what_happened_and_who_decided(kept, line):
    assert describe(HistoryEntry(7, False, kept)) == f"#7 {line}"
    assert describe(HistoryEntry(7, True, kept)) == f"#7 {line}; dismissed"


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        (verdict("none", figures={"destructive": 0.0}), ("not flagged", "good")),
        (verdict("none", basis="off", reason="policy_changed"), ("unavailable", "caution")),
        (verdict("none", "warn", "failure_policy", reason="timeout"), ("would warn", "caution")),
        (verdict("ask"), ("ask", "bad")),
    ],
)
def test_only_an_answer_that_was_kept_is_shown_as_not_flagged(call, shown):
    facts = Facts(settings=Success(Settings()), file="", judgments=(HistoryEntry(1, False, call),))
    outcome, tone = judgment_lines(facts, 80)[0][2]
    assert (outcome.strip(), tone) == shown
