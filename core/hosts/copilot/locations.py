"""Where Copilot CLI keeps its configuration."""

from typing import Final

from core.install.locations import Environment, Locations

_MOVED_BY: Final = "COPILOT_HOME"
# The second is its own state, where settings used to be.
SETTINGS: Final = ("settings.json", "config.json")


def in_folder(env: Environment, name: str = "") -> str:
    return env.path(env.folder(_MOVED_BY, ".copilot"), name)


def locate(env: Environment) -> Locations:
    return Locations(
        controls=(
            *(in_folder(env, name) for name in ("hooks", *SETTINGS)),
            *(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
        ),
        credentials=(in_folder(env, "config.json"), in_folder(env, "mcp-config.json")),
        off_switches=("copilot config ... disableAllHooks true",),
        variables={_MOVED_BY: in_folder(env)},
    )
