"""The remedy for the settings in force. The usual ones edit the user's own file, and no other."""

import re
import shlex
from collections.abc import Mapping

from msgspec.structs import replace

from core.catalog import ANVIL_CAPABILITIES
from core.parsing.printable import printable
from core.reasons import Reason, Refusal
from core.results import notices
from core.settings.source import SettingsSource

_COMMAND = r"`anvil-jev (?![^`]*--config )[^`]*(?=`)"
_SETTINGS_COMMAND = r"`anvil-jev (?:enable|set|status|login)\b"
_CHOOSE_MODEL = "In {place}, set `jev.model` to a current version."
_NO_GATEWAY = "It must be from TypeSafe itself: a gateway's key does not work here."
_NO_CONSENT = "In the envelope, set `allow_export` to true."

# For settings that our commands do not edit.
_BY_HAND: Mapping[Reason, str] = {
    "disabled": (
        "In {place}, set `jev.enabled` and `{allow_api}` to true, and list {name} in "
        "`jev.capabilities`."
    ),
    "capability_disabled": "In {place}, list {name} in `jev.capabilities`.",
    "api_permission_required": "In {place}, set `{allow_api}` to true.",
    "export_permission_required": "Add --allow-export (in Python, allow_export=True).",
    "invalid_configuration": "Correct them in {place}.",
    "missing_credentials": "Set the variable, or in {place} name another as `jev.api_key_env`.",
    "authentication_failed": f"Replace the key that is named in {{place}}. {_NO_GATEWAY}",
    "connect_failed": "Check the network. A proxy cannot be named in {place}.",
    "timeout": "Run the call again, or in {place} raise `jev.timeout_seconds`.",
    "policy_changed": "Look at {place}, and run the call again.",
    "request_rejected": _CHOOSE_MODEL,
    "model_mismatch": _CHOOSE_MODEL,
}
# A mapping takes all of our keys, and not only Anvil's.
_IN_A_VALUE: Mapping[Reason, str] = {
    **_BY_HAND,
    "missing_credentials": "Set the variable, or in {place} name a file as `jev.api_key_file`.",
    "connect_failed": "Check the network. Behind a proxy, set `jev.proxy` in {place}.",
}
_ANVILS_COMMANDS: Mapping[Reason, str] = {
    "disabled": "anvil jev enable {name} --allow-api",
    "capability_disabled": "anvil jev enable {name}",
    "api_permission_required": "anvil jev enable {name} --allow-api",
}


def under(source: SettingsSource, refusal: Refusal, capability: str | None) -> Refusal:
    """`refusal`, with a remedy that changes the settings from `source`."""
    # An off switch has its own remedy, whatever the settings are.
    is_off_switch = refusal.reason == "disabled" and refusal.remedy
    if source.kind == "own" or refusal.reason == "validated" or is_off_switch:
        return refusal
    return replace(refusal, remedy=_remedy(source, refusal, capability))


def _remedy(source: SettingsSource, refusal: Refusal, capability: str | None) -> str:
    usual = notices.remedy(refusal, capability)
    if (source.kind, refusal.reason) == ("envelope", "export_permission_required"):
        return _NO_CONSENT
    if source.kind != "named" and re.search(_SETTINGS_COMMAND, usual):
        return _by_hand(source, refusal.reason, capability) or usual
    if not source.path:
        return usual
    option = f" --config {printable(shlex.quote(source.path))}"
    return re.sub(_COMMAND, lambda command: command[0] + option, usual)


def _by_hand(source: SettingsSource, reason: Reason, capability: str | None) -> str:
    wording = (_IN_A_VALUE if source.kind == "value" else _BY_HAND).get(reason, "")
    if source.kind == "anvil" and reason in _ANVILS_COMMANDS:
        if capability and capability not in ANVIL_CAPABILITIES:
            return f"Anvil's settings cannot list {capability}. Use a TOML file or a mapping."
        wording += f" In an Anvil project, `{_ANVILS_COMMANDS[reason]}` does that."
    places = {"value": "the settings passed as `config`", "envelope": "the envelope"}
    return wording.format(
        place=places.get(source.kind) or printable(source.path),
        name=capability or "CAPABILITY",
        allow_api="allow_api" if source.kind == "envelope" else "llm_allow_api",
    )
