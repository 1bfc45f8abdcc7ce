"""Agent hosts: their events in, their exact replies out. No reply grants permission."""

from importlib import import_module
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from core.hosts.host import Ability, Host

# Each host's name on the command line, and the module that holds its `HOST`.
HOSTS: Final[dict[str, str]] = {
    "claude-code": "core.hosts.claude_code",
    "codex": "core.hosts.codex",
    "copilot": "core.hosts.copilot",
    "gemini": "core.hosts.gemini",
    "opencode": "core.hosts.opencode",
    "pi": "core.hosts.pi",
    "zot": "core.hosts.zot",
}
FAILED: Final = "anvil-jev failed, so nothing was judged. Run `anvil-jev doctor`."


def host_named(name: str) -> "Host":
    host: Host = import_module(HOSTS[name]).HOST
    return host


def all_hosts() -> dict[str, "Host"]:
    return {name: host_named(name) for name in HOSTS}


def hosts_with_hooks() -> list[str]:
    return [name for name, host in all_hosts().items() if host.dialect]


def abilities_of(guard: str) -> dict[str, "Ability"]:
    """What the guard can enforce on each host."""
    from core.guards import trigger_of

    return {name: host.abilities[trigger_of(guard)] for name, host in all_hosts().items()}
