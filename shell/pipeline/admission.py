"""The first half of the one path: settings, the gate, and noticing when either moves.

A refused call ends here, having touched no source, key, resolver or transport.
"""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.gate import policy
from core.gate.freshness import SUPERSEDED, Snapshot, check_unchanged
from core.gate.policy import Grant, Intent, KeyPermission
from core.reasons import PASSED, Refusal, require
from core.results.annotation import Annotation, blank
from core.settings import Settings
from core.settings.source import SettingsSource
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.pipeline.observing import Observer
from shell.settings import config_file
from shell.settings.config_file import Config, Loaded
from shell.settings.overrides import active_override

Generation = Callable[[], object]
# An embedder's own, by id. Only the library's functions take them: no command, host or guard does.
Questions = Mapping[str, object] | None
Check = Callable[[], Result[None, Refusal]]


class Call(Struct, frozen=True):
    """One call as its caller described it."""

    intent: Intent
    config: Config = None
    timeout_seconds: object = None
    generation: Generation | None = None
    effects: Effects = REAL
    observer: Observer | None = None
    cancellation: Cancellation | None = None
    # For an item of a batch: whether the batch as a whole still stands.
    check_batch: Check = lambda: PASSED
    questions: Questions = None

    def __repr__(self) -> str:
        return f"Call({self.intent!r})"


class Admission(Struct, frozen=True):
    """A call for which every gate was open."""

    call: Call
    grant: Grant
    snapshot: Snapshot
    seconds: float
    began: float
    settings_source: SettingsSource

    def check_current(self) -> Result[None, Refusal]:
        """Read the settings and the off switches again, and see that nothing has moved."""
        call = self.call
        if call.cancellation and call.cancellation.cancelled:
            return Failure(SUPERSEDED)
        loaded = config_file.load(call.config)
        return (
            check_unchanged(self.snapshot, loaded.settings, loaded.stamp, active_override())
            .bind(lambda _: check_generation(self.snapshot, call.generation))
            .bind(lambda _: call.check_batch())
        )

    @property
    def elapsed(self) -> float:
        return max(0.0, self.call.effects.clock() - self.began)

    def blank(self) -> Annotation:
        """The annotation of this call while nothing has been sent."""
        model, capability = self.grant.settings.jev.model, self.grant.capability
        unsent = blank(model, capability, requested=True, source=self.settings_source)
        return replace(unsent, snapshot=self.snapshot)

    def timed(self, annotation: Annotation) -> Annotation:
        return replace(annotation, elapsed_ms=round(self.elapsed * 1000))

    def refuse(self, refusal: Refusal) -> Annotation:
        """The annotation of a call that ends before it has a plan."""
        return self.timed(self.blank().refused(refusal))


def admit(call: Call) -> Result[Admission, Annotation]:
    """A failure is the call's whole result."""
    began, loaded = call.effects.clock(), config_file.load(call.config)

    def past_the_gate(grant: Grant) -> Result[Admission, Annotation]:
        return Result.do(
            Admission(call, grant, snapshot, seconds, began, loaded.source)
            for seconds in policy.seconds_allowed(grant, call.timeout_seconds)
            for snapshot in _note(call.generation).map(
                partial(Snapshot, grant.settings, loaded.stamp)
            )
        ).alt(partial(_refused, call, loaded, requested=True))

    return (
        policy.authorize(loaded.settings, call.intent, active_override())
        .alt(lambda why: _refused(call, loaded, why, requested=policy.was_requested(why)))
        .bind(past_the_gate)
    )


def permit_key(config: Config) -> Result[KeyPermission, Refusal]:
    return policy.permit_key(config_file.load(config).settings, active_override())


def _refused(call: Call, loaded: Loaded, refusal: Refusal, *, requested: bool) -> Annotation:
    model = loaded.settings.value_or(Settings()).jev.model
    unsent = blank(model, call.intent.capability, requested=requested, source=loaded.source)
    return unsent.refused(loaded.explain(refusal))


def _note(generation: Generation | None) -> Result[object, Refusal]:
    try:
        value = generation() if generation else None
    except Exception:
        return Failure(SUPERSEDED)
    # Changed in place, it would always equal itself.
    return Success(value.copy() if isinstance(value, (list, dict, set)) else value)


def check_generation(snapshot: Snapshot, generation: Generation | None) -> Result[None, Refusal]:
    try:
        return require((generation() if generation else None) == snapshot.generation, SUPERSEDED)
    except Exception:
        return Failure(SUPERSEDED)
