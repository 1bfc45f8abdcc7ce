"""Where OpenCode keeps its configuration and its data, on every system."""

from typing import Final

from core.install.locations import Environment, Locations

# Plugins and tools run in OpenCode's process, where they could change a call that we have judged.
_CODE: Final = ("plugin", "plugins", "tool", "tools")


def own_folder(env: Environment) -> str:
    return env.path(env.folder("XDG_CONFIG_HOME", ".config"), "opencode")


def in_data(env: Environment, name: str) -> str:
    return env.path(env.folder("XDG_DATA_HOME", ".local/share"), "opencode", name)


def locate(env: Environment) -> Locations:
    folder = own_folder(env)
    return Locations(
        controls=(
            *(env.path(folder, name) for name in (*_CODE, "config.json")),
            *(f".opencode/{name}" for name in _CODE),
            *("opencode.json", "opencode.jsonc"),
        ),
        credentials=(in_data(env, "auth.json"), in_data(env, "mcp-auth.json")),
    )
