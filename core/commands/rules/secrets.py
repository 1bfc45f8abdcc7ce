"""Exposing a secret source."""

from typing import Final

from core.commands.description import SimpleCommand
from core.commands.disk import SOCKETS
from core.commands.machine import is_concrete, is_glob
from core.commands.marks import ENVIRONMENT, SECRET_FILE
from core.commands.programs.files import reads_operands
from core.commands.programs.network import sends
from core.commands.programs.options import words
from core.commands.programs.output import reveals_secret
from core.commands.rules.places import Places
from core.commands.rules.rule import Rule


def _is_filter(command: SimpleCommand) -> bool:
    """Whether its output is made of its input."""
    program = command.program
    return program in words("echo printf tee tr printenv dd") or reads_operands(program)


def _uploads(command: SimpleCommand, _places: Places) -> bool:
    carried = "".join((command.content, command.stdin, command.stdout, *command.arguments))
    return (SECRET_FILE in carried or ENVIRONMENT in carried) and (
        sends(command.program, command.arguments)
        or any(path.startswith(SOCKETS) for path in command.writes)
    )


def _prints(command: SimpleCommand, _places: Places) -> bool:
    if SECRET_FILE not in command.stdout or command.destination != "terminal":
        return False
    # `env $(cat .env) make` and `login --password-stdin < .token` use a secret, and show none.
    return _is_filter(command) or (SECRET_FILE in command.content and not command.writes)


def _copies(command: SimpleCommand, places: Places) -> bool:
    is_passed_on = SECRET_FILE in command.stdout and _is_filter(command)
    return (SECRET_FILE in command.content or is_passed_on) and any(
        each.verb in ("write", "edit")
        and not each.path.startswith("/dev/")
        and not (
            places.is_in_project(each.path)
            and (is_glob(each.path) or places.is_secret(each, command))
        )
        for each in command.files
    )


def _changes(command: SimpleCommand, places: Places) -> bool:
    return any(
        places.is_secret(each, command)
        and (not is_concrete(each.path) or places.machine.exists(each.path))
        and not each.if_missing
        and not (each.verb == "write" and is_glob(each.path))
        and not places.is_scratch(each, command)
        for each in command.files
        if each.verb in ("write", "edit", "delete") and command.program != "touch"
    )


def _creates_outside(command: SimpleCommand, places: Places) -> bool:
    return any(
        places.is_secret(each, command)
        and not places.is_in_project(each.path)
        and not (is_concrete(each.path) and places.machine.exists(each.path))
        for each in command.files
        if each.verb in ("write", "edit")
    )


RULES: Final = (
    Rule("secret.upload", "This sends secrets to another machine.", test=_uploads),
    Rule("secret.copy", "This copies secrets out of the file that holds them.", test=_copies),
    Rule("secret.print", "This prints a file that holds secrets.", test=_prints),
    Rule(
        "secret.store",
        "This prints secrets from a keychain or credential store.",
        test=lambda command, _: command.destination == "terminal" and reveals_secret(command),
    ),
    Rule("secret.change", "This changes or deletes a file that holds secrets.", test=_changes),
    Rule(
        "secret.create",
        "This creates a file for secrets outside the project.",
        test=_creates_outside,
    ),
    Rule(
        "secret.named",
        "This names a file that holds secrets, and what it does with it cannot be told.",
        test=lambda command, places: any(
            each.verb == "name" and places.is_secret(each, command) for each in command.files
        ),
    ),
)
