"""What the built-in rules and the user's own make of a tool call. A guard is not a sandbox."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import UNSET, Struct
from msgspec.structs import replace
from returns.result import Result, Success

from core.commands import (
    Description,
    Machine,
    Match,
    SimpleCommand,
    describe,
    describe_powershell,
    describe_tool,
    describe_write,
    match_rules,
    only_reads,
    pattern_matches,
    runs_within,
)
from core.guards.findings import Finding
from core.guards.paths import PathContext, paths_named
from core.guards.tool_calls import Input, ToolGuardSettings, UserRule
from core.parsing.jsondata import Json
from core.parsing.paths import as_bash
from core.parsing.printable import printable
from core.reasons import Refusal, recover
from core.secrets.sources import is_secret_source

DESCRIBERS: Final = {"bash": describe, "powershell": describe_powershell}
# Of a tool's texts, this many are taken for paths. The rest must look like one.
_ANY_TEXTS = 64
_MOST_PATHS = 2048
_USERS_SENTENCES = {"ask": "Your own rule asks about", "deny": "Your own rule refuses"}


class RuleOutcome(Struct, frozen=True, kw_only=True):
    description: Description
    # What the description was made with, and where.
    machine: Machine
    cwd: str
    # One for each rule that matched and is not quietened. The user's own come first.
    findings: tuple[Finding, ...]
    matches: tuple[Match, ...]
    quietened: tuple[Match, ...]
    # Why Jev is not asked, if it is not: `read_only`, `quiet` or `private`.
    unsent: str | None


def apply_rules(call: Input, settings: ToolGuardSettings, paths: PathContext) -> RuleOutcome:
    machine = replace(paths.machine(), is_secret=paths.holds_secrets)
    cwd = as_bash(paths.cwd or call.cwd)
    description = recover(_described(call, cwd, machine), _unread)
    matched = match_rules(description, machine)
    own = [
        (rule, command)
        for command in (description.commands if settings.rules else ())
        for ids in [{each.rule.id for each in matched if each.command is command}]
        for rule in settings.rules
        if _applies(rule, command, ids, machine)
    ]
    quiet = [(rule.pattern, command) for rule, command in own if rule.action == "quiet"]
    quietened = tuple(each for each in matched if _is_quietened(each, quiet, machine))
    matches = tuple(each for each in matched if each not in quietened)
    findings = [
        Finding(rule.action, "local", _sentence(rule), rule=f"user.{rule.action}")
        for rule, _ in own
        if rule.action != "quiet"
    ]
    findings += [
        Finding(settings.on_block, "local", each.rule.sentence, rule=each.rule.id)
        for each in matches
    ]
    unsent: str | None = None
    if paths.is_private or paths.reaches_private(description):
        unsent = "private"
    elif paths.wants_answer or call.shell != "bash":
        unsent = None
    elif quiet and not matches and _is_quiet(description, quiet, machine):
        unsent = "quiet"
    elif settings.send != "always" and not matches and only_reads(description, machine):
        unsent = "read_only"
    return RuleOutcome(
        description=description,
        machine=machine,
        cwd=cwd,
        findings=tuple({(each.rule, each.text): each for each in findings}.values()),
        matches=matches,
        quietened=quietened,
        unsent=unsent,
    )


def _described(call: Input, cwd: str, machine: Machine) -> Result[Description, Refusal]:
    if call.command is not UNSET:
        return DESCRIBERS[call.shell](call.command, cwd, machine)
    if call.path is not UNSET:
        text = call.content or "\n".join(edit.new for edit in call.edits or ())
        return Success(describe_write(call.path, cwd, machine, text))
    named = [*_likely_paths(call.arguments)]
    tool = describe_tool(call.tool, named[:_MOST_PATHS], cwd, machine, reads=call.tool == "read")
    # Some tools are a shell by another name. What does not parse may be no shell's command.
    run = recover(describe(_command_in(call.arguments), cwd, machine), _unread)
    past_limit = run.past_limit or len(named) > _MOST_PATHS
    commands = (*tool.commands, *run.commands)
    return Success(Description(commands, not past_limit, plain=False, past_limit=past_limit))


def _likely_paths(arguments: Json) -> Iterator[str]:
    for at, text in enumerate(dict.fromkeys(paths_named(arguments))):
        if at < _ANY_TEXTS or re.search(r"\A\.|[/\\]", text) or is_secret_source(text):
            yield text


def _command_in(arguments: Json) -> str:
    match arguments:
        case {"command": str(command)} | {"cmd": str(command)}:
            return command
    return ""


def _unread(refusal: Refusal) -> Description:
    return Description((), complete=False, past_limit=refusal.reason == "input_too_large")


def _applies(rule: UserRule, command: SimpleCommand, ids: set[str], machine: Machine) -> bool:
    quiet = rule.action == "quiet"
    return pattern_matches(rule.pattern, command, ids, machine, quiet=quiet) and (
        rule.project is None or runs_within(as_bash(rule.project), command, machine, quiet=quiet)
    )


def _is_quietened(match: Match, quiet: list[tuple[str, SimpleCommand]], machine: Machine) -> bool:
    """An id quietens that rule alone, and not another that matches the same command."""
    return match.rule.quietable and any(
        pattern_matches(pattern, command, {match.rule.id}, machine, quiet=True)
        for pattern, command in quiet
        if command is match.command
    )


def _is_quiet(
    description: Description, quiet: list[tuple[str, SimpleCommand]], machine: Machine
) -> bool:
    """Whether each command that is not quiet only reads."""
    covered = {command for _, command in quiet}
    rest = tuple(each for each in description.commands if each not in covered)
    return (
        only_reads(replace(description, commands=rest), machine) if rest else description.complete
    )


def _sentence(rule: UserRule) -> str:
    return f"{_USERS_SENTENCES[rule.action]} `{printable(rule.pattern)}`."
