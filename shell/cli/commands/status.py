"""`status`: the settings in force, which each edit of them also reports. It reads no key."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace
from returns.result import Result

from core.catalog import AGENT_CAPABILITIES, CATALOG, GUARDS
from core.hosts import HOSTS, abilities_of
from core.reasons import Refusal
from core.results import notices
from core.settings import JevSettings, Settings, asks_nothing, is_rules_only
from shell.cli.outcome import Problem, Report, Reported
from shell.settings import config_file, overrides
from shell.storage import certificates

if TYPE_CHECKING:
    from core.install.review import Installation
    from shell.cli.screen import Screen, Span


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run(arguments: Namespace) -> Reported:
    from shell.install.actions import installations

    path = config_file.path_of(arguments.config)

    def report(settings: Settings) -> Report:
        hosts = {host: {guard: abilities_of(guard)[host] for guard in GUARDS} for host in HOSTS}
        found = installations()
        about_hosts = msgspec.to_builtins({"hosts": hosts, "installations": found})
        data = {**describe(settings), **about_hosts}
        return Report(data, lambda screen: _show(screen, path, settings, found))

    return load_settings(path).map(report)


def _show(screen: "Screen", path: str, settings: Settings, found: "list[Installation]") -> None:
    jev = settings.jev
    show_state(screen, settings)
    screen.line()
    _show_hosts(screen, path, found)
    bundle = certificates.named_bundle()
    facts = {
        "settings": path if os.path.exists(path) else f"{path} (not there yet)",
        "API calls": "permitted" if settings.llm_allow_api else "not permitted",
        "model": jev.model,
        "key": f"the file {jev.api_key_file}" if jev.api_key_file else f"${jev.api_key_env}",
        "deadline": f"{jev.timeout_seconds:g} s",
        "proxy": jev.proxy or "none",
        "TLS trust": f"SSL_CERT_FILE={bundle}" if bundle else "the system's CA store",
        overrides.OFF_VARIABLE: "set" if overrides.variable_is_set() else "not set",
        overrides.OFF_FILE: "present" if overrides.file_exists() else "absent",
        overrides.USER_FILE: "present" if overrides.user_has_disabled() else "absent",
    }
    screen.line()
    screen.table([(name, "quiet"), fact] for name, fact in facts.items())
    hosts = [each.host for each in found if each.installed] or HOSTS
    for guard in (name for name in jev.capabilities if name in GUARDS):
        screen.line()
        screen.line("What ", (guard, "strong"), " can do on each host:")
        by_host = ((host, abilities_of(guard)[host]) for host in hosts)
        screen.table(([host, each.reach, (each.note, "quiet")] for host, each in by_host), indent=2)
    if others := [name for name in CATALOG if name not in jev.capabilities]:
        screen.line()
        screen.line("These are off. To turn one on, run `anvil-jev enable NAME --allow-api`.")
        screen.table(([name, (CATALOG[name].purpose, "quiet")] for name in others), indent=2)


def _show_hosts(screen: "Screen", path: str, found: "list[Installation]") -> None:
    for each in found:
        if each.settings is None:
            continue
        how = "through the anvil-jev server" if each.served else "through a process for each event"
        state = " is connected, but needs attention." if each.faults else f" is connected, {how}."
        screen.line((each.title, "strong"), state)
        here, desktop = each.settings.from_here, each.settings.from_desktop
        screen.line(f"It uses {_in_use(here, path)}.", indent=2)
        if desktop != here:
            started = "Started without this shell's variables, as from a desktop launcher"
            screen.line((f"{started}, it uses {_in_use(desktop, path)}.", "caution"), indent=2)
        for fault in each.faults:
            screen.line((fault.message, "caution"), indent=2)
    if others := ", ".join(each.title for each in found if each.found and not each.installed):
        screen.line(f"Found but not connected: {others}. To connect, run `anvil-jev setup`.")
    elif not any(each.installed for each in found):
        screen.line("No agent host is connected. Run `anvil-jev setup` to connect one.")


def _in_use(used: str, shown: str) -> str:
    def guards(settings: Settings) -> str:
        names = ", ".join(name for name in settings.jev.capabilities if name in GUARDS)
        return (
            f"which turns on {names}" if names and settings.jev.enabled else "where no guard is on"
        )

    state = config_file.load(used).settings.map(guards).value_or("which is invalid")
    return f"{'these settings' if used == shown else 'other settings'}, in {used}, {state}"


def load_settings(path: str) -> Result[Settings, Problem]:
    fix = "Nothing is sent until that is corrected, in the file or with `anvil-jev set KEY VALUE`."
    settings = config_file.load(path).settings
    return settings.alt(lambda why: Problem("invalid_config", f"{path}: {why.detail} {fix}"))


def describe(settings: Settings) -> dict[str, object]:
    jev = settings.jev
    return {
        **jev.to_dict(),
        "allow_api": settings.llm_allow_api,
        "active": jev.enabled and settings.llm_allow_api and not overrides.active_override(),
        "rules_only": [name for name in jev.capabilities if is_rules_only(name, jev)],
        "provider": "typesafe",
        "advisory": True,
        "file": settings.file,
        "overrides": {
            overrides.OFF_VARIABLE: overrides.variable_is_set(),
            overrides.OFF_FILE: overrides.file_exists(),
            overrides.USER_FILE: overrides.user_has_disabled(),
        },
        "ssl_cert_file": certificates.named_bundle(),
        "sends": {name: CATALOG[name].sends for name in jev.capabilities},
        "supported_capabilities": list(CATALOG),
    }


def show_state(screen: "Screen", settings: Settings) -> None:
    """Whether Jev is on, and what each enabled capability sends under which consent."""
    jev = settings.jev
    override = overrides.active_override()
    if override == overrides.USER:
        jev = replace(jev, enabled=False)
        screen.line(("Jev is off.", "strong"), " Nothing is sent, by any of your programs.")
        screen.line(
            f"It was turned off by {override.name}. Run `anvil-jev enable` to turn it on.", indent=2
        )
    elif override:
        screen.line(("Jev is off", "strong"), f": {override.name} overrides the settings.")
    elif not jev.enabled:
        screen.line(("Jev is off.", "strong"), " Nothing is sent under these settings.")
    elif not jev.capabilities:
        screen.line(("No capability is on.", "strong"), " Nothing is sent under these settings.")
    elif asks_nothing(jev):
        screen.line(("The rules are on.", "good"), " Jev is not being asked.")
    elif not settings.llm_allow_api:
        source = config_file.source_at(config_file.path_of(settings.file))
        name = jev.capabilities[0]
        blocked = config_file.with_remedy(source, Refusal("api_permission_required"), name)
        screen.line(("Jev is on, but blocked. ", "caution"), notices.hint(blocked, name))
    else:
        screen.line(("Jev is on.", "good"), " Known secrets are masked before anything is sent.")
    if not jev.enabled and jev.capabilities:
        kept = ", ".join(jev.capabilities)
        screen.line(f"`anvil-jev enable` would resume: {kept}.", indent=2)
    elif jev.enabled:
        for name in jev.capabilities:
            if is_rules_only(name, jev):
                screen.line((name, "strong"), " runs its local rules alone.", indent=2)
            else:
                screen.line((name, "strong"), f" sends TypeSafe {CATALOG[name].sends}.", indent=2)
            screen.line(_consent(name, jev), indent=4)
        if jev.private_projects:
            screen.line(f"No guard sends from {', '.join(jev.private_projects)}.", indent=2)


def _consent(name: str, jev: JevSettings) -> "Span":
    mode = ""
    if name in GUARDS and not getattr(jev, name).enforce:
        mode = f" It only observes. To let it act, run `anvil-jev set {name}.enforce true`."
    if name in jev.export:
        user = "an agent or `check`" if name in GUARDS else "an agent's judge tool"
        others = "Any other call still needs --allow-export."
        return (
            f"Standing consent: when {user} uses it, it sends without asking. {others}{mode}",
            "caution",
        )
    if is_rules_only(name, jev):
        grant = f"`anvil-jev enable {name} --allow-api --allow-export`"
        then = f"It then sends TypeSafe {CATALOG[name].sends}."
        return f"To have it ask Jev too, run {grant}. {then}{mode}"
    if name in AGENT_CAPABILITIES:
        grant = f"`anvil-jev enable {name} --allow-export`"
        return f"Each call needs --allow-export. For an agent to use it, run {grant}.{mode}"
    return "Each call needs --allow-export.", "quiet"
