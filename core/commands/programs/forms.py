"""Forms: the shape of a command, written as its words. Most rules are a list of them.

    wipefs -a|--all !-n         `|` gives alternatives, and `!` what must not be there
    aws * delete-*              operands match in order, as globs, in any case
    gcloud ... delete           `...` is any number of operands, and `$` is their end
    git gc --prune=now|all      a flag matches wherever it is, alone or in a cluster

A flag's value cannot be told from an operand without knowing the program, so an operand that
follows a flag may be passed over. No form matches a request for help or a dry run.
"""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from core.commands.description import SimpleCommand
from core.commands.programs.git import git_call
from core.commands.programs.options import words

_HARMLESS = words("--help -help --dry-run --dryrun --dry_run --what-if --generate-cli-skeleton")
_FALSE = words("false none")
_LONGEST_CLUSTER = 6


class Call(Struct, frozen=True):
    program: str
    # A flag's value is what follows its `=`, or else the next argument.
    flags: list[tuple[str, str]]
    # Each with whether it follows a flag.
    operands: list[tuple[str, bool]]

    @property
    def is_harmless(self) -> bool:
        is_help = ("help", False) in self.operands[:1]
        return is_help or any(name in _HARMLESS for name, _ in self.flags)


def call_of(command: SimpleCommand) -> Call:
    if command.program == "git":
        git = git_call(command.arguments, command.environment)
        named = [(each.lower(), False) for each in (git.subcommand, *git.options.operands)]
        return Call("git", git.options.flags, named)
    flags: list[tuple[str, str]] = []
    operands: list[tuple[str, bool]] = []
    after_flag = ended = False
    for argument, following in zip(command.arguments, (*command.arguments[1:], ""), strict=False):
        name, equals, value = argument.partition("=")
        if ended or argument == "-" or not argument.startswith("-"):
            operands.append((argument.lower(), after_flag))
            after_flag = False
            continue
        ended, after_flag = argument == "--", not equals
        if not equals or value.lower() not in _FALSE:
            flags.append((name, (value if equals else following).lower()))
        if not argument.startswith("--") and not equals:
            # It may be one long flag, a flag with its value, or a cluster.
            flags.append((name[:2], name[2:].lower()))
            flags += [(f"-{letter}", "") for letter in name[2:] if len(name) <= _LONGEST_CLUSTER]
    return Call(command.program, flags, operands)


def has_form(command: SimpleCommand, forms: Iterable[str]) -> bool:
    likely = [form for form in forms if command.program and command.program in form]
    return any(matches(form, call_of(command)) for form in likely)


def programs_of(form: str) -> list[str]:
    return form.split(maxsplit=1)[0].split("|")


def matches(form: str, call: Call) -> bool:
    if call.is_harmless or not _is_any(call.program, programs_of(form)):
        return False
    tokens = form.split()[1:]
    return _in_order([each for each in tokens if each[0] not in "-!"], call.operands) and all(
        _has(each.removeprefix("!"), call) != each.startswith("!")
        for each in tokens
        if each[0] in "-!"
    )


def _is_any(text: str, patterns: Sequence[str]) -> bool:
    return any(
        fnmatchcase(text, each) if "*" in each or "?" in each else text == each for each in patterns
    )


def _has(token: str, call: Call) -> bool:
    if not token.startswith("-"):
        return any(_is_any(operand, token.split("|")) for operand, _ in call.operands)
    names, _, values = token.partition("=")
    return any(
        flag == name and (not values or _is_any(value, values.split("|")))
        for name in names.split("|")
        for flag, value in call.flags
    )


def _in_order(tokens: Sequence[str], operands: Sequence[tuple[str, bool]]) -> bool:
    # Every count of tokens that the operands so far could have used up.
    reached = {0}
    for operand, may_be_value in operands:
        reached |= {at + 1 for at in reached if tokens[at : at + 1] == ["..."]}
        if len(tokens) in reached or not reached:
            break
        reached = {at for at in reached if may_be_value or tokens[at] == "..."} | {
            at + 1 for at in reached if _is_any(operand, tokens[at].lower().split("|"))
        }
    return any(tokens[at:] in ([], ["$"], ["..."]) for at in reached)
