import itertools
import subprocess
import sys
import threading
import time
from typing import Literal

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.fake_secrets import github_token
from tests.support.resources import our_threads, threads_limited_to
from tests.support.tables import Faulty, answers_of, text_of

ON = {"config": enabling("judge", timeout_seconds=60), "allow_export": True}


class Triage(shell.Questions):
    urgent: shell.YesNo = shell.question("Is it urgent?")
    team: shell.Choice[Literal["billing", "technical", "unknown"]] = shell.question("Whose is it?")


def ask(items, provider=None, **options):
    options = {"state": lambda number: {"text": text_of(number)}, **ON, **options}
    return shell.ask_many(Triage, items, effects=Spies(provider or Faulty()).effects, **options)


def reasons(results):
    return [asked.annotation.reason for _, asked in results]


def test_each_item_comes_back_in_order_with_its_own_answers_though_the_first_is_slowest():
    last_is_sent = threading.Event()
    slow = ScriptedProvider(answers_of(0), during=lambda: last_is_sent.wait(60))
    last = ScriptedProvider(answers_of(99), during=last_is_sent.set)
    found = [
        (number, {"urgent": asked.answers.urgent.probability, "team": asked.answers.team.choice})
        for number, asked in ask(range(100), Faulty({0: slow, 99: last}))
    ]
    assert found == [(number, answers_of(number)) for number in range(100)]


def test_an_endless_iterable_is_read_only_a_little_ahead_and_leaving_ends_the_run():
    numbers, records, provider = itertools.count(), [], Faulty()
    results = ask(numbers, provider, concurrency=2, observer=records.append)
    assert [number for number, _ in itertools.islice(results, 50)] == list(range(50))
    results.close()
    assert next(numbers) <= 50 + 4 * 2 + 1
    assert (sum(record.requests for record in records), our_threads()) == (len(provider.sent), [])


def test_a_closed_gate_gives_every_item_its_reason_and_takes_no_state():
    spies = Spies(hostile=True)
    results = shell.ask_many(
        Triage, range(3), state=lambda _: 1 / 0, config={}, effects=spies.effects
    )
    assert (reasons(results), spies.untouched) == (["disabled"] * 3, True)


def test_after_a_refused_key_nothing_is_sent_and_every_item_still_has_a_result():
    provider = Faulty({1: ScriptedProvider(status=401)})
    results = list(ask(range(5), provider, concurrency=1))
    assert [number for number, _ in results] == list(range(5))
    assert reasons(results) == ["validated", *["authentication_failed"] * 4]
    assert [it.annotation.request_started for _, it in results] == [True, True, *[False] * 3]


def test_a_429_pauses_the_run_and_its_item_is_not_sent_again():
    clock, times = Spies().effects.clock, []
    limited = ScriptedProvider(status=429, retry_after=1, during=lambda: times.append(clock()))
    provider = Faulty({0: limited}, during=lambda: times.append(clock()))
    assert reasons(ask(range(2), provider, concurrency=1)) == ["rate_limited", "validated"]
    assert (provider.rows, times[1] - times[0] >= 1) == ([0, 1], True)


def test_a_slow_iterable_does_not_hide_a_refused_key():
    def slowly():
        for number in range(4):
            yield number
            time.sleep(0.3)

    provider = Faulty({0: ScriptedProvider(status=401)})
    assert reasons(ask(slowly(), provider))[-1] == "authentication_failed"


def test_a_programs_runs_share_one_rate(standin):
    script = f"""
import time, shell
from shell.testing import Spies, enabling
class One(shell.Questions):
    one: shell.YesNo = shell.question("Is it?")
loopback = lambda *_: [{standin.address!r}]
effects = shell.Effects(credentials=Spies().credentials, resolver=loopback)
on = dict(config=enabling("judge", timeout_seconds=60), allow_export=True, effects=effects, rate=2)
list(shell.ask_many(One, ["a", "b"], **on))
began = time.monotonic()
list(shell.ask_many(One, ["c"], generation=lambda: time.monotonic() - began > 0.5, **on))
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=50)
    assert sorted(request.json["state"] for request in standin.requests) == ["a", "b"]


def test_the_cost_limit_is_named_by_the_items_that_it_left_out():
    ((_, asked),) = ask([1], max_cost=0)
    assert (asked.annotation.request_started, "cost limit" in asked.hint) == (False, True)


def test_an_iterable_that_fails_loses_no_answer():
    def numbers():
        yield from range(3)
        raise KeyError

    seen = []
    with pytest.raises(KeyError):
        seen.extend(asked.annotation.reason for _, asked in ask(numbers()))
    assert seen == ["validated"] * 3


def test_an_object_that_the_iterable_fills_again_is_sent_as_it_was():
    def refilled(row):
        for number in range(40):
            row["text"] = text_of(number)
            yield row

    teams = [it.answers.team.choice for _, it in ask(refilled({}), state=None)]
    assert teams == [answers_of(number)["team"] for number in range(40)]


def test_files_are_read_and_masked_as_in_ask_and_one_that_changes_fails_alone(tmp_path):
    paths = [tmp_path / name for name in ("a.md", ".env", "b.md")]
    for path in paths:
        path.write_text(f"Use {github_token()}.")
    provider = ScriptedProvider(during=lambda: paths[0].write_text("Other."))
    results = ask(paths, provider, state=None, concurrency=1)
    assert reasons(results) == ["source_changed", "sensitive_source", "validated"]
    assert github_token() not in str(provider.requests)


def test_with_no_thread_to_be_had_the_items_are_still_answered():
    with threads_limited_to(0):
        assert reasons(ask(range(3))) == ["validated"] * 3


@pytest.mark.parametrize(
    ("items", "options", "error"), [("one text", {}, TypeError), ([], {"rate": 0}, ValueError)]
)
def test_a_mistake_in_the_call_is_raised_at_once(items, options, error):
    with pytest.raises(error):
        ask(items, **options)
