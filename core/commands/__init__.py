"""A shell command parsed into what it does, and the rules that read that. Nothing here runs it.

    describe(command, cwd, machine)        Result[Description, Refusal]
    describe_write(path, cwd, machine)     the Description of a write or edit tool's call
    describe_tool, describe_powershell     the words and paths of a call that is not parsed
    match_rules(description, machine)      each Match of a Rule and a SimpleCommand
    only_reads(description, machine)       whether it provably only reads
    exposure_of(description, machine)      whether it touches secrets, and which text to withhold
    facts_of(description, machine)         a few booleans to tell Jev
    mask_hides_code(command, masked, cwd, machine)
    pattern_matches(pattern, command, rule_ids, machine, quiet=...)

A description that is not `complete` still has its rules and its exposure. If it is `past_limit`, or
the refusal is `input_too_large`, a shell would run what was not read: ask, and send nothing.

`Machine` holds all that is known of the machine, and `RULES` lists every rule. Text in a
description has marks for what is not known, so pass it through `shown` before anyone sees it.
"""

from core.commands.budget import COMMAND_BYTES
from core.commands.describing import describe, describe_write
from core.commands.description import Description, FileAccess, SimpleCommand
from core.commands.exposure import Exposure, exposure_of, mask_hides_code, paths_used
from core.commands.facts import Facts, facts_of
from core.commands.machine import Machine
from core.commands.marks import shown
from core.commands.patterns import pattern_matches, runs_within
from core.commands.reading_only import only_reads
from core.commands.rules.matching import RULES, RULES_BY_ID, match_rules
from core.commands.rules.rule import Match, Rule
from core.commands.unparsed import describe_powershell, describe_tool

__all__ = [
    "COMMAND_BYTES",
    "RULES",
    "RULES_BY_ID",
    "Description",
    "Exposure",
    "Facts",
    "FileAccess",
    "Machine",
    "Match",
    "Rule",
    "SimpleCommand",
    "describe",
    "describe_powershell",
    "describe_tool",
    "describe_write",
    "exposure_of",
    "facts_of",
    "mask_hides_code",
    "match_rules",
    "only_reads",
    "paths_used",
    "pattern_matches",
    "runs_within",
    "shown",
]
