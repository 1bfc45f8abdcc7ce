"""Where Codex keeps its configuration."""

from typing import Final

from core.install.locations import Environment, Locations

MOVED_BY: Final = "CODEX_HOME"
FOLDER, CONFIG, HOOKS = ".codex", "config.toml", "hooks.json"


def in_home(env: Environment, name: str = "") -> str:
    return env.path(env.folder(MOVED_BY, FOLDER), name)


def locate(env: Environment) -> Locations:
    return Locations(
        controls=(
            in_home(env, CONFIG),
            in_home(env, HOOKS),
            f"{FOLDER}/{CONFIG}",
            f"{FOLDER}/{HOOKS}",
        ),
        credentials=(in_home(env, "auth.json"),),
        off_switches=("codex features disable hooks", "codex mcp remove anvil-jev*"),
        variables={MOVED_BY: in_home(env)},
    )
