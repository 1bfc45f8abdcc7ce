"""The spies and the scripted provider, which embedders rely on."""

import pytest

from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.asking import ask
from tests.support.samples import sample


def test_a_script_may_be_a_function_of_the_request():
    provider = ScriptedProvider(lambda request: {"team": request["state"], "urgency": 1.25})
    answers = ask("judge", sample("judge", state="sales"), provider).answers
    assert (answers["outage"].noul, answers["team"].choice) == (0, "sales")
    assert answers["urgency"].probabilities == {"0": 0, "1": 0.75, "2": 0.25}
    assert [request["state"] for request in provider.requests] == ["sales"]


@pytest.mark.parametrize(
    ("script", "reason", "sent"),
    [
        ({"answers": {"team": "legal"}}, "invalid_number", True),
        ({"status": 429}, "rate_limited", True),
        ({"body": b"<html>"}, "malformed_response", True),
        ({"failure": "timeout"}, "timeout", True),
        ({"failure": "tls_failed"}, "tls_failed", False),
    ],
)
def test_scripted_faults(script, reason, sent):
    provider = ScriptedProvider(**script)
    annotation = ask("judge", sample("judge"), provider)
    assert (annotation.reason, annotation.request_started) == (reason, sent)
    assert len(provider.requests) == sent


def test_permission_can_be_withdrawn_in_flight():
    config = enabling("judge")
    provider = ScriptedProvider(during=config.clear)
    annotation = ask("judge", sample("judge"), provider, config=config)
    assert (annotation.reason, annotation.answers) == ("policy_changed", {})
    assert annotation.request_started
    assert annotation.usage


def test_spies_count_calls_even_when_hostile():
    spies, hostile = Spies(), Spies(hostile=True)
    ask("judge", sample("judge"), effects=spies.effects)
    assert spies.counts == {"credentials": 1, "sources": 0, "resolver": 0, "transport": 1}
    assert not ask("judge", sample("judge"), effects=hostile.effects).used
    assert not hostile.untouched
