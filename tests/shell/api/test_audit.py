import contextvars
import hashlib
import json
import signal
import threading
from functools import partial

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.changes import CHANGES, World, assert_dropped, before_sending, in_flight
from tests.support.resources import our_threads
from tests.support.standin import Behaviour
from tests.support.transport_calls import LONG, eventually

NAME = "incident_triage"
ON = {"config": enabling(NAME, timeout_seconds=60), "allow_export": True}


def items(count=16):
    return [
        {"id": f"i{index}", "capability": NAME, "input": {"observation": str(index)}}
        for index in range(count)
    ]


def reasons(audit):
    return [item.annotation.reason for item in audit.items]


@pytest.fixture
def world(tmp_path, monkeypatch):
    return World(tmp_path, monkeypatch)


def test_items_are_in_flight_together_and_come_back_in_source_order(standin, standin_effects):
    together, labels = threading.Barrier(16), ["connectivity", "unknown", "authentication"]

    def last_first(request):
        index = int(request.json["state"]["observation"])
        together.wait(LONG)
        return Behaviour(think_ms=5 * (16 - index), answers={"category": labels[index % 3]})

    standin.behave(last_first)
    audit = shell.audit(items(), **ON, effects=standin_effects)
    found = [(item.id, item.annotation.answers["category"].choice) for item in audit.items]
    assert found == [(f"i{index}", labels[index % 3]) for index in range(16)]
    assert (audit.complete, audit.request_count, len(standin.requests)) == (True, 16, 16)


def test_the_wire_form(tmp_path):
    path = tmp_path / "audit.json"
    path.write_text(json.dumps(items(2)), "utf-8-sig")
    audit = shell.audit(path, **ON, effects=Spies().effects)
    assert audit.to_dict() == {
        "schema": "anvil.jev.audit.v1",
        "advisory": True,
        "provider": "typesafe",
        "source_digest": hashlib.sha256(path.read_bytes()).hexdigest(),
        "items": [
            {"id": f"i{index}", "annotation": audit.items[index].annotation.to_dict()}
            for index in range(2)
        ],
        "complete": True,
        "input_count": 2,
        "request_count": 2,
        "answered_count": 2,
    }


def test_one_items_failure_leaves_the_others_whole(standin, standin_effects):
    faults = {"1": Behaviour(status=429), "2": Behaviour(body="{")}
    standin.behave(lambda request: faults.get(request.json["state"]["observation"]))
    given = items(8)
    given[3]["input"] = {"observation": ""}
    given[4]["input"] = {"observation": "\ud800"}
    given[5]["capability"] = "voice_intent"
    given[6]["capability"] = "approve"
    audit = shell.audit(given, **ON, effects=standin_effects)
    assert reasons(audit) == [
        "validated",
        "rate_limited",
        "malformed_response",
        "invalid_input",
        "invalid_input",
        "capability_disabled",
        "unsupported_capability",
        "validated",
    ]
    assert (audit.complete, audit.request_count, len(standin.requests)) == (True, 4, 4)


@pytest.mark.parametrize(("change", "reason"), CHANGES.items())
def test_drift_in_flight_voids_all_advice_and_counts_every_request(world, change, reason):
    together, records = threading.Barrier(4, getattr(world, change)), []
    effects = in_flight(lambda: together.wait(LONG))
    audit = shell.audit(items(4), **world.arguments, effects=effects, observer=records.append)
    for item in audit.items:
        assert_dropped(item.annotation, reason, sent=True)
    assert (audit.complete, audit.request_count) == (False, 4)
    assert [(record.reason, record.requests) for record in records] == [(reason, 1)] * 4


@pytest.mark.parametrize(("change", "reason"), [*CHANGES.items(), ("source", "source_changed")])
def test_drift_stops_the_items_not_yet_sent(world, tmp_path, change, reason):
    path, provider = tmp_path / "audit.json", ScriptedProvider()
    path.write_text(json.dumps(items()))
    turn, arrived = threading.Lock(), []

    def let_three_leave_then_change():
        with turn:
            arrived.append(1)
            if len(arrived) == 4:
                eventually(lambda: len(provider.requests) == 3)
                path.write_text("[]") if change == "source" else getattr(world, change)()

    effects = before_sending(let_three_leave_then_change, provider)
    audit = shell.audit(path, **world.arguments, effects=effects)
    assert reasons(audit) == [reason] * 16
    assert (audit.complete, audit.request_count, len(provider.requests)) == (False, 3, 3)


@pytest.mark.parametrize("look", range(1, 8))
def test_drift_that_any_one_check_sees_voids_the_audit(look):
    looks = iter(range(1000))
    audit = shell.audit(
        items(2), **ON, generation=lambda: next(looks) == look, effects=Spies().effects
    )
    assert (audit.complete, reasons(audit)) == (False, ["superseded"] * 2)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"config": {}}, "disabled"),
        ({"disabled": True}, "disabled"),
        ({"config": enabling()}, "capability_disabled"),
        ({"config": enabling(NAME) | {"llm_allow_api": False}}, "api_permission_required"),
        ({"allow_export": False}, "export_permission_required"),
        ({"config": {"jev": {"enabled": "yes"}}}, "invalid_configuration"),
    ],
)
def test_a_closed_global_gate_reads_nothing(tmp_path, arguments, reason):
    spies = Spies(hostile=True)
    refused = shell.audit(tmp_path / "audit.json", **ON | arguments, effects=spies.effects)
    assert (refused.reason, refused.capability, spies.untouched) == (reason, None, True)


@pytest.mark.parametrize(
    "given",
    [
        [],
        items(17),
        items(1) * 2,
        {"items": items(1)},
        [{"id": "a"}],
        [items(1)[0] | {"id": "a b"}],
    ],
)
def test_a_list_that_is_not_an_audit_sends_nothing(given):
    spies = Spies()
    refused = shell.audit(given, **ON, effects=spies.effects)
    assert (refused.status, refused.capability, spies.untouched) == ("blocked", None, True)


def test_an_id_may_be_any_that_anvil_takes():
    given = [items(1)[0] | {"id": name} for name in ("1", "none", "x" * 64)]
    assert shell.audit(given, **ON, effects=Spies().effects).request_count == 3


def test_the_callers_functions_see_its_context():
    config = contextvars.ContextVar("config")
    config.set(ON["config"])
    audit = shell.audit(items(2), config=config.get, allow_export=True, effects=Spies().effects)
    assert reasons(audit) == ["validated"] * 2


def test_progress_counts_from_zero_and_cannot_cost_an_answer():
    seen = []
    audit = shell.audit(
        items(3), **ON, effects=Spies().effects, progress=lambda *told: seen.append(told) or 1 / 0
    )
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert reasons(audit) == ["validated"] * 3


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_the_calls_and_records_what_left(standin, standin_effects, request):
    # A test run in the background inherits an ignored SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    ctrl_c = partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT)
    all_arrived, records = threading.Barrier(3, ctrl_c, LONG), []

    def answer_late(_):
        all_arrived.wait()
        return Behaviour(think_ms=LONG * 1000)

    standin.behave(answer_late)
    with pytest.raises(KeyboardInterrupt):
        shell.audit(items(3), **ON, effects=standin_effects, observer=records.append)
    # A call that had been left to run would have its answer's token counts.
    outcomes = [(record.reason, record.requests, record.input_tokens) for record in records]
    assert outcomes == [("superseded", 1, 0)] * 3
    assert our_threads() == []
