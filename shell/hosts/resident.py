"""What the processes that a host keeps running have in common."""

import ctypes
import platform
import signal
import threading
from typing import Final

MOST_AT_ONCE: Final = 64
IDLE_SECONDS: Final = 120.0
_STACK_BYTES: Final = 4 * 2**20
_M_ARENA_MAX: Final = -8  # From glibc's malloc.h.


def claim_process() -> None:
    """This process is ours to tune."""
    # As an exception, an interrupt would wait for the thread that is reading standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # By default a thread reserves up to 72 MiB of address space.
    threading.stack_size(_STACK_BYTES)
    # Only glibc gives threads arenas of their own, which gain little under the GIL.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
