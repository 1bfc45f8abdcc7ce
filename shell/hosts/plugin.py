"""The process behind our JavaScript plugin: one line of JSON for each event, and one for its reply.

One thread reads, and waits for nothing, so that events overlap. The settings are read for each.
"""

import json
import threading
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from core.catalog import GUARDS
from core.hosts import FAILED
from core.hosts.dialect import TOO_LARGE, Reply, from_json, reply_to
from core.hosts.events import BeforeTool
from core.hosts.host import Host
from core.hosts.plugins import dialect as plugins
from core.install.names import SERVER_NAME
from shell.effects import Effects
from shell.hosts.enabled import load_enabled_guards
from shell.hosts.resident import IDLE_SECONDS, MOST_AT_ONCE, import_ahead
from shell.hosts.responder import Responder
from shell.settings.config_file import Config
from shell.storage.lines import is_cut, read_line
from shell.threads import Job, Workers


class PluginServer:
    def __init__(self, host: Host, config: Config, effects: Effects, output: BinaryIO) -> None:
        assert host.dialect, "a plugin speaks its host's dialect"
        self._dialect, self._config, self._output = host.dialect(), config, output
        self._events, self._checks = (Workers(MOST_AT_ONCE, IDLE_SECONDS) for _ in range(2))
        self._responder = Responder(host, config, effects, resident=True, kept_workers=self._checks)
        self._writing = threading.Lock()

    def serve(self, incoming: BinaryIO) -> None:
        """Until the input closes, and the events under way are answered."""
        self._send({"name": SERVER_NAME})
        import_ahead(load_enabled_guards(self._config, GUARDS))
        for line in iter(partial(read_line, incoming), b""):
            job = Job(partial(self._answer, line))
            if not self._events.submit(job):
                # With no thread to spare, the guards fail at once, and the event is answered.
                job.run()
        self._events.join()
        self._checks.join()

    def _answer(self, line: bytes) -> None:
        if (number := plugins.id_of(line)) is None:
            return
        try:
            reply = self._reply(line)
        except Exception:
            # Nothing is known of the event. The plugin heeds `block` only before a tool.
            reply = {"notice": FAILED, "block": FAILED}
        self._send({"id": number, **reply})

    def _reply(self, line: bytes) -> Reply:
        enabled = load_enabled_guards(self._config, GUARDS)
        if not enabled.has_work:
            return {}
        if is_cut(line):
            event = self._dialect.salvage(line.decode(errors="replace"), TOO_LARGE)
        else:
            event = from_json(self._dialect, line)
        decision = self._responder.decide(event, enabled)
        if isinstance(event, BeforeTool) and plugins.is_asked(event, decision):
            return plugins.with_question(event, decision, enabled.find_secret)
        return reply_to(self._dialect, event, decision)

    def _send(self, message: Reply) -> None:
        data = json.dumps(message).encode() + b"\n"
        # When the host has gone, the end of its input follows.
        with self._writing, suppress(OSError):
            self._output.write(data)
            self._output.flush()
