"""What is wrong with an installation, and what the user has still to do. It quotes no file."""

from collections.abc import Iterator
from typing import Final, Literal

from msgspec import Struct

from core.install import codex, codex_daemon, wanted
from core.install.launch import Launch, launch_in
from core.install.names import is_server_name
from core.install.plan import Found
from core.install.shares import list_at, table_at
from core.install.wanted import TITLES, Host
from core.settings import Settings

Code = Literal[
    "unreadable",
    "half_installed",
    "executable_gone",
    "failure_policy_changed",
    "key_variable_changed",
    "outdated",
    "daemon_starts",
    "daemon_running",
    "untrusted",
    "hooks_discarded",
    "switched_off",
]
_REINSTALL_MENDS = (
    "half_installed",
    "executable_gone",
    "failure_policy_changed",
    "key_variable_changed",
    "outdated",
    "daemon_starts",
)
# These are steps of installing, and no cause for a warning.
STEPS: Final = ("daemon_running", "untrusted")
_UNDER_DAEMON = "whose sessions cannot see ANVIL_JEV_OFF or the key, so they never ask Jev"


class Fault(Struct, frozen=True):
    """`message` says what is wrong and what to do, and can be shown alone."""

    code: Code
    message: str

    @property
    def needs_reinstall(self) -> bool:
        return self.code in _REINSTALL_MENDS


class Installation(Struct, frozen=True):
    """`installed` is true if any part of ours is in the host's files."""

    host: Host
    installed: bool
    faults: tuple[Fault, ...] = ()

    @property
    def needs_reinstall(self) -> bool:
        return any(fault.needs_reinstall for fault in self.faults)


def installed_launch(found: Found) -> Launch | None:
    entry = found.our_server
    python = entry.get("command", entry.get("exec"))
    return launch_in(python, list_at(entry, "args")) if entry else None


def drift(found: Found, settings: Settings | None, *, starts: bool) -> Iterator[Fault]:
    """How it differs from what `install` would write now. Invalid `settings` are None."""
    host, launch, hooks = found.layout.host, installed_launch(found), found.our_hooks

    def fault(code: Code, what: str) -> Fault:
        return Fault(code, f"{what} Run {(launch or Launch('')).advice('install', host)}.")

    title = TITLES[host]
    if launch is None:
        yield fault("half_installed", f"{title} has our hooks, but not the server that they call.")
        return
    if not starts:
        yield fault(
            "executable_gone", f"{title} runs anvil-jev from {launch.python}, which is gone."
        )
    opened, closed = (wanted.hooks(host, launch, found.name, closed=each) for each in (False, True))
    if not is_server_name(found.name):
        yield fault("outdated", f"A project can replace our entry in {title}, by its plain name.")
        return
    if opened.keys() - hooks.keys():
        yield fault("half_installed", f"{title} has our server, but lacks some of our hooks.")
    elif hooks not in (opened, closed):
        yield fault("outdated", f"Our hooks in {title} are not those that this version writes.")
    elif settings and hooks != (closed if wanted.fails_closed(settings.jev) else opened):
        does = "blocks a call" if hooks == closed else "lets a call run"
        what = f"{title} {does} when the guard cannot answer, which `on_failure` no longer says."
        yield fault("failure_policy_changed", what)
    if host == "codex" and codex_daemon.may_start(found.server):
        yield fault("daemon_starts", f"Codex starts a shared daemon, {_UNDER_DAEMON}.")
    if settings is None:
        return
    entry, jev = found.our_server, settings.jev
    if host == "codex" and jev.api_key_env not in list_at(entry, "env_vars"):
        yield fault("key_variable_changed", f"Codex does not pass {jev.api_key_env} to our server.")
    elif entry != entry | wanted.server_entry(host, found.name, launch, jev, entry):
        yield fault("outdated", f"Our entry in {title} is not the one that this version writes.")


def obstacles(found: Found) -> Iterator[Fault]:
    """What stops the host from running us, and only the user can change."""
    layout = found.layout
    title = TITLES[layout.host]

    def switched_off(path: str | None, setting: str) -> Fault:
        return Fault("switched_off", f"{title} runs no guard while {path} has {setting}.")

    if wanted.server(layout.host, found.name).entry(found.server).get("enabled") is False:
        yield switched_off(layout.server, f"`enabled` false for {found.name}")
    if layout.host == "claude-code" and found.hooks.get("disableAllHooks") is True:
        yield switched_off(layout.hooks, "`disableAllHooks`")
    if layout.host != "codex":
        return
    if table_at(found.server, "features").get("hooks") is False:
        yield switched_off(layout.server, "`hooks = false` under [features]")
    if why := codex.why_discarded(found.texts[layout.hooks or ""] or "", found.hooks):
        message = f"Codex ignores all of {layout.hooks}, our hooks included, because {why}."
        yield Fault("hooks_discarded", message)
    if layout.has_daemon:
        yield Fault(
            "daemon_running",
            f"Codex is running a shared daemon, {_UNDER_DAEMON}. Stop it with "
            "`codex app-server daemon stop`, which ends those sessions.",
        )
    if codex.untrusted_events(found.server, found.hooks, layout.hook_names):
        yield Fault(
            "untrusted",
            "Start `codex` and trust the anvil-jev hooks when it asks, or under /hooks. "
            "Until then Codex skips them, and `codex exec` does so in silence.",
        )


def notes(before: Found, after: Found) -> Iterator[str]:
    """What `install` changes outside our own entries."""
    if codex_daemon.may_start(before.server) and not codex_daemon.may_start(after.server):
        yield (
            f"Codex's shared daemon is turned off, with `{codex_daemon.SETTING}` under [features]. "
            "It would give every session the first one's ANVIL_JEV_OFF and key. "
            "`uninstall` undoes this."
        )


def remaining(host: Host, launch: Launch, settings: Settings, *, changed: bool) -> Iterator[str]:
    """The steps after `install` that every host has."""
    jev = settings.jev
    if not (jev.enabled and settings.llm_allow_api and set(jev.capabilities) & set(jev.export)):
        enable = launch.advice("enable", "tool_guard", "--allow-api", "--allow-export")
        yield f"Installing enables nothing. Turn a guard on with {enable}."
    if changed:
        yield f"Restart {TITLES[host]}."
