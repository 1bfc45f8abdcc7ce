"""From an event and the settings to guards' inputs, and from their verdicts to a decision.

Every host's events come through here, and a guard is known only by its trigger. The shell runs
`checks_for` an event, counts `keys_to_count`, and then has the router `decide`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from posixpath import normpath
from typing import TYPE_CHECKING, Final, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.guards import Trigger, selects, trigger_of
from core.guards.paths import is_within
from core.guards.situation import Situation
from core.guards.verdict import Action, Verdict
from core.hosts import FAILED
from core.hosts.calls import (
    Command,
    Edit,
    ToolCall,
    Write,
    added_text,
    adds_text,
    call_input,
    tool_of,
)
from core.hosts.decisions import Decision, cannot_judge, combine, hides_all
from core.hosts.events import AfterTool, AgentReply, BeforeTool, Event, Transcript, TurnEnd
from core.hosts.host import Host
from core.hosts.paths import FindSecret, path_in, resolved
from core.parsing.jsondata import Json
from core.reasons import Refusal, recover
from core.results.annotation import blank
from core.settings import JevSettings

if TYPE_CHECKING:
    from core.hosts.turns import Turn

Key: TypeAlias = tuple[str, ...]
"""Names a turn and something that is counted in it, such as one guard's denials of one path."""

BROKEN: Final = Refusal("invalid_input", "anvil-jev met an error of its own on this event.")
_UNCOUNTED: Final = "The turn ends here, because its continuations cannot be counted."
_ALREADY_SHOWN: Final = "The reply has already been shown."


class Context(Struct, frozen=True, kw_only=True):
    """The settings, and what only the shell can look up."""

    host: Host
    # Those that are switched on.
    guards: Sequence[str]
    jev: JevSettings
    settings_fault: Refusal | None = None
    # None where each event's `cwd` is the project's root.
    project: str | None = None
    find_secret: FindSecret
    count: Callable[[Key], int]
    read_transcript: Callable[[Transcript, FindSecret], "Result[Turn, Refusal]"]

    def guards_on(self, *triggers: Trigger) -> list[str]:
        return [guard for each in triggers for guard in self.guards if trigger_of(guard) == each]

    def tools_of(self, guard: str) -> tuple[str, ...] | None:
        """None for a guard that has no such setting."""
        return getattr(getattr(self.jev, guard), "tools", None)

    def enforces(self, trigger: Trigger) -> bool:
        return any(getattr(self.jev, guard).enforce for guard in self.guards_on(trigger))


class Check(Struct, frozen=True):
    """One guard's work on one input."""

    guard: str
    # Called under the guard's watchdog, since it may mask. A refusal goes to the failure policy.
    make_input: Callable[[], Result[Json, Refusal]]
    situation: Situation = Situation()
    # What the guard's stops are counted under, if it may limit them.
    counted: Key = ()
    # The position of the path in a patch that has several.
    position: int | None = None

    def __repr__(self) -> str:
        return f"Check({self.guard!r})"


Judged: TypeAlias = Sequence[tuple[Check, Verdict]]


def checks_for(event: Event, context: Context) -> list[Check]:
    """In the order to run them. An event that cannot be read still goes to its guards."""

    def unread(fault: Refusal) -> list[Check]:
        return [Check(guard, partial(Failure, fault)) for guard in _guards_for(event, context)]

    def check_by(guard: str) -> Check:
        counted = (*event.turn, guard) if trigger_of(guard) == "turn_end" else ()
        return Check(guard, partial(_input, event, guard, context), counted=counted)

    def situated(check: Check) -> Check:
        situation = replace(
            check.situation,
            project=context.project or event.cwd or None,
            repeats=context.count(check.counted) if check.counted else 0,
            unwatched_input=context.host.unwatched_input,
        )
        return replace(check, situation=situation)

    if event.fault:
        checks = unread(event.fault)
    elif isinstance(event, BeforeTool):
        checks = recover(event.read_calls().map(partial(_call_checks, event, context)), unread)
    else:
        checks = list(map(check_by, _guards_for(event, context)))
    return list(map(situated, checks))


def _guards_for(event: Event, context: Context) -> list[str]:
    """Going by no more than is known of an event whose content cannot be read."""
    host, jev = context.host, context.jev

    def applies(guard: str) -> bool:
        match event, trigger_of(guard):
            case BeforeTool(tool=tool), "added_text":
                return host.tool(tool) in ("write", "edit") and selects(guard, host.tool(tool), jev)
            case BeforeTool(tool="") | AfterTool(tool=""), _:
                return context.tools_of(guard) != ()
            case BeforeTool(tool=tool), _:
                names = filter(None, (host.tool(tool), host.also_called.get(tool)))
                return any(selects(guard, name, jev) for name in names)
            case AfterTool() as done, _:
                return bool(_screened_as(guard, done, context))
            case TurnEnd(is_subagent=is_subagent), "reply":
                is_reviewed = host.previews_replies and not context.count(unreviewed(event))
                return not (is_subagent or is_reviewed)
            case TurnEnd(is_finished=is_finished), _:
                return is_finished
        return True

    return list(filter(applies, context.guards_on(*event.triggers)))


def _screened_as(guard: str, done: AfterTool, context: Context) -> str:
    names = map(context.host.tool, (done.tool, *done.inner_tools))
    return next((name for name in names if selects(guard, name, context.jev)), "")


def _call_checks(event: BeforeTool, context: Context, calls: Sequence[ToolCall]) -> list[Check]:
    """If time is short, added text and the project's own files are what goes unjudged."""
    cwd, find_secret = event.cwd, context.find_secret
    match calls:
        case [Command(_, changes) as command] if changes:
            patch: ToolCall | None = command
            calls = changes
        case _:
            patch = None

    def is_in_project(call: ToolCall) -> bool:
        # By the path's text. This only sets an order, and the guard itself follows links.
        path = call.path if isinstance(call, Write | Edit) else None
        return path is not None and is_within(normpath(resolved(cwd, path)), context.project or cwd)

    numbered = [(at if len(calls) > 1 else None, call) for at, call in enumerate(calls, 1)]
    numbered.sort(key=lambda each: is_in_project(each[1]))
    checks, crowded = [], False
    for guard in context.guards_on("tool_call"):
        chosen = [each for each in numbered if selects(guard, tool_of(each[1]), context.jev)]
        # Someone who guards commands, and not all of a patch's changes, keeps that cover.
        if patch and len(chosen) < len(calls) and selects(guard, "shell", context.jev):
            chosen = [(None, patch)]
        crowded |= len(chosen) > 1
        checks += [
            Check(guard, partial(call_input, call, cwd, find_secret), position=position)
            for position, call in chosen
        ]
    for guard in context.guards_on("added_text"):
        for position, call in numbered:
            if isinstance(call, Write | Edit) and selects(guard, tool_of(call), context.jev):
                whole = resolved(cwd, call.path)
                # The guard takes a relative path from the project's root.
                path = whole if context.project else call.path
                make = partial(added_text, call, path, cwd, find_secret)
                counted = (*event.turn, guard, normpath(whole))
                if adds_text(call):
                    checks.append(Check(guard, make, counted=counted, position=position))
    return [replace(check, situation=Situation(crowded=crowded)) for check in checks]


def _input(event: Event, guard: str, context: Context) -> Result[Json, Refusal]:
    match event, trigger_of(guard):
        case AfterTool() as done, _:
            tool = _screened_as(guard, done, context)
            path = path_in(done.arguments, done.cwd, context.find_secret)
            return Success({"tool": tool, "text": done.read_output(), "path": path})
        case AgentReply(text=text) | TurnEnd(reply=text), "reply":
            return Success({"text": text})
        case TurnEnd(reply=reply, record=record), _:
            from core.hosts.turns import completion_input

            if not isinstance(record, Transcript):
                return completion_input(record, reply)
            turn = context.read_transcript(record, context.find_secret)
            return turn.bind(partial(completion_input, reply=reply))
    return Failure(BROKEN)


def keys_to_count(event: Event, judged: Judged, context: Context) -> set[Key]:
    """Jev's denials, and every continuation, since nothing else would end those."""
    keys = {
        check.counted
        for check, verdict in judged
        if check.counted and verdict.stops and (verdict.basis == "jev" or verdict.action != "deny")
    }
    # Every end is noted, so that a lost count can be told from another hook's continuation.
    if isinstance(event, TurnEnd) and context.guards_on("turn_end"):
        keys.add(_ended(event))
    return keys


def _ended(event: Event) -> Key:
    return (*event.turn, "ended")


def unreviewed(event: Event) -> Key:
    """Counted for a reply that could not be reviewed on its way to the screen."""
    return (*event.turn, "unreviewed")


def decide(event: Event, judged: Judged, context: Context, *, are_counted: bool = True) -> Decision:
    """`are_counted` is False if some of `keys_to_count` could not be kept."""
    in_order = sorted(judged, key=lambda each: each[0].position or 0)
    decision = combine(
        [
            (_as_possible(verdict, event, context, are_counted), check.position)
            for check, verdict in in_order
        ]
    )
    if context.settings_fault and not (decision.reason or decision.notice):
        return cannot_judge([(None, context.settings_fault)])
    return decision


def _as_possible(verdict: Verdict, event: Event, context: Context, are_counted: bool) -> Verdict:
    """A verdict that comes too late, or could repeat for ever, becomes a warning."""
    match event, verdict.action:
        case AgentReply(is_shown=False) | AfterTool(), _:
            return verdict
        case AgentReply(shown_as=str(shown)), "withhold" if verdict.basis == "local":
            from core.secrets import holds_secret

            why = _ALREADY_SHOWN if holds_secret(shown) else ""
        case _, "withhold":
            why = _ALREADY_SHOWN
        case TurnEnd(was_continued=True), "continue":
            # Without a count, only the host's own flag can end the turn, after one continuation.
            if are_counted and context.count(_ended(event)) > 1:
                return verdict
            why = _UNCOUNTED
        case _:
            return verdict
    return replace(verdict, action="warn", message=f"{verdict.message} {why}".rstrip())


def on_screen(review: Decision, masked: str, context: Context) -> Decision:
    """For a batch of a reply, given the `review` of the whole reply if this batch completes it."""
    if review.action == "withhold" and any(map(hides_all, review.verdicts)):
        return Decision(replacement=review.replacement)
    # Here a warning of the settings would become part of the reply. The turn's end gives it.
    return replace(Decision() if context.settings_fault else review, replacement=masked)


def last_resort(event: Event, context: Context) -> Decision:
    """For when not even a guard's failure policy can be run."""
    verdicts = tuple(_failed(guard, context.jev) for guard in _guards_for(event, context))
    decision = combine([(verdict, None) for verdict in verdicts])
    return decision if decision.reason else replace(decision, warning=FAILED)


def _failed(guard: str, jev: JevSettings) -> Verdict:
    own = getattr(jev, guard)
    observed: Action = "none"
    if trigger_of(guard) == "tool_call":
        observed = "deny" if own.on_failure == "block" else "ask"
    action = observed if own.enforce else "none"
    return Verdict(
        guard=guard,
        action=action,
        observed=observed,
        basis="failure_policy",
        message=FAILED,
        annotations=(blank(jev.model, guard, requested=True).refused(BROKEN),),
        shown=action != "none",
    )
