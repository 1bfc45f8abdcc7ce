"""What the processes that a host keeps running have in common."""

import ctypes
import platform
import signal
import threading
from importlib import import_module
from typing import Final

from core.catalog import GUARDS
from core.reasons import is_successful
from shell.hosts.enabled import EnabledGuards

MOST_AT_ONCE: Final = 64
IDLE_SECONDS: Final = 120.0
_STACK_BYTES: Final = 4 * 2**20
_M_ARENA_MAX: Final = -8  # From glibc's malloc.h.
_FOR_JUDGING: Final = (
    "shell.pipeline.sending",
    "shell.pipeline.paths",
    "shell.transport",
    "core.guards.decision",
    "core.guards.parts",
)


def claim_process() -> None:
    """This process is ours to tune."""
    # As an exception, an interrupt would wait for the thread that is reading standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # By default a thread reserves up to 72 MiB of address space.
    threading.stack_size(_STACK_BYTES)
    # Only glibc gives threads arenas of their own, which gain little under the GIL.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def import_ahead(enabled: EnabledGuards) -> None:
    """So that the first event does not wait for what judging needs."""
    granted = [name for name, grant in enabled.on.items() if is_successful(grant)]
    guards = [f"core.guards.{name}" for name in granted if name in GUARDS]
    for module in (*_FOR_JUDGING, *guards) if guards else ():
        import_module(module)
