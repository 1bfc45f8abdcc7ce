import os
import time

import pytest
from msgspec.structs import replace

from core.catalog import CATALOG
from shell.storage import history
from tests.support.cli import cli, process
from tests.support.records import NOON, UNSENT, record, verdict
from tests.support.stores import posix_only, sql


@pytest.fixture
def calls():
    history.append(record(masked={"jwt": 1}))
    history.append(record("timeout", elapsed_ms=5000))
    history.append(verdict("none", "ask", figures={"destructive": 0.92}))
    history.append(verdict("none", cached=True, elapsed_ms=1, at=NOON + 60, **UNSENT))


def ids(*words):
    return [entry["id"] for entry in cli("history", "--json", *words).data["entries"]]


def words_of(ran):
    return " ".join(ran.out.split())


@pytest.mark.parametrize("name", ["history", "stats"])
def test_with_no_history_it_says_so_and_creates_nothing(home, name):
    assert "No calls are recorded" in cli(name).out
    assert cli(name, "--json").json["ok"]
    assert not any(home.iterdir())


@pytest.mark.parametrize("name", ["history", "stats"])
def test_a_misspelt_capability_is_an_error_and_not_an_empty_list(name):
    assert cli(name, "--capability", "tool", "--json").json["error"]["code"] == "invalid_capability"


@pytest.mark.parametrize("name", ["history", "stats"])
def test_damaged_rows_are_owned_up_to(calls, name):
    sql(history.STORE, "UPDATE calls SET record = '' WHERE id = 1")
    assert "Damaged rows were left out: 1" in cli(name).out
    assert cli(name, "--json").data["damaged_rows"] == 1


def test_the_count_applies_after_the_filter(calls):
    assert ids() == ids("--count", 10**30) == [4, 3, 2, 1]
    assert ids("-n", 1) == [4]
    assert ids("-n", 1, "--capability", "evidence_triage") == [2]


@pytest.mark.parametrize("count", ["0", "-1", "many"])
def test_a_bad_count_is_bad_usage(count):
    assert cli("history", "-n", count).code == 2


def test_history_shows_what_left_and_what_enforcing_would_have_done(calls):
    shown = words_of(cli("history"))
    assert "tool_guard would ask 1,200 B 300 200 destructive 0.92" in shown
    assert "unavailable 1,200 B - 5,000 timeout" in shown
    assert "masked 1 jwt" in shown
    assert "a" * 64 not in shown
    assert "a" * 64 in cli("history", "--details").out


def test_the_widest_row_fits_in_80_columns():
    widest = {"bytes_sent": 524_288, "input_tokens": 131_072, "elapsed_ms": 60_000}
    history.append(record("model_mismatch", capability=max(CATALOG, key=len), **widest))
    sql(history.STORE, "UPDATE calls SET id = 999999")
    assert 70 < max(map(len, cli("history", "--details").out.splitlines())) <= 80


@posix_only
def test_a_person_sees_local_time_and_json_is_in_utc(calls):
    east = {"env": {**os.environ, "TZ": "EAST-13"}}
    assert "Fri 2026-01-16 (EAST) 4 01:01" in words_of(process("history", **east))
    assert "from 2026-01-16 01:00 to 2026-01-16 01:01 EAST" in process("stats", **east).out
    assert (
        process("history", "--json", **east).data["entries"][0]["at"] == "2026-01-15T12:01:00.000Z"
    )


def test_stats_shows_each_denominator(calls):
    shown = words_of(cli("stats"))
    for fact in (
        "completed 3 of 4 (75.0%)",
        "unavailable 1 of 4 (25.0%): 1 timeout",
        "600 in, 60 out; reported for 2 of 3 sent",
        "a request was sent 3 200 5,000 5,000 5,000",
        "ask 1 of 2 (50.0%); 0 enforced, 1 only observed destructive p50 0.92",
    ):
        assert fact in shown


def test_stats_can_be_of_one_capability(calls):
    data = cli("stats", "--capability", "tool_guard", "--json").data
    assert data["period"] == ["2026-01-15T12:00:00.000Z", "2026-01-15T12:01:00.000Z"]
    assert data["total"]["cached"] == {"count": 1, "of": 2}
    assert list(data["capabilities"]) == ["tool_guard"]


def test_dismissing_marks_one_call_once(calls):
    assert cli("dismiss", 3).out.startswith("#3 tool_guard: would ask")
    assert cli("dismiss", 3, "--json").data["dismissed"]
    assert [entry.dismissed for entry in history.recent(4)] == [False, True, False, False]
    assert cli("stats", "--json").data["total"]["dismissals"] == {"count": 1, "of": 4}


@pytest.mark.parametrize("number", [0, 5, 10**30])
def test_dismissing_no_such_call_is_an_error(calls, number):
    ran = cli("dismiss", number, "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "invalid_input")


def test_flagged_and_since_apply_before_the_count(calls):
    history.append(verdict("deny", at=time.time() - 3 * 3600))
    history.append(verdict("none", at=time.time() - 60))
    assert ids("--flagged") == [5, 3]
    assert ids("--flagged", "-n", 1) == [5]
    assert ids("--since", "2h") == ids("--since", "90m") == [6]
    assert ids("--since", "7d") == [6, 5]
    assert ids("--since", "999999999w") == [6, 5, 4, 3, 2, 1]
    assert cli("stats", "--since", "1w", "--json").data["total"]["calls"] == 2
    assert "No flagged calls since" in cli("history", "--flagged", "--since", "2h").out


@posix_only
@pytest.mark.parametrize(("zone", "count"), [("EAST-13", 4), ("UTC0", 0)])
def test_a_date_is_in_local_time(calls, zone, count):
    ran = process("stats", "--since", "2026-01-16", "--json", env={**os.environ, "TZ": zone})
    assert ran.data["total"]["calls"] == count


@pytest.mark.parametrize("name", ["history", "stats"])
@pytest.mark.parametrize("when", ["", "2", "2y", "3M", "yesterday", "01/02/2026", "2026-02-30"])
def test_a_time_that_cannot_be_read_is_refused_with_the_forms_that_can(name, when):
    ran = cli(name, "--since", when)
    assert ran.code == 2
    assert "2h, 7d" in ran.err


def test_a_time_in_the_future_is_refused():
    assert "is in the future" in cli("history", "--since", "2999-01-01").err


def test_a_row_names_its_host_tool_and_rules_and_stats_counts_the_rules():
    history.append(verdict("ask", rules=("git.a", "files.b"), host="codex", tool="Bash"))
    history.append(verdict("ask", rules=("files.b",)))
    cli("dismiss", 2)
    assert "codex Bash: git.a, files.b" in cli("history").out
    assert cli("stats", "--json").data["rules"] == {
        "files.b": {"calls": 2, "dismissed": 1},
        "git.a": {"calls": 1, "dismissed": 0},
    }
    assert "Rule Calls Dismissed files.b 2 1 git.a 1 0" in words_of(cli("stats"))


def test_stats_accounts_for_calls_that_the_rules_decided_alone(calls):
    alone = replace(verdict("ask", basis="local", **UNSENT), status="not_asked", reason="not_asked")
    history.append(alone)
    assert "not asked 1 of 5 (20.0%)" in words_of(cli("stats"))
