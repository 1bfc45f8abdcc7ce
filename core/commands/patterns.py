"""The user's patterns: a rule's id, a path, or a command's words with `*`."""

import re
from collections.abc import Collection, Sequence

from core.commands.description import SimpleCommand
from core.commands.machine import Machine, located, names
from core.commands.marks import is_known
from core.commands.programs.git import git_call
from core.commands.programs.wrappers import program_name
from core.commands.rules.places import Places
from core.parsing.paths import from_home, is_within

_QUOTED = r"""'([^']*)'|"([^"]*)\""""
_WORD = r"""(?:'[^']*'|"[^"]*"|\S)+"""
# These change neither who a command runs as nor where.
_ORDINARY = frozenset(("timeout", "time", "nice", "nohup", "command", "env", "uv", "npx", "poetry"))


def pattern_matches(
    pattern: str,
    command: SimpleCommand,
    rule_ids: Collection[str],
    machine: Machine,
    *,
    quiet: bool,
) -> bool:
    """Whether `pattern` names this one command, or one of the rules in `rule_ids`.

    A pattern that quietens must account for all of the command: each file that it touches, and
    each wrapper, such as `sudo` or `ssh`. One that asks or denies need name only a part.
    """
    pattern = pattern.strip()
    return bool(pattern) and (
        pattern in rule_ids
        or _names_words(pattern, command, machine, quiet=quiet)
        or _names_files(pattern, command, machine, quiet=quiet)
    )


def runs_within(folder: str, command: SimpleCommand, machine: Machine, *, quiet: bool) -> bool:
    """Whether a rule for one project applies. One that quietens ends where a command leaves it."""
    places = [command.folder]
    if command.program == "git":
        places.append(located(git_call(command.arguments).folder or ".", command.folder))
    real = names(from_home(folder, machine.home), machine)[-1]
    inside = [is_within(names(each, machine)[-1], real) for each in places]
    if quiet:
        return all(inside) and not command.remote
    return any(inside) or is_within(machine.project, real)


def _names_words(pattern: str, command: SimpleCommand, machine: Machine, *, quiet: bool) -> bool:
    written = (re.sub(_QUOTED, r"\1\2", each) for each in re.findall(_WORD, pattern))
    first, *rest = (from_home(each, machine.home) for each in written)
    wanted = [program_name(first), *rest]
    lines = (*command.wrapped_in, (command.program, *command.arguments))
    if not quiet:
        text = " ".join(wanted)
        return any(_fits(" ".join(each), text) or _fits_words(each, wanted) for each in lines)
    if command.remote or not _ORDINARY.issuperset(command.wrappers):
        lines = lines[:1]
    # Its words say nothing of where the shell sends its output.
    places = Places(machine)
    return any(_fits_words(each, wanted) for each in lines) and not any(
        places.is_secret(each, command) or places.reach(each, command) != "inside"
        for each in command.files
        if each.redirected
    )


def _fits_words(line: Sequence[str], wanted: Sequence[str]) -> bool:
    """A lone `*` is any number of words. Within a word it stays there, and cannot climb by `..`."""
    reached = {0}
    for word in (*line, None):
        for at, each in enumerate(wanted):
            if at in reached and each == "*":
                reached.add(at + 1)
        if word is not None:
            climbs = ".." in word.split("/")
            reached = {at for at in reached if wanted[at : at + 1] == ["*"]} | {
                at + 1
                for at, each in enumerate(wanted)
                if at in reached and (word == each or (not climbs and _fits(word, each)))
            }
    return len(wanted) in reached


def _names_files(pattern: str, command: SimpleCommand, machine: Machine, *, quiet: bool) -> bool:
    if not command.files or ("/" not in pattern and not pattern.startswith((".", "~", "*."))):
        return False
    pattern = from_home(pattern, machine.home)
    if "/" in pattern:
        wanted = names(located(pattern, machine.project or command.folder), machine)
    else:
        wanted = (f"*/{pattern}",)

    def is_named(path: str) -> bool:
        return any(_fits(path, each) or _fits(path, f"{each.rstrip('/')}/*") for each in wanted)

    # A log file says nothing of what the program that fills it does.
    is_about_files = command.program in ("", "echo", "printf", "cat") or not all(
        each.redirected for each in command.files
    )
    if quiet and not is_about_files:
        return False
    every = [names(each.path, machine) for each in command.files]
    if quiet:
        return not command.remote and all(
            is_known(each[-1]) and is_named(each[-1]) for each in every
        )
    return any(is_named(name) for each in every for name in each)


def _fits(text: str, pattern: str) -> bool:
    """`*` is any text, and nothing else is special."""
    first, *middle = pattern.split("*")
    if not middle:
        return text == pattern
    last, at = middle.pop(), len(first)
    for piece in middle:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text.endswith(last) and at <= len(text) - len(last)
