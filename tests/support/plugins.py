"""Events captured from our plugin in OpenCode and pi, and ways to put them to its process."""

import io
import json
from functools import cache

from core.hosts import host_named
from shell.hosts.plugin import PluginServer
from shell.testing import Spies
from tests.support.cli import ROOT
from tests.support.hooking import alarmed

OPENCODE, PI = PLUGIN_HOSTS = ("opencode", "pi")
CAPTURED = {OPENCODE: ROOT / "tests/data/opencode-1.19.5", PI: ROOT / "tests/data/pi-1.12.0"}


@cache
def _text(host):
    return (CAPTURED[host] / "events.json").read_text()


def all_captured(host):
    return json.loads(_text(host))


def captured(host, name, **changes):
    return all_captured(host)[name] | changes


def call(host, tool, *, can_ask=False, **arguments):
    return captured(host, "PreToolUse-bash", tool_name=tool, tool_input=arguments, can_ask=can_ask)


def line_of(event):
    return event if isinstance(event, bytes) else json.dumps(event).encode() + b"\n"


def serve(host, incoming, provider=None, output=None):
    """The replies to a stream of lines, in the order that they were written."""
    output = output or io.BytesIO()
    effects = Spies(provider or alarmed()).effects
    PluginServer(host_named(host), None, effects, output).serve(incoming)
    greeting, *replies = map(json.loads, output.getvalue().splitlines())
    assert greeting == {"name": "anvil-jev"}
    return replies


def answer(host, event, provider=None):
    """A new process's reply to one event, without its id."""
    (reply,) = serve(host, io.BytesIO(line_of(event)), provider)
    del reply["id"]
    return reply
