"""From an event and the settings to guards' inputs, and from their verdicts to a decision.

Every host's events come through here, and a guard is known only by its trigger. The shell runs
`checks_for` an event, counts `keys_to_count`, and then has the router `decide`.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from posixpath import normpath
from typing import Final, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.guards import Situation, Trigger, selects, trigger_of
from core.guards.findings import Action
from core.guards.verdict import Verdict
from core.history.record import HostCall
from core.hosts import FAILED, calls
from core.hosts.calls import Edit, FindSecret, ToolCall, Write
from core.hosts.decisions import Decision, combine, lines
from core.hosts.events import AfterTool, AgentReply, BeforeTool, Event, Transcript, Turn, TurnEnd
from core.hosts.host import Host
from core.hosts.sources import output_input
from core.parsing.jsondata import Json
from core.reasons import UNPERMITTED, Refusal, is_successful, recover
from core.results.annotation import blank
from core.settings import JevSettings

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
    read_transcript: Callable[[Transcript, FindSecret], Result[Turn, Refusal]]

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
    # What the guard's stops are counted under, if it may limit them.
    counted: Key = ()
    # The position of the path in a patch that has several.
    position: int | None = None
    situation: Situation = Situation()

    def __repr__(self) -> str:
        return f"Check({self.guard!r})"


Judged: TypeAlias = Sequence[tuple[Check, Verdict]]


def origin_of(event: Event, host: Host) -> HostCall:
    tool = event.tool if isinstance(event, BeforeTool | AfterTool) else ""
    return HostCall(host.name, tool, event.session_id, event.call_id)


def checks_for(event: Event, context: Context) -> list[Check]:
    """In the order to run them. An event that cannot be read still goes to its guards."""

    def unread(fault: Refusal) -> list[Check]:
        return [Check(guard, partial(Failure, fault)) for guard in _guards_for(event, context)]

    if event.fault:
        checks = unread(event.fault)
    elif isinstance(event, BeforeTool):
        checks = recover(event.read_calls().map(partial(_call_checks, event, context)), unread)
    else:
        checks = [_check(guard, event, context) for guard in _guards_for(event, context)]
    calls_judged = Counter(each.guard for each in checks if trigger_of(each.guard) == "tool_call")
    situation = partial(
        Situation,
        project=context.project or event.cwd or None,
        cwd=event.cwd or None,
        unwatched_input=context.host.unwatched_input,
        crowded=any(count > 1 for count in calls_judged.values()),
    )
    return [
        replace(
            each, situation=situation(repeats=context.count(each.counted) if each.counted else 0)
        )
        for each in checks
    ]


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


def _call_checks(event: BeforeTool, context: Context, made: Sequence[ToolCall]) -> list[Check]:
    """If time is short, added text and the project's own files are what goes unjudged."""
    cwd, find_secret, jev = event.cwd, context.find_secret, context.jev
    patch = calls.patch_command(made)
    parts = calls.outside_first(patch.changes if patch else made, cwd, context.project or cwd)
    checks = []
    for guard in context.guards_on(*event.triggers):
        chosen = [(at, call) for at, call in parts if selects(guard, calls.tool_of(call), jev)]
        judges_calls = trigger_of(guard) == "tool_call"
        # Someone who guards commands, and not all of a patch's changes, keeps that cover.
        if judges_calls and patch and len(chosen) < len(parts) and selects(guard, "shell", jev):
            chosen = [(None, patch)]
        for position, call in chosen:
            if judges_calls:
                make = partial(calls.call_input, call, cwd, find_secret)
                checks.append(Check(guard, make, position=position))
            elif isinstance(call, Write | Edit) and calls.adds_text(call):
                path = calls.resolved(cwd, call.path)
                # The guard takes a relative path from the project's root.
                named = path if context.project else call.path
                make = partial(calls.added_text, call, named, cwd, find_secret)
                counted = (*_turn_of(event, context), guard, normpath(path))
                checks.append(Check(guard, make, counted, position))
    return checks


def _check(guard: str, event: Event, context: Context) -> Check:
    counted = (*_turn_of(event, context), guard) if trigger_of(guard) == "turn_end" else ()
    return Check(guard, partial(_input, event, guard, context), counted)


def _input(event: Event, guard: str, context: Context) -> Result[Json, Refusal]:
    match event, trigger_of(guard):
        case AfterTool() as done, _:
            tool = _screened_as(guard, done, context)
            return Success(output_input(done, tool, context.host, context.find_secret))
        case AgentReply(text=text) | TurnEnd(reply=str(text)), "reply":
            return Success({"text": text})
        case TurnEnd() as end, "reply":
            return _record_of(end, context).map(lambda turn: {"text": turn.reply})
        case TurnEnd(reply=reply) as end, _:
            from core.hosts.turns import completion_input

            return _record_of(end, context).bind(
                lambda turn: completion_input(turn, turn.reply or reply or "", context.host)
            )
    return Failure(BROKEN)


def _record_of(end: TurnEnd, context: Context) -> Result[Turn, Refusal]:
    if isinstance(end.record, Transcript):
        return context.read_transcript(end.record, context.find_secret)
    return Success(end.record(context.find_secret) if callable(end.record) else end.record)


def keys_to_count(event: Event, judged: Judged, context: Context) -> set[Key]:
    """Jev's denials, and every continuation, since nothing else would end those."""
    keys = {
        check.counted
        for check, verdict in judged
        if check.counted and verdict.stops and (verdict.basis == "jev" or verdict.action != "deny")
    }
    if not isinstance(event, TurnEnd):
        return keys
    if context.host.names_turns:
        # Every end is noted, so that a lost count can be told from another hook's continuation.
        is_noted = bool(context.guards_on("turn_end"))
    else:
        # A turn that we continue keeps its number, and so its count of continuations.
        is_noted = (
            event.is_finished and not keys and bool(context.guards_on("turn_end", "added_text"))
        )
    return keys | {_ended(event)} if is_noted else keys


def _turn_of(event: Event, context: Context) -> Key:
    if context.host.names_turns:
        return event.turn
    return (*event.turn, str(context.count(_ended(event))))


def _ended(event: Event) -> Key:
    return (*event.turn, "ended")


def unreviewed(event: Event) -> Key:
    """Counted for a reply that could not be reviewed on its way to the screen."""
    return (*event.turn, "unreviewed")


def decide(event: Event, judged: Judged, context: Context, *, are_counted: bool = True) -> Decision:
    """`are_counted` is False if some of `keys_to_count` could not be kept."""
    possible = partial(_as_possible, event, context, are_counted)
    in_order = sorted(judged, key=lambda each: each[0].position or 0)
    return combine([(possible(verdict), check.position) for check, verdict in in_order])


def faults_at_start(
    keys: Mapping[str, Result[object, Refusal]], context: Context
) -> dict[str, Refusal]:
    """By capability, from what came of getting its key. Going by the rules alone is no fault."""
    faults = {name: key.failure() for name, key in keys.items() if not is_successful(key)}
    tables = {name: getattr(context.jev, name) for name in context.guards}
    by_choice = [
        name for name, own in tables.items() if own.on_failure == "warn" or not own.enforce
    ]
    return {
        name: fault
        for name, fault in faults.items()
        if not (name in by_choice and fault.reason in UNPERMITTED)
    }


def _as_possible(event: Event, context: Context, are_counted: bool, verdict: Verdict) -> Verdict:
    """A verdict that comes too late, or could repeat for ever, becomes a warning."""
    match event, verdict.action:
        case AgentReply(is_shown=False) | AfterTool(), _:
            return verdict
        case AgentReply(shown_as=str(shown)), "withhold" if verdict.basis == "local":
            from core.secrets import holds_secret

            why = _ALREADY_SHOWN if holds_secret(shown) else ""
        case _, "withhold":
            why = _ALREADY_SHOWN
        case TurnEnd(), "continue" if not context.host.names_turns:
            # Such a host may also forget that the turn was continued, so only our count can end it.
            if are_counted:
                return verdict
            why = _UNCOUNTED
        case TurnEnd(was_continued=True), "continue":
            # Without a count, only the host's own flag can end the turn, after one continuation.
            if are_counted and context.count(_ended(event)) > 1:
                return verdict
            why = _UNCOUNTED
        case _:
            return verdict
    message = f"{verdict.message} {why}".rstrip()
    return replace(verdict, action="warn", message=message, next_step="")


def on_screen(review: Decision, masked: str) -> tuple[str, str]:
    """What to show of a batch, and what to tell the user apart from it.

    `review` is of the whole reply, if this batch completes it.
    """
    if review.action == "withhold" and any(each.hides_all for each in review.verdicts):
        return review.for_user, review.notice
    return masked, lines(review.for_user, review.notice)


def last_resort(event: Event, context: Context) -> Decision:
    """For when not even a guard's failure policy can be run."""
    decision = combine([(_failed(each, context.jev), None) for each in _guards_for(event, context)])
    return decision if decision.reason else decision.warning_of(FAILED)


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
