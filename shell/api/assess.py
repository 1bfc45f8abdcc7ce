"""`assess`: `prd_review` of a PRD's criteria. While it is off, no file is read or parser loaded."""

from typing import TYPE_CHECKING

from returns.result import Failure, Result

from core.gate.policy import intend
from core.reasons import Refusal
from core.results.annotation import Annotation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Call, Generation, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config

if TYPE_CHECKING:
    from core.prd.assessment import Assessment
    from core.results.audit import Item
    from shell.pipeline.batch import Progress
    from shell.pipeline.sources import Content


def assess(
    source: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
    progress: "Progress | None" = None,
) -> "Assessment | Annotation":
    """Review the acceptance criteria of Markdown text, or of a `Path`. The arguments are `audit`'s.

    When a gate is closed or there are no criteria, the result is one annotation.
    """
    intent = intend("prd_review", allow_export=allow_export, disabled=disabled)
    admitted = admit(Call(intent, config, timeout_seconds, generation, effects or REAL))
    if isinstance(admitted, Failure):
        return observed(observer, admitted.failure().annotation)

    from core.prd.assessment import Selection, assessment_of, select
    from shell.pipeline.batch import run_batch

    admission = admitted.unwrap()
    selected: Result[Selection, Refusal]

    def requests_in(content: "Content") -> "Result[tuple[Item, ...], Refusal]":
        nonlocal selected
        selected = select(content, admission.grant.settings.jev.model)
        return selected.map(lambda selection: selection.requests)

    result = run_batch(admission, source, requests_in, observer, progress)
    return result if isinstance(result, Annotation) else assessment_of(selected.unwrap(), result)
