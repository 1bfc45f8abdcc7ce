"""Plans an input for any capability, supplying what a guard needs to know about this machine."""

from returns.result import Failure, Result

from core.catalog import CATALOG, input_limit
from core.parsing.jsondata import Json
from core.plan import Plan, plan_guard, plan_question
from core.reasons import Refusal
from core.settings import Settings
from shell.pipeline.sources import read_locally


def plan(
    capability: str,
    value: Result[Json, Refusal],
    settings: Settings,
    project: str | None = None,
    *,
    unwatched_input: bool = False,
) -> Plan:
    if isinstance(value, Failure):
        return Plan(value)
    if CATALOG[capability].kind == "question":
        return plan_question(capability, value.unwrap(), settings.jev.model)

    from shell.pipeline.paths import survey

    around = survey(value.unwrap(), settings, project, unwatched_input=unwatched_input)
    return plan_guard(capability, value.unwrap(), settings.jev, around)


def plan_locally(
    capability: str,
    source: object,
    settings: Settings,
    project: str | None = None,
    *,
    unwatched_input: bool = False,
) -> Plan:
    """With no grant, nothing here can send it."""
    value = read_locally(source, settings, input_limit(capability))
    return plan(capability, value, settings, project, unwatched_input=unwatched_input)
