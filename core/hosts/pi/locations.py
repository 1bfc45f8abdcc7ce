"""Where pi keeps its configuration."""

from typing import Final

from core.install.locations import Environment, Locations
from core.parsing.paths import from_home

_MOVED_BY: Final = "PI_CODING_AGENT_DIR"
# Any extension runs in pi's process, where it could change a call after we have judged it.
_CONTROLS: Final = ("extensions", "settings.json", "mcp.json")


def own_folder(env: Environment) -> str:
    return named_folder(env, _MOVED_BY) or env.path(env.home, ".pi/agent")


def named_folder(env: Environment, variable: str) -> str:
    """Empty if the variable is not set. pi expands a `~` in it."""
    named = env.variables.get(variable, "")
    return named and env.path(from_home(named, env.home))


def locate(env: Environment) -> Locations:
    folder = own_folder(env)
    return Locations(
        controls=(
            *(env.path(folder, name) for name in (*_CONTROLS, "trust.json")),
            *(f".pi/{name}" for name in _CONTROLS),
        ),
        credentials=(env.path(folder, "auth.json"), env.path(folder, "mcp-auth.json")),
        variables={_MOVED_BY: folder},
    )
