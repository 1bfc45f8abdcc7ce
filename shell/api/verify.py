"""`verify`: whether an annotation is still current. It reads what it is given, and no key."""

from returns.result import Failure, Result, Success

from core.gate import policy
from core.reasons import Refusal, is_successful, recover
from core.results.annotation import Annotation, WireAnnotation
from core.results.verification import Verification, compare, parse_saved
from core.settings import Settings
from shell.pipeline import sources
from shell.pipeline.admission import Generation, Questions, check_generation
from shell.pipeline.planning import plan_locally
from shell.settings import config_file
from shell.settings.config_file import Config
from shell.settings.overrides import active_override


def verify(
    annotation: object,
    source: object,
    *,
    questions: Questions = None,
    config: Config = None,
    generation: Generation | None = None,
) -> Verification:
    """Compare an annotation with `source` and the settings as they are now.

    `annotation` is an `Annotation`, its `to_dict()`, or a `Path` to either that or the output of
    `--json`. An `Annotation` also knows whether the settings were changed and changed back, and
    which generation it belongs to, so pass the `config` and `generation` that made it, and any
    `questions` of your own.
    """
    loaded = config_file.load(config)

    def check(held: WireAnnotation, settings: Settings) -> Result[Verification, Refusal]:
        # Consent to export was given for the call itself, and is not asked for again.
        intent = policy.intend(held.capability, allow_export=False)
        if intent.capability is None:
            return Success(Verification({"completed": False}))
        plan = plan_locally(intent.capability, source, settings, questions=questions)
        if plan.input_digest is None:
            return Failure(plan.requests.failure())
        checks = compare(held, plan.input_digest, plan.requests.value_or(()), settings.jev.model)
        switches = policy.check_switches(loaded.settings, intent, active_override())
        checks["enabled"] = is_successful(switches)
        if isinstance(held, Annotation) and (snapshot := held.snapshot):
            checks["settings"] = (snapshot.settings, snapshot.stamp) == (settings, loaded.stamp)
            checks["generation"] = is_successful(check_generation(snapshot, generation))
        return Success(Verification(checks))

    verified = loaded.settings.bind(
        lambda settings: _find(annotation, settings).bind(lambda held: check(held, settings))
    )
    return recover(verified, lambda refusal: Verification(refusal=refusal))


def _find(annotation: object, settings: Settings) -> Result[WireAnnotation, Refusal]:
    if isinstance(annotation, Annotation):
        return Success(annotation)
    saved = sources.read_locally(annotation, settings)
    # Two files are read, and the reader's own words do not say which one this is.
    named = saved.alt(lambda why: Refusal(why.reason, f"The annotation: {why.detail}"))
    return named.bind(parse_saved)
