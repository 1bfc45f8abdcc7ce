"""The first half of the one path: settings, the gate, and noticing when either moves.

A refused call ends here, having touched no source, key, resolver or transport.
"""

from collections.abc import Callable

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.gate import freshness, policy
from core.gate.freshness import Witness
from core.gate.policy import Grant, Intent
from core.reasons import Refusal
from core.results.annotation import Annotation, blank
from core.settings import Settings
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.settings import config_file
from shell.settings.config_file import Config
from shell.settings.overrides import active_override

Generation = Callable[[], object]
DriftCheck = Callable[[], Refusal | None]


class Call(Struct, frozen=True):
    """One call as its caller described it."""

    intent: Intent
    config: Config = None
    timeout_seconds: object = None
    generation: Generation | None = None
    effects: Effects = REAL
    cancellation: Cancellation | None = None
    # For an item of a batch: whether what the batch was admitted under has moved.
    batch_drift: DriftCheck | None = None

    def __repr__(self) -> str:
        return f"Call({self.intent!r})"


class Admission(Struct, frozen=True):
    """A call for which every gate was open."""

    call: Call
    grant: Grant
    witness: Witness
    seconds: float
    began: float

    def drift(self) -> Refusal | None:
        """Why the call no longer stands, if it does not. This authorizes it again."""
        call = self.call
        if call.cancellation is not None and call.cancellation.cancelled:
            return freshness.SUPERSEDED
        loaded = config_file.load(call.config)
        regranted = policy.authorize(loaded.settings, call.intent, active_override())
        return (
            freshness.policy_drift(self.witness, regranted, loaded.stamp)
            or generation_drift(self.witness, call.generation)
            or (call.batch_drift() if call.batch_drift else None)
        )


class Rejection(Struct, frozen=True):
    """A call that a gate refused. `settings` is None when they are invalid."""

    annotation: Annotation
    settings: Settings | None


def admit(call: Call) -> Result[Admission, Rejection]:
    began = call.effects.clock()
    loaded = config_file.load(call.config)
    granted = policy.authorize(loaded.settings, call.intent, active_override())
    if isinstance(granted, Failure):
        refusal = granted.failure()
        return _reject(call, loaded.settings, refusal, requested=policy.was_requested(refusal))
    grant = granted.unwrap()
    seconds = policy.seconds_allowed(grant, call.timeout_seconds)
    if isinstance(seconds, Failure):
        return _reject(call, loaded.settings, seconds.failure(), requested=True)
    try:
        generation = call.generation() if call.generation else None
    except Exception:
        return _reject(call, loaded.settings, freshness.SUPERSEDED, requested=True)
    if isinstance(generation, (list, dict, set)):
        # Changed in place, it would always equal itself.
        generation = generation.copy()
    witness = Witness(grant.settings, loaded.stamp, generation)
    return Success(Admission(call, grant, witness, seconds.unwrap(), began))


def grant_for_key(config: Config) -> Grant | None:
    """Leave to look for the key, once Jev is on and API calls are permitted."""
    admitted = admit(Call(policy.intend(None, allow_export=True, mode="batch"), config))
    return None if isinstance(admitted, Failure) else admitted.unwrap().grant


def _reject(
    call: Call, configured: Result[Settings, Refusal], refusal: Refusal, *, requested: bool
) -> Failure[Rejection]:
    settings = configured.value_or(None)
    model = (settings or Settings()).jev.model
    annotation = blank(model, call.intent.capability, requested=requested).refused(refusal)
    return Failure(Rejection(annotation, settings))


def generation_drift(witness: Witness, generation: Generation | None) -> Refusal | None:
    try:
        unmoved = bool((generation() if generation else None) == witness.generation)
    except Exception:
        unmoved = False
    return None if unmoved else freshness.SUPERSEDED
