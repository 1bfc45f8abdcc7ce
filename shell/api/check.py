"""`check`: one guard's verdict, by the same path as any other call."""

from functools import partial

from returns.result import Result, Success

from core.catalog import GUARDS, GuardName
from core.gate.policy import Intent, intend
from core.guards import Situation
from core.guards.verdict import Verdict, off, still_on
from core.reasons import UNPERMITTED, recover
from core.results.annotation import Annotation
from core.settings import Settings
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, admit
from shell.pipeline.observing import Observer, report
from shell.settings import config_file
from shell.settings.config_file import Config


def check(
    guard: GuardName,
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
    intent = guard_intent(guard, allow_export, disabled)
    call = Call(intent, config, timeout_seconds, generation, effects or REAL, observer)
    return reported(observer, judge(call, source, situation or Situation()))


def guard_intent(guard: str, allow_export: bool, disabled: bool) -> Intent:
    name = guard if guard in GUARDS else None
    return intend(name, allow_export=allow_export, disabled=disabled, mode="standing")


def reported(observer: Observer | None, verdict: Verdict) -> Verdict:
    if verdict.is_recorded:
        report(observer, verdict)
    return verdict


def judge(call: Call, source: object, situation: Situation) -> Verdict:
    """The caller reports the verdict."""
    return judge_admitted(call, admit(call), source, situation)


def judge_admitted(
    call: Call, admitted: Result[Admission, Annotation], source: object, situation: Situation
) -> Verdict:
    judged = admitted.map(partial(_with_jev, source, situation))
    return recover(judged, partial(_without_jev, call, source, situation))


def _with_jev(source: object, situation: Situation, admission: Admission) -> Verdict:
    from core.guards.decision import decide
    from shell.pipeline.sending import AuthorizedCall

    name, jev = str(admission.grant.capability), admission.grant.settings.jev
    call = AuthorizedCall(admission, source)
    plan = call.plan(situation)
    annotations = call.send(plan, admission.call.effects.cache if jev.cache else None)
    if any(each.reason == "policy_changed" for each in annotations) and is_switched_off(
        admission.call
    ):
        return off(name, *annotations, why="This guard was switched off meanwhile.")
    return decide(name, jev, plan.prepared, annotations, situation)


def is_switched_off(call: Call) -> bool:
    return recover(admit(call).map(lambda _: False), lambda refused: refused.status == "disabled")


def _without_jev(call: Call, source: object, situation: Situation, refused: Annotation) -> Verdict:
    """A guard that may send nothing still has its local rules, masking and failure policy."""
    is_off = refused.status == "disabled"
    settings = Settings() if is_off else config_file.load_leniently(call.config)

    def judge_locally(name: str) -> Verdict:
        from core.guards.decision import decide
        from shell.pipeline.planning import plan_locally

        plan = plan_locally(name, source, settings, situation)
        # An input that needs no request is not the worse for a closed gate.
        needs_none = plan.requests == Success(()) and refused.reason in UNPERMITTED
        annotations, unsendable = [] if needs_none else [refused], plan.requests.swap()
        return decide(
            name, settings.jev, plan.prepared, annotations, situation, unsendable.value_or(None)
        )

    return recover(still_on(refused, settings).map(judge_locally), lambda verdict: verdict)
