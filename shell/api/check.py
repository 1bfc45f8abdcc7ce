"""`check`: one guard's verdict, by the same path as any other call."""

from msgspec import Struct
from returns.result import Failure

from core.catalog import GUARDS
from core.gate.policy import intend
from core.guards import inactive
from core.guards.verdict import Verdict
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, Rejection, admit
from shell.pipeline.observing import Observer, report
from shell.settings import config_file
from shell.settings.config_file import Config

_UNSELECTED = "The guard's `tools` setting leaves this tool out."


class Situation(Struct, frozen=True, kw_only=True):
    """What an agent host knows that a guard's input does not say."""

    # The project's root, which is the input's `cwd` by default.
    project: str | None = None
    # How often this guard has already stopped this path, or continued, in the current turn.
    repeats: int = 0
    # Whether the agent can type into a running command with no further check.
    unwatched_input: bool = False
    # Whether the agent made so many calls at once that they could crowd each other out.
    crowded: bool = False


def check(
    guard: str,
    source: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
    situation: Situation | None = None,
) -> Verdict:
    """Judge `source` with a guard. The arguments are `run`'s, and standing consent counts too."""
    name = guard if guard in GUARDS else None
    intent = intend(name, allow_export=allow_export, disabled=disabled, mode="standing")
    call = Call(intent, config, timeout_seconds, generation, effects or REAL)
    return check_call(call, source, situation or Situation(), observer)


def check_call(
    call: Call, source: object, situation: Situation, observer: Observer | None = None
) -> Verdict:
    verdict = judge_call(call, source, situation, observer)
    report_verdict(observer, verdict)
    return verdict


def judge_call(
    call: Call, source: object, situation: Situation, observer: Observer | None
) -> Verdict:
    """The caller reports it. `observer` hears only of a request that may never get a verdict."""
    admitted = admit(call)
    if isinstance(admitted, Failure):
        return _judge_locally(call, admitted.failure(), source, situation)
    return _judge(admitted.unwrap(), source, situation, observer)


def report_verdict(observer: Observer | None, verdict: Verdict) -> None:
    # A guard that was switched off meanwhile may still have sent.
    if any(verdict.basis != "off" or each.call_id for each in verdict.annotations):
        report(observer, verdict)


def _judge_locally(
    call: Call, rejection: Rejection, source: object, situation: Situation
) -> Verdict:
    """A guard that may send nothing still has its local rules, masking and failure policy."""
    name, annotation = call.intent.capability, rejection.annotation
    if annotation.status == "disabled":
        return inactive.off(name, annotation)
    settings = rejection.settings or config_file.salvaged(call.config)
    if name is None or name not in settings.jev.capabilities:
        return inactive.misconfigured(name, annotation)
    if not settings.jev.enabled:
        return inactive.off(name, annotation)
    from core.guards.case import Case
    from core.guards.decision import decide
    from shell.pipeline.planning import plan_locally

    plan = plan_locally(
        name, source, settings, situation.project, unwatched_input=situation.unwatched_input
    )
    case = plan.case or Case()
    if not case.guarded:
        return inactive.off(name, why=_UNSELECTED)
    return decide(name, settings.jev, case, [annotation], situation.repeats)


def _judge(
    admission: Admission, source: object, situation: Situation, observer: Observer | None
) -> Verdict:
    from core.guards.case import Case
    from core.guards.decision import decide
    from shell.pipeline.sending import AuthorizedCall

    name, jev = admission.grant.capability, admission.grant.settings.jev
    assert name is not None
    passage = AuthorizedCall(admission, source, observer)
    plan = passage.plan(situation.project, unwatched_input=situation.unwatched_input)
    case = plan.case or Case()
    if not case.guarded:
        return inactive.off(name, why=_UNSELECTED)
    try:
        annotations = passage.send(plan, use_cache=jev.cache)
    except KeyboardInterrupt:
        if passage.in_flight:
            report(observer, decide(name, jev, case, passage.in_flight))
        raise
    if any(annotation.reason == "policy_changed" for annotation in annotations):
        now = admit(admission.call)
        if isinstance(now, Failure) and now.failure().annotation.status == "disabled":
            return inactive.off(name, *annotations, why="This guard was switched off meanwhile.")
    return decide(name, jev, case, annotations, situation.repeats, crowded=situation.crowded)
