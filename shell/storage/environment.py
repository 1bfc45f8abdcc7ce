"""This machine, as a host's folder in `core` may ask about it."""

import os
import sys
from contextlib import suppress
from functools import lru_cache

from core.install.locations import Environment

_CONNECT_SECONDS = 5


def current_environment() -> Environment:
    return Environment(
        variables=os.environ,
        home=os.path.expanduser("~"),
        platform=sys.platform,
        path=_path,
        exists=os.path.exists,
        real_path=os.path.realpath,
        names_in=_names_in,
        is_listening=_is_listening,
    )


def _path(*parts: str) -> str:
    return _if_absolute(*parts) or os.path.abspath(os.path.join(*parts))


@lru_cache(maxsize=256)
def _if_absolute(*parts: str) -> str | None:
    """Every guarded call asks for the same few. A relative one depends on where we are now."""
    joined = os.path.join(*parts)
    return os.path.abspath(joined) if os.path.isabs(joined) else None


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _is_listening(path: str) -> bool:
    if os.name != "posix" or not os.path.exists(path):
        return False

    import socket

    with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
        probe.settimeout(_CONNECT_SECONDS)
        # It may be a link, since a socket's own path must be short.
        probe.connect(os.path.realpath(path))
        return True
    return False
