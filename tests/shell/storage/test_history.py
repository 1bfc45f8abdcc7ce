import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import msgspec
import pytest

from core.history.record import HistoryEntry
from shell.storage import history
from shell.storage.history import STORE
from tests.support.records import record, verdict
from tests.support.stores import files_in, locked, output_of, posix_only, python, sql


def latencies():
    return [entry.record.elapsed_ms for entry in history.recent(history.MOST_ROWS)]


def test_records_come_back_whole_and_newest_first():
    first, second = record(masked={"jwt": 2}), verdict("none", "ask", figures={"destructive": 0.9})
    history.append(first)
    history.append(second)
    history.append(first)
    assert history.recent(2) == [HistoryEntry(3, False, first), HistoryEntry(2, False, second)]
    assert history.recent(5, guards_only=True) == [HistoryEntry(2, False, second)]
    assert history.recent(0) == []


def test_reading_creates_nothing(home):
    assert history.recent(5) == []
    assert history.dismiss(1).unwrap() is None
    assert not any(home.iterdir())


def fill(rows):
    history.append(record())
    sql(
        STORE,
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        " INSERT INTO calls (capability, is_verdict, record, place)"
        " SELECT capability, is_verdict, record, i FROM n, calls WHERE id = 1",
        rows,
    )


def test_a_long_scan_misses_and_repeats_nothing():
    fill(4_500)
    assert [entry.id for entry in history.recent(4_400)] == list(range(4_500, 100, -1))


def test_it_stays_within_its_bound_and_drops_the_oldest():
    fill(history.MOST_OF_A_KIND)
    full = os.path.getsize(STORE.path)
    for _ in range(500):
        history.append(record())
    bounds = sql(STORE, "SELECT count(*), min(id), max(id) FROM calls")
    assert bounds == [(history.MOST_OF_A_KIND, 501, history.MOST_OF_A_KIND + 500)]
    assert os.path.getsize(STORE.path) <= full * 1.002
    STORE.close()
    os.unlink(STORE.path)


def test_runs_and_other_calls_push_out_only_their_own_kind(monkeypatch):
    monkeypatch.setattr(history, "MOST_OF_A_KIND", 3)
    for number in range(1, 4):
        history.append(record(elapsed_ms=number))
    for number in range(100, 110):
        history.append(record(elapsed_ms=0, finished=False), f"call{number}", in_run=True)
        history.append(record(elapsed_ms=number), f"call{number}", in_run=True)
    assert latencies() == [109, 108, 107, 3, 2, 1]
    history.append(record(elapsed_ms=4))
    assert latencies() == [4, 109, 108, 107, 3, 2]


def test_a_record_that_had_to_wait_is_still_a_runs(monkeypatch):
    monkeypatch.setattr(history, "MOST_OF_A_KIND", 1)
    history.append(record(elapsed_ms=1))
    with locked(STORE):
        history.append(record(elapsed_ms=2, finished=False), "call", in_run=True)
    assert latencies() == [2, 1]
    history.append(record(elapsed_ms=3), "call", in_run=True)
    assert latencies() == [3, 1]


def test_a_write_searches_no_more_of_a_long_history_than_of_a_short_one():
    def steps_of_a_write():
        steps = []
        STORE.read(lambda store: store.set_progress_handler(lambda: steps.append(1), 1), 1)
        history.append(record(), in_run=True)
        history.append(record())
        STORE.close()
        return len(steps)

    history.append(record(), in_run=True)
    fill(10)
    short = steps_of_a_write()
    fill(5_000)
    assert steps_of_a_write() == short


WRITER = """
import sys, msgspec
from core.history.record import Record
from shell.storage import history
template = msgspec.json.decode(sys.argv[1], type=Record)
print(flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[2]), int(sys.argv[3])):
    history.append(msgspec.structs.replace(template, elapsed_ms=number))
"""


def test_sixteen_processes_writing_at_once_lose_no_row():
    template = msgspec.json.encode(record()).decode()
    with ExitStack() as stack:
        writers = [
            stack.enter_context(python(WRITER, template, start, start + 50))
            for start in range(0, 800, 50)
        ]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.close()
    assert [writer.returncode for writer in writers] == [0] * 16
    assert sorted(latencies()) == list(range(800))


def test_threads_lose_no_row():
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(history.append, (record(elapsed_ms=number) for number in range(400))))
    assert sorted(latencies()) == list(range(400))


FORKER = """
import os, threading, warnings
from shell.storage import history
from tests.support.records import record
warnings.simplefilter("ignore")
busy = threading.Thread(target=lambda: [history.append(record(elapsed_ms=0)) for _ in range(300)])
busy.start()
for number in range(1, 9):
    if os.fork() == 0:
        history.append(record(elapsed_ms=number))
        os._exit(not history.recent(1))
busy.join()
print([os.wait()[1] for _ in range(8)])
"""


@posix_only
def test_a_fork_during_a_write_loses_no_row():
    assert output_of(FORKER).strip() == str([0] * 8)
    assert sorted(latencies()) == [0] * 300 + list(range(1, 9))


def test_a_record_that_meets_a_held_lock_does_not_wait_and_is_not_lost():
    history.append(record(elapsed_ms=1))
    with locked(STORE):
        history.append(record(elapsed_ms=2))
        history.append(record(elapsed_ms=3))
    history.append(record(elapsed_ms=4))
    assert latencies() == [4, 3, 2, 1]
    assert os.listdir(Path(STORE.path).parent) == ["history.sqlite3"]


def test_a_waiting_record_is_stored_once_even_if_its_file_outlives_the_commit():
    history.append(record(elapsed_ms=1))
    with locked(STORE):
        history.append(record(elapsed_ms=2))
    (waiting,) = map(Path, STORE.beside("waiting-"))
    contents = waiting.read_bytes()
    assert latencies() == [2, 1]
    waiting.write_bytes(contents)
    assert latencies() == [2, 1]
    assert not waiting.exists()


def test_waiting_records_are_bounded_and_abandoned_ones_are_cleared():
    history.append(record(elapsed_ms=1))
    folder = Path(STORE.path).parent
    for number in range(history.MOST_WAITING):
        (folder / f"waiting-{number}.json").touch()
    with locked(STORE):
        history.append(record(elapsed_ms=2))
    assert len(STORE.beside("waiting-")) == history.MOST_WAITING
    for path in STORE.beside("waiting-")[1:]:
        os.utime(path, (0, 0))
    assert latencies() == [1]
    assert STORE.beside("waiting-") == [str(folder / "waiting-0.json")]


def test_a_reader_in_the_middle_of_a_scan_holds_no_writer_up():
    history.append(record())

    def write_meanwhile(_):
        writer = threading.Thread(target=sql, args=(STORE, "UPDATE calls SET dismissed = 1"))
        writer.start()
        writer.join()

    history.scan(write_meanwhile)
    assert history.recent(1)[0].dismissed


HALF_WRITTEN = """
import sys
from shell.storage.history import STORE
def never_finish(connection):
    connection.execute("PRAGMA cache_size = 1")
    connection.execute("UPDATE calls SET record = zeroblob(4000)")
    print(flush=True)
    sys.stdin.readline()
STORE.write(never_finish, 5)
"""


@posix_only
def test_a_process_killed_in_the_middle_of_a_write_costs_no_earlier_row():
    fill(300)
    before = Path(STORE.path).read_bytes()
    with python(HALF_WRITTEN) as writer:
        writer.stdout.readline()
        writer.send_signal(signal.SIGKILL)
    assert Path(STORE.path).read_bytes() != before
    history.append(record(elapsed_ms=7))
    assert latencies() == [7] + [200] * 300
    assert sql(STORE, "PRAGMA integrity_check") == [("ok",)]


@posix_only
def test_a_running_process_notices_that_the_file_was_deleted_or_replaced():
    history.append(record(elapsed_ms=1))
    os.rename(STORE.path, f"{STORE.path}.old")
    assert latencies() == []
    history.append(record(elapsed_ms=2))
    assert latencies() == [2]
    os.replace(f"{STORE.path}.old", STORE.path)
    history.append(record(elapsed_ms=3))
    assert latencies() == [3, 1]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"not a database, but somebody's notes" * 50,
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data[:5000],
        lambda data: data.replace(b"calls", b"cells"),
    ],
    ids=["other file", "pages overwritten", "cut short", "other tables"],
)
def test_a_damaged_history_is_set_aside_and_recording_resumes(spoil):
    history.append(record(elapsed_ms=1))
    STORE.close()
    path = Path(STORE.path)
    damaged = spoil(path.read_bytes())
    path.write_bytes(damaged)
    assert history.scan(print).failure().kind == "damaged"
    assert files_in(path.parent) == {path: damaged}

    history.append(record(elapsed_ms=2))
    assert latencies() == [2]
    assert [Path(copy).read_bytes() for copy in STORE.damaged_copies()] == [damaged]


def test_only_the_two_latest_damaged_files_are_kept():
    history.append(record())
    for number in range(4):
        STORE.close()
        Path(STORE.path).write_text(str(number) * 200)
        history.append(record())
    assert [Path(copy).read_text()[0] for copy in STORE.damaged_copies()] == ["2", "3"]


@pytest.mark.parametrize("text", ["'{'", "x'ff'", "7", "replace(record, '1768478400.0', '1e30')"])
def test_a_spoilt_row_is_counted_and_hides_no_other(text):
    for number in (1, 2, 3):
        history.append(record(elapsed_ms=number))
    sql(STORE, f"UPDATE calls SET record = {text} WHERE id = 2")
    assert latencies() == [3, 1]
    assert history.scan(lambda _: None).unwrap() == 1
