"""Files that release 0.1.0 wrote, with scripted answers. Never edit or regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

from shell.storage import cache, history, locations
from tests.support.cli import ROOT, cli
from tests.support.records import record

RELEASED = ROOT / "tests/data/released-0.1.0"
# As that release listed them, newest first.
ENTRIES = json.loads((RELEASED / "history.json").read_bytes())["data"]["entries"]
WITH_A_SECRET = (2, 6)


@pytest.fixture(autouse=True)
def installed():
    for path in map(Path, (locations.config_file(), history.STORE.path, cache.STORE.path)):
        path.parent.mkdir(mode=0o700, parents=True)
        shutil.copy(RELEASED / path.name, path)
        path.chmod(0o600)


def listed():
    entries = cli("history", "--json").data["entries"]
    return [{key: entry[key] for key in ENTRIES[0]} for entry in entries]


def test_the_settings_are_in_force():
    status = cli("status", "--json").data
    assert (status["active"], status["timeout_seconds"]) == (True, 8)
    assert (status["export"], status["tool_guard"]["level"]) == (["tool_guard"], "strict")


def test_the_history_is_read_whole_and_unchanged():
    assert listed() == ENTRIES
    assert Path(history.STORE.path).read_bytes() == (RELEASED / "history.sqlite3").read_bytes()


def test_each_entry_opens_in_full():
    for entry in ENTRIES:
        assert entry.items() <= cli("history", entry["id"], "--json").data.items()
        assert "keeps no text" in cli("history", entry["id"]).out


def test_the_next_record_erases_the_digests_of_secrets_and_nothing_else():
    history.append(record()).unwrap()
    assert listed()[1:] == [
        {**entry, "input_digest": None} if entry["id"] in WITH_A_SECRET else entry
        for entry in ENTRIES
    ]
    stored = Path(history.STORE.path).read_bytes()
    erased = [entry["input_digest"] for entry in ENTRIES if entry["id"] in WITH_A_SECRET]
    assert [digest.encode() in stored for digest in erased] == [False, False]


def test_its_rows_outlast_a_run_and_then_leave_oldest_first(monkeypatch):
    monkeypatch.setattr(history, "MOST_OF_A_KIND", len(ENTRIES))
    for _ in range(2 * len(ENTRIES)):
        history.append(record(), in_run=True).unwrap()
    history.append(record()).unwrap()
    held = [entry.id for entry in history.recent(99)]
    assert held[1 + len(ENTRIES) :] == [entry["id"] for entry in ENTRIES[:-1]]


def test_the_cache_opens():
    assert cli("cache", "clear", "--json").data == {"removed": 2}


def test_a_qualification_record_is_scored():
    report = cli("qualify", "report", RELEASED / "qualification.jsonl", "--json")
    assert report.json["ok"]
    assert all(name in report.out for name in ("tool_guard", "proof_contracts"))


def test_a_record_from_before_a_question_was_added_is_scored():
    report = cli("qualify", "report", RELEASED / "qualification-guards.jsonl", "--json")
    scored = report.data["capabilities"]
    missed = {
        name: [case["id"] for case in each["cases"] if case["state"] != "agreed"]
        for name, each in scored.items()
    }
    assert [len(each["cases"]) for each in scored.values()] == [12, 12]
    assert missed == {"injection_screen": [], "completion_check": []}
