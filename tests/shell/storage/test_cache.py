import os
import time
from pathlib import Path

import pytest

import shell
from core.protocol.answers import NoulAnswer
from core.protocol.questions import Noul, rubric_of
from core.protocol.request import Prompt, encode_request
from shell.storage import cache
from shell.storage.cache import STORE
from shell.testing import ScriptedProvider, enabling
from tests.support.cli import cli, process
from tests.support.guarding import command, write
from tests.support.stores import posix_only, sql, with_real_cache

ANSWERS = {"q": NoulAnswer(0.25)}


def request(state="text", model="jev-1.13.0", question="Is it?"):
    rubric = rubric_of({"q": Noul(instructions=question)})
    return encode_request(model, Prompt(state, rubric)).unwrap()


@pytest.fixture
def provider():
    return ScriptedProvider({"destructive": 0.5})


def check(provider, source=None, config=None, **settings):
    return shell.check(
        "tool_guard",
        source or command("make clean"),
        config=config or enabling("tool_guard", **settings),
        allow_export=True,
        effects=with_real_cache(provider),
    )


def test_a_repeated_call_makes_no_request(provider):
    first, second = check(provider), check(provider)
    assert len(provider.requests) == 1
    assert (first.cached, second.cached, second.action) == (False, True, "warn")
    (fresh,), (remembered,) = first.annotations, second.annotations
    assert (remembered.answers, remembered.input_digest) == (fresh.answers, fresh.input_digest)
    assert (remembered.request_started, remembered.usage) == (False, {})


def test_every_part_of_a_long_text_is_remembered(provider):
    source = write("notes.txt", " ".join(f"word{number}" for number in range(30_000)))
    check(provider, source)
    sent = len(provider.requests)
    assert check(provider, source).cached
    assert len(provider.requests) == sent > 8


def test_thresholds_apply_after_the_cache(provider):
    assert check(provider).action == "warn"
    stricter = check(provider, tool_guard={"block_destructive": 0.5})
    assert (stricter.action, stricter.cached, len(provider.requests)) == ("ask", True, 1)


@pytest.mark.parametrize(
    "config",
    [
        enabling("reply_review"),
        enabling("tool_guard", enabled=False),
        {**enabling("tool_guard"), "llm_allow_api": False},
    ],
    ids=["guard off", "Jev off", "no permission"],
)
def test_the_gates_come_before_the_cache(provider, config):
    check(provider)
    verdict = check(provider, config=config)
    assert not verdict.cached
    assert not any(annotation.answers for annotation in verdict.annotations)


@pytest.mark.parametrize("settings", [{"model": "jev-1.14.0"}, {"cache": False}])
def test_another_model_or_a_cache_that_is_off_asks_again(provider, settings):
    check(provider)
    assert not check(provider, **settings).cached
    assert len(provider.requests) == 2


@pytest.mark.parametrize("other", [{"state": "Text"}, {"model": "jev-2.0.0"}, {"question": "So?"}])
def test_another_text_model_or_rubric_is_a_miss(other):
    cache.put(request(), ANSWERS)
    assert cache.get(request()) == ANSWERS
    assert cache.get(request(**other)) is None


def test_a_failure_is_not_remembered(home):
    check(ScriptedProvider(status=500))
    assert not any(home.iterdir())


@pytest.mark.parametrize(("age", "kept"), [(86_000, True), (86_401, False), (-400, False)])
def test_an_answer_lasts_a_day_and_one_from_the_future_is_a_miss(age, kept):
    cache.put(request(), ANSWERS)
    sql(STORE, "UPDATE answers SET at = ?", time.time() - age)
    assert cache.get(request()) == (ANSWERS if kept else None)


@pytest.mark.parametrize(
    "text",
    [
        '{"q": {"type": "noul", "noul": 1.5}}',
        '{"other": {"type": "noul", "noul": 0.5}}',
        '{"q": {"type": "score"}}',
        "{}",
        "{",
        b"\xff",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_stored_answer_is_validated_again(text):
    cache.put(request(), ANSWERS)
    sql(STORE, "UPDATE answers SET answers = ?", text)
    assert cache.get(request()) is None


def test_a_corrupt_cache_is_a_miss_and_is_then_replaced(provider):
    check(provider)
    STORE.close()
    Path(STORE.path).write_bytes(b"rubbish" * 1000)
    assert [check(provider).cached, check(provider).cached] == [False, True]
    assert STORE.beside("") == [STORE.path]


@posix_only
def test_a_cache_that_others_can_write_is_a_miss():
    cache.put(request(), ANSWERS)
    os.chmod(os.path.dirname(STORE.path), 0o777)
    assert cache.get(request()) is None


def test_it_stays_within_its_bound_and_drops_what_has_expired():
    cache.put(request("first"), ANSWERS)
    sql(
        STORE,
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        " INSERT INTO answers SELECT i, i, at, answers FROM n, answers WHERE id = 1",
        cache.MOST_ROWS,
    )
    assert cache.get(request("first")) == ANSWERS
    cache.put(request("second"), ANSWERS)
    assert (STORE.count("answers").unwrap(), cache.get(request("first"))) == (cache.MOST_ROWS, None)
    sql(STORE, "UPDATE answers SET at = at - 90000")
    cache.put(request("third"), ANSWERS)
    assert STORE.count("answers").unwrap() == 1


def test_a_running_process_notices_that_another_cleared_it():
    cache.put(request(), ANSWERS)
    assert cache.get(request()) == ANSWERS
    cleared = process("cache", "clear", "--json")
    assert cleared.json == {"ok": True, "command": "jev cache clear", "data": {"removed": 1}}
    assert cache.get(request()) is None
    assert b"noul" not in Path(STORE.path).read_bytes()


def test_clearing_or_reading_no_cache_creates_nothing(home):
    assert cache.get(request()) is None
    assert "removed: 0" in cli("cache", "clear").out
    assert cli("cache").code == 2
    assert not any(home.iterdir())
