"""From annotations to a verdict. The strictest finding applies: none lowers another."""

from collections.abc import Sequence
from typing import Any

from core.guards import Situation, guard_named
from core.guards.findings import STRICTNESS, Action, Basis, Finding, Prepared
from core.guards.guard import Guard
from core.guards.verdict import Verdict, off
from core.protocol.rejections import UNKNOWN_MODEL
from core.reasons import Reason
from core.results import notices
from core.results.annotation import Annotation
from core.settings import JevSettings

# Failures that the judged text can bring about, and so must not profit from.
_CAUSED_BY_CONTENT: frozenset[Reason] = frozenset(
    {"invalid_input", "input_too_large", "sensitive_source", "content_rejected", "request_rejected"}
)
# Those that it can also bring about by needing many requests.
_CAUSED_BY_VOLUME: frozenset[Reason] = frozenset({"timeout", "rate_limited"})
# Those that an agent can time: it need only touch a file while its call is being judged.
_CAUSED_BY_DRIFT: frozenset[Reason] = frozenset({"policy_changed", "source_changed"})
# Failures that last until the user acts.
_SET_UP_FAULTS: frozenset[Reason] = frozenset(
    {
        "invalid_configuration",
        "api_permission_required",
        "export_permission_required",
        "missing_credentials",
        "invalid_credentials",
        "authentication_failed",
        "payment_required",
        "tls_failed",
        "model_mismatch",
    }
)
_ALONE = Situation()
_DECIDERS: dict[Basis, str] = {
    "jev": "Jev advisory",
    "local": "Jev guard, by a local rule",
    "failure_policy": "Jev guard, by its failure policy",
}


def decide(
    name: str,
    jev: JevSettings,
    prepared: Prepared | None,
    annotations: Sequence[Annotation],
    situation: Situation = _ALONE,
) -> Verdict:
    """The verdict of a guard that is on. An input that cannot be read is not `prepared`."""
    prepared = prepared or Prepared()
    if not prepared.guarded:
        return off(name, why="The guard's `tools` setting leaves this tool out.")
    guard, settings = guard_named(name), getattr(jev, name)
    suspect = _CAUSED_BY_DRIFT
    if not prepared.excused:
        suspect |= _CAUSED_BY_CONTENT
        if situation.crowded or len(annotations) > 1:
            suspect |= _CAUSED_BY_VOLUME
    findings = [
        guard.judge(each.answers, settings, situation.repeats)
        if each.used
        else _failure(guard, settings, each, suspect)
        for each in annotations
    ]
    findings = sorted(
        prepared.with_own(findings, annotations)
        or [Finding("none", "local", "There was nothing to judge.")],
        key=_weight,
        reverse=True,
    )
    winner = findings[0]
    cached = bool(annotations) and all(each.cached for each in annotations)
    action: Action = winner.action if settings.enforce else "none"
    message = _message(name, findings, guard.next_steps.get(action), settings.enforce, cached)
    return Verdict(
        guard=name,
        action=action,
        observed=winner.action,
        basis=winner.basis,
        message=message,
        annotations=tuple(annotations),
        replacement=(winner.masked_text or message) if action == "withhold" else None,
        cached=cached,
        figures=next((each.figures for each in findings if each.figures), {}),
        rules=tuple(dict.fromkeys(each.rule for each in findings if each.rule)),
        model=jev.model,
        shown=action != "none" or settings.show == "all",
    )


def _weight(finding: Finding) -> tuple[int, bool, bool]:
    # Withholding everything is stricter than masking some of it.
    return STRICTNESS[finding.action], finding.masked_text is None, finding.basis == "jev"


def _failure(
    guard: Guard[Any, Any], settings: Any, annotation: Annotation, suspect: frozenset[Reason]
) -> Finding:
    refusal = annotation.refusal
    policies = [settings.on_failure]
    is_set_up_fault = refusal.reason in _SET_UP_FAULTS or refusal == UNKNOWN_MODEL
    if refusal.reason in suspect and not is_set_up_fault:
        policies.append(guard.on_content_failure)
    if refusal.reason in guard.always_blocks:
        policies.append("block")
    outcomes = (guard.on_failure[policy] for policy in policies)
    action, outcome = max(outcomes, key=lambda each: STRICTNESS[each[0]])
    text = f"{outcome} {notices.cause(refusal).removesuffix('.')} ({refusal.reason})."
    if is_set_up_fault or refusal.remedy:
        text += f" For the user: {notices.remedy(refusal, annotation.capability)}"
    return Finding(action, "failure_policy", text)


def _message(
    name: str, findings: Sequence[Finding], next_step: str | None, enforcing: bool, cached: bool
) -> str:
    """The deciding finding first, then the strictest of each other kind."""
    winner = findings[0]
    decision = winner.action if enforcing else f"observing, would be {winner.action}"
    sentences = [f"{_DECIDERS[winner.basis]} ({name}: {decision}): {_sentence(winner, cached)}"]
    told = {winner.basis}
    for finding in findings:
        if finding.basis not in told:
            told.add(finding.basis)
            sentences.append(f"{_DECIDERS[finding.basis]}: {_sentence(finding, cached)}")
    return " ".join(filter(None, [*sentences, next_step]))


def _sentence(finding: Finding, cached: bool) -> str:
    if not finding.figures:
        return finding.text
    figures = ", ".join(f"{name} {value:.2f}" for name, value in finding.figures.items())
    return f"{finding.text} [{figures}; {'cached' if cached else 'not cached'}]"
