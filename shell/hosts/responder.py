"""Takes a host's events through the router, in a resident process or in one for each event."""

import os
import threading
import time
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from core.catalog import GUARDS
from core.hosts import router
from core.hosts.decisions import Decision
from core.hosts.events import BeforeTool, Event, ReplyBatch, SessionStart, TurnEnd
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
from shell.settings.config_file import Config, with_remedy
from shell.threads import Workers

_REVIEW_SECONDS: Final = 4.0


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
        kept_workers: Workers | None = None,
    ) -> None:
        self.host, self.checker = host, Checker(config, effects, seconds, kept_workers=kept_workers)
        self._project = host.project(os.environ, _starting_folder())
        self._counter = MemoryCounter() if resident else StoredCounter("repeats")
        self._stream = Stream(resident=resident)
        self._reviews: set[threading.Event] = set()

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
        decision = router.decide(event, judged, context, are_counted=all(kept))
        # A host with a protocol of its own has its own way to lift a question.
        is_unasked = isinstance(event, BeforeTool) and event.leaves_unasked(decision.action)
        if is_unasked and self.host.dialect:
            from shell.hosts.unasked import way_through

            decision = replace(decision, way_through=way_through(judged, self.checker.config))
        if not (context.settings_fault or any(each.annotations for each in verdicts)):
            return decision
        # Not before, since a verdict that needs no request should not pay for loading SQLite.
        from shell.hosts import telling

        return decision.warning_of(*telling.news(event, verdicts, context.settings_fault))

    def _decide(self, event: Event, enabled: EnabledGuards) -> Decision:
        context = self.context(enabled)
        match event:
            case ReplyBatch(fault=None):
                return self._follow(event, context) if context.guards_on("reply") else Decision()
            case ReplyBatch():
                # The host would not show the history's notice.
                return self.route(event, context)
            case SessionStart() if enabled.on:
                from shell.hosts import telling

                read_key = self.checker.effects.credentials
                keys = {name: grant.bind(read_key) for name, grant in enabled.on.items()}
                faults = {
                    name: with_remedy(enabled.source, fault, name)
                    for name, fault in router.faults_at_start(keys, context).items()
                }
                decision = Decision().warning_of(*telling.at_start(event, faults))
            case _:
                decision = self.route(event, context)
        return decision.warning_of(*self._held_notices(event, context), HISTORY.take_notice())

    def _follow(self, batch: ReplyBatch, context: Context) -> Decision:
        """Text added here would become part of the reply, so a notice waits for the next event."""
        from shell.hosts import telling

        self._reviews.add(done := threading.Event())
        try:
            shown = self._stream.mask(batch) if context.enforces("reply") else batch.text
            whole = self._stream.add(batch, shown)
            if batch.final and not whole:
                self._counter.add(router.unreviewed(batch))
            review = self.route(whole, context) if whole else Decision()
            shown, notice = router.on_screen(review, shown)
            telling.hold(batch, notice)
            return Decision(replacement=shown)
        finally:
            self._reviews.discard(done)
            done.set()

    def _held_notices(self, event: Event, context: Context) -> list[str]:
        if not (self.host.previews_replies and context.guards_on("reply")):
            return []
        from shell.hosts import telling

        # A turn can end while its reply is still being reviewed.
        if isinstance(event, TurnEnd):
            ends_at = time.monotonic() + _REVIEW_SECONDS
            for review in self._reviews.copy():
                review.wait(ends_at - time.monotonic())
        return telling.take_held(event)


def _starting_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        # The session's folder was deleted, and the root is no project.
        return os.sep
