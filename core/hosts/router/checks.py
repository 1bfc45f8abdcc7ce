"""From an event and the settings to the guards that apply, each with its input."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from posixpath import normpath

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.guards import Situation, selects, trigger_of
from core.history.record import HostCall
from core.hosts import calls
from core.hosts.calls import Edit, ToolCall, Write
from core.hosts.events import AfterTool, AgentReply, BeforeTool, Event, Transcript, Turn, TurnEnd
from core.hosts.host import Host
from core.hosts.router.context import (
    BROKEN,
    Check,
    Context,
    turn_of,
    unreviewed,
)
from core.hosts.sources import output_input
from core.parsing.jsondata import Json
from core.reasons import Refusal, recover


def origin_of(event: Event, host: Host) -> HostCall:
    tool = event.tool if isinstance(event, BeforeTool | AfterTool) else ""
    return HostCall(host.name, tool, event.session_id, event.call_id)


def checks_for(event: Event, context: Context) -> list[Check]:
    """In the order to run them. An event that cannot be read still goes to its guards."""

    def unread(fault: Refusal) -> list[Check]:
        return [Check(guard, partial(Failure, fault)) for guard in guards_for(event, context)]

    if event.fault:
        checks = unread(event.fault)
    elif isinstance(event, BeforeTool):
        checks = recover(event.read_calls().map(partial(_call_checks, event, context)), unread)
    else:
        checks = [_check(guard, event, context) for guard in guards_for(event, context)]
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


def guards_for(event: Event, context: Context) -> list[str]:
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
                counted = (*turn_of(event, context), guard, normpath(path))
                checks.append(Check(guard, make, counted, position))
    return checks


def _check(guard: str, event: Event, context: Context) -> Check:
    counted = (*turn_of(event, context), guard) if trigger_of(guard) == "turn_end" else ()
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
