"""Rules on a host's events, the same for the resident server and for a process per event."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace
from returns.result import Failure

from core.guards.situation import Situation
from core.guards.verdict import Verdict
from core.hosts import decisions as rulings
from core.hosts import jobs, wiring
from core.hosts.decisions import HookDecision
from core.hosts.dialect import dialect_of
from core.hosts.events import Event
from core.hosts.jobs import Job
from core.parsing.jsondata import Json
from core.reasons import Refusal
from shell.effects import Effects
from shell.hosts.checker import BROKEN, Checker, Task
from shell.hosts.counters import MemoryCounter, StoredCounter, TurnCounter
from shell.hosts.enabled import EnabledGuards
from shell.pipeline.observing import HISTORY
from shell.pipeline.sources import Deferred
from shell.settings.config_file import Config

if TYPE_CHECKING:
    from shell.hosts.streams import Replies

_FAILED: Final = "Jev guard: anvil-jev failed, so nothing was judged. Run `anvil-jev doctor`."
_UNCOUNTED: Final = "The turn ends here, because its continuations cannot be counted."


class Responder:
    """Safe across threads. A `resident` one sees every event of a session, and remembers them."""

    def __init__(
        self,
        host_name: str,
        config: Config,
        effects: Effects,
        *,
        resident: bool,
        seconds: float = wiring.ANSWER_SECONDS,
    ) -> None:
        self.host = dialect_of(host_name)
        self._checker = Checker(config, effects, seconds)
        self._project = _PROJECTS[host_name]()
        self._repeats: TurnCounter = MemoryCounter() if resident else StoredCounter("repeats")
        self._batches: TurnCounter = MemoryCounter() if resident else StoredCounter("batches")
        self._replies: Replies | None = None
        if resident:
            from shell.hosts import streams

            self._replies = streams.Replies()

    def rule(self, event: Event, standing: EnabledGuards) -> HookDecision:
        # A host runs the call when a hook crashes. And the exception may quote the event.
        with suppress(Exception):
            return self._rule(event, standing)
        with suppress(Exception):
            return self._rule(replace(event, fault=BROKEN), standing)
        return self.last_resort(event, standing)

    def last_resort(self, event: Event, standing: EnabledGuards) -> HookDecision:
        """For when not even a guard's failure policy can be run."""
        own = standing.jev.tool_guard
        is_guarded = event.is_before_call and "tool_guard" in standing.on
        if is_guarded and own.enforce and jobs.may_select(self.host, event, own.tools):
            return HookDecision("deny" if own.on_failure == "block" else "ask", _FAILED)
        return HookDecision(notice=_FAILED)

    def _rule(self, event: Event, standing: EnabledGuards) -> HookDecision:
        ruling = self._route(event, standing)
        if event.hook_event_name == "MessageDisplay":
            # Here a warning would become part of the reply. The Stop that follows gives it.
            return HookDecision(display=ruling.display) if standing.fault else ruling
        if standing.fault and not (ruling.reason or ruling.notice):
            ruling = _warning([(None, standing.fault)])
        return replace(ruling, notice=f"{ruling.notice}\n{HISTORY.take_notice()}".strip())

    def _route(self, event: Event, standing: EnabledGuards) -> HookDecision:
        on, jev, find_secret = standing.on, standing.jev, standing.find_secret
        match event.hook_event_name:
            case _ if event.is_before_call:
                project = self._project or event.cwd
                due = jobs.before_tool(self.host, event, on, jev, find_secret, project)
                return self._run(due, event, standing)
            case "PostToolUse" | "PostToolUseFailure":
                due = jobs.after_tool(self.host, event, on, jev, find_secret)
                return self._run(due, event, standing)
            case "MessageDisplay" if "reply_review" in on:
                return self._display(event, standing)
            case "Stop" | "SubagentStop":
                return self._stop(event, standing)
            case "SessionStart":
                return self._start(standing)
        return HookDecision()

    def _situation(
        self, event: Event, counted: tuple[str, ...] = (), *, crowded: bool = False
    ) -> Situation:
        return Situation(
            project=self._project or event.cwd or None,
            repeats=self._repeats.count(counted) if counted else 0,
            unwatched_input=self.host.unwatched_input,
            crowded=crowded,
        )

    def _run(self, due: Sequence[Job], event: Event, standing: EnabledGuards) -> HookDecision:
        crowded = sum(job.guard == "tool_guard" for job in due) > 1
        situation = partial(self._situation, event, crowded=crowded)
        tasks = [Task(job.guard, Deferred(job.make_input), situation(job.counted)) for job in due]
        verdicts = self._checker.run(tasks, standing.jev)
        judged = sorted(zip(verdicts, due, strict=True), key=lambda each: each[1].position or 0)
        for counted in {job.counted for each, job in judged if each.stops and each.basis == "jev"}:
            if counted:
                self._repeats.add(counted)
        return rulings.combine([(verdict, job.position) for verdict, job in judged])

    def _start(self, standing: EnabledGuards) -> HookDecision:
        read_key = self._checker.effects.credentials
        keys = {guard: granted.bind(read_key) for guard, granted in standing.on.items()}
        return _warning(
            [(guard, key.failure()) for guard, key in keys.items() if isinstance(key, Failure)]
        )

    def _display(self, batch: Event, standing: EnabledGuards) -> HookDecision:
        from shell.hosts import streams

        def review(source: "Json | Refusal") -> Verdict:
            task = Task("reply_review", source, self._situation(batch))
            return self._checker.run([task], standing.jev)[0]

        if batch.fault:
            return _alone(rulings.of_shown_reply(review(batch.fault), was_masked=False))

        shown = batch.delta
        if standing.jev.reply_review.enforce:
            before = self._replies.shown_before(batch) if self._replies else ""
            shown = streams.mask(batch, self._batches, before)
        ruling = HookDecision()
        if batch.final and batch.index == 0:
            verdict = review({"text": batch.delta})
            if verdict.replacement == verdict.message:
                return HookDecision(display=verdict.message)
            ruling = _alone(verdict)
        elif self._replies is None:
            # No process has the whole of this reply until the host sends it with Stop.
            if batch.final:
                self._batches.add(_streamed(batch))
        elif whole := self._replies.add(batch, shown):
            verdict = review({"text": whole.text})
            was_masked = verdict.stops and whole.was_masked()
            ruling = _alone(rulings.of_shown_reply(verdict, was_masked=was_masked))
        return replace(ruling, display=shown)

    def _stop(self, event: Event, standing: EnabledGuards) -> HookDecision:
        counted = (*event.turn, "completion_check")
        situation, tasks = self._situation(event, counted), []
        if "reply_review" in standing.on and self._is_unreviewed(event):
            reply: Json = {"text": event.last_assistant_message}
            tasks.append(Task("reply_review", event.fault or reply, situation))
        remembers_turn = "completion_check" in standing.on and self._has_stopped_before(event)
        if "completion_check" in standing.on and jobs.is_finished(event):
            from shell.hosts.transcripts import read_completion_input

            read = partial(read_completion_input, self.host, event, standing.find_secret)
            tasks.append(Task("completion_check", event.fault or Deferred(read), situation))

        verdicts: list[rulings.Placed] = []
        for verdict in self._checker.run(tasks, standing.jev):
            if verdict.action == "withhold":
                verdict = rulings.of_shown_reply(verdict, was_masked=False)
            elif verdict.stops:
                is_counted = self._repeats.add(counted) and remembers_turn
                # Codex would continue for ever. With no count, its flag allows one continuation.
                if event.stop_hook_active and not is_counted:
                    verdict = rulings.as_warning(verdict, _UNCOUNTED)
            verdicts.append((verdict, None))
        return rulings.combine(verdicts)

    def _has_stopped_before(self, stop: Event) -> bool:
        """Notes every stop, so that a lost count is told from another hook's continuation."""
        key = (*stop.turn, "stopped")
        earlier = self._repeats.count(key)
        self._repeats.add(key)
        return earlier > 0

    def _is_unreviewed(self, stop: Event) -> bool:
        if stop.hook_event_name != "Stop":
            return False
        return not self.host.displays or self._batches.count(_streamed(stop)) > 0


def _streamed(event: Event) -> tuple[str, ...]:
    return (*event.turn, "streamed")


def _alone(verdict: Verdict) -> HookDecision:
    return rulings.combine([(verdict, None)])


def _warning(faults: Sequence[tuple[str | None, Refusal]]) -> HookDecision:
    return HookDecision(notice=rulings.cannot_judge(faults))


def _starting_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        # The session's folder was deleted, and the root is no project.
        return os.sep


# Codex's `cwd` follows each call's working directory, which is the agent's to choose.
_PROJECTS: Final[Mapping[str, Callable[[], str | None]]] = {
    "claude-code": lambda: os.environ.get("CLAUDE_PROJECT_DIR"),
    "codex": _starting_folder,
}
