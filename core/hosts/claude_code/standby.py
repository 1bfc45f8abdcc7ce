"""Keeps a Claude Code session guarded when its hooks cannot reach our server.

Each hook has a twin that runs `anvil-jev hook`. A server that receives a session's events leaves
its process id in a marker file, and while that process lives, the twin ends in the shell.
"""

import re
from typing import Final

FOLDER: Final = "served-v1"
_MARKER = (
    "${XDG_STATE_HOME:-$HOME/.local/state}/anvil-jev/"
    f"{FOLDER}/$CLAUDE_CODE_SESSION_ID.$CLAUDE_PID"
)
# Git Bash cannot see a Windows process, and would judge everything twice. `cat` takes the event,
# since a host whose write fails reports the hook as broken.
UNLESS_SERVED: Final = (
    f'{{ [ "$OS" = Windows_NT ] || {{ read -r pid <"{_MARKER}" && kill -0 "$pid"; }}; }} '
    "2>/dev/null && exec cat >/dev/null; exec "
)


def marker_name(session: str, host_process: int | str) -> str | None:
    """None for an id that could name some other file."""
    name = f"{session}.{host_process}"
    return name if re.fullmatch(r"[\w-]{1,128}\.\d{1,20}", name, re.ASCII) else None
