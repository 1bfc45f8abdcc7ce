"""Checks each gate that a call must pass. The key is looked for only once a call could be made."""

import os
from functools import partial

from core.catalog import AGENT_CAPABILITIES, GUARDS
from core.hosts.tool_names import fault_in
from core.reasons import Refusal, recover
from core.results import notices
from core.settings import asks_nothing, is_rules_only
from shell.doctor.diagnosis import NEEDS_SETTINGS, Diagnosis, Setup
from shell.pipeline.admission import admit, permit_key
from shell.settings import config_file, overrides


def settings_file(setup: Setup) -> Diagnosis:
    if setup.settings is None:
        fix = "Correct the file, or run `anvil-jev set KEY VALUE`. Nothing is sent until then."
        return Diagnosis("fail", f"{setup.configured.failure().detail} See {setup.path}.", fix)
    if not os.path.exists(setup.path):
        return Diagnosis("ok", f"There is no {setup.path}, so Jev is off.")
    jev = setup.settings.jev
    for guard in GUARDS:
        tools = getattr(getattr(jev, guard), "tools", ())
        if faults := list(filter(None, map(fault_in, tools))):
            finding = f"{' '.join(faults)} See `jev.{guard}.tools` in {setup.path}."
            return Diagnosis("fail", finding, f"Run `anvil-jev set {guard}.tools NAME,NAME`.")
    return Diagnosis("ok", f"{setup.path} is valid.")


def off_switches(_: Setup) -> Diagnosis:
    if override := overrides.active_override():
        finding = f"{override.name} turns Jev off, whatever the settings say."
        return Diagnosis("warn", finding, override.remedy)
    names = f"{overrides.OFF_VARIABLE}, {overrides.OFF_FILE} and {overrides.USER_FILE}"
    return Diagnosis("ok", f"None of {names} is set.")


def permissions(setup: Setup) -> Diagnosis:
    if setup.settings is None:
        return NEEDS_SETTINGS
    jev = setup.settings.jev
    if not jev.enabled or not jev.capabilities:
        return Diagnosis(
            "ok", "Nothing is on. To start, run `anvil-jev enable CAPABILITY --allow-api`."
        )
    if asks_nothing(jev):
        names = ", ".join(jev.capabilities)
        return Diagnosis("ok", f"The rules of {names} are on. Jev is not being asked.")
    asking = [name for name in jev.capabilities if not is_rules_only(name, jev)]
    if not setup.settings.llm_allow_api:
        return _failed(setup, Refusal("api_permission_required"), asking[0])
    if lacking := [
        name for name in asking if name in AGENT_CAPABILITIES and name not in jev.export
    ]:
        return Diagnosis(
            "warn",
            f"An agent host cannot use {', '.join(lacking)} without standing consent.",
            f"Give it with `anvil-jev enable {' '.join(lacking)} --allow-export`.",
        )
    return Diagnosis(
        "ok", f"API calls are permitted, and these are on: {', '.join(jev.capabilities)}."
    )


def key(setup: Setup) -> Diagnosis:
    if setup.settings is None:
        return NEEDS_SETTINGS
    if asks_nothing(setup.settings.jev) and not setup.trial:
        return Diagnosis("skip", "The offline rules need no key.")
    grant = permit_key(setup.path).value_or(None)
    if grant is None and setup.trial:
        grant = admit(setup.trial).map(lambda admission: admission.grant).value_or(None)
    if grant is None:
        return Diagnosis(
            "skip", "The key is not looked for until Jev is on and API calls are permitted."
        )
    jev = grant.settings.jev
    found = Diagnosis("ok", f"There is a key in {jev.api_key_file or f'${jev.api_key_env}'}.")
    return recover(setup.effects.credentials(grant).map(lambda _: found), partial(_failed, setup))


def _failed(setup: Setup, refusal: Refusal, capability: str | None = None) -> Diagnosis:
    refusal = config_file.with_remedy(config_file.source_at(setup.path), refusal, capability)
    return Diagnosis("fail", notices.cause(refusal), notices.remedy(refusal, capability))
