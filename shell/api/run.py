"""`run`: one input, at most one request, and always an annotation."""

from core.catalog import CapabilityName
from core.gate.policy import intend
from core.reasons import recover
from core.results.annotation import Annotation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, Generation, Questions, admit
from shell.pipeline.observing import Observer, observed
from shell.settings.config_file import Config


def run(
    capability: CapabilityName,
    source: object,
    *,
    questions: Questions = None,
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
        questions: Your own, by id, under one of Anvil's capabilities. `source` is then the state.
        config: Anvil's `Config`, a mapping shaped like it, a function that returns either, or a
            `Path`. By default, the user's settings file.
        allow_export: Consent to send this input. Only `True` is consent.
        disabled: Off for this call, whatever else is set.
        timeout_seconds: Can only shorten the configured deadline.
        generation: If this function's value changes during the call, the answer is dropped.
        effects: Replaces the real effects.
        observer: Is given the call's `Record`, which holds no text, unless the call was off.
    """
    intent = intend(capability, allow_export=allow_export, disabled=disabled)
    call = Call(
        intent, config, timeout_seconds, generation, effects or REAL, observer, questions=questions
    )
    return run_call(call, source)


def run_call(call: Call, source: object) -> Annotation:
    asked = admit(call).map(lambda admission: ask_admitted(admission, source))
    return observed(call.observer, recover(asked, lambda refused: refused))


def ask_admitted(admission: Admission, source: object) -> Annotation:
    # Rubrics, masking and hashing are loaded only once a call is authorized.
    from shell.pipeline.sending import AuthorizedCall

    return AuthorizedCall(admission, source).ask()
