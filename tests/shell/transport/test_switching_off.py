"""A gate that closes inside the transport still stops the request."""

import pytest

import shell
from shell.effects import Effects
from shell.testing import Spies
from tests.support.changes import CHANGES, World, assert_dropped
from tests.support.samples import sample
from tests.support.transport_calls import ask, swap

NAME = "evidence_triage"


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_while_connecting_sends_nothing(
    standin, effects, tmp_path, monkeypatch, change, reason
):
    world = World(tmp_path, monkeypatch)

    def resolver(host, port):
        getattr(world, change)()
        return [standin.address]

    effects = swap(effects, resolver=resolver)
    annotation = shell.run(NAME, sample(NAME), **world.arguments, effects=effects)
    assert_dropped(annotation, reason, sent=False)
    assert (standin.connections, standin.requests) == (1, [])


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_a_change_before_the_default_transport_looks_nothing_up(
    tmp_path, monkeypatch, change, reason
):
    world, spies = World(tmp_path, monkeypatch), Spies()

    def credentials(grant):
        getattr(world, change)()
        return spies.credentials(grant)

    lookups = []
    effects = Effects(credentials=credentials, resolver=lambda *name: lookups.append(name) or [])
    annotation = shell.run(NAME, sample(NAME), **world.arguments, effects=effects)
    assert_dropped(annotation, reason, sent=False)
    assert lookups == []


def test_a_refusal_costs_no_connection(standin, effects, tmp_path, monkeypatch):
    world = World(tmp_path, monkeypatch)

    def switch_off_first(*arguments):
        world.switch_off()
        return effects.transport(*arguments)

    def call(effects):
        return shell.run(NAME, sample(NAME), **world.arguments, effects=effects)

    assert call(effects).used
    assert_dropped(call(swap(effects, transport=switch_off_first)), "policy_changed", sent=False)
    assert ask(effects).used
    assert [request.connection for request in standin.requests] == [1, 1]
