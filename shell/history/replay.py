"""Runs the rules over the calls in transcripts. Nothing here can send or record."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from hashlib import blake2b
from itertools import chain
from typing import Final, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result

from core import limits
from core.guards.explanation import Explanation, explain
from core.guards.findings import STRICTNESS, Action, stops
from core.guards.tool_calls import Input
from core.history.quietening import Part
from core.history.replay import Example, ReplayBuilder, Replayed
from core.hosts import host_named
from core.hosts.archive import PastCall
from core.hosts.bounded import keep
from core.hosts.host import Host
from core.parsing.jsondata import Json, with_valid_unicode
from core.parsing.phrases import shortened
from core.parsing.shapes import conform
from core.reasons import Refusal, recover
from core.settings import Settings
from shell.history import transcripts
from shell.history.past_calls import GUARD, GuardInput, guard_inputs, parts_of, text_for
from shell.pipeline.disk import look_at_disk
from shell.pipeline.paths import survey

Progress: TypeAlias = Callable[[int, int], object]

_MOST_REMEMBERED: Final = 20_000
_MOST_FOLDERS: Final = 64
_EXAMPLE_CHARACTERS: Final = 200
_MEGABYTE: Final = 1_000_000


class Outcome(Struct, frozen=True):
    """What the guard makes of a call with no answer from Jev."""

    action: Action = "none"
    rules: tuple[str, ...] = ()
    sends: bool = False
    # Whether the action stands only while Jev has not answered, as for what does not parse.
    awaits_jev: bool = False


class Guarded(Struct, frozen=True):
    """A past call that the guard looks at."""

    host: Host
    transcript: str
    call: PastCall
    inputs: tuple[GuardInput, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def action(self) -> Action:
        return max((each.action for each in self.outcomes), key=STRICTNESS.__getitem__)

    @property
    def sends(self) -> bool:
        return any(each.sends for each in self.outcomes)

    @property
    def awaits_jev(self) -> bool:
        return all(each.awaits_jev for each in self.outcomes if stops(each.action))

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(chain(*(each.rules for each in self.outcomes))))


class Replay:
    """One pass over the files."""

    def __init__(self, files: Sequence[str], settings: Settings) -> None:
        self.files, self.settings = files, settings
        self.gaps = transcripts.Gaps()
        self._builder = ReplayBuilder()
        # Agents repeat themselves.
        self._remembered: dict[bytes, Outcome] = {}
        self._surveyed = lru_cache(_MOST_FOLDERS)(
            lambda cwd, situation: survey({"cwd": cwd}, settings, situation)
        )

    def run(
        self, progress: Progress | None, visit: Callable[[Guarded], object] = lambda _: None
    ) -> Replayed:
        for each in self.guarded(progress):
            tool, example = each.host.tool(each.call.tool), partial(self.example_of, each)
            self._builder.add(tool, each.action, each.rules, example, sends=each.sends)
            visit(each)
        return self._builder.replayed()

    def guarded(self, progress: Progress | None = None) -> Iterator[Guarded]:
        total, done, named = sum(map(transcripts.size_of, self.files)), 0, cache(host_named)

        def advance(size: int) -> None:
            nonlocal done
            done += size
            if progress:
                progress(done // _MEGABYTE, max(done, total) // _MEGABYTE)

        for path in self.files:
            for name, call in transcripts.calls_in(path, self.gaps, advance):
                host = named(name)
                read = guard_inputs(host, call, self.settings)
                inputs, refusal = read.value_or(()), read.swap().value_or(None)
                if refusal and refusal.reason == "invalid_input":
                    # The host refuses such a call itself.
                    self.gaps.malformed_calls += 1
                elif refusal:
                    yield Guarded(host, path, call, (), (_refused(refusal),))
                elif inputs:
                    yield Guarded(host, path, call, inputs, tuple(map(self._outcome, inputs)))
                else:
                    self._builder.unguarded += 1

    def example_of(self, guarded: Guarded) -> Example:
        """Of a patch, the file that is stopped. It is cut only after it is masked."""
        call, settings = guarded.call, self.settings
        pairs = zip(guarded.inputs, guarded.outcomes, strict=False)
        worst = next((given for given, each in pairs if each.action == guarded.action), None)
        part = worst.as_part(settings).value_or(None) if worst else None
        parts = (part,) if part else parts_of(guarded.host, call, settings).value_or(())
        text = text_for(parts[0], settings) if parts else f"{call.tool} (not shown)"
        text = text.strip() if parts and parts[0].call.command else text.partition("\n")[0]
        text = shortened(text, _EXAMPLE_CHARACTERS)
        return Example(text, guarded.host.name, call.cwd, call.at, guarded.transcript)

    def _outcome(self, given: GuardInput) -> Outcome:
        given = GuardInput(_without_content(given.value), given.situation)
        key = key_of(given)
        if key not in self._remembered:
            own = getattr(self.settings.jev, GUARD)
            explained = self._part_for(given).map(lambda it: explain(it.call, own, it.paths))
            outcome = explained.map(_outcome_of)
            keep(self._remembered, key, recover(outcome, _refused), _MOST_REMEMBERED)
        return self._remembered[key]

    def _part_for(self, given: GuardInput) -> Result[Part, Refusal]:
        """A command's survey is its folder's. Only the questions about its files are its own."""
        match given.value:
            case {"command": str(), "cwd": str(cwd)} if cwd.isprintable():
                paths = replace(self._surveyed(cwd, given.situation), disk=look_at_disk())
                call = conform(with_valid_unicode(given.value), Input)
                return call.map(partial(Part, paths=paths))
        return given.as_part(self.settings)


def _outcome_of(explanation: Explanation) -> Outcome:
    sends = explanation.sends
    awaits_jev = sends and all(each.basis == "failure_policy" for each in explanation.findings)
    return Outcome(explanation.action, explanation.rules, sends, awaits_jev)


def _refused(_why: Refusal) -> Outcome:
    """A failure that the content causes asks, whatever the failure policy."""
    return Outcome("ask")


def key_of(*inputs: GuardInput) -> bytes:
    """The same for calls that the guard cannot tell apart."""
    facts = [[each.value, msgspec.to_builtins(each.situation)] for each in inputs]
    return blake2b(ascii(facts).encode(), digest_size=16).digest()


def _without_content(value: Json) -> Json:
    """No rule reads what is written, so one that fits a request is not masked for nothing."""
    if not isinstance(value, dict):
        return value
    match value:
        case {"content": str(content)} if 0 < len(content) <= limits.REQUEST_BYTES:
            return dict(value, content=".")
        case {"edits": [_, *_] as edits} if len(str(edits)) <= limits.REQUEST_BYTES:
            return dict(value, edits=[{"old": "", "new": "."}])
    return value
