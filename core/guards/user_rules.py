"""What `rule add` and `rule remove` change. Each takes the file's values and returns changes."""

import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Final

import msgspec
from returns.result import Result, Success

from core.commands import RULES_BY_ID
from core.guards.tool_calls import MOST_RULES, UserRule
from core.parsing.printable import printable
from core.parsing.shapes import conform
from core.reasons import PASSED, Refusal, bad_input
from core.settings import invalid, parse_settings
from core.settings.switches import Changes

_KEY: Final = ("jev", "tool_guard", "rules")
_FAMILIES: Final = {each.partition(".")[0] for each in RULES_BY_ID} | {"user"}


def add(values: Mapping[str, Any], rule: UserRule) -> Result[Changes, Refusal]:
    """It takes the place of a rule with the same pattern and project."""
    new = msgspec.to_builtins(rule)
    alone = {"jev": {"tool_guard": {"rules": [new]}}}
    return Result.do(
        changes
        for _ in parse_settings(alone)
        for _ in _check_pattern(rule)
        for listed in _listed(values)
        for others in [[each for each in listed if not _is(each, rule.pattern, rule.project)]]
        for changes in _within_limit([*others, new])
    )


def remove(
    values: Mapping[str, Any], pattern: str, project: str | None = None, action: str | None = None
) -> Result[Changes, Refusal]:
    """With no `project`, the rules with this pattern go from every project."""

    def without(listed: list[dict[str, Any]]) -> Result[Changes, Refusal]:
        kept = [
            each
            for each in listed
            if not _is(each, pattern, project or each.get("project"))
            or action not in (None, each.get("action"))
        ]
        if kept == listed:
            return bad_input("You have no such rule. `anvil-jev rule list` shows yours.")
        return Success({_KEY: kept or None})

    return _listed(values).bind(without)


def as_command(rule: UserRule) -> str:
    """The command that adds it, quoted for a POSIX shell."""
    where = ("--project", rule.project) if rule.project else ()
    return shlex.join(("anvil-jev", "rule", "add", rule.action, rule.pattern, *where))


def _is(listed: Mapping[str, Any], pattern: str, project: str | None) -> bool:
    return (listed.get("pattern"), listed.get("project")) == (pattern, project)


def _listed(values: Mapping[str, Any]) -> Result[list[dict[str, Any]], Refusal]:
    """As they are written, so that an invalid one can be removed."""
    found: Any = values
    for key in _KEY:
        found = found.get(key, {}) if isinstance(found, Mapping) else {}
    shape, name = list[dict[str, Any]], ".".join(_KEY)
    return conform(found or [], shape, name=name, reason="invalid_configuration")


def _within_limit(rules: list[dict[str, Any]]) -> Result[Changes, Refusal]:
    if len(rules) > MOST_RULES:
        return invalid(f"There may be at most {MOST_RULES} rules.")
    return Success({_KEY: rules})


def _joins_commands(pattern: str) -> bool:
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "_", pattern)
    return not {"|", "&&", "||"}.isdisjoint(unquoted.split())


def _check_pattern(rule: UserRule) -> Result[None, Refusal]:
    pattern = rule.pattern
    if printable(pattern) != pattern:
        return bad_input("A pattern may hold no control character or invalid Unicode.")
    if _joins_commands(pattern):
        return bad_input(
            "A pattern names one command, so with `|`, `&&` or `||` it would not match. Add a rule "
            "for each command, or put quotes around an argument that holds one of those."
        )
    if known := RULES_BY_ID.get(pattern):
        if rule.action == "quiet" and not known.quietable:
            return bad_input(f"`{pattern}` protects the guard itself, and cannot be silenced.")
        return PASSED
    family, dot, _ = pattern.lower().partition(".")
    is_like_an_id = bool(dot) and family in _FAMILIES
    close = get_close_matches(pattern.lower(), RULES_BY_ID, 1, 0.3 if is_like_an_id else 0.8)
    if " " in pattern or "/" in pattern or not (is_like_an_id or close):
        return PASSED
    guess = "".join(f" Did you mean `{each}`?" for each in close)
    return bad_input(
        f"There is no rule `{pattern}`.{guess} `anvil-jev rule list --all` lists them. "
        f"For a file of that name, write `./{pattern}`."
    )
