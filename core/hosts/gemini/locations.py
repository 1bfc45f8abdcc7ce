"""Where Gemini CLI keeps its configuration."""

from typing import Final

from core.install.locations import Environment, Locations

_MOVED_BY: Final = "GEMINI_CLI_HOME"
_FOLDER: Final = ".gemini"
SETTINGS: Final = "settings.json"
EXTENSION: Final = "extensions/anvil-jev"
ENABLEMENT: Final = "extensions/extension-enablement.json"
_CREDENTIALS: Final = ("oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json")


def in_folder(env: Environment, name: str = "") -> str:
    return env.path(env.folder(_MOVED_BY), _FOLDER, name)


def locate(env: Environment) -> Locations:
    return Locations(
        controls=(
            *(in_folder(env, name) for name in (SETTINGS, EXTENSION, ENABLEMENT)),
            # Its variables reach our hooks.
            *(f"{_FOLDER}/{name}" for name in (SETTINGS, ".env")),
            "gemini-cli/settings.json",
            "GeminiCli/settings.json",
        ),
        credentials=tuple(in_folder(env, name) for name in _CREDENTIALS),
        off_switches=(
            "gemini extensions|extension disable|uninstall ... anvil-jev",
            "gemini extensions|extension uninstall --all",
        ),
        variables={_MOVED_BY: env.folder(_MOVED_BY)},
    )
