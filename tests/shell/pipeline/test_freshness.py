import json

import pytest
from returns.result import Success

import shell
from shell.effects import Effects
from shell.pipeline.sources import Deferred
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.changes import CHANGES, World, assert_dropped, before_sending, in_flight
from tests.support.samples import sample

NAME = "evidence_triage"
ON = {"config": enabling(NAME, "judge"), "allow_export": True}


@pytest.fixture
def world(tmp_path, monkeypatch):
    return World(tmp_path, monkeypatch)


def test_an_answer_stands_when_nothing_changes(world):
    assert shell.run(NAME, sample(NAME), **world.arguments, effects=Spies().effects).used


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_in_flight_drops_the_answer_and_keeps_what_was_sent(world, change, reason):
    effects = in_flight(getattr(world, change))
    annotation = shell.run(NAME, sample(NAME), **world.arguments, effects=effects)
    assert_dropped(annotation, reason, sent=True)


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_before_sending_sends_nothing(world, change, reason):
    provider = ScriptedProvider()
    effects = before_sending(getattr(world, change), provider)
    annotation = shell.run(NAME, sample(NAME), **world.arguments, effects=effects)
    assert_dropped(annotation, reason, sent=False)
    assert provider.requests == []


@pytest.mark.parametrize("given", [lambda config: config, lambda config: lambda: config])
def test_settings_in_a_mapping_or_from_a_function_are_watched_too(given):
    config = enabling(NAME)
    effects = in_flight(config["jev"]["capabilities"].clear)
    annotation = shell.run(
        NAME, sample(NAME), config=given(config), allow_export=True, effects=effects
    )
    assert_dropped(annotation, "policy_changed", sent=True)


@pytest.mark.parametrize("early", [False, True], ids=["in flight", "before sending"])
@pytest.mark.parametrize("form", ["file", "deleted file", "value", "function"])
def test_a_changed_source_drops_the_answer(tmp_path, form, early):
    value, path = sample(NAME), tmp_path / "input.json"
    path.write_text(json.dumps(value))
    source, change = {
        "file": (path, lambda: path.write_text(json.dumps(sample(NAME, claim="Other.")))),
        "deleted file": (path, path.unlink),
        "value": (value, lambda: value.update(claim="Other.")),
        "function": (lambda: value, lambda: value.update(claim="Other.")),
    }[form]
    provider = ScriptedProvider(during=None if early else change)
    effects = before_sending(change, provider) if early else Spies(provider).effects
    assert_dropped(shell.run(NAME, source, **ON, effects=effects), "source_changed", sent=True)
    assert [request["state"] for request in provider.requests] == [sample(NAME)]


@pytest.mark.parametrize("other", [True, 1.0])
def test_a_source_changed_to_what_python_calls_equal_is_changed(other):
    value = sample("judge", state={"count": 1})
    effects = in_flight(lambda: value["state"].update(count=other))
    assert_dropped(shell.run("judge", value, **ON, effects=effects), "source_changed", sent=True)


def test_a_file_saved_again_unchanged_keeps_the_answer(tmp_path):
    path = tmp_path / "input.json"
    path.write_text(json.dumps(sample(NAME)))
    effects = in_flight(lambda: path.write_text(json.dumps(sample(NAME))))
    assert shell.run(NAME, path, **ON, effects=effects).used


def test_a_revoked_call_does_not_read_its_source_again(world):
    reads = []
    effects = in_flight(world.switch_off)
    shell.run(NAME, lambda: reads.append(1) or sample(NAME), **world.arguments, effects=effects)
    assert reads == [1]


def test_a_generation_changed_in_place_has_moved():
    turns = ["first"]
    effects = in_flight(lambda: turns.append("second"))
    annotation = shell.run(NAME, sample(NAME), **ON, generation=lambda: turns, effects=effects)
    assert_dropped(annotation, "superseded", sent=True)


def test_a_generation_that_raises_has_moved():
    session = {"turn": 1}
    annotation = shell.run(
        NAME,
        sample(NAME),
        **ON,
        generation=lambda: session["turn"],
        effects=in_flight(session.clear),
    )
    assert_dropped(annotation, "superseded", sent=True)


def test_the_deadline_includes_reading_the_source():
    now, spies = [0.0], Spies()

    def slow_source():
        now[0] += 6
        return sample(NAME)

    effects = Effects(
        credentials=spies.credentials, transport=spies.transport, clock=lambda: now[0]
    )
    assert_dropped(shell.run(NAME, slow_source, **ON, effects=effects), "timeout", sent=False)


def test_the_wait_for_a_pipe_to_be_filled_is_outside_the_deadline():
    now, spies = [0.0], Spies()

    def slow_pipe():
        now[0] = 60
        return Success(sample(NAME))

    effects = Effects(
        credentials=spies.credentials, transport=spies.transport, clock=lambda: now[0]
    )
    assert shell.run(NAME, Deferred(slow_pipe), **ON, effects=effects).used
