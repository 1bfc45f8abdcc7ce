"""The settings in force, as `status` shows them and as each edit reports them."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace
from returns.result import Failure, Result

from core.catalog import CATALOG, GUARDS, STANDING
from core.reasons import Refusal
from core.results import notices
from core.settings import JevSettings, Settings
from shell.cli.outcome import Problem, Report, problem_for
from shell.settings import config_file, overrides

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Span
    from shell.settings.config_editor import WriteFailure


def invalid_settings(path: str, refusal: Refusal) -> Problem:
    fix = "Nothing is sent until that is corrected, in the file or with `anvil-jev set KEY VALUE`."
    return Problem("invalid_config", f"{path}: {refusal.detail} {fix}")


def describe(settings: Settings) -> dict[str, object]:
    jev = settings.jev
    return {
        **msgspec.to_builtins(jev),
        "allow_api": settings.llm_allow_api,
        "active": jev.enabled and settings.llm_allow_api and not overrides.active_override(),
        "provider": "typesafe",
        "advisory": True,
        "file": settings.file,
        "overrides": {
            overrides.OFF_VARIABLE: overrides.variable_is_set(),
            overrides.OFF_FILE: overrides.file_exists(),
            overrides.USER_FILE: overrides.user_has_disabled(),
        },
        "ssl_cert_file": os.environ.get("SSL_CERT_FILE") or None,
        "sends": {name: CATALOG[name].sends for name in jev.capabilities},
        "supported_capabilities": list(CATALOG),
    }


def after_edit(
    path: str,
    edited: "Result[object, Refusal | WriteFailure]",
    show: Callable[["Screen", Settings], object],
    names: str = "",
    warn: Callable[[], list[str]] = list,
) -> Report | Problem:
    """Report an edit. It stands even if other settings in the file are still invalid."""
    if isinstance(edited, Failure):
        failure = edited.failure()
        if not isinstance(failure, Refusal):
            subject = "" if failure.whole else f"{path} was not changed. "
            return Problem("config_write_failed", subject + failure.detail)
        if failure.reason == "invalid_configuration":
            return Problem("invalid_config", f"{failure.detail} {path} was not changed.")
        return problem_for(failure, names)
    configured = config_file.load(path).settings
    if isinstance(configured, Failure):
        remaining = invalid_settings(path, configured.failure()).message
        data = {"file": path, "active": False, "invalid": remaining}
        is_off = overrides.user_has_disabled()
        opening = f"Jev is off, by {overrides.USER.name}. Also, " if is_off else "Saved, but "
        return Report(data, lambda screen: screen.line(opening, remaining))
    settings, warnings = configured.unwrap(), warn()

    def show_all(screen: "Screen") -> None:
        show(screen, settings)
        for warning in warnings:
            screen.line(("warning: ", "caution"), warning)

    return Report({**describe(settings), "warnings": warnings}, show_all)


def show_state(screen: "Screen", settings: Settings) -> None:
    """Whether Jev is on, and what each enabled capability sends under which consent."""
    jev = settings.jev
    override = overrides.active_override()
    if override == overrides.USER:
        jev = replace(jev, enabled=False)
        screen.line(("Jev is off.", "strong"), " Nothing is sent, by any program of this user.")
        screen.line(f"That is by {override.name}, until `anvil-jev enable`.", indent=2)
    elif override:
        screen.line(("Jev is off", "strong"), f", by {override.name}, whatever the settings say.")
    elif not jev.enabled:
        screen.line(("Jev is off.", "strong"), " Nothing is sent under these settings.")
    elif not settings.llm_allow_api:
        hint = notices.hint(Refusal("api_permission_required"), next(iter(jev.capabilities), None))
        screen.line(("Jev is on, but blocked. ", "caution"), hint)
    else:
        screen.line(("Jev is on.", "good"), " Known secrets are masked in all that is sent.")
    if not jev.enabled and jev.capabilities:
        kept = ", ".join(jev.capabilities)
        screen.line(f"`anvil-jev enable` would resume: {kept}.", indent=2)
    elif jev.enabled:
        for name in jev.capabilities:
            screen.line((name, "strong"), f" sends TypeSafe {CATALOG[name].sends}.", indent=2)
            screen.line(_consent(name, jev), indent=4)


def _consent(name: str, jev: JevSettings) -> "Span":
    observing = name in GUARDS and not getattr(jev, name).enforce
    mode = f" It only observes, until `anvil-jev set {name}.enforce true`." * observing
    if name in jev.export:
        return f"Standing consent: it does so from now on without asking.{mode}", "caution"
    if name in STANDING:
        grant = f"`anvil-jev enable {name} --allow-export`"
        return f"Only with --allow-export on the call. An agent host needs {grant}.{mode}"
    return "Only with --allow-export on the call.", "quiet"
