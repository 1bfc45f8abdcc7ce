"""Where zot keeps its extensions."""

from core.install.locations import Environment, Locations

_OURS = "anvil-jev*"


def own_folder(env: Environment) -> str:
    usual = {"darwin": "Library/Application Support", "win32": env.variables.get("LOCALAPPDATA")}
    state = env.folder("XDG_STATE_HOME", usual.get(env.platform) or ".local/state")
    return env.path(env.variables.get("ZOT_HOME") or env.path(state, "zot"))


def extensions_folder(env: Environment) -> str:
    return env.path(own_folder(env), "extensions")


def locate(env: Environment) -> Locations:
    return Locations(
        controls=(env.path(extensions_folder(env), _OURS), f".zot/extensions/{_OURS}"),
        variables={"ZOT_HOME": own_folder(env)},
    )
