"""`audit`: several selected inputs, asked about at once."""

from typing import TYPE_CHECKING

from returns.result import Failure

from core.gate.policy import intend
from core.results.annotation import Annotation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Call, Generation, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config

if TYPE_CHECKING:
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
    admitted = admit(Call(intent, config, timeout_seconds, generation, effects or REAL))
    if isinstance(admitted, Failure):
        return observed(observer, admitted.failure().annotation)

    from core.results.audit import parse_items
    from shell.pipeline.batch import run_batch
    from shell.pipeline.sources import as_json

    return run_batch(
        admitted.unwrap(),
        source,
        lambda content: as_json(content).bind(parse_items),
        observer,
        progress,
    )
