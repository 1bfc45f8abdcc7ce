"""Where a tool's output can have come from. It is sent only when its tool and paths are known.

In code mode the model sees only what a script prints. Each call that the script makes is reported
before it, under the id `<script's id>/<number>`.
"""

import re
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.guards.tool_output import Source, Sources
from core.hosts.bounded import keep
from core.hosts.router import Context
from core.hosts.sources import SavedOutputs, joined, source_of
from core.hosts.zot import HOST
from core.hosts.zot.frames import Notification, fields_of
from core.parsing import jsondata
from core.reasons import is_successful

_NESTED_ID: Final = re.compile(r"(.+)/\d+", re.DOTALL)
_SCRIPT_TOOL: Final = "codemode"
_MOST_RUNNING: Final = 256


class Origin(Struct, frozen=True):
    tool: str
    source: Source
    # The commands that it ran as a script, and the calls whose saved output it read.
    also_from: Sources
    # False when the arguments cannot be read, and so could name a secret source.
    is_known: bool
    # The tool, then any that it called as a script. Empty when the text is zot's or a guard's
    # refusal, which rightly instructs the agent.
    ran: tuple[str, ...]
    session_id: str
    call_id: str


class _Sources(Struct, frozen=True):
    tools: frozenset[str] = frozenset()
    # One secret source among those that the calls named.
    secret: str | None = None
    are_known: bool = True
    calls: Sources = ()

    def __or__(self, other: "_Sources") -> "_Sources":
        known = self.are_known and other.are_known
        calls = joined(self.calls, other.calls)
        return _Sources(self.tools | other.tools, self.secret or other.secret, known, calls)


class Origins:
    """It must be given every tool result, in zot's order."""

    def __init__(self) -> None:
        # Of the scripts under way, by session and call id.
        self._running: dict[tuple[str, str], _Sources] = {}
        # What a script may have kept with `store`, for a later one to `load`.
        self._stored = _Sources()
        self._saved = SavedOutputs(HOST)

    def trace(self, result: Notification, context: Context) -> Origin | None:
        """None unless it is a tool's result, and a guard is on that may send it."""
        if result.event != "tool_result" or not context.guards_on("tool_output", "turn_end"):
            return None
        inner = self._running.pop((result.session_id, result.tool_id), _Sources())
        if _uses("load", result):
            inner |= self._stored
        tool, arguments = HOST.tool(result.tool_name), jsondata.snapshot(result.tool_args)
        # Where two names clash, either value may be the one that zot used.
        fields = arguments.map(lambda given: fields_of(given) or given).value_or(None)
        is_known = is_successful(arguments) and (tool != "shell" or fields_of(fields) is not None)
        source = source_of(result.tool_name, fields, result.cwd, context.find_secret)
        secret = context.find_secret([source.path]) if source.path else None
        others = joined(inner.calls, self._saved.read_by(tool, source))
        calls = (source, *others) if source.command else others
        sources = inner | _Sources(frozenset({tool}), secret, is_known, calls)
        self._saved.note("\n".join(result.texts), (source, *others))
        if result.executed:
            self._pass_on(result, sources)
        ran = (tool, *sorted(inner.tools)) if result.executed else ()
        ids = result.session_id, result.tool_id
        source = replace(source, path=sources.secret or source.path)
        return Origin(tool, source, others, sources.are_known, ran, *ids)

    def _pass_on(self, result: Notification, sources: _Sources) -> None:
        if nested := _NESTED_ID.fullmatch(result.tool_id):
            script = result.session_id, nested[1]
            so_far = self._running.pop(script, _Sources())
            keep(self._running, script, so_far | sources, _MOST_RUNNING)
        if _uses("store", result):
            self._stored |= sources


def _uses(function: str, result: Notification) -> bool:
    given = result.tool_args
    texts = given.values() if isinstance(given, dict) else [given]
    return result.tool_name == _SCRIPT_TOOL and any(
        re.search(rf"\b{function}\b", str(text)) for text in texts
    )
