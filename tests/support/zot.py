"""Plays zot's side of the extension protocol, against the extension on a thread or as a process."""

import itertools
import json
import os
import threading
from contextlib import contextmanager
from queue import Queue

import tomlkit

from shell.hosts.zot.extension import Extension
from shell.storage import locations
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.guarding import CALM, PROJECT

PATIENCE = 60


def turn_on(*names, path=None, **settings):
    """Write the user's settings file, with standing consent for `names`."""
    path = path or locations.config_file()
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        tomlkit.dump(enabling(*names, **{"export": list(names), **settings}), file)
    return path


class Zot:
    """`heard` has every frame from the extension that has been waited for."""

    def __init__(self, to_extension, from_extension):
        self._to_extension = to_extension
        self._frames = Queue()
        self._ids = map(str, itertools.count(1))
        self.heard = []
        self.listener = threading.Thread(target=self._listen, args=(from_extension,), daemon=True)
        self.listener.start()
        self.greeting = self.until("ready")

    def _listen(self, lines):
        for line in lines:
            self._frames.put(json.loads(line))

    def write(self, line):
        self._to_extension.write(line + b"\n")
        self._to_extension.flush()

    def send(self, kind, **fields):
        self.write(json.dumps({"type": kind, **fields}, separators=(",", ":")).encode())

    def until(self, *kinds):
        """The frames up to and including the next of one of these types."""
        start = len(self.heard)
        while len(self.heard) == start or self.heard[-1]["type"] not in kinds:
            self.heard.append(self._frames.get(timeout=PATIENCE))
        return self.heard[start:]

    def ask(self, kind, answer, **fields):
        """The answer without its type and id, with the messages of notes before it as `notes`."""
        number = next(self._ids)
        self.send(kind, id=number, **fields)
        *before, response = self.until(answer)
        assert response["id"] == number
        notes = [frame["message"] for frame in before if frame["type"] == "notify"]
        rest = {key: value for key, value in response.items() if key not in ("type", "id")}
        return rest | ({"notes": notes} if notes else {})

    def intercept(self, event, **fields):
        return self.ask("event_intercept", "event_intercept_response", event=event, **fields)

    def call(self, tool, /, **arguments):
        return self.intercept("tool_call", tool_name=tool, tool_args=arguments)

    def reply(self, text):
        return self.intercept("assistant_message", text=text)

    def event(self, name, **fields):
        self.send("event", event=name, **fields)

    def slash(self, words=""):
        return self.ask("command_invoked", "command_response", name="jev", args=words)

    def press(self, key):
        """The panel's next drawing, or the frame that closes it."""
        named = {"key": key} if len(key) > 1 else {"key": "rune", "text": key}
        self.send("panel_key", panel_id="jev", **named)
        return self.until("panel_render", "panel_close")[-1]

    def shut_down(self):
        self.send("shutdown")
        return self.until("shutdown_ack")


@contextmanager
def running(answers=None, *, provider=None, effects=None, capabilities=(), seconds=PATIENCE):
    """A `Zot` past the handshake. Its `provider` is scripted, and flags only `answers`."""
    provider = provider or ScriptedProvider(CALM | (answers or {}))
    effects = effects or Spies(provider).effects
    (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()

    def serve():
        with open(theirs_in, "rb") as lines, open(theirs_out, "wb") as output:
            Extension(locations.config_file(), effects, output, seconds).serve(lines)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    with open(ours_in, "rb") as from_extension:
        with open(ours_out, "wb") as to_extension:
            zot = Zot(to_extension, from_extension)
            zot.provider = provider
            zot.send("hello_ack", cwd=PROJECT, capabilities=list(capabilities))
            yield zot
        thread.join(PATIENCE)
        zot.listener.join(PATIENCE)
