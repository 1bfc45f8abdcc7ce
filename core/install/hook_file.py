"""Files for a host that starts a process for each event, and lets us keep hooks in our own file."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final

from returns.result import Result, Success

from core.install.hooks import hooks_in
from core.install.installer import Fault, HostConfig
from core.install.json_text import EmptyContainers
from core.install.launch import Launch, gone_notice, launch_of_hook
from core.install.sections import ConfigSection, Edited, InstallOptions, Table, parse_object
from core.reasons import Refusal, bad_input

_MARK: Final[Table] = {
    "description": "Written by `anvil-jev install`, which replaces any change to this file."
}
# Our own process always exits 0. These hosts take any other exit for a refusal, which at the end of
# a turn would continue it again and again.
_OTHERWISE: Final = " || printf '%s\\n' "
_POSIX_ONLY: Final = Fault(
    "unsupported_system", "These hooks need a POSIX shell, so no guard runs here. Use WSL."
)


class OwnFile(ConfigSection):
    """A JSON file that is wholly ours."""

    def __init__(self, content: Callable[[InstallOptions], Table]) -> None:
        self._content = content

    def parse(self, text: str) -> Result[Table, Refusal]:
        return parse_object(text)

    def installed(self, document: Table, name: str) -> Table:
        return document if document.get("description") == _MARK["description"] else {}

    def content(self, options: InstallOptions, installed: Table) -> Table:
        return _MARK | self._content(options)

    def launch(self, installed: Table) -> Launch | None:
        texts = (str(value) for _, handler in hooks_in(installed) for value in handler.values())
        launches = (launch_of_hook(text.rpartition(_OTHERWISE)[0]) for text in texts)
        return next(filter(None, launches), None)

    def add(self, text: str, document: Table, name: str, content: Table) -> Edited:
        if document and not self.installed(document, name):
            return bad_input("`install` did not write it. Remove or rename it first.")
        return Success(text if document == content else json.dumps(content, indent=2) + "\n")

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        return "" if self.installed(document, "") else text


class WatchedFile(ConfigSection):
    """The user's settings, which could switch our hooks off. They are read, and never changed."""

    def parse(self, text: str) -> Result[Table, Refusal]:
        without_comments = re.sub(r"(?m)^[ \t]*//.*", "", text)
        return Success(parse_object(without_comments).value_or({}))

    def installed(self, document: Table, name: str) -> Table:
        return {}

    def content(self, options: InstallOptions, installed: Table) -> Table:
        return {}

    def launch(self, installed: Table) -> Launch | None:
        return None

    def add(self, text: str, document: Table, name: str, content: Table) -> Edited:
        return Success(text)

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        return text


def hook_groups(
    options: InstallOptions,
    handler: Callable[[str], Table],
    *,
    at_start: tuple[str, Callable[[str], object]],
    before_tool: tuple[str, Callable[[str], object]],
    others: Sequence[str],
) -> Table:
    """`handler` is given a shell command. An event's function words its reply if we are gone."""
    gone = gone_notice(options.host)
    replies: Mapping[str, object] = {
        at_start[0]: at_start[1](gone),
        before_tool[0]: before_tool[1](gone) if options.fails_closed else {},
        **{event: {} for event in others},
    }
    command = options.launch.hook_command(options.host) + _OTHERWISE
    return {
        event: [{"hooks": [handler(command + shlex.quote(json.dumps(reply)))]}]
        for event, reply in replies.items()
    }


def system_faults(config: HostConfig) -> Iterator[Fault]:
    if config.environment.platform == "win32":
        yield _POSIX_ONLY
