"""Our hooks among the user's, in a JSON file that lists groups of handlers for each event.

No hook has a matcher or holds a setting. Settings choose the tools, and so changing them needs no
reinstall and does not revoke a host's trust.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, count, groupby, islice
from typing import Literal, TypeAlias

from msgspec import Struct
from returns.result import Result, Success

from core.install import json_text
from core.install.json_text import EmptyContainers
from core.install.launch import Launch, gone_notice, is_presence_check, launch_of_hook
from core.install.names import HOOK_TOOL, is_server_name
from core.install.sections import (
    ConfigSection,
    InstallOptions,
    Table,
    list_at,
    or_empty_object,
    parse_object,
    table_at,
)
from core.parsing.jsondata import Json
from core.reasons import Refusal, bad_input

Position: TypeAlias = tuple[str, int, int]
"""A hook's event, its group's index and its index in the group."""


class Hook(Struct, frozen=True):
    event: str
    # Only these reach the server. A host may fail a hook that names a field which its event lacks.
    fields: tuple[str, ...] = ()
    # A `command` hook runs `anvil-jev hook HOST`, and is given the whole event. Without a server,
    # every hook is one.
    type: Literal["mcp_tool", "command"] = "mcp_tool"
    # The guards' time, and our own start and reading of the event on a busy machine.
    timeout: int = 20
    # Whether `onFailure: "block"` may be set. At a turn's end it would loop the host for ever.
    may_fail_closed: bool = False
    # Whether a `command` hook answers in its place while it cannot reach the server.
    has_standby: bool = False
    # Whether it has no purpose without the server.
    needs_server: bool = False
    # Whether a second hook, in the shell alone, tells the user if anvil-jev no longer starts.
    reports_gone: bool = False

    @property
    def input(self) -> dict[str, str]:
        """The `input` template of an `mcp_tool` hook."""
        return {name: f"${{{name}}}" for name in ("hook_event_name", *self.fields)}


def hooks_in(document: Table) -> Iterator[tuple[Position, Table]]:
    events = table_at(document, "hooks")
    for event in events:
        for group_index, group in enumerate(list_at(events, event)):
            for index, handler in enumerate(list_at(group, "hooks")):
                yield (event, group_index, index), table_at(handler)


def is_our_hook(handler: Table, standby: str = "") -> bool:
    if handler.get("type") == "command":
        command = str(handler.get("command")).removeprefix(standby)
        return launch_of_hook(command) is not None or is_presence_check(command)
    calls = handler.get("type"), handler.get("tool")
    return calls == ("mcp_tool", HOOK_TOOL) and is_server_name(handler.get("server"))


class HookList(ConfigSection):
    """Ours are a list of handlers for each event. They go last, and are updated where they are."""

    def __init__(self, hooks: Sequence[Hook], standby: str = "") -> None:
        """`standby` is the shell text that goes before a standby hook's command."""
        self._hooks, self._standby = hooks, standby

    def place(self, name: str) -> tuple[str, ...]:
        return ("hooks",)

    def parse(self, text: str) -> Result[Table, Refusal]:
        return parse_object(text).bind(_check_shape)

    def server_names(self, document: Table) -> list[str]:
        handlers = self._ours(document).values()
        return [str(each["server"]) for each in handlers if each["type"] == "mcp_tool"]

    def installed(self, document: Table, name: str) -> Table:
        found: Table = {}
        for (event, _, _), handler in self._ours(document).items():
            found[event] = [*list_at(found, event), handler]
        return found

    def content(self, options: InstallOptions, installed: Table) -> Table:
        hooks = (hook for hook in self._hooks if options.is_served or not hook.needs_server)
        return {hook.event: [*self._handlers(hook, options)] for hook in hooks}

    def launch(self, installed: Table) -> Launch | None:
        handlers = (table_at(each) for event in installed for each in list_at(installed, event))
        return next(filter(None, (launch_of_hook(str(it.get("command"))) for it in handlers)), None)

    def add(self, text: str, document: Table, name: str, content: Table) -> Result[str, Refusal]:
        text = or_empty_object(text)
        ours = self._ours(document)
        for event in content:
            end = len(list_at(table_at(document, "hooks"), event))
            places = chain(
                [position for position in ours if position[0] == event],
                ((event, end, index) for index in count()),
            )
            for handler, place in zip(list_at(content, event), places, strict=False):
                _, group, index = place
                text = json_text.put(text, ("hooks", event, group, "hooks", index), handler)
        return Success(text)

    def trim(self, text: str, document: Table, content: Table, empties: EmptyContainers) -> str:
        by_event = groupby(self._ours(document), key=lambda position: position[0])
        spare = (islice(each, len(list_at(content, event)), None) for event, each in by_event)
        return _without(text, document, [*chain.from_iterable(spare)], empties)

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        return _without(text, document, [*self._ours(document)], empties)

    def empties(self, text: str, document: Table) -> EmptyContainers:
        return json_text.empties_in(text, ("hooks",)) if "hooks" in document else {}

    def _ours(self, document: Table) -> dict[Position, Table]:
        return {at: each for at, each in hooks_in(document) if is_our_hook(each, self._standby)}

    def _handlers(self, hook: Hook, options: InstallOptions) -> Iterator[Table]:
        command = options.launch.hook_command(options.host)
        limits: Table = {"timeout": hook.timeout}
        if options.fails_closed and hook.may_fail_closed:
            limits["onFailure"] = "block"
        if hook.type == "command" or not options.is_served:
            yield {"type": "command", "command": command, **limits}
        else:
            call: Table = {"server": options.name, "tool": HOOK_TOOL, "input": {**hook.input}}
            yield {"type": "mcp_tool", **call, **limits}
        if hook.has_standby and options.is_served:
            yield {"type": "command", "command": self._standby + command, **limits}
        if hook.reports_gone:
            reply = json.dumps({"systemMessage": gone_notice(options.host)})
            yield {"type": "command", "command": options.launch.presence_check(reply), **limits}


def _without(text: str, document: Table, unwanted: list[Position], empties: EmptyContainers) -> str:
    events = table_at(document, "hooks")
    # From the last, so that the positions still to go do not move.
    for event, group, index in reversed(unwanted):
        size = len(list_at(list_at(events, event)[group], "hooks"))
        if not all((event, group, each) in unwanted for each in range(size)):
            text = json_text.remove(text, ("hooks", event, group, "hooks", index), empties)
        elif index == 0:
            text = json_text.remove(text, ("hooks", event, group), empties)
    return text


def _check_shape(document: Table) -> Result[Table, Refusal]:
    events = document.get("hooks", {})
    if not isinstance(events, dict):
        return bad_input("`hooks` is not an object.")
    groups = [table_at(group) for event in events for group in list_at(events, event)]
    lists = [*events.values(), *(group.get("hooks", []) for group in groups)]
    if not all(map(_lists_objects, lists)):
        return bad_input('An event under `hooks` is not a list of {"hooks": [{...}]} groups.')
    return Success(document)


def _lists_objects(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
