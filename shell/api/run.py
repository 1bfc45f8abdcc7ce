"""`run`: one input, at most one request, and always an annotation."""

from returns.result import Failure

from core.gate.policy import intend
from core.results.annotation import Annotation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config


def run(
    capability: str,
    source: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
) -> Annotation:
    """Ask Jev about `source`. It raises for no config, input or provider fault, and writes no file.

    Args:
        capability: The name of what to ask, such as "evidence_triage".
        source: The input, a `Path` to it as JSON, or a function that returns it. It is not touched
            until the call is authorized, and is read again afterwards to see that it is unchanged.
        config: A mapping shaped like Anvil's config, a function that returns one, or a `Path`.
            By default, the user's settings file.
        allow_export: Consent to send this input. Only `True` is consent.
        disabled: Off for this call, whatever else is set.
        timeout_seconds: Can only shorten the configured deadline.
        generation: If this function's value changes during the call, the answer is dropped.
        effects: Replaces the real effects.
        observer: Is given the call's `Record`, which holds no text, unless the call was off.
    """
    intent = intend(capability, allow_export=allow_export, disabled=disabled)
    return run_call(
        Call(intent, config, timeout_seconds, generation, effects or REAL), source, observer
    )


def run_call(call: Call, source: object, observer: Observer | None = None) -> Annotation:
    admitted = admit(call)
    if isinstance(admitted, Failure):
        return observed(observer, admitted.failure().annotation)
    return observed(observer, ask(admitted.unwrap(), source, observer))


def ask(admission: Admission, source: object, observer: Observer | None = None) -> Annotation:
    """The caller reports the result. `observer` hears only of a request that may never have one."""
    # Rubrics, masking and hashing are loaded only once a call is authorized.
    from shell.pipeline.sending import AuthorizedCall

    passage = AuthorizedCall(admission, source, observer)
    try:
        return passage.ask()
    except KeyboardInterrupt:
        for annotation in passage.in_flight:
            observed(observer, annotation)
        raise
