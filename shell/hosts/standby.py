"""The markers of the sessions that a server answers. Without one, an event is judged twice."""

import os
import time
from contextlib import suppress
from typing import Final

from core.hosts.claude_code import standby
from shell.storage import locations
from shell.storage.files import make_private_folder, open_private

_KEPT_SECONDS: Final = 7 * 24 * 60 * 60


def mark_served(session: str) -> None:
    """Call it for each event, as the proof that the host's hooks reach this process."""
    if not (name := standby.marker_name(session, os.getppid())):
        return
    path, line = os.path.join(_folder(), name), b"%d\n" % os.getpid()
    with suppress(OSError), open(path, "rb") as file:
        if file.read(len(line)) == line:
            return
    with suppress(OSError):
        make_private_folder(_folder())
        with open(path, "wb", opener=open_private) as marker:
            marker.write(line)
        _forget_old()


def forget_at_start(event: bytes) -> None:
    """In a container, a resumed session can have the same process ids again."""
    # Not parsed, since this also runs while Jev is off.
    if b'"hook_event_name":"SessionStart"' not in event:
        return
    session, host = (os.environ.get(each, "") for each in ("CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"))
    if name := standby.marker_name(session, host):
        with suppress(OSError):
            os.unlink(os.path.join(_folder(), name))


def _folder() -> str:
    return os.path.join(locations.state_folder(), standby.FOLDER)


def _forget_old() -> None:
    with os.scandir(_folder()) as markers:
        for marker in markers:
            if marker.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(marker.path)
