import threading

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.changes import CHANGES, World
from tests.support.resources import our_threads
from tests.support.transport_calls import LONG, eventually, swap

# Not voice_intent, whose one second a loaded machine could use up.
NAME = "incident_triage"
ON = {"config": enabling(NAME, timeout_seconds=60), "allow_export": True}


def said(words):
    return {"observation": str(words)}


def digest(words):
    return shell.preview(NAME, said(words)).input_digest


def test_submitting_never_waits_and_only_the_newest_input_is_sent_next():
    release, records = threading.Event(), []
    provider = ScriptedProvider(during=lambda: release.wait(LONG))
    effects = Spies(provider).effects
    with shell.LatestAdvisor(NAME, **ON, effects=effects, observer=records.append) as advisor:
        advisor.submit(said("first"))
        eventually(lambda: provider.requests)
        for number in range(500):
            advisor.submit(said(number))
        assert (advisor.latest(), len(our_threads()), records) == (None, 1, [])
        release.set()
        newest = advisor.latest(wait=LONG)
    assert (newest.used, newest.input_digest) == (True, digest(499))
    assert [request["state"] for request in provider.requests] == [said("first"), said(499)]
    assert [(each.reason, each.requests) for each in records] == [
        ("superseded", 1),
        ("validated", 1),
    ]


def test_a_newer_input_ends_the_call_in_flight(standin, standin_effects):
    with shell.LatestAdvisor(NAME, **ON, effects=standin_effects) as advisor:
        standin.behave(think_ms=60_000)
        advisor.submit(said("old"))
        eventually(lambda: standin.requests)
        standin.behave()
        advisor.submit(said("new"))
        newest = advisor.latest(wait=LONG)
    assert (newest.used, newest.input_digest) == (True, digest("new"))


def test_an_older_answer_is_gone_as_soon_as_there_is_newer_input():
    provider, release = ScriptedProvider(), threading.Event()
    with shell.LatestAdvisor(NAME, **ON, effects=Spies(provider).effects) as advisor:
        advisor.submit(said("old"))
        assert advisor.latest(wait=LONG).used
        provider.during = lambda: release.wait(LONG)
        advisor.submit(said("new"))
        assert advisor.latest() is None
        release.set()


def test_there_is_no_thread_while_off():
    spies, before = Spies(hostile=True), threading.enumerate()
    with shell.LatestAdvisor(config={}, allow_export=True, effects=spies.effects) as advisor:
        advisor.submit(lambda: pytest.fail("the source was read"))
        assert set(threading.enumerate()) <= set(before)
        assert advisor.latest().status == "disabled"
    assert spies.untouched


def test_the_thread_ends_when_idle_and_comes_back():
    with shell.LatestAdvisor(NAME, **ON, effects=Spies().effects) as advisor:
        for words in ("one", "two"):
            advisor.submit(said(words))
            assert advisor.latest(wait=LONG).input_digest == digest(words)
            eventually(lambda: not our_threads())


def test_closing_stops_the_call_and_takes_no_more(standin, standin_effects):
    standin.behave(think_ms=60_000)
    with shell.LatestAdvisor(NAME, **ON, effects=standin_effects) as advisor:
        advisor.submit(said("one"))
        eventually(lambda: standin.requests)
    advisor.submit(said("two"))
    assert (our_threads(), advisor.latest(wait=LONG)) == ([], None)


@pytest.mark.parametrize("change", [name for name in CHANGES if "generation" not in name])
def test_a_held_answer_is_dropped_for_good_when_the_settings_change(tmp_path, monkeypatch, change):
    world, effects = World(tmp_path, monkeypatch), Spies().effects
    with shell.LatestAdvisor(NAME, **ON | {"config": world.config}, effects=effects) as advisor:
        advisor.submit(said("one"))
        assert advisor.latest(wait=LONG).used
        getattr(world, change)()
        assert advisor.latest().reason == "policy_changed"
        monkeypatch.delenv("ANVIL_JEV_OFF", raising=False)
        assert (advisor.latest().answers, advisor.latest().request_started) == ({}, True)


def test_an_utterance_has_one_second():
    spies = Spies()
    effects, config = swap(spies.effects, clock=lambda: 0.0), enabling("voice_intent")
    with shell.LatestAdvisor(config=config, allow_export=True, effects=effects) as advisor:
        advisor.submit({"text": "Is it up?"})
        assert advisor.latest(wait=LONG).capability == "voice_intent"
        assert spies.transport.calls[0][-1].remaining() == 1.0
