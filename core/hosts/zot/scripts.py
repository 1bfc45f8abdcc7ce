"""Where the output of a script in zot's code mode can have come from.

The model sees only what a script prints. Each call that it makes is reported before it, under the
id `<script's id>/<number>`.
"""

import re
from collections.abc import Mapping
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.hosts.zot.frames import Event

_NESTED_ID: Final = re.compile(r"(.+)/\d+", re.DOTALL)
_SCRIPT_TOOL: Final = "codemode"
_MOST_RUNNING: Final = 256


class Sources(Struct, frozen=True):
    tools: frozenset[str] = frozenset()
    # One secret source among those that the calls named.
    secret: str | None = None
    # False if any call's arguments could not be read.
    are_known: bool = True

    def __or__(self, other: "Sources") -> "Sources":
        known = self.are_known and other.are_known
        return Sources(self.tools | other.tools, self.secret or other.secret, known)


class Scripts(Struct, frozen=True):
    # By session and call id.
    running: Mapping[tuple[str, str], Sources] = {}
    # What a script may have kept with `store`, for a later one to `load`.
    stored: Sources = Sources()

    def inside(self, result: Event) -> Sources:
        """Of the calls that this one made, if any."""
        own = self.running.get((result.session_id, result.tool_id), Sources())
        return own | self.stored if _uses("load", result) else own

    def after(self, result: Event, sources: Sources) -> "Scripts":
        """`sources` are those of the finished call, its own tool included."""
        running = dict(self.running)
        running.pop((result.session_id, result.tool_id), None)
        if nested := _NESTED_ID.fullmatch(result.tool_id):
            parent = result.session_id, nested[1]
            running[parent] = running.pop(parent, Sources()) | sources
        stored = self.stored | sources if _uses("store", result) else self.stored
        return replace(self, running=dict([*running.items()][-_MOST_RUNNING:]), stored=stored)


def _uses(function: str, result: Event) -> bool:
    given = result.tool_args
    texts = given.values() if isinstance(given, dict) else [given]
    return result.tool_name == _SCRIPT_TOOL and any(
        re.search(rf"\b{function}\b", str(text)) for text in texts
    )
