"""What happens in an agent's session, in terms that are the same for every host.

An event that cannot be read is still an event, and carries its fault. Costly reading is left to
functions, which are called only for a guard that needs them.
"""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from msgspec import Struct
from returns.result import Result, Success

from core.guards import Trigger
from core.guards.tool_output import CallState, Source, Sources
from core.hosts.calls import FindSecret, ToolCall
from core.parsing.jsondata import Json
from core.reasons import Refusal


class Event(Struct, frozen=True, kw_only=True):
    """As it is, one that no guard runs on."""

    # In the order to run them, should time be short.
    triggers: ClassVar[tuple[Trigger, ...]] = ()

    # The same for every event of one agent's turn, continuations included. The session's id leads.
    turn: tuple[str, ...] = ()
    # The host's id of the tool call, if the event is about one.
    call_id: str = ""
    cwd: str = ""
    fault: Refusal | None = None
    # Whatever the host's own code needs in order to word its reply.
    payload: Any = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"

    @property
    def session_id(self) -> str:
        return self.turn[0] if self.turn else ""


class SessionStart(Event, frozen=True):
    pass


class BeforeTool(Event, frozen=True, kw_only=True):
    triggers = ("tool_call", "added_text")

    # The host's own name for it, or empty if that is unknown.
    tool: str = ""
    read_calls: Callable[[], Result[tuple[ToolCall, ...], Refusal]] = lambda: Success(())
    # Whether the host can be told to put the call to the user.
    can_ask: bool = False

    def leaves_unasked(self, action: str) -> bool:
        return action == "ask" and not self.can_ask


class AfterTool(Event, frozen=True, kw_only=True):
    triggers = ("tool_output",)

    tool: str
    # For a script, the tools that it called, whose output it may have printed.
    inner_tools: tuple[str, ...] = ()
    arguments: Json = None
    # In place of `arguments`, from a host that has traced where the output came from.
    source: Source | None = None
    also_from: Sources = ()
    # The call, for a host whose tool's name does not say which shell ran it.
    read_calls: Callable[[], Result[tuple[ToolCall, ...], Refusal]] = lambda: Success(())
    read_output: Callable[[], str]


class AgentReply(Event, frozen=True, kw_only=True):
    triggers = ("reply",)

    text: str
    is_shown: bool = False
    # What went to the screen, if all of that is known.
    shown_as: str | None = None


class ReplyBatch(Event, frozen=True, kw_only=True):
    """A piece of a reply on its way to the screen."""

    triggers = ("reply",)

    reply_id: str
    index: int
    final: bool
    text: str


class ToolRun(Struct, frozen=True):
    tool: str
    text: str
    ok: bool
    source: Source = Source()
    state: CallState = "finished"
    # For a script, the calls that it made.
    also_from: Sources = ()


class Turn(Struct, frozen=True):
    """Both lists are newest first, as a transcript is read."""

    requests: list[str] = []
    results: list[ToolRun] = []
    # The final one, for a host whose event does not give that alone.
    reply: str = ""


class Transcript(Struct, frozen=True):
    path: str
    # From its lines, newest first.
    read_turn: Callable[[Iterable[bytes], FindSecret], Turn]
    # For a host that writes it late: whether these lines, newest first, have reached the event.
    has_caught_up: Callable[[Iterable[bytes]], bool] | None = None


class TurnEnd(Event, frozen=True, kw_only=True):
    triggers = ("reply", "turn_end")

    # None where only the record has it.
    reply: str | None
    # What happened in the turn, or where or how to read that.
    record: Turn | Transcript | Callable[[FindSecret], Turn]
    # False for a pause, and for the end of work that the host began by itself.
    is_finished: bool = True
    is_subagent: bool = False
    # Whether the host says that a hook has already continued this turn.
    was_continued: bool = False
