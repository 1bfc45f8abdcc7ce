"""A row names the rules and the host's call, and holds no text."""

import pytest

from core.guards.decision import decide
from core.guards.findings import Finding, Prepared
from core.history.record import record_of
from core.settings import JevSettings
from shell.storage import history
from tests.support.hooking import (
    HOSTS,
    alarmed,
    configure,
    dialect_of,
    hook,
    resident,
    shell_call,
    templated,
)


def ids():
    (entry,) = history.recent(5)
    return entry.record.host, entry.record.tool, entry.record.session_id, entry.record.call_id


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("served", [False, True])
def test_a_row_names_the_call_from_before_it_is_sent(host, served):
    configure("tool_guard")
    event, in_flight = shell_call(host), []
    provider = alarmed(during=lambda: in_flight.append(ids()))
    resident(host, provider)(event) if served else hook(host, event, provider)
    assert in_flight == [ids()] == [(host, "Bash", event["session_id"], event["tool_use_id"])]


@pytest.mark.parametrize("odd", ["rm -rf x", "a\n", "/etc/passwd", "é", "x" * 129])
def test_an_id_that_could_be_text_is_left_out(odd):
    configure("tool_guard")
    hook("codex", shell_call("codex", session_id=odd, tool_use_id=odd))
    assert ids() == ("codex", "Bash", None, None)


@pytest.mark.parametrize("host", HOSTS)
def test_an_entry_that_passes_no_call_id_is_still_read(host):
    fields = templated(host, shell_call(host))
    del fields["tool_use_id"]
    event = dialect_of(host).read(fields)
    assert (event.fault, event.call_id) == (None, "")


def test_a_rules_verdict_has_a_row_without_a_request_and_a_plain_read_has_none():
    def verdict(*local):
        return decide("tool_guard", JevSettings(), Prepared(local=local), [])

    flagged = verdict(*(Finding("ask", "local", "No.", rule=each) for each in "aba"))
    record = record_of(flagged, 0)
    assert (flagged.is_recorded, verdict().is_recorded) == (True, False)
    assert flagged.to_dict()["rules"] == ["a", "b"]
    assert (record.rules, record.status, record.requests) == (("a", "b"), "not_asked", 0)
    assert (record.capability, record.model) == ("tool_guard", JevSettings().model)
