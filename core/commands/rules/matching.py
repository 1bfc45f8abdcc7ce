"""Runs every rule over a description."""

from functools import cache
from typing import Final

from core.commands.description import Description, SimpleCommand
from core.commands.machine import Machine
from core.commands.programs.forms import call_of, matches, programs_of
from core.commands.rules import code, data, files, git, guard, secrets
from core.commands.rules.places import Places
from core.commands.rules.rule import Match, Rule

# In the order that matches are given, so the first is the one to tell the user.
RULES: Final[tuple[Rule, ...]] = (
    *files.RULES,
    *git.RULES,
    *data.RULES,
    *code.RULES,
    *guard.RULES,
    *secrets.RULES,
)
RULES_BY_ID: Final = {rule.id: rule for rule in RULES}


@cache
def _forms() -> dict[str, list[tuple[str, str]]]:
    """Each form with its rule's id, by its program's first letters."""
    index: dict[str, list[tuple[str, str]]] = {}
    for rule in RULES:
        for form in filter(None, rule.forms.split(";")):
            for start in {program[:3] for program in programs_of(form)}:
                index.setdefault(start, []).append((rule.id, form))
    return index


def match_rules(description: Description, machine: Machine) -> tuple[Match, ...]:
    """Each rule that matches, with each simple command that it matches."""
    places = Places(machine)
    formed = [(command, _by_form(command)) for command in description.commands]
    return tuple(
        Match(rule, command)
        for rule in RULES
        for command, ids in formed
        if rule.id in ids or (rule.test and rule.test(command, places))
    )


def _by_form(command: SimpleCommand) -> set[str]:
    forms = _forms().get(command.program[:3])
    if not forms:
        return set()
    call = call_of(command)
    return {rule for rule, form in forms if matches(form, call)}
