"""Our server's name in a host, which a project cannot know.

Hooks find their server by name, and extensions are told apart by theirs. So a project's server or
extension of the same name would take our place.
"""

import re
from typing import Final

SERVER_NAME: Final = "anvil-jev"
HOOK_TOOL: Final = "hook"
RANDOM_BYTES: Final = 4


def server_name(random: bytes) -> str:
    return f"{SERVER_NAME}-{random.hex()}"


def is_server_name(name: object) -> bool:
    return re.fullmatch(f"{SERVER_NAME}-[0-9a-f]{{{2 * RANDOM_BYTES}}}", str(name)) is not None
