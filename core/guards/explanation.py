"""What `tool_guard` makes of a call with no answer from Jev, for `explain` and `replay`."""

from msgspec import Struct

from core.commands import (
    Description,
    Match,
)
from core.guards.findings import STRICTNESS, Action, Finding, stops
from core.guards.local_rules import apply_rules
from core.guards.parts import PromptBuilder
from core.guards.paths import PathContext
from core.guards.tool_calls import Input, ToolGuardSettings
from core.guards.tool_requests import prepare_call


class Explanation(Struct, frozen=True, kw_only=True):
    # `none`, `ask` or `deny`, for a guard that enforces. Jev could only make it stricter.
    action: Action
    rules: tuple[str, ...]
    # Whether it would be sent, once Jev may be asked.
    sends: bool
    # If not, why: `read_only`, `quiet`, `private` or `too_large`.
    unsent: str | None
    description: Description
    # Each reason to stop it, strictest first.
    findings: tuple[Finding, ...]
    matches: tuple[Match, ...]
    quietened: tuple[Match, ...]


def explain(call: Input, settings: ToolGuardSettings, paths: PathContext) -> Explanation:
    """As if `tools` selected the call. `paths` is the shell's survey for this same call."""
    outcome = apply_rules(call, settings, paths)
    prepared = prepare_call(call, outcome, PromptBuilder(paths))
    found = (*prepared.local, *prepared.about_request, prepared.unanswered)
    findings = [each for each in found if each and stops(each.action)]
    findings.sort(key=lambda each: -STRICTNESS[each.action])
    sends = bool(prepared.prompts.value_or(()))
    return Explanation(
        action=findings[0].action if findings else "none",
        rules=tuple(dict.fromkeys(each.rule for each in findings if each.rule)),
        sends=sends,
        unsent=None if sends else outcome.unsent or "too_large",
        description=outcome.description,
        findings=tuple(findings),
        matches=outcome.matches,
        quietened=outcome.quietened,
    )
