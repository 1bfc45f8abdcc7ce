"""The one gate. `authorize` is the only maker of a `Grant`, and every effect asks for one."""

from functools import partial
from typing import Literal

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.catalog import CATALOG, GUARDS
from core.reasons import Refusal
from core.settings import Settings

Mode = Literal[
    "call",  # The caller gives consent for this input.
    "standing",  # Standing consent in the settings counts as well.
    "trial",  # The capability is enabled for this run alone. Every other gate applies.
    "batch",  # The global gates only, to read a file whose items are each authorized in turn.
]

_SEAL = object()
_OFF_FOR_THIS_CALL = Refusal(
    "disabled",
    "Jev was turned off for this call.",
    "Leave out --no-jev (in Python, disabled=True) to use it.",
)
_NEEDS_ITS_OWN_CONSENT = Refusal(
    "export_permission_required",
    "Standing consent covers only an agent's calls and `check`.",
    "Add --allow-export (in Python, allow_export=True).",
)


class OffSwitch(Struct, frozen=True):
    """Something that turns Jev off whatever the settings say, and how to turn it back on."""

    name: str
    remedy: str

    @property
    def refusal(self) -> Refusal:
        return Refusal("disabled", f"{self.name} turns Jev off.", self.remedy)


class Intent(Struct, frozen=True):
    """What a caller asks to do. `capability` is None when the name is not one of ours."""

    capability: str | None
    allow_export: bool = False
    disabled: bool = False
    mode: Mode = "call"


class KeyPermission(Struct, frozen=True):
    """Permission to read the key, and not to send: Jev is on and API calls are permitted."""

    settings: Settings
    seal: object

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only core.gate.policy makes a permission")


class Grant(KeyPermission, frozen=True):
    """Proof that every gate was open under these settings, the user's consent included."""

    capability: str | None


def intend(
    capability: object, *, allow_export: object, disabled: object = False, mode: Mode = "call"
) -> Intent:
    """Read a caller's arguments strictly: only `True` is consent, and anything true is off."""
    known = str.__str__(capability) if isinstance(capability, str) else None
    return Intent(known if known in CATALOG else None, allow_export is True, bool(disabled), mode)


def intend_item(batch: Intent, capability: object) -> Intent:
    """The batch's consent covers each item, but the item's own capability must be enabled."""
    mode: Mode = "trial" if batch.mode == "trial" else "call"
    return intend(capability, allow_export=batch.allow_export, mode=mode)


def authorize(
    configured: Result[Settings, Refusal], intent: Intent, override: OffSwitch | None
) -> Result[Grant, Refusal]:
    return check_switches(configured, intent, override).bind(partial(_check_consent, intent))


def permit_key(
    configured: Result[Settings, Refusal], override: OffSwitch | None
) -> Result[KeyPermission, Refusal]:
    permitted = check_switches(configured, Intent(None, mode="batch"), override)
    return permitted.map(lambda settings: KeyPermission(settings, _SEAL))


def check_switches(
    configured: Result[Settings, Refusal], intent: Intent, override: OffSwitch | None
) -> Result[Settings, Refusal]:
    """Every gate but consent, in order."""
    if override:
        return Failure(override.refusal)
    if intent.disabled:
        return Failure(_OFF_FOR_THIS_CALL)
    return configured.bind(partial(_check_settings, intent))


def _check_settings(intent: Intent, settings: Settings) -> Result[Settings, Refusal]:
    jev, capability, mode = settings.jev, intent.capability, intent.mode
    if not jev.enabled and mode != "trial":
        return Failure(Refusal("disabled"))
    if capability is None and mode != "batch":
        return Failure(Refusal("unsupported_capability"))
    if capability not in jev.capabilities and mode not in ("trial", "batch"):
        return Failure(Refusal("capability_disabled"))
    if mode == "batch" and not jev.capabilities:
        return Failure(Refusal("capability_disabled"))
    if not settings.llm_allow_api:
        return Failure(Refusal("api_permission_required"))
    return Success(settings)


def _check_consent(intent: Intent, settings: Settings) -> Result[Grant, Refusal]:
    is_standing = intent.mode == "standing" and intent.capability in settings.jev.export
    if intent.allow_export or is_standing:
        return Success(Grant(settings, _SEAL, intent.capability))
    # Standing consent would not help this call, so it is not what the user is told to give.
    is_ignored = intent.capability in settings.jev.export or intent.capability in GUARDS
    if intent.mode == "call" and is_ignored:
        return Failure(_NEEDS_ITS_OWN_CONSENT)
    return Failure(Refusal("export_permission_required"))


def was_requested(refusal: Refusal) -> bool:
    """Whether Jev and the capability were both on when `authorize` refused."""
    return refusal.reason in ("api_permission_required", "export_permission_required")


def seconds_allowed(grant: Grant, shortened_to: object = None) -> Result[float, Refusal]:
    """The total deadline: the least of the setting, the capability's own and the caller's."""
    seconds = grant.settings.jev.timeout_seconds
    if grant.capability is not None:
        seconds = min(seconds, CATALOG[grant.capability].longest_seconds)
    match shortened_to:
        case None:
            return Success(seconds)
        # NaN is the one number that differs from itself.
        case int() | float() if not isinstance(shortened_to, bool) and shortened_to == shortened_to:
            return Success(max(0.0, min(seconds, shortened_to)))
    return Failure(Refusal("invalid_configuration", "`timeout_seconds` must be a number."))
