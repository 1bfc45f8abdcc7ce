"""Finds the narrowest rules that would quieten a call, and tries them before offering them."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.commands import RULES_BY_ID, SimpleCommand, exposure_of, only_reads, pattern_matches
from core.guards.explanation import Explanation, explain
from core.guards.paths import PathContext
from core.guards.tool_calls import Input, ToolGuardSettings, UserRule
from core.guards.user_rules import as_command
from core.history.judgment import Quietening
from core.secrets import mask_text

_MOST_RULES: Final = 4
_LONGEST_PATTERN: Final = 400
_JUST_THIS = "exactly this is neither stopped nor sent to Jev"
_WHOLE_RULE = "nothing that this rule matches is stopped by it or sent to Jev"
_OWN = "One of your own rules matched. `anvil-jev rule list` shows them."
_PROTECTS = "A rule that protects the guard itself cannot be silenced."
_UNKNOWN = "The call is not known for certain. `anvil-jev explain COMMAND` offers a rule for one."
_NO_PATTERN = "No pattern names just this call. `anvil-jev rule add --help` shows the forms."


class Part(Struct, frozen=True):
    """A call as the guard is given it. A patch has one for each file."""

    call: Input
    paths: PathContext


def sentence_of(rule: str) -> str:
    if rule in RULES_BY_ID:
        return RULES_BY_ID[rule].sentence
    return "One of your own rules." if _is_own(rule) else "This version has no rule of that id."


def _is_own(rule: str) -> bool:
    return rule.startswith("user.")


def quietening_for(
    rules: Sequence[str],
    parts: Sequence[Part],
    project: str | None,
    settings: ToolGuardSettings,
    *,
    by_jev: bool = False,
) -> Quietening:
    """`rules` are the ids of those that matched. `parts` is empty when the call was not found."""
    known = [RULES_BY_ID[rule] for rule in rules if rule in RULES_BY_ID]
    if not all(rule.quietable for rule in known):
        return Quietening(note=_PROTECTS)
    if any(map(_is_own, rules)):
        return Quietening(note=_OWN)
    by_jev = by_jev or not known
    explained = [(part, explain(part.call, settings, part.paths)) for part in parts]
    loud = [(part, each) for part, each in explained if not _is_quiet(each, by_jev)]
    if parts and not loud:
        return Quietening(
            note="With your settings as they are now, this call is already let through."
        )

    patterns = {pattern: None for part, each in loud for pattern in _patterns(part, each, by_jev)}
    offers = (
        (patterns if len(patterns) <= _MOST_RULES else (), by_jev, _JUST_THIS),
        ([rule.id for rule in known], False, _WHOLE_RULE),
    )
    # A project's rule ends where a command leaves the project.
    scopes = (project, None) if project and project.isprintable() else (None,)
    for (wanted, must_be_unsent, effect), scope in product(offers, scopes):
        offered = _quiet_rules(wanted, scope)
        if offered and _suffice(offered, loud, settings, must_be_unsent):
            return Quietening(offered, f"Then, in {'this' if scope else 'any'} project, {effect}.")
    return Quietening(note=_NO_PATTERN if parts else _UNKNOWN)


def _quiet_rules(patterns: Iterable[str], project: str | None) -> dict[str, UserRule]:
    rules = (UserRule(action="quiet", pattern=each, project=project) for each in patterns)
    return {as_command(rule): rule for rule in rules}


def _is_quiet(explanation: Explanation, by_jev: bool) -> bool:
    return explanation.action == "none" and not (by_jev and explanation.sends)


def _suffice(
    rules: Mapping[str, UserRule],
    loud: Sequence[tuple[Part, Explanation]],
    settings: ToolGuardSettings,
    by_jev: bool,
) -> bool:
    tried = replace(settings, rules=(*settings.rules, *rules.values()))
    return all(_is_quiet(explain(part.call, tried, part.paths), by_jev) for part, _ in loud)


def _patterns(part: Part, explanation: Explanation, by_jev: bool) -> Iterator[str]:
    """One for each simple command that may have been the cause, if one names it."""
    description, machine = explanation.description, part.paths.machine()
    matched = [each.command for each in explanation.matches]
    # Its words would show what goes into a secret source.
    hides_words = bool(exposure_of(description, machine).withheld)
    for command in description.commands:
        alone = replace(description, commands=(command,))
        if command in matched or (by_jev and not only_reads(alone, machine)):
            fitting = (
                pattern
                for pattern in _candidates(command, hides_words)
                if _is_plain(pattern) and pattern_matches(pattern, command, (), machine, quiet=True)
            )
            if pattern := next(fitting, None):
                yield pattern


def _candidates(command: SimpleCommand, hides_words: bool) -> Iterator[str]:
    if command.program and not hides_words:
        yield shlex.join((command.program, *command.arguments))
        yield from map(shlex.join, command.wrapped_in[:1])
    if not command.program or hides_words:
        yield from command.writes


def _is_plain(pattern: str) -> bool:
    """A `*` of the command's own would become a wildcard, and quieten far more than the command."""
    return (
        len(pattern) <= _LONGEST_PATTERN
        and pattern.isprintable()
        and "*" not in pattern
        and not pattern.startswith("-")
        and not mask_text(pattern).counts
    )
