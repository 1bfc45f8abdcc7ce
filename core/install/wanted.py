"""What a complete installation holds, for each host."""

from collections.abc import Iterator, Mapping
from typing import Final, Literal

from msgspec.structs import replace

from core.hosts import wiring
from core.hosts.standby import UNLESS_SERVED
from core.install.launch import Launch
from core.install.shares import HookList, JsonEntry, Table, TomlEntry, list_at
from core.settings import JevSettings

Host = Literal["claude-code", "codex", "zot"]

TITLES: Final[Mapping[Host, str]] = {"claude-code": "Claude Code", "codex": "Codex", "zot": "zot"}
HOOKS: Final = HookList()

# Codex never retries a server that starts too slowly, so the whole session would go unguarded.
_STARTUP_SECONDS = 60

# Codex strips a server's environment of all but a few variables.
_FORWARDED = (
    "ANVIL_JEV_OFF",
    "ANVIL_JEV_CONFIG",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "SSL_CERT_FILE",
    # So that `tool_guard` knows where the hooks that it protects are.
    "CODEX_HOME",
)


def server(host: Host, name: str = wiring.SERVER_NAME) -> JsonEntry | TomlEntry:
    """Where the entry of that name goes. zot's is its whole manifest."""
    if host == "codex":
        return TomlEntry(("mcp_servers", name))
    return JsonEntry(() if host == "zot" else ("mcpServers", name))


def fails_closed(jev: JevSettings) -> bool:
    """Whether a call should stop when we cannot answer. These two guards judge before a tool.

    One that is off counts too, since enabling it needs no reinstall.
    """
    return any(
        guard.enforce and guard.on_failure != "warn" for guard in (jev.tool_guard, jev.prose_check)
    )


def server_entry(
    host: Host, name: str, launch: Launch, jev: JevSettings, installed: Table
) -> Table:
    """What the user may have added to the `installed` entry is kept: variables, and time."""
    arguments: Table = {"args": [*launch.server_arguments(host)]}
    if host == "zot":
        return {"name": name, "exec": launch.python, **arguments}
    if host == "claude-code":
        # `alwaysLoad` makes it wait longer for us at launch.
        return {"type": "stdio", "command": launch.python, **arguments, "alwaysLoad": True}
    kept = list_at(installed, "env_vars")
    needed = dict.fromkeys((jev.api_key_env, *_FORWARDED))
    given = installed.get("startup_timeout_sec")
    is_longer = isinstance(given, int | float) and given > _STARTUP_SECONDS
    return {
        "command": launch.python,
        **arguments,
        "env_vars": [*kept, *(name for name in needed if name not in kept)],
        "startup_timeout_sec": given if is_longer else _STARTUP_SECONDS,
        "tool_timeout_sec": wiring.ASKING_HOOK_SECONDS,
    }


def hooks(host: Host, launch: Launch, name: str, *, closed: bool) -> Table:
    return {
        hook.event: [*_handlers(hook, launch.hook_command(host), name, closed)]
        for hook in wiring.HOOKS.get(host, ())
    }


def _handlers(hook: wiring.Hook, command: str, name: str, closed: bool) -> Iterator[Table]:
    yield _handler(hook, command, name, closed)
    if hook.has_standby:
        yield _handler(replace(hook, type="command"), UNLESS_SERVED + command, name, closed)


def _handler(hook: wiring.Hook, command: str, name: str, closed: bool) -> Table:
    handler: Table = {"type": hook.type}
    if hook.type == "command":
        handler["command"] = command
    else:
        handler |= {"server": name, "tool": wiring.HOOK_TOOL, "input": {**hook.input}}
    handler["timeout"] = hook.timeout
    if closed and hook.may_fail_closed:
        handler["onFailure"] = "block"
    return handler
