"""A tool call that the MCP SDK cannot parse, as one that it can.

The SDK would answer under no id, and a host runs the agent's call when its hook gets no answer.
"""

import json
import re
from typing import Final

from core import limits
from core.hosts import judge_tool
from core.install.names import HOOK_TOOL
from core.reasons import Refusal

# The one argument of a stand-in, which holds the start of the real ones.
UNREAD: Final = "anvil-jev/unread"
FAULT: Final = Refusal(
    "invalid_input",
    f"The call is over the limit of {limits.size_name(limits.EVENT_BYTES)}, is nested too deep, "
    "has too many values, or is not JSON.",
)

_END_CHARACTERS: Final = 64 * limits.KIB
_ID: Final = r'"id"\s*:\s*(-?(?:0|[1-9][0-9]{0,17})|"[ !#-\[\]-~]{0,200}")\s*'
# Codex writes the id before the parameters, and Claude Code after them.
_FIRST_ID: Final = re.compile(rf"\A\s*\{{[^{{]*?{_ID},")
_LAST_ID: Final = re.compile(rf'{_ID}(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*\}}\s*\Z')


def stand_in(line: str) -> str | None:
    """None for anything but a tool call whose id can be told."""
    head, tail = line[:_END_CHARACTERS], line[-limits.KIB :]
    envelope, _, arguments = head.partition('"arguments"')
    found = _FIRST_ID.search(envelope) or _LAST_ID.search(tail)
    if not found or '"tools/call"' not in envelope:
        return None
    name = judge_tool.NAME if f'"{judge_tool.NAME}"' in envelope else HOOK_TOOL
    call = {"name": name, "arguments": {UNREAD: arguments}}
    request = {"jsonrpc": "2.0", "id": json.loads(found[1]), "method": "tools/call", "params": call}
    return json.dumps(request)
