import csv
import gc
import json
import os
import signal
import sqlite3
import threading
import tracemalloc
from functools import partial

import pytest
from msgspec.structs import replace

from core.protocol.request import digest_input
from core.reasons import Refusal
from core.results import notices
from shell.storage import history
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli
from tests.support.fake_secrets import github_token
from tests.support.records import record
from tests.support.resources import our_threads
from tests.support.tables import QUESTIONS, Faulty, Folder, text_of

DOWN = ScriptedProvider(status=500)
FIREWALL = ScriptedProvider(status=403, body=b"<html>")


@pytest.fixture
def folder(tmp_path):
    assert cli("enable", "judge", "--allow-api").code == 0
    assert cli("set", "timeout_seconds", "60").code == 0
    return Folder(tmp_path)


def test_a_long_run_pushes_no_other_call_out_of_the_history(folder, monkeypatch):
    monkeypatch.setattr(history, "MOST_OF_A_KIND", 3)
    history.append(record(capability="tool_guard"))
    # Those that are too large to send are recorded too.
    folder.fill([*map(text_of, range(5)), *["word " * 10_000] * 5])
    assert folder.run().code == 3
    held = cli("stats", "--json").data["capabilities"]
    assert {name: each["calls"] for name, each in held.items()} == {"judge": 3, "tool_guard": 1}


def test_each_row_comes_back_with_its_answers_and_provenance(folder):
    levels = {"anger": {"type": "score", "criteria": ["calm", "cross", "furious"]}}
    folder.questions.write_text(json.dumps(QUESTIONS | levels))
    folder.fill(["It is down."])
    provider = ScriptedProvider({"urgent": 0.07000000000000001, "team": "technical", "anger": 1.75})
    assert folder.run(provider=provider).code == 0
    (request,), (entry,) = provider.requests, history.recent(9)
    assert request["state"] == {"text": "It is down."}
    sent = {"state": request["state"], "questions": QUESTIONS | levels}
    assert [*folder.rows()[0].items()] == [
        ("id", "0"),
        ("text", "It is down."),
        ("private", "kept back"),
        ("urgent", "false"),
        ("urgent_probability", "0.07"),
        ("team", "technical"),
        ("team_probability", "1.0"),
        ("anger", "1.75"),
        ("anger_probability", "0.75"),
        ("jev_status", "completed"),
        ("jev_reason", "validated"),
        ("jev_model", "jev-1.13.0"),
        ("jev_rows_in_request", "1"),
        ("jev_masked", "0"),
        ("jev_rubric_digest", entry.record.rubric_digest),
        ("jev_input_digest", digest_input(sent).unwrap()),
    ]
    assert (entry.record.input_digest, our_threads()) == (digest_input(sent).unwrap(), [])


def test_rows_are_asked_together_and_written_in_order(folder):
    folder.fill(map(text_of, range(64)))
    together = threading.Barrier(32, timeout=60)
    assert folder.run(provider=Faulty(during=together.wait)).code == 0
    folder.assert_each_has_its_own_answer(64)


def test_jsonl_keeps_its_values_and_a_bad_row_fails_alone(folder):
    folder.input, folder.out = folder.path / "rows.jsonl", folder.path / "out.jsonl"
    given = [{"text": text_of(700), "tags": [1, None]}, {"text": "Ticket 1 \ud800"}, {"id": "=1"}]
    folder.input.write_text("\n".join(map(json.dumps, given)))
    assert folder.run("--pack", 2).code == 3
    found = [*map(json.loads, folder.out.read_text().splitlines())]
    assert [
        {name: row[name] for name in own} for row, own in zip(found, given, strict=True)
    ] == given
    assert [(row["urgent"], row["jev_reason"]) for row in found] == [
        (True, "validated"),
        (None, "invalid_input"),
        (None, "empty"),
    ]


@pytest.mark.parametrize(
    ("words", "reason"),
    [([], "export_permission_required"), (["--allow-export", "--no-jev"], "disabled")],
)
def test_a_closed_gate_reads_and_writes_nothing(folder, words, reason):
    folder.input.unlink()
    folder.questions.unlink()
    spies = Spies(hostile=True)
    ran = cli(*folder.words, *words, "--json", effects=spies.effects)
    assert (ran.code, ran.data["reason"], spies.untouched) == (3, reason, True)
    assert os.listdir(folder.path) == []


def test_a_preview_is_what_the_run_then_sends(folder):
    folder.fill([f"{text_of(0)} {github_token()}", " ", "x " * 20_000, *map(text_of, range(3, 6))])
    spies, words = Spies(hostile=True), ("--pack", 2, "--concurrency", 1)
    seen = cli(
        *folder.words, *words, "--allow-export", "--preview", "--json", effects=spies.effects
    ).data
    assert (spies.untouched, len(os.listdir(folder.path))) == (True, 2)
    assert (seen["rows"], seen["to_send"], seen["empty"]) == (6, 4, 1)
    assert seen["failures"]["input_too_large"]["first_line"] == 4
    spies = Spies(Faulty())
    cli(*folder.words, *words, "--allow-export", effects=spies.effects)
    bodies = [call[2].decode() for call in spies.transport.calls]
    assert (seen["first_body"], seen["estimate"]["requests"]) == (bodies[0], len(bodies))
    again = cli(*folder.words, "--preview", "--json").data
    assert (again["answered"], again["to_send"], again["estimate"]["cost_usd"]) == (4, 0, 0)


def test_a_failed_row_is_marked_and_only_it_is_sent_again(folder):
    first, second, third = (
        Faulty({1: DOWN, 3: ScriptedProvider(failure="timeout")}),
        Faulty(),
        Faulty(),
    )
    ran = folder.run(provider=first)
    assert (ran.code, first.rows) == (3, [0, 1, 2, 3, 4])
    assert "1 row failed (provider_error), at line 3. The provider failed." in ran.out
    assert folder.column("jev_reason")[1::2] == ["provider_error", "timeout"]
    assert folder.column("team") == ["billing", "", "unknown", "", "technical"]
    assert (folder.run(provider=second).code, second.rows) == (0, [1, 3])
    assert (folder.run(provider=third).code, third.rows) == (0, [])
    folder.assert_each_has_its_own_answer(5)


def test_an_empty_row_is_not_sent_and_is_no_failure(folder):
    folder.fill([text_of(0), "  ", text_of(2)])
    provider = Faulty()
    assert (folder.run(provider=provider).code, provider.rows) == (0, [0, 2])
    assert folder.column("jev_status") == ["completed", "not_asked", "completed"]


@pytest.mark.parametrize(
    ("fault", "reason", "most"),
    [
        ({"status": 401}, "authentication_failed", 32),
        ({"status": 402}, "payment_required", 32),
        ({"status": 400, "body": b'{"detail": "Unknown model"}'}, "request_rejected", 32),
        ({"failure": "dns_failed"}, "dns_failed", 32),
        ({"status": 500}, "provider_error", 131),
    ],
)
def test_a_failure_that_would_befall_every_row_ends_the_run(folder, fault, reason, most):
    folder.fill(map(text_of, range(300)))
    provider = Faulty(dict.fromkeys(range(300), ScriptedProvider(**fault)))
    ran = folder.run("--json", provider=provider)
    assert (ran.code, ran.data["stopped"]["reason"]) == (3, reason)
    assert ran.data["failed"] == len(provider.sent) <= most
    assert folder.column("jev_reason")[-1] == "not_reached"


def test_rows_that_always_fail_do_not_keep_a_run_from_the_others(folder):
    folder.fill(map(text_of, range(200)))
    for _ in range(2):
        ran = folder.run("--json", provider=Faulty(dict.fromkeys(range(150), FIREWALL)))
    assert (ran.data["answered"], ran.data["failed"]) == (50, 150)


def test_an_off_switch_ends_the_run_and_keeps_the_answers_before_it(folder, monkeypatch):
    switching = ScriptedProvider(during=lambda: monkeypatch.setenv("ANVIL_JEV_OFF", "1"))
    ran = folder.run("--concurrency", 1, provider=Faulty({2: switching}))
    reasons = ["validated", "validated", "policy_changed", "not_reached", "not_reached"]
    assert (ran.code, folder.column("jev_reason")) == (3, reasons)


def test_a_run_stops_under_its_cost_and_the_next_goes_on(folder):
    folder.fill(map(text_of, range(40)))
    ran = folder.run("--max-cost", 0.00005, "--json")
    assert (ran.code, "cost limit" in ran.data["stopped"]["message"]) == (3, True)
    assert 0.00003 < ran.data["cost_usd"] <= 0.00005
    rest = Faulty()
    assert (folder.run(provider=rest).code, len(rest.sent)) == (0, 40 - ran.data["answered"])


def test_the_rate_counts_what_the_run_before_sent(folder, monkeypatch):
    assert folder.run().code == 0
    folder.out = folder.path / "other.csv"
    later = threading.Timer(0.3, monkeypatch.setenv, ("ANVIL_JEV_OFF", "1"))
    provider = Faulty(during=threading.Barrier(2, later.start, timeout=60).wait)
    assert (folder.run("--rate", 7, provider=provider).code, provider.rows) == (3, [0, 1])


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_keeps_the_answers_that_were_on_their_way(folder, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    ctrl_c = partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT)
    provider = Faulty(during=threading.Barrier(3, ctrl_c, timeout=60).wait)
    assert folder.run("--concurrency", 3, provider=provider).code == 130
    assert folder.column("jev_reason") == ["validated"] * 3 + ["not_reached"] * 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda it: it.fill(map(text_of, range(1, 6))), "The input has changed"),
        (
            lambda it: it.questions.write_text(json.dumps({"a": QUESTIONS["team"]})),
            "questions have",
        ),
        (lambda _: ["--columns", "id,text"], "columns to send have"),
        (lambda it: it.out.write_text(it.out.read_text() + "mine"), "left as it is"),
        (lambda it: it.progress.unlink(), "left as it is"),
        (lambda it: it.progress.write_text("mine"), "not a progress file"),
    ],
)
def test_a_change_since_the_last_run_is_refused_and_no_file_is_touched(folder, change, named):
    folder.run(provider=Faulty({1: DOWN}))
    words, provider = change(folder), Faulty()
    files = {path: path.read_bytes() for path in folder.path.glob("*.csv")}
    ran = folder.run(*words if isinstance(words, list) else (), provider=provider)
    assert (ran.code, named in ran.err, provider.sent) == (1, True, [])
    assert {path: path.read_bytes() for path in files} == files


def test_with_no_answer_saved_the_questions_may_change(folder):
    folder.run(provider=DOWN)
    folder.questions.write_text(json.dumps(dict(reversed(QUESTIONS.items()))))
    assert folder.run().code == 0
    folder.assert_each_has_its_own_answer(5)


def test_a_deleted_output_is_written_again_without_a_request(folder):
    folder.run()
    folder.out.unlink()
    assert folder.run(provider=DOWN).code == 0
    folder.assert_each_has_its_own_answer(5)


def test_the_input_is_never_the_output(folder):
    before, folder.out = folder.input.read_bytes(), folder.input
    assert (folder.run().code, folder.input.read_bytes(), len(os.listdir(folder.path))) == (
        1,
        before,
        2,
    )


def test_a_file_that_appears_during_the_run_is_not_overwritten(folder):
    ran = folder.run(provider=Faulty(during=lambda: folder.out.write_text("mine")))
    assert (ran.code, folder.out.read_text()) == (1, "mine")
    folder.out.unlink()
    assert folder.run(provider=DOWN).code == 0


def test_an_input_that_changes_during_the_run_gives_no_row_anothers_answer(folder):
    changing = ScriptedProvider(during=lambda: folder.fill(map(text_of, range(9, 99))))
    provider = Faulty({2: changing})
    ran = folder.run("--concurrency", 1, provider=provider)
    assert (ran.code, "input changed" in ran.err, provider.rows) == (1, True, [0, 1, 2])
    folder.fill(map(text_of, range(5)))
    provider = Faulty()
    assert (folder.run(provider=provider).code, provider.rows) == (0, [2, 3, 4])
    folder.assert_each_has_its_own_answer(5)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_two_runs_never_share_an_output(folder, is_resumed):
    if is_resumed:
        folder.run(provider=DOWN)
    others = []
    second = ScriptedProvider(during=lambda: others.append(folder.run()))
    folder.run("--concurrency", 1, provider=Faulty({0: second}))
    assert [(ran.code, "Another run" in ran.err) for ran in others] == [(1, True)]


def test_a_masked_secret_is_neither_sent_nor_confirmed_by_what_is_saved(folder):
    def saved_for(seed):
        folder.out.unlink(missing_ok=True)
        folder.progress.unlink(missing_ok=True)
        folder.questions.write_text(
            json.dumps({"a": {"type": "noul", "instructions": github_token(seed)}})
        )
        folder.fill([f"{text_of(0)} {github_token(9 + seed)}"])
        provider = ScriptedProvider()
        assert folder.run(provider=provider).code == 0
        assert github_token(9 + seed) not in json.dumps(provider.requests)
        assert github_token(9 + seed).encode() not in folder.progress.read_bytes()
        store = sqlite3.connect(folder.progress)
        (identity,) = store.execute("SELECT identity FROM identity").fetchone()
        outcomes = store.execute("SELECT * FROM outcomes").fetchall()
        store.close()
        return json.loads(identity)["questions"], outcomes

    assert saved_for(1) == saved_for(2)
    assert (folder.column("jev_masked"), folder.column("jev_input_digest")) == (["2"], [""])
    assert os.name != "posix" or folder.progress.stat().st_mode & 0o077 == 0


def test_packed_rows_stay_within_the_limits_and_keep_their_own_answers(folder):
    folder.fill(text_of(n) + " word" * (2000 if n >= 40 else 0) for n in range(50))
    spies = Spies(provider := Faulty())
    assert cli(*folder.words, "--allow-export", "--pack", 32, effects=spies.effects).code == 0
    folder.assert_each_has_its_own_answer(50)
    assert sorted(map(len, provider.sent)) == [2, 3, 3, 10, 16, 16]
    request = provider.good.requests[0]
    assert "`row_2`" in request["questions"]["row_2.urgent"]["instructions"]
    assert folder.column("jev_rows_in_request")[0] == "16"


def test_the_rows_of_a_pack_that_the_provider_refused_go_alone_next_time(folder):
    assert folder.run("--pack", 8, provider=Faulty({3: FIREWALL})).code == 3
    provider = Faulty({3: FIREWALL})
    assert folder.run("--pack", 8, "--json", provider=provider).data["answered"] == 4
    assert sorted(provider.sent) == [[0], [1], [2], [3], [4]]


@pytest.mark.parametrize("name", ["Team", "urgent_probability", "jev_status"])
def test_a_new_column_never_takes_the_name_of_one_of_the_inputs(folder, name):
    folder.input.write_text(f"text,{name}\n{text_of(1)},mine\n")
    refused = folder.run(provider=DOWN)
    assert (refused.code, f"`{name.lower()}`" in refused.err) == (1, True)
    assert folder.run("--prefix", "new_").code == 0
    assert (folder.column(name), folder.column("new_team")) == (["mine"], ["technical"])


def test_every_cell_stays_text_in_a_spreadsheet(folder):
    folder.questions.write_text(json.dumps({"@q": {"type": "choice", "criteria": ["=A1", "b"]}}))
    folder.input.write_text("\ufefftext;=head\n=1+1;-3,5\n", encoding="utf-8")
    assert folder.run(provider=ScriptedProvider()).code == 0
    header, row = csv.reader(folder.out.read_text("utf-8").removeprefix("\ufeff").splitlines())
    assert (header[:3], row[:3]) == (["text", "'=head", "'@q"], ["'=1+1", "-3,5", "'=A1"])
    assert folder.out.read_text("utf-8").startswith("\ufeff")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["--rate", "0"], "rate"),
        (["--max-cost", "nan"], "cost"),
        (["--concurrency", "999"], "concurrency"),
        (["--pack", "33"], "--pack"),
        (["--out", "answers.xlsx"], ".csv or .jsonl"),
        (["--out", "no/such/folder.csv"], "No such file"),
        (["--columns", "body"], "no column `body`. It has `id`, `text`, `private`"),
    ],
)
def test_a_bad_option_is_refused_by_name(folder, words, named):
    provider = Faulty()
    ran = folder.run(*words, provider=provider)
    assert (ran.code, named in ran.err, provider.sent) == (1, True, [])


def test_memory_does_not_grow_with_the_rows(folder):
    def forgetful(*call):
        # This empties the interpreter's lists of spare objects, which hold up to 300 KB more.
        gc.collect()
        return ScriptedProvider()(*call)

    def peak(count):
        folder.out = folder.path / f"{count}.csv"
        folder.fill(text_of(number) + " word" * 20 for number in range(count))
        effects = replace(Spies().effects, transport=forgetful)
        gc.freeze()  # So that a collection is quick.
        tracemalloc.start()
        try:
            words = ("--allow-export", "--pack", 32, "--concurrency", 1)
            assert cli(*folder.words, *words, effects=effects).code == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            gc.unfreeze()

    peak(32)
    assert peak(4_000) - peak(2_000) < 2_000 * 100


def test_the_cause_that_stopped_a_run_is_given_once(folder):
    ran = folder.run(provider=ScriptedProvider(status=402))
    cause = notices.cause(Refusal("payment_required"))
    assert " ".join(ran.out.split()).count(cause) == 1


def test_the_questions_in_the_help_are_taken(folder):
    example = cli("batch", "--help").out.partition("holds:")[2].partition("If a run")[0]
    (toml := folder.path / "triage.toml").write_text(example)
    assert folder.run("--questions", toml, provider=ScriptedProvider()).code == 0
