"""Records to put in a history."""

from msgspec.structs import replace

from core.history.record import Decision, Record
from core.reasons import STATUS_OF

NOON = 1_768_478_400.0


def record(reason="validated", **changes):
    completed = Record(
        at=NOON,
        capability="evidence_triage",
        model="jev-1.13.0",
        status=STATUS_OF[reason],
        reason=reason,
        requests=1,
        bytes_sent=1200,
        masked={},
        input_tokens=300 * (reason == "validated"),
        output_tokens=30 * (reason == "validated"),
        elapsed_ms=200,
        input_digest="a" * 64,
        rubric_digest="b" * 64,
        abstained=False,
        cached=False,
    )
    return replace(completed, **changes)


UNSENT = {"requests": 0, "bytes_sent": 0, "input_tokens": 0, "output_tokens": 0}


def verdict(action, observed=None, basis="jev", figures=None, **changes):
    decision = Decision(action, observed or action, basis, figures or {})
    return record(**{"capability": "tool_guard", "decision": decision, **changes})
