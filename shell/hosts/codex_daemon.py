"""Codex's shared daemon, which starts us with the environment of whichever launch started it.

It passes on nothing of a later session's, so under it there is no telling if the user said off.
"""

import os
from contextlib import suppress
from itertools import pairwise
from typing import Final

from msgspec.structs import replace
from returns.result import Failure

from core.catalog import AGENT_CAPABILITIES
from core.reasons import Refusal
from shell.effects import Effects
from shell.hosts.enabled import load_enabled_guards
from shell.settings.overrides import OFF_VARIABLE

_HIDDEN: Final = Refusal(
    "disabled",
    "Codex's shared daemon overrides this session's ANVIL_JEV_OFF and API key, so nothing is sent.",
    "`anvil-jev install codex` and then `codex app-server daemon stop` end that.",
)
_PATIENCE_SECONDS: Final = 5


def allow_for(
    config: str | None, fallback: str | None, effects: Effects
) -> tuple[str | None, Effects]:
    """The settings and effects to run with. Under the daemon, guards run and can send nothing."""
    if not is_shared(_arguments_of(os.getppid())):
        return config, effects
    # Another launch's variables must not silence this session's guards.
    os.environ.pop(OFF_VARIABLE, None)
    if config is None and not load_enabled_guards(config, AGENT_CAPABILITIES).has_work:
        config = fallback
    return config, replace(effects, credentials=lambda _: Failure(_HIDDEN), cache=None)


def is_shared(arguments: list[str]) -> bool:
    """An editor's app server talks over its own standard input, and has one launch."""
    if "app-server" not in arguments:
        return False
    options = [word for argument in arguments for word in argument.split("=", 1)]
    return any(
        name == "--listen" and url.startswith(("unix:", "ws:")) for name, url in pairwise(options)
    )


def _arguments_of(process: int) -> list[str]:
    with suppress(OSError), open(f"/proc/{process}/cmdline", errors="replace") as file:
        return file.read().split("\0")

    import subprocess

    with suppress(OSError, subprocess.TimeoutExpired):
        command = ["/bin/ps", "-ww", "-o", "args=", "-p", str(process)]
        shown = subprocess.run(command, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS)
        return os.fsdecode(shown.stdout).split()
    return []
