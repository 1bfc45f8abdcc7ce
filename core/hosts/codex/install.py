"""Codex's installation: a server in config.toml, hooks in hooks.json, and no shared daemon."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from msgspec.structs import replace

from core.hosts.codex import daemon, locations, trust
from core.hosts.codex.locations import in_home
from core.install.edits import FileEdit, HostFile
from core.install.hooks import Hook, HookList
from core.install.installer import Fault, HostConfig, Installer, mcp_server
from core.install.locations import Environment
from core.install.sections import InstallOptions, Table, TomlEntry, list_at, table_at
from core.limits import ASKING_HOOK_SECONDS

_SERVER = mcp_server("codex", lambda name: f"mcp__{name.replace('-', '_')}__jev_judge")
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
    locations.MOVED_BY,
)
_UNDER_DAEMON = "whose sessions cannot see ANVIL_JEV_OFF or the key, so they never ask Jev"
_TURN = ("session_id", "turn_id", "cwd")
_CALL = (*_TURN, "tool_name", "tool_use_id", "tool_input")

HOOKS: Final = (
    Hook("SessionStart", ("session_id",), reports_gone=True),
    Hook("PreToolUse", _CALL, timeout=ASKING_HOOK_SECONDS, may_fail_closed=True),
    Hook("PostToolUse", (*_CALL, "tool_response")),
    Hook("Stop", (*_TURN, "transcript_path", "stop_hook_active", "last_assistant_message")),
)


def _files(env: Environment) -> list[HostFile]:
    hooks = HOOKS if _has_posix_shell(env) else [replace(it, reports_gone=False) for it in HOOKS]
    return [
        HostFile(in_home(env, locations.CONFIG), TomlEntry("mcp_servers", _server_entry)),
        HostFile(in_home(env, locations.HOOKS), HookList(hooks)),
    ]


def _has_posix_shell(env: Environment) -> bool:
    """Whether Codex gives a hook's command to the kind of shell that ours are written for."""
    return env.platform != "win32"


def _server_entry(options: InstallOptions, installed: Table) -> Table:
    """What the user may have added is kept: variables, and time."""
    kept = list_at(installed, "env_vars")
    needed = dict.fromkeys(filter(None, (options.key_variable, *_FORWARDED)))
    given = installed.get("startup_timeout_sec")
    is_longer = isinstance(given, int | float) and given > _STARTUP_SECONDS
    return {
        "command": options.launch.python,
        "args": [*options.launch.arguments(*_SERVER.words)],
        "env_vars": [*kept, *(name for name in needed if name not in kept)],
        "startup_timeout_sec": given if is_longer else _STARTUP_SECONDS,
        # The default is shorter than our wait for the user's answer.
        "tool_timeout_sec": ASKING_HOOK_SECONDS,
    }


def _hook_names(env: Environment) -> tuple[str, str]:
    """Those by which Codex may know its hooks file."""
    return in_home(env, locations.HOOKS), env.path(env.real_path(in_home(env)), locations.HOOKS)


def _extra_edits(config: HostConfig, edits: list[FileEdit]) -> list[FileEdit]:
    """config.toml also holds the trust in each hook, and the daemon's setting."""
    server, hooks = edits
    before, names = hooks.file.document, _hook_names(config.environment)
    after = hooks.apply(hooks.file.text).map(lambda change: change.file.document).value_or(before)
    follow = partial(trust.follow_hooks, before=before, after=after, names=names)
    if server.uninstalls:
        return [replace(server, then=(follow, daemon.restore)), hooks]
    if not server.content:
        note = "Without the server, Codex cannot ask you about a call, so such a call is refused."
        hooks = replace(hooks, notes=(note,))
    if daemon.may_start(server.file.document):
        note = (
            f"Codex's shared daemon is turned off, with `{daemon.SETTING}` under [features]. "
            "It would give every session the first one's ANVIL_JEV_OFF and key. "
            "`uninstall` undoes this."
        )
        remarks = ("  under features:", f"+ {daemon.SETTING}")
        server = replace(server, remarks=remarks, notes=(note,))
    return [replace(server, then=(follow, daemon.switch_off)), hooks]


def _obstacles(config: HostConfig, key_variable: str | None) -> Iterator[Fault]:
    (server, hooks), env = config.files, config.environment
    entry = server.installed(config.name)
    if daemon.may_start(server.document):
        yield config.mendable("daemon_starts", f"Codex starts a shared daemon, {_UNDER_DAEMON}.")
    if entry and key_variable and key_variable not in list_at(entry, "env_vars"):
        what = f"Codex does not pass {key_variable} to the anvil-jev server."
        yield config.mendable("key_variable_changed", what)
    if not (entry or _has_posix_shell(env)):
        message = (
            "On Windows, Codex can reach the guards only through the server. "
            "Add the `agents` extra, and run `anvil-jev install codex`."
        )
        yield Fault("needs_server", message)
    if table_at(server.document, "features").get("hooks") is False:
        yield config.switched_off(server, "`hooks = false` under [features]")
    if why := trust.why_discarded(hooks.text or "", hooks.document):
        message = f"Codex ignores all of {hooks.path}, anvil-jev's hooks included, because {why}."
        yield Fault("hooks_discarded", f"{message} Correct that file.")
    # Codex joins a daemon that is listening, even when it may not start one.
    if env.is_listening(in_home(env, "app-server-control/app-server-control.sock")):
        message = (
            f"Codex is running a shared daemon, {_UNDER_DAEMON}. Stop it with "
            "`codex app-server daemon stop`, which ends those sessions."
        )
        yield Fault("daemon_running", message, "step")
    if trust.untrusted_events(server.document, hooks.document, _hook_names(env)):
        message = (
            "Codex skips anvil-jev's hooks until you trust them, and `codex exec` does not say "
            "so. Start `codex` and trust them when it asks, or under /hooks."
        )
        yield Fault("untrusted", message, "step")


INSTALLER: Final = Installer(
    _files, _SERVER, _extra_edits, _obstacles, executables=("codex",), folder=in_home
)
