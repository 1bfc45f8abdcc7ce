"""What a newer zot's events say about a turn, for completion_check and injection_screen.

Output is sent only when its tool and paths are known, so a secret source's is never sent.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result

from core import limits
from core.guards.verdict import Verdict
from core.hosts import turns
from core.hosts.paths import FindSecret, path_in
from core.hosts.turns import ToolResult
from core.hosts.zot.frames import Event, Transform
from core.hosts.zot.replies import Frame, fields_of, guard_name_of
from core.hosts.zot.scripts import Scripts, Sources
from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.reasons import Refusal

# Far more than a request holds. It bounds the memory that a long turn takes.
_MOST_RESULTS: Final = 256
# An event may hold only the start of a long output, and a request holds all of it.
_OPENING_CHARACTERS: Final = 32 * limits.KIB


class Origin(Struct, frozen=True):
    tool: str
    path: str | None
    # False when the text is zot's or a guard's refusal, which rightly instructs the agent.
    ran: bool
    # False when the arguments cannot be read, and so could name a secret source.
    is_known: bool = True
    # The tools that a script called, whose output it may have printed.
    inner_tools: frozenset[str] = frozenset()


class Turn(Struct, frozen=True):
    """From a user's prompt until the next. `nudge` is our continuation, not yet heard back."""

    request: str
    reply: str = ""
    # Newest first.
    results: tuple[ToolResult, ...] = ()
    continuations: int = 0
    nudge: str | None = None

    def __repr__(self) -> str:
        return "Turn(...)"


def texts_of(event: Event) -> list[str]:
    return [block.text for block in event.result.content or () if block.text]


def traced(scripts: Scripts, result: Event, find_secret: FindSecret) -> tuple[Scripts, Origin]:
    """A tool result's origin. Results must come in zot's order."""
    own, inner = _origin_of(result, find_secret), scripts.inside(result)
    secret = inner.secret or (find_secret([own.path]) if own.path else None)
    is_known = own.is_known and inner.are_known
    sources = Sources(inner.tools | {own.tool}, secret, is_known) if own.ran else Sources()
    origin = replace(own, path=secret or own.path, is_known=is_known, inner_tools=inner.tools)
    return scripts.after(result, sources), origin


def _origin_of(event: Event, find_secret: FindSecret) -> Origin:
    tool, arguments = guard_name_of(event.tool_name), jsondata.snapshot(event.tool_args)
    if isinstance(arguments, Failure):
        return Origin(tool, None, event.executed, is_known=False)
    # Where two names clash, either value may be the one that zot used.
    fields = fields_of(arguments.unwrap()) or arguments.unwrap()
    return Origin(tool, path_in(fields, event.cwd, find_secret), event.executed)


def after(turn: Turn | None, event: Event, origin: Origin | None) -> Turn | None:
    """`origin` is given for a tool result."""
    if event.event == "user_prompt_submit":
        if turn and event.text == turn.nudge:
            return replace(turn, nudge=None)
        # A queued prompt can be withdrawn, so there is no telling which one a reply answers.
        return None if event.queued else Turn(event.text)
    if turn and origin:
        text = "\n".join(texts_of(event)) if origin.is_known else "(not shown)"
        result = ToolResult(origin.tool, text, not event.result.is_error, origin.path)
        return replace(turn, reply="", results=(result, *turn.results)[:_MOST_RESULTS])
    return turn


def is_final(event: Event) -> bool:
    """Whether a model response ended by itself, with no tool left to call."""
    return event.event == "turn_end" and event.stop == "end"


def completion_input(turn: Turn) -> Result[Json, Refusal]:
    return turns.completion_input(turns.Turn([turn.request], list(turn.results)), turn.reply)


def continued(turn: Turn, verdict: Verdict) -> tuple[Turn, Frame]:
    nudged = replace(turn, reply="", continuations=turn.continuations + 1, nudge=verdict.message)
    return nudged, {"type": "submit", "text": verdict.message}


def digest(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()


def opening(text: str) -> bytes:
    """The same for an output in an event and in a request."""
    return digest(text[:_OPENING_CHARACTERS])


def outputs_in(request: Transform) -> dict[str, str]:
    """The tool outputs among a request's segments, by segment id."""
    return {each.id: each.text for each in request.segments or () if ".r." in each.id and each.text}


def transformed(request: Transform, verdicts: Mapping[str, Verdict]) -> Frame:
    """`verdicts` is by segment id. Flagged output gives way to the message, or follows it."""
    outputs = outputs_in(request)
    replacements: dict[str, Json] = {}
    for segment, verdict in verdicts.items():
        if verdict.action == "withhold":
            replacements[segment] = verdict.message
        elif verdict.action == "warn":
            replacements[segment] = f"{verdict.message}\n\n{outputs[segment]}"
    return {"type": "request_transform_response", "id": request.id, "replacements": replacements}
