"""The verdict when no guard is at work. It stops nothing, and needs no rubric to be loaded."""

from returns.result import Failure, Result, Success

from core.catalog import GUARDS
from core.guards.verdict import Verdict
from core.results.annotation import Annotation
from core.settings import Settings


def off(guard: str | None, *annotations: Annotation, why: str = "This guard is off.") -> Verdict:
    return Verdict(
        guard=guard,
        action="none",
        observed="none",
        basis="off",
        message=f"Jev guard: {why} Nothing was judged.",
        annotations=annotations,
    )


def misconfigured(guard: str | None, annotation: Annotation) -> Verdict:
    """Not even whether this guard is on can be read from the settings, so the user is warned."""
    return Verdict(
        guard=guard,
        action="warn",
        observed="warn",
        basis="failure_policy",
        message=f"Jev guard, by its failure policy: nothing was judged. {annotation.hint}",
        annotations=(annotation,),
        shown=True,
    )


def still_on(annotation: Annotation, settings: Settings) -> Result[str, Verdict]:
    """The guard that a gate refused, if its local rules and failure policy still apply."""
    name = annotation.capability
    if annotation.status == "disabled":
        return Failure(off(name, annotation))
    if name not in GUARDS or name not in settings.jev.capabilities:
        return Failure(misconfigured(name, annotation))
    return Success(name) if settings.jev.enabled else Failure(off(name, annotation))
