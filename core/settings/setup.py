"""What `setup` changes. Afterwards a guard sends only if it already did, or the user agreed."""

from collections.abc import Mapping, Sequence
from typing import Any

from returns.result import Result

from core.catalog import CATALOG, GUARDS
from core.reasons import Refusal
from core.settings import Settings, parse_settings
from core.settings.switches import Changes


def sending(settings: Settings) -> list[str]:
    """The capabilities whose standing consent is in force, and not only written down."""
    jev = settings.jev
    is_on = jev.enabled and settings.llm_allow_api
    return [name for name in jev.export if is_on and name in jev.capabilities]


def changes(values: Mapping[str, Any], agreed: Sequence[str]) -> Result[Changes, Refusal]:
    """Turns on the rules that work offline, and gives standing consent to the `agreed` guards."""

    def from_these(settings: Settings) -> Changes:
        jev = settings.jev
        kept = jev.capabilities if jev.enabled else ()
        offline = (name for name in GUARDS if CATALOG[name].works_offline)
        export = [*dict.fromkeys((*sending(settings), *agreed))]
        permission: Changes = {("llm_allow_api",): True} if agreed else {}
        return {
            **permission,
            ("jev", "enabled"): True,
            ("jev", "capabilities"): [*dict.fromkeys((*kept, *offline, *agreed))],
            ("jev", "export"): export if export or jev.export else None,
        }

    return parse_settings(values).map(from_these)
