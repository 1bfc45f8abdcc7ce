"""Checks each gate that a call must pass. The key is looked for only once a call could be made."""

import os

from returns.result import Failure

from core.catalog import STANDING
from core.hosts.tool_names import fault_in
from core.reasons import Refusal
from core.results import notices
from shell.doctor.diagnosis import NEEDS_SETTINGS, Diagnosis, Subject
from shell.pipeline.admission import admit, permit_key
from shell.settings import overrides


def settings_file(subject: Subject) -> Diagnosis:
    if isinstance(subject.configured, Failure):
        fix = (
            "Correct it in the file, or with `anvil-jev set KEY VALUE`. Nothing is sent meanwhile."
        )
        return Diagnosis("fail", f"{subject.path}: {subject.configured.failure().detail}", fix)
    if not os.path.exists(subject.path):
        return Diagnosis("ok", f"There is no {subject.path}, which means off.")
    jev = subject.configured.unwrap().jev
    for guard in ("tool_guard", "injection_screen"):
        if faults := list(filter(None, map(fault_in, getattr(jev, guard).tools))):
            finding = f"{subject.path}: In `jev.{guard}.tools`: {' '.join(faults)}"
            return Diagnosis("fail", finding, f"Run `anvil-jev set {guard}.tools NAME,NAME`.")
    return Diagnosis("ok", f"{subject.path} is valid.")


def off_switches(_: Subject) -> Diagnosis:
    if override := overrides.active_override():
        finding = f"{override.name} turns Jev off, whatever the settings say."
        return Diagnosis("warn", finding, override.remedy)
    names = f"{overrides.OFF_VARIABLE}, {overrides.OFF_FILE} and {overrides.USER_FILE}"
    return Diagnosis("ok", f"None of {names} is set.")


def permissions(subject: Subject) -> Diagnosis:
    if subject.settings is None:
        return NEEDS_SETTINGS
    jev = subject.settings.jev
    if not jev.enabled or not jev.capabilities:
        return Diagnosis("ok", "Nothing is on, until `anvil-jev enable CAPABILITY --allow-api`.")
    if not subject.settings.llm_allow_api:
        return _failed(Refusal("api_permission_required"), jev.capabilities[0])
    if lacking := [
        name for name in jev.capabilities if name in STANDING and name not in jev.export
    ]:
        return Diagnosis(
            "warn",
            f"An agent host cannot use {', '.join(lacking)} without standing consent.",
            f"Give it with `anvil-jev enable {' '.join(lacking)} --allow-export`.",
        )
    return Diagnosis("ok", f"On, with API calls permitted: {', '.join(jev.capabilities)}.")


def key(subject: Subject) -> Diagnosis:
    if subject.settings is None:
        return NEEDS_SETTINGS
    grant = permit_key(subject.path).value_or(None)
    if grant is None and subject.trial:
        grant = admit(subject.trial).map(lambda admission: admission.grant).value_or(None)
    if grant is None:
        return Diagnosis("skip", "Not looked for until Jev is on and API calls are permitted.")
    found = subject.effects.credentials(grant)
    if isinstance(found, Failure):
        return _failed(found.failure())
    jev = grant.settings.jev
    return Diagnosis("ok", f"There is one in {jev.api_key_file or f'${jev.api_key_env}'}.")


def _failed(refusal: Refusal, capability: str | None = None) -> Diagnosis:
    return Diagnosis("fail", notices.cause(refusal), notices.remedy(refusal, capability))
