"""Every combination of gates, against an oracle that shares no code with the gate."""

import json
from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shell
from core.gate.policy import authorize, intend
from core.settings import parse_settings
from shell.settings.overrides import VARIABLE
from shell.testing import Spies, enabling
from tests.support.cli import cli
from tests.support.samples import SAMPLES, sample


class Gates(NamedTuple):
    no_override: bool
    not_disabled: bool
    valid: bool
    enabled: bool
    known: bool
    listed: bool
    api: bool
    consent: bool

    @property
    def reason(self):
        """The first closed gate gives the reason."""
        return next(
            (why for is_open, why in zip(self, REASONS, strict=True) if not is_open), "validated"
        )

    def config(self, capability):
        listed = [name for name in SAMPLES if self.listed or name != capability]
        jev = {"enabled": self.enabled, "capabilities": listed}
        return {"llm_allow_api": self.api, "jev": jev | ({} if self.valid else {"model": "jev"})}


REASONS = (
    "disabled",
    "disabled",
    "invalid_configuration",
    "disabled",
    "unsupported_capability",
    "capability_disabled",
    "api_permission_required",
    "export_permission_required",
)
EVERY = [Gates(*states) for states in product([True, False], repeat=len(Gates._fields))]


def by_library(gates, name, config, source, effects):
    return shell.run(
        name,
        source,
        config=config,
        allow_export=gates.consent,
        disabled=not gates.not_disabled,
        effects=effects,
    ).to_dict()


def by_evaluate(gates, name, config, source, effects):
    settings = source.with_name("settings.yaml")
    settings.write_text(json.dumps(config))
    flags = ["--allow-export"] * gates.consent + ["--no-jev"] * (not gates.not_disabled)
    words = ["evaluate", name, "--input", source, "--config", settings, "--json", *flags]
    return cli(*words, effects=effects).data


def by_bridge(gates, name, config, source, effects):
    envelope = {
        "jev": config["jev"],
        "allow_api": gates.api,
        "allow_export": gates.consent,
        "capability": name,
        "input": json.loads(source.read_text()),
    }
    return cli("bridge", "--json", stdin=envelope, effects=effects).data


@pytest.mark.parametrize(
    ("call", "capability"),
    [(by_library, name) for name in SAMPLES] + [(by_evaluate, "judge"), (by_bridge, "judge")],
)
def test_only_all_open_gates_touch_an_effect(call, capability, tmp_path, monkeypatch):
    source = tmp_path / "input.json"
    source.write_text(json.dumps(sample(capability)))
    for gates in EVERY:
        if call is by_bridge and not gates.not_disabled:
            continue
        monkeypatch.setenv("ANVIL_JEV_OFF", "" if gates.no_override else "1")
        spies = Spies(hostile=not all(gates))
        name = capability if gates.known else "unheard_of"
        result = call(gates, name, gates.config(capability), source, spies.effects)
        assert result["reason"] == gates.reason, gates
        assert result["requested"] is all(gates[:6]), gates
        assert result["capability"] == (capability if gates.known else None)
        assert result["used"] is result["request_started"] is all(gates)
        assert spies.untouched is (result["input_digest"] is None) is (not all(gates)), gates


@pytest.mark.parametrize("mode", ["call", "standing", "trial", "batch"])
def test_each_mode_waives_only_its_own_gates(mode):
    for gates, standing in product(EVERY, [True, False]):
        config = gates.config("judge")
        config["jev"]["export"] = ["judge"] * standing
        waived = {
            "call": {},
            "standing": {"consent": gates.consent or (standing and gates.known)},
            "trial": {"enabled": True, "listed": True},
            "batch": {"known": True, "listed": True},
        }[mode]
        intent = intend(
            "judge" if gates.known else "unheard_of",
            allow_export=gates.consent,
            disabled=not gates.not_disabled,
            mode=mode,
        )
        result = authorize(parse_settings(config), intent, None if gates.no_override else VARIABLE)
        reason = "validated" if result.value_or(None) else result.failure().reason
        assert reason == gates._replace(**waived).reason, (gates, standing)


@given(st.none() | st.integers() | st.floats() | st.text() | st.lists(st.booleans()))
def test_nothing_but_true_opens_a_gate(value):
    on, spies = enabling("judge", export=["judge"]), Spies(hostile=True)
    for config, consent, reason in [
        (on, value, "export_permission_required"),
        (on | {"llm_allow_api": value}, True, "invalid_configuration"),
        (enabling("judge", enabled=value), True, "invalid_configuration"),
    ]:
        annotation = shell.run(
            "judge", sample("judge"), config=config, allow_export=consent, effects=spies.effects
        )
        assert annotation.reason == reason
    assert spies.untouched
