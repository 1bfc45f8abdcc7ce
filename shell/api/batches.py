"""`audit` and `assess`: many inputs at once. While off, no file is read or parser loaded."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from returns.result import Result

from core.gate.policy import intend
from core.reasons import recover
from core.results.annotation import Annotation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config

if TYPE_CHECKING:
    from core.prd.assessment import Assessment
    from core.results.audit import Audit
    from shell.pipeline.batch import Progress


def audit(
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
) -> "Audit | Annotation":
    """Ask about a list of 1 to 16 `{id, capability, input}`. The arguments are `run`'s.

    When a global gate is closed or the list is invalid, the result is one annotation whose
    `capability` is None.
    """
    intent = intend(None, allow_export=allow_export, disabled=disabled, mode="batch")
    call = Call(intent, config, timeout_seconds, generation, effects or REAL, observer)
    done = admit(call).bind(lambda admission: _audit(admission, source, progress))
    return recover(done, partial(observed, observer))


def _audit(
    admission: Admission, source: object, progress: "Progress | None"
) -> "Result[Audit | Annotation, Annotation]":
    from core.results.audit import parse_items
    from shell.pipeline.batch import audit_items
    from shell.pipeline.sending import AuthorizedCall
    from shell.pipeline.sources import as_json

    call = AuthorizedCall(admission, source)
    items = call.content.bind(as_json).bind(parse_items).alt(call.admission.refuse)
    return items.map(lambda selected: audit_items(call, selected, progress))


def assess(
    source: object,
    *,
    sections: str | Sequence[str] = (),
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

    `sections` names further headings or labels to read criteria under, in any language.
    When a gate is closed or there are no criteria, the result is one annotation.
    """
    intent = intend("prd_review", allow_export=allow_export, disabled=disabled)
    call = Call(intent, config, timeout_seconds, generation, effects or REAL, observer)
    named = (sections,) if isinstance(sections, str) else tuple(sections)
    done = admit(call).bind(lambda admission: _assess(admission, source, named, progress))
    return recover(done, partial(observed, observer))


def _assess(
    admission: Admission, source: object, named: Sequence[str], progress: "Progress | None"
) -> "Result[Assessment | Annotation, Annotation]":
    from core.prd.assessment import assessment_of, select
    from shell.pipeline.batch import audit_items
    from shell.pipeline.sending import AuthorizedCall

    call = AuthorizedCall(admission, source)
    return Result.do(
        assessment_of(selection, audit_items(call, selection.requests, progress))
        for content in call.content
        for selection in select(content, admission.grant.settings.jev.model, named)
    ).alt(call.admission.refuse)
