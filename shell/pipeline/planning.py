"""Plans an input for any capability, supplying what a guard needs to know about this machine."""

from returns.result import Failure, Result

from core.catalog import GUARDS, input_limit
from core.guards import Situation
from core.parsing.jsondata import Json
from core.plan import Plan, plan_guard, plan_own_questions, plan_question
from core.reasons import Refusal, recover
from core.settings import Settings
from shell.pipeline.sources import read_locally


def plan(
    capability: str,
    value: Result[Json, Refusal],
    settings: Settings,
    situation: Situation | None = None,
    questions: object = None,
) -> Plan:
    """`questions` are an embedder's own, in place of the capability's."""

    def plan_for(given: Json) -> Plan:
        if questions is not None:
            return _plan_with(questions, capability, given, settings)
        if capability not in GUARDS:
            return plan_question(capability, given, settings.jev.model)
        from shell.pipeline.paths import survey

        paths = survey(given, settings, situation)
        return plan_guard(capability, given, settings.jev, paths)

    return recover(value.map(plan_for), lambda refusal: Plan(Failure(refusal)))


def _plan_with(questions: object, capability: str, state: Json, settings: Settings) -> Plan:
    # Inside a function, so that they are only ever a value, and never a file to read.
    copied = read_locally(lambda: questions, settings)
    return recover(
        copied.map(lambda own: plan_own_questions(capability, state, own, settings.jev.model)),
        lambda why: Plan(Failure(Refusal(why.reason, f"In `questions`: {why.detail}"))),
    )


def plan_locally(
    capability: str,
    source: object,
    settings: Settings,
    situation: Situation | None = None,
    questions: object = None,
) -> Plan:
    """With no grant, nothing here can send it."""
    value = read_locally(source, settings, input_limit(capability))
    return plan(capability, value, settings, situation, questions)
