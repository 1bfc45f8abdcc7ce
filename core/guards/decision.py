"""From annotations to a verdict. The strictest finding applies: none lowers another."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from core.guards import Situation, failures, guard_named
from core.guards.findings import STRICTNESS, Action, Finding, Prepared, stops
from core.guards.guard import Guard
from core.guards.verdict import Verdict, off
from core.reasons import UNPERMITTED, Reason, Refusal
from core.results import notices, remedies
from core.results.annotation import Annotation
from core.settings import JevSettings
from core.settings.source import OWN_FILE, SettingsSource

_ALONE = Situation()
_NOTHING = Finding("none", "local", "There was nothing to judge.")


def decide(
    name: str,
    jev: JevSettings,
    prepared: Prepared | None,
    annotations: Sequence[Annotation],
    situation: Situation = _ALONE,
    unsendable: Refusal | None = None,
) -> Verdict:
    """The verdict of a guard that is on. An input that cannot be read is not `prepared`.

    `unsendable` is what is wrong with the input of a call that a gate refused first.
    """
    prepared = prepared or Prepared()
    if not prepared.guarded:
        return off(name, why="The guard's `tools` setting leaves this tool out.")
    guard, settings = guard_named(name), getattr(jev, name)
    suspect = _suspect_reasons(prepared, is_bulky=situation.crowded or len(annotations) > 1)
    fail = partial(_failure, name, guard, settings, suspect)
    judged = [
        guard.judge(each.answers, settings, situation.repeats)
        if each.used
        else fail(each.refusal, each.settings_source)
        for each in annotations
    ]
    # The rules may not have seen such an input either, so padding must not get a call past them.
    if unsendable and stops((unread := fail(unsendable)).action):
        judged.append(unread)
    findings = prepared.with_own(judged, annotations) or [_NOTHING]
    findings.sort(key=_weight, reverse=True)
    winner = findings[0]
    cached = bool(annotations) and all(each.cached for each in annotations)
    action: Action = winner.action if settings.enforce else "none"
    decision = action if settings.enforce else f"observing, would be {winner.action}"
    trouble = _trouble(annotations, suspect)
    is_routine = winner.basis == "failure_policy" and settings.on_failure == winner.action == "warn"
    verdict = Verdict(
        guard=name,
        action=action,
        observed=winner.action,
        basis=winner.basis,
        message=_message(f"{name}: {decision}", findings, cached),
        next_step=(settings.enforce and (winner.next_step or guard.next_steps.get(action))) or "",
        annotations=tuple(annotations),
        cached=cached,
        figures=next((each.figures for each in findings if each.figures), {}),
        rules=tuple(dict.fromkeys(each.rule for each in findings if each.rule)),
        model=jev.model,
        shown=settings.show == "all" or (action != "none" and not (trouble and is_routine)),
        trouble=trouble if settings.enforce or settings.show == "all" else None,
    )
    if action != "withhold":
        return verdict
    # What stands in for a reply is read by the user, and for a tool's output by the agent.
    notice = verdict.message if guard.trigger == "reply" else verdict.for_agent
    return replace(verdict, replacement=winner.masked_text or notice)


def _suspect_reasons(prepared: Prepared, *, is_bulky: bool) -> frozenset[Reason]:
    """The failures that the agent could have brought about."""
    if prepared.excused:
        return failures.CAUSED_BY_DRIFT
    suspect = failures.CAUSED_BY_DRIFT | failures.CAUSED_BY_CONTENT
    return suspect | failures.CAUSED_BY_VOLUME if is_bulky else suspect


def _weight(finding: Finding) -> tuple[int, bool, bool]:
    # Withholding everything is stricter than masking some of it.
    return STRICTNESS[finding.action], finding.masked_text is None, finding.basis == "jev"


def _failure(
    name: str,
    guard: Guard[Any, Any],
    settings: Any,
    suspect: frozenset[Reason],
    refusal: Refusal,
    source: SettingsSource = OWN_FILE,
) -> Finding:
    policies = [settings.on_failure]
    if refusal.reason in suspect and not failures.is_lasting(refusal):
        policies.append(guard.on_content_failure)
    if refusal.reason in guard.always_blocks:
        policies.append("block")
    why = f"{notices.clause(refusal)} ({refusal.reason})."
    if refusal.reason in UNPERMITTED and policies == ["warn"]:
        return Finding("none", "local", f"Jev was not asked: {why}")
    outcomes = (guard.on_failure[policy] for policy in policies)
    action, outcome = max(outcomes, key=lambda each: STRICTNESS[each[0]])
    text = f"{outcome.removesuffix('.')}: {why}"
    if action != "ask" and (failures.is_lasting(refusal) or refusal.remedy):
        text += f" {notices.remedy(remedies.under(source, refusal, name), name)}"
    return Finding(action, "failure_policy", text)


def _trouble(annotations: Sequence[Annotation], suspect: frozenset[Reason]) -> Refusal | None:
    """The failure, if it is nothing to do with this input and so will come again."""
    failed = [each for each in annotations if not each.used]
    outages = failures.OUTAGES - suspect
    if all(failures.is_lasting(each.refusal) or each.reason in outages for each in failed):
        return next((each.explained for each in failed if each.reason not in UNPERMITTED), None)
    return None


def _message(label: str, findings: Sequence[Finding], cached: bool) -> str:
    """The deciding finding alone. A rule that Jev agrees with is the more exact of the two."""
    winner = findings[0]
    rule = next((each for each in findings if each.rule and each.action == winner.action), None)
    figure = _leading_figure(winner, cached)
    if rule:
        agreement = f"; Jev advisory agrees, {figure}" if figure else ""
        return f"anvil-jev ({label}): {_noted(rule.text, f'rule {rule.rule}{agreement}')}"
    speaker = "Jev advisory" if winner.basis == "jev" else "anvil-jev"
    return f"{speaker} ({label}): {_noted(winner.text, figure)}"


def _leading_figure(finding: Finding, cached: bool) -> str:
    if not (name := finding.leading or next(iter(finding.figures), None)):
        return ""
    return f"{name} {finding.figures[name]:.2f}{', cached' if cached else ''}"


def _noted(sentence: str, note: str) -> str:
    return f"{sentence.removesuffix('.')} ({note})." if note else sentence
