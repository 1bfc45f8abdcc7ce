"""Takes a past call through its host's dialect and the router, as a live one would go."""

from functools import partial
from typing import Final

from msgspec import Struct
from returns.result import Failure, Result

from core import limits
from core.guards import Situation
from core.guards.explanation import explain
from core.guards.tool_calls import Input
from core.history.call_text import text_of
from core.history.quietening import Part
from core.hosts import calls, router
from core.hosts.archive import PastCall
from core.hosts.dialect import from_fields
from core.hosts.events import BeforeTool
from core.hosts.host import Host
from core.parsing.jsondata import Json, snapshot, with_valid_unicode
from core.parsing.shapes import conform
from core.reasons import Refusal, collect, recover
from core.settings import Settings
from shell.pipeline.paths import find_secret, survey

GUARD: Final = "tool_guard"


class GuardInput(Struct, frozen=True):
    value: Json
    situation: Situation

    def as_part(self, settings: Settings) -> Result[Part, Refusal]:
        value = with_valid_unicode(self.value)
        paths = survey(value, settings, self.situation)
        return conform(value, Input).map(lambda call: Part(call, paths))


def guard_inputs(
    host: Host, call: PastCall, settings: Settings
) -> Result[tuple[GuardInput, ...], Refusal]:
    """None for a tool that the `tools` setting leaves out, and one for each file of a patch."""
    context = router.Context(
        host=host,
        guards=(GUARD,),
        jev=settings.jev,
        project=call.project or None,
        find_secret=partial(find_secret, settings),
        count=lambda _key: 0,
        read_transcript=lambda *_: Failure(router.BROKEN),
    )
    return collect(
        check.make_input().map(partial(GuardInput, situation=check.situation))
        for check in router.checks_for(_event(host, call), context)
    )


def parts_of(host: Host, call: PastCall, settings: Settings) -> Result[tuple[Part, ...], Refusal]:
    """Whichever tools are guarded now."""
    situation = Situation(project=call.project or None, unwatched_input=host.unwatched_input)

    event = _event(host, call)

    def part_for(each: calls.ToolCall) -> Result[Part, Refusal]:
        value = calls.call_input(each, event.cwd, partial(find_secret, settings))
        return value.bind(lambda given: GuardInput(given, situation).as_part(settings))

    def parts(made: tuple[calls.ToolCall, ...]) -> Result[tuple[Part, ...], Refusal]:
        patch = calls.patch_command(made)
        return collect(map(part_for, patch.changes if patch else made))

    return Failure(event.fault) if event.fault else event.read_calls().bind(parts)


def text_for(part: Part, settings: Settings) -> str:
    description = explain(part.call, getattr(settings.jev, GUARD), part.paths).description
    return text_of(part.call, description, part.paths)


def _event(host: Host, call: PastCall) -> BeforeTool:
    assert host.dialect, "a host's transcripts are read in the terms of its hooks"
    fields: dict[str, Json] = {
        "hook_event_name": "PreToolUse",
        "tool_name": call.tool,
        "tool_input": call.arguments,
        "cwd": call.cwd,
    }
    # Arguments that nest too deep are refused before anything walks them.
    dialect, checked = host.dialect(), snapshot(call.arguments, limits.TOOL_CALL_BYTES)
    read = checked.map(lambda _: from_fields(dialect, fields))
    event = recover(read, partial(dialect.salvage, fields))
    assert isinstance(event, BeforeTool)
    return event
