"""The commands that change what the shell remembers: its folder and its variables."""

from collections.abc import Sequence
from typing import Final

from core.commands.description import SimpleCommand
from core.commands.expansion import Scope
from core.commands.machine import folder_at
from core.commands.marks import BREAK, UNKNOWN
from core.commands.programs.options import options_of, words

DECLARATIONS: Final = words("export declare typeset local readonly")
# No variable can have these names.
_FOLDER_STACK, _ALIAS = "<folders>", "<alias>"


def is_assignment(text: str) -> bool:
    name, equals, _ = text.partition("=")
    return bool(equals) and name.isascii() and name_in(text).isidentifier()


def name_in(assignment: str) -> str:
    return assignment.partition("=")[0].removesuffix("+").partition("[")[0]


def alias_of(name: str, scope: Scope) -> str:
    return scope.variables.get(f"{_ALIAS}{name}", "")


def assign(assignment: str, scope: Scope) -> None:
    target, _, value = assignment.partition("=")
    name = name_in(assignment)
    if "[" in target:
        value = scope.variables.get(name, "") + BREAK + value
    elif target.endswith("+"):
        value = scope.variables.get(name, "") + value
    scope.variables[name] = value


def run_builtin(command: SimpleCommand, printed: str, scope: Scope) -> list[str]:
    """Changes `scope` as the command would, and gives the names of the variables that it sets."""
    program, arguments, variables = command.program, command.arguments, scope.variables
    if program in ("cd", "pushd", "popd"):
        _change_folder(program, options_of(arguments).operands, scope)
    elif program in DECLARATIONS:
        assignments = [each for each in arguments if is_assignment(each)]
        for each in assignments:
            assign(each, scope)
            if "-n" in arguments and program != "export":
                variables[name_in(each)] = scope.value_of(variables[name_in(each)])
        return [name_in(each) for each in assignments]
    elif program == "printf" and arguments[1:] and arguments[0] == "-v":
        variables[arguments[1]] = printed
        return [arguments[1]]
    elif program == "unset":
        variables.update(dict.fromkeys(options_of(arguments).operands, ""))
    elif program in ("read", "mapfile", "readarray"):
        names = options_of(arguments, "-p -d -n -N -t -u").operands or ["REPLY"]
        variables.update(dict.fromkeys(names, command.stdin.strip("\n").replace("\n", BREAK)))
        return names
    elif program == "set" and (operands := options_of(arguments, "-o", leading=True).operands):
        variables["@"] = BREAK.join(operands)
    elif program == "alias":
        for name, _, text in (each.partition("=") for each in arguments):
            variables[f"{_ALIAS}{name}"] = text
    elif program == "hash":
        options = options_of(arguments, "-p")
        for name in options.operands:
            variables[f"{_ALIAS}{name}"] = options.last("-p")
    elif program == "shift":
        variables["@"] = scope.value_of("@").partition(BREAK)[2] or UNKNOWN
    return []


def _change_folder(program: str, operands: Sequence[str], scope: Scope) -> None:
    target = operands[0] if operands else scope.value_of("HOME")
    stack = scope.variables.get(_FOLDER_STACK, "")
    if program == "pushd":
        scope.variables[_FOLDER_STACK] = stack + BREAK + scope.folder
    elif program == "popd":
        scope.variables[_FOLDER_STACK], _, target = stack.rpartition(BREAK)
    if target == "-":
        target = scope.value_of("OLDPWD")
    scope.variables["OLDPWD"] = scope.folder
    scope.variables.pop("PWD", None)
    scope.folder = folder_at(target, scope.folder)
