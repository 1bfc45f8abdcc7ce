"""Takes a host's events through the router, in a resident process or in one for each event."""

import os
from contextlib import suppress

from msgspec.structs import replace

from core.catalog import GUARDS
from core.hosts import router
from core.hosts.decisions import Decision, cannot_judge
from core.hosts.events import Event, ReplyBatch, SessionStart
from core.hosts.host import Host
from core.hosts.router import Context
from core.limits import ANSWER_SECONDS
from shell.effects import Effects
from shell.hosts.checker import Checker
from shell.hosts.counters import MemoryCounter, StoredCounter
from shell.hosts.enabled import EnabledGuards
from shell.hosts.reading import read_transcript
from shell.hosts.streams import Stream
from shell.pipeline.observing import HISTORY, HostHistory, report
from shell.settings.config_file import Config


class Responder:
    """Safe across threads. A `resident` one sees every event of a session, and remembers them."""

    def __init__(
        self,
        host: Host,
        config: Config,
        effects: Effects,
        *,
        resident: bool,
        seconds: float = ANSWER_SECONDS,
    ) -> None:
        self.host, self.checker = host, Checker(config, effects, seconds)
        self._project = host.project(os.environ, _starting_folder())
        self._counter = MemoryCounter() if resident else StoredCounter("repeats")
        self._stream = Stream(resident=resident)

    def decide(self, event: Event, enabled: EnabledGuards) -> Decision:
        # A host runs the call when a hook crashes. And the exception may quote the event.
        with suppress(Exception):
            return self._decide(event, enabled)
        with suppress(Exception):
            return self._decide(replace(event, fault=router.BROKEN), enabled)
        return self.last_resort(event, enabled)

    def last_resort(self, event: Event, enabled: EnabledGuards) -> Decision:
        decision = router.last_resort(event, self.context(enabled))
        with suppress(Exception):
            for verdict in decision.verdicts:
                report(HostHistory(router.origin_of(event, self.host)), verdict)
        return decision

    def context(self, enabled: EnabledGuards) -> Context:
        return Context(
            host=self.host,
            guards=[name for name in enabled.on if name in GUARDS],
            jev=enabled.jev,
            settings_fault=enabled.fault,
            project=self._project,
            find_secret=enabled.find_secret,
            count=self._counter.count,
            read_transcript=read_transcript,
        )

    def route(self, event: Event, context: Context) -> Decision:
        checks = router.checks_for(event, context)
        verdicts = self.checker.run(checks, context.jev, router.origin_of(event, self.host))
        judged = list(zip(checks, verdicts, strict=True))
        kept = [self._counter.add(key) for key in router.keys_to_count(event, judged, context)]
        return router.decide(event, judged, context, are_counted=all(kept))

    def _decide(self, event: Event, enabled: EnabledGuards) -> Decision:
        context = self.context(enabled)
        match event:
            case ReplyBatch(fault=None):
                return self._follow(event, context) if context.guards_on("reply") else Decision()
            case ReplyBatch():
                # The host would not show the history's notice.
                return self.route(event, context)
            case SessionStart() if enabled.on:
                read_key = self.checker.effects.credentials
                keys = {name: grant.bind(read_key) for name, grant in enabled.on.items()}
                decision = cannot_judge(keys)
            case _:
                decision = self.route(event, context)
        return replace(decision, warning=f"{decision.warning}\n{HISTORY.take_notice()}".strip())

    def _follow(self, batch: ReplyBatch, context: Context) -> Decision:
        shown = self._stream.mask(batch) if context.enforces("reply") else batch.text
        whole = self._stream.add(batch, shown)
        if batch.final and not whole:
            self._counter.add(router.unreviewed(batch))
        return router.on_screen(self.route(whole, context) if whole else Decision(), shown, context)


def _starting_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        # The session's folder was deleted, and the root is no project.
        return os.sep
