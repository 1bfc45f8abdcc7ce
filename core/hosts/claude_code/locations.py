"""Where Claude Code keeps its configuration."""

from core.install.locations import Environment, Locations

_MOVED_BY = "CLAUDE_CONFIG_DIR"


def settings_file(env: Environment) -> str:
    return in_folder(env, "settings.json")


def state_files(env: Environment) -> tuple[str, str]:
    """Where the user's servers are, and the older name that is read instead if it exists."""
    return env.path(env.folder(_MOVED_BY), ".claude.json"), in_folder(env, ".config.json")


def locate(env: Environment) -> Locations:
    state = state_files(env)
    return Locations(
        controls=(
            settings_file(env),
            *state,
            *(".claude/settings.json", ".claude/settings.local.json"),
            *(".claude.json", ".claude/.config.json"),
            *(".mcp.json", "managed-settings.json"),
        ),
        credentials=(in_folder(env, ".credentials.json"), *state),
        off_switches=("claude mcp remove anvil-jev*",),
        variables={_MOVED_BY: env.folder(_MOVED_BY, ".claude")},
    )


def in_folder(env: Environment, name: str = "") -> str:
    return env.path(env.folder(_MOVED_BY, ".claude"), name)
