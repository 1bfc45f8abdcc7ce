"""`verify`: whether an annotation is still current. It reads what it is given, and no key."""

from returns.result import Failure, Result, Success

from core.gate import policy
from core.reasons import Refusal
from core.results.annotation import Annotation, WireAnnotation
from core.results.verification import Verification, compare, parse_saved
from core.settings import Settings
from shell.pipeline import sources
from shell.pipeline.admission import Generation, generation_drift
from shell.pipeline.planning import plan_locally
from shell.settings import config_file
from shell.settings.config_file import Config
from shell.settings.overrides import active_override


def verify(
    annotation: object,
    source: object,
    *,
    config: Config = None,
    generation: Generation | None = None,
) -> Verification:
    """Compare an annotation with `source` and the settings as they are now.

    `annotation` is an `Annotation`, its `to_dict()`, or a `Path` to either that or the output of
    `--json`. An `Annotation` also knows whether the settings were changed and changed back, and
    which generation it belongs to, so pass the `config` and `generation` that made it.
    """
    loaded = config_file.load(config)
    if isinstance(loaded.settings, Failure):
        return Verification(refusal=loaded.settings.failure())
    settings = loaded.settings.unwrap()
    found = _find(annotation, settings)
    if isinstance(found, Failure):
        return Verification(refusal=found.failure())
    held = found.unwrap()
    # Consent to export was given for the call itself, and is not asked for again.
    intent = policy.intend(held.capability, allow_export=True)
    if intent.capability is None:
        return Verification({"completed": False})
    plan = plan_locally(intent.capability, source, settings)
    if plan.input_digest is None:
        return Verification(refusal=plan.requests.failure())
    granted = policy.authorize(loaded.settings, intent, active_override())
    checks = compare(held, plan, settings.jev.model, enabled=not isinstance(granted, Failure))
    if isinstance(held, Annotation) and (witness := held.witness):
        checks["settings"] = (witness.settings, witness.stamp) == (settings, loaded.stamp)
        checks["generation"] = generation_drift(witness, generation) is None
    return Verification(checks)


def _find(annotation: object, settings: Settings) -> Result[WireAnnotation, Refusal]:
    if isinstance(annotation, Annotation):
        return Success(annotation)
    saved = sources.read_locally(annotation, settings)
    # Two files are read, and the reader's own words do not say which one this is.
    named = saved.alt(lambda why: Refusal(why.reason, f"The annotation: {why.detail}"))
    return named.bind(parse_saved)
