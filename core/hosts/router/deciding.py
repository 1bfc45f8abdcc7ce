"""From guards' verdicts to a decision that the host can carry out."""

from collections.abc import Mapping
from functools import partial
from typing import Final

from msgspec.structs import replace
from returns.result import Result

from core.guards import trigger_of
from core.guards.findings import Action
from core.guards.verdict import Verdict
from core.hosts import FAILED
from core.hosts.decisions import Decision, combine, lines
from core.hosts.events import AfterTool, AgentReply, Event, TurnEnd
from core.hosts.router.checks import guards_for
from core.hosts.router.context import BROKEN, Context, Judged, Key, ended
from core.reasons import UNPERMITTED, Refusal, is_successful
from core.results.annotation import blank
from core.settings import JevSettings

_UNCOUNTED: Final = "The turn ends here, because its continuations cannot be counted."
_ALREADY_SHOWN: Final = "The reply has already been shown."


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
    return keys | {ended(event)} if is_noted else keys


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
            if are_counted and context.count(ended(event)) > 1:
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
    decision = combine([(_failed(each, context.jev), None) for each in guards_for(event, context)])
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
