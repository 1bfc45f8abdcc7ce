"""Where each host keeps its user's configuration."""

import os
import sys
from collections.abc import Callable, Mapping
from glob import escape, glob
from typing import Final

from core.hosts.wiring import SERVER_NAME
from core.install import names
from core.install.plan import Layout
from core.install.wanted import Host
from shell.hosts import codex_daemon


def _folder(variable: str, default: str) -> str:
    return os.path.abspath(os.environ.get(variable) or os.path.expanduser(default))


def _claude_code() -> Layout:
    folder = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
    # Where this older name exists, Claude Code reads it instead.
    server = os.path.join(folder, ".config.json")
    if not os.path.exists(server):
        server = os.path.join(_folder("CLAUDE_CONFIG_DIR", "~"), ".claude.json")
    return Layout("claude-code", server, os.path.join(folder, "settings.json"))


def _codex() -> Layout:
    folder = _folder("CODEX_HOME", "~/.codex")
    hooks, resolved = (
        os.path.join(each, "hooks.json") for each in (folder, os.path.realpath(folder))
    )
    config, has_daemon = os.path.join(folder, "config.toml"), codex_daemon.is_running(folder)
    return Layout("codex", config, hooks, (hooks, resolved), has_daemon)


def _zot() -> Layout:
    usual = {"darwin": "~/Library/Application Support", "win32": os.environ.get("LOCALAPPDATA")}
    state = _folder("XDG_STATE_HOME", usual.get(sys.platform) or "~/.local/state")
    folder = _folder("ZOT_HOME", os.path.join(state, "zot"))
    named = sorted(glob(_manifest(escape(folder), names.PATTERN)))
    # 0.1.0 used the plain name, which `install` replaces.
    first, *spares = *named, _manifest(folder, SERVER_NAME)
    return Layout("zot", first, spares=tuple(spares))


def _manifest(zot_home: str, name: str) -> str:
    return os.path.join(zot_home, "extensions", name, "extension.json")


LAYOUTS: Final[Mapping[Host, Callable[[], Layout]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "zot": _zot,
}
