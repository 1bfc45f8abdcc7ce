"""Where zot keeps its extensions."""

from core.install.locations import Environment, Locations

_OURS = "anvil-jev*"


def extensions_folder(env: Environment) -> str:
    usual = {"darwin": "Library/Application Support", "win32": env.variables.get("LOCALAPPDATA")}
    state = env.folder("XDG_STATE_HOME", usual.get(env.platform) or ".local/state")
    return env.path(env.variables.get("ZOT_HOME") or env.path(state, "zot"), "extensions")


def locate(env: Environment) -> Locations:
    folder = extensions_folder(env)
    return Locations(
        controls=(env.path(folder, _OURS), f".zot/extensions/{_OURS}"),
        variables={"ZOT_HOME": env.path(folder, "..")},
    )
