"""Our server's name in a host, which a project cannot know.

Hooks find their server by name, and zot tells extensions apart by theirs. So a project's server or
extension of the same name would take our place.
"""

import re
from typing import Final

from core.hosts.wiring import SERVER_NAME

RANDOM_BYTES: Final = 4
# Both a regular expression and a glob. It has no range, because Codex respells each dash.
PATTERN: Final = f"{SERVER_NAME}-" + "[0123456789abcdef]" * (2 * RANDOM_BYTES)


def server_name(random: bytes) -> str:
    return f"{SERVER_NAME}-{random.hex()}"


def is_server_name(name: object) -> bool:
    return re.fullmatch(PATTERN, str(name)) is not None


def judge_tool_name(host: str, server: str) -> str:
    """As the host's permission rules and events spell it."""
    if host == "zot":
        return "jev_judge"
    return f"mcp__{server.replace('-', '_') if host == 'codex' else server}__jev_judge"
