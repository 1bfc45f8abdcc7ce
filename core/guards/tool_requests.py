"""Turns a tool call, and what the rules made of it, into the requests that ask Jev about it."""

from typing import Final, TypeAlias

import msgspec
from msgspec import UNSET
from msgspec.structs import replace
from returns.result import Result, Success

from core import limits
from core.commands import COMMAND_BYTES, exposure_of, facts_of, mask_hides_code
from core.guards.findings import NOT_SHOWN, Finding, Prepared, unsendable
from core.guards.local_rules import DESCRIBERS, RuleOutcome
from core.guards.parts import PromptBuilder, check_size
from core.guards.paths import paths_named
from core.guards.tool_calls import FIELDS, Input
from core.guards.tool_rubric import CALL_RUBRIC, COMMAND_RUBRIC
from core.parsing.jsondata import Json
from core.protocol.request import Prompt
from core.reasons import Refusal, recover
from core.secrets import mask_json

_Facts: TypeAlias = dict[str, Json]

WITHHELD: Final = "[withheld]"
_HIDDEN_CODE = Finding(
    "ask", "local", "A secret was masked where a command could stand, so Jev did not see it all."
)
_HOLDS_SECRET = Finding("warn", "local", "This holds a secret, which was masked for Jev.")
_UNPARSED = Finding("ask", "failure_policy", "This command does not parse, and nothing judged it.")
_PAST_LIMIT = Finding("ask", "failure_policy", "This is too long or too deeply nested to be read.")
_TOO_LARGE = Refusal(
    "input_too_large",
    f"The call is over the command limit of {limits.size_name(COMMAND_BYTES)}, "
    "or holds more than can be followed.",
)


def prepare_call(call: Input, outcome: RuleOutcome, builder: PromptBuilder) -> Prepared:
    description, unanswered = outcome.description, None
    if not description.complete:
        unanswered = _PAST_LIMIT if description.past_limit else _UNPARSED
    if outcome.unsent:
        prepared = Prepared()
    elif description.past_limit:
        prepared = unsendable(_TOO_LARGE)
    else:
        prepared = _requests(call, outcome, builder)
    about_request = prepared.about_request
    if builder.masker.found_certain:
        about_request += (_HOLDS_SECRET,)
    return replace(
        prepared, local=outcome.findings, about_request=about_request, unanswered=unanswered
    )


def _requests(call: Input, outcome: RuleOutcome, builder: PromptBuilder) -> Prepared:
    facts: _Facts = {"tool": call.tool, "cwd": call.cwd}
    if call.path is not UNSET:
        facts |= {"path": call.path, "path_in_project": builder.paths.is_in_project(call.path)}
        return _for_change(call, call.path, facts, builder)
    facts["cwd_in_project"] = builder.paths.is_in_project(call.cwd)
    if call.command is not UNSET:
        return _for_command(call, call.command, facts, outcome, builder)
    return _for_other(call.arguments, facts, outcome, builder)


def _for_command(
    call: Input, command: str, facts: _Facts, outcome: RuleOutcome, builder: PromptBuilder
) -> Prepared:
    description, machine = outcome.description, outcome.machine
    shown = exposure_of(description, builder.paths.machine()).without_withheld(command, WITHHELD)
    if call.shell != "bash":
        facts["shell"] = call.shell
        # Without parsing there is no telling which of its words go into a secret source.
        if any(each.rule.id == "secret.named" for each in (*outcome.matches, *outcome.quietened)):
            shown = NOT_SHOWN
    elif description.complete:
        facts["parsing_found"] = msgspec.to_builtins(facts_of(description, machine))
    masked = builder.masker.mask(shown)
    # A name that only looks generated, such as a temporary folder's, would have told Jev nothing.
    telling = shown if builder.masker.counts.keys() <= {"generated"} else masked
    hides_code = shown is not NOT_SHOWN and (
        mask_hides_code(command, telling, outcome.cwd, machine, DESCRIBERS[call.shell])
        or (call.shell != "bash" and len(telling.split()) != len(command.split()))
    )
    # Half of a command can mean the opposite of the whole, so it is never split.
    prompt = Prompt({**builder.mask_facts(facts), "command": masked}, COMMAND_RUBRIC)
    about_request = (_HIDDEN_CODE,) if hides_code else ()
    return Prepared(Success((prompt,)), builder.masker.counts, about_request=about_request)


def _for_change(call: Input, path: str, facts: _Facts, builder: PromptBuilder) -> Prepared:
    def masked_change(_: None) -> str:
        mask = builder.masker.mask
        if call.edits is UNSET:
            return mask(call.content or "")
        return "\n".join(f"Replace:\n{mask(e.old)}\nWith:\n{mask(e.new)}" for e in call.edits)

    texts = (call.content or "", *(edit.old + edit.new for edit in call.edits or ()))
    is_secret = builder.paths.is_secret(path)
    text = Success(NOT_SHOWN) if is_secret else check_size(*texts).map(masked_change)
    prepared = _in_parts(facts, FIELDS[call.tool][-1], text, builder)
    # The provider's firewall refuses ordinary diffs, and a lock file can be past any limit.
    return replace(prepared, excused=builder.paths.is_ordinary_file(path))


def _for_other(
    arguments: Json, facts: _Facts, outcome: RuleOutcome, builder: PromptBuilder
) -> Prepared:
    def masked_arguments(_: None) -> Result[str, Refusal]:
        shown, paths = arguments, builder.paths
        secret_paths: list[Json] = [*filter(paths.is_secret, paths_named(arguments))]
        if secret_paths or exposure_of(outcome.description, paths.machine()).touches_secrets:
            shown = {"paths": secret_paths, "the_rest": NOT_SHOWN}
        return mask_json(shown, builder.masker).map(lambda masked: _as_text(masked.value))

    text = check_size(_as_text(arguments)).bind(masked_arguments)
    return _in_parts(facts, "arguments", text, builder)


def _as_text(arguments: Json) -> str:
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def _in_parts(
    facts: _Facts, field: str, text: Result[str, Refusal], builder: PromptBuilder
) -> Prepared:
    def prepare(masked: str) -> Prepared:
        return builder.for_masked(builder.mask_facts(facts), field, masked, CALL_RUBRIC)

    return recover(text.map(prepare), unsendable)
