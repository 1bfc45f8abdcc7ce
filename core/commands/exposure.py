"""What must not be sent because of a command, and whether leaving it out could hide code."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from msgspec import Struct
from returns.result import Result

from core.commands.builtins import DECLARATIONS
from core.commands.describing import describe
from core.commands.description import Description, SimpleCommand
from core.commands.machine import Machine, is_concrete, is_secret, located
from core.commands.marks import ENVIRONMENT, SECRET_FILE, SECRET_VARIABLE
from core.commands.programs.files import reads_operands
from core.commands.programs.interpreters import SHELLS
from core.commands.programs.options import words
from core.commands.syntax.tree import Span
from core.reasons import Refusal

# They name a file without opening it.
_NAMERS = words("ls stat test [ [[ echo printf find du basename dirname realpath mkdir chmod touch")
_WEB = ("http://", "https://")


class Exposure(Struct, frozen=True):
    # Whether it reads or writes a secret source, or prints secret variables, or is past a limit
    # and so may. If so, no guard may send what it writes or prints.
    touches_secrets: bool
    # The parts of the command's own text that go into a secret source, in order and apart.
    withheld: tuple[Span, ...]

    def without_withheld(self, command: str, notice: str) -> str:
        for start, end in reversed(self.withheld):
            command = command[:start] + notice + command[end:]
        return command


def exposure_of(description: Description, machine: Machine) -> Exposure:
    commands = description.commands
    sources = [each for each in commands if _has_secret(each, each.writes, machine)]
    if sources:
        # Text also reaches a file through a pipe, a substitution, a variable or another file.
        read = {path for each in commands for path in each.reads}
        sources += [
            each
            for each in commands
            if each.destination in ("pipe", "substitution")
            or (each.assigned and each.program in ("", "read", *DECLARATIONS))
            or not read.isdisjoint(each.writes)
        ]
    spans = [span for each in sources if _writes_own_text(each) for span in each.data_spans]
    touches = description.past_limit or any(_touches_secrets(each, machine) for each in commands)
    return Exposure(touches, _merged(spans))


def _has_secret(command: SimpleCommand, paths: Iterable[str], machine: Machine) -> bool:
    return command.program != "chmod" and any(
        is_secret(path, machine, remote=command.remote) for path in paths
    )


def _writes_own_text(command: SimpleCommand) -> bool:
    """False where its arguments only say what to copy or fetch, which Jev should see."""
    return command.program not in words("cp mv ln install rsync scp curl wget git touch chown")


def _touches_secrets(command: SimpleCommand, machine: Machine) -> bool:
    shown = command.stdout + command.content
    if any(mark in shown for mark in (SECRET_FILE, SECRET_VARIABLE, ENVIRONMENT)):
        return True
    paths = (*paths_used(command), *_met_in_searches(command, machine))
    return _has_secret(command, paths, machine)


def paths_used(command: SimpleCommand) -> list[str]:
    """Each file whose content it may use or change."""
    paths = [each.path for each in command.files if each.verb not in ("delete", "move")]
    if command.program not in _NAMERS and not reads_operands(command.program):
        # Any argument of another program may be a file that it reads.
        values = (each.rpartition("=")[2] for each in command.arguments)
        paths += [
            located(each, command.folder)
            for each in values
            if ("." in each or "/" in each) and " " not in each and not each.startswith(_WEB)
        ]
    return paths


def _met_in_searches(command: SimpleCommand, machine: Machine) -> Iterator[str]:
    """The secret sources at the top of each folder that it reads through."""
    is_narrowed = "--include" in " ".join(command.arguments)
    for each in command.files:
        folder, is_search, name = each.path.rstrip("/").partition("/**")
        is_whole = (each.recursive or command.program == "diff") and not is_narrowed
        is_printed = each.verb == "read" or (command.program == "rg" and each.verb == "load")
        if is_printed and (is_search or is_whole) and is_concrete(folder):
            # ripgrep passes over hidden files, unless a glob asks for them.
            hidden = [f"{folder}/.env"] if is_search or command.program != "rg" else []
            for path in (*machine.glob(f"{folder}/*"), *filter(machine.exists, hidden)):
                if fnmatchcase(path, f"*{name}") and machine.is_secret(path):
                    yield path


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return tuple(merged)


def mask_hides_code(
    command: str,
    masked: str,
    cwd: str,
    machine: Machine,
    read: Callable[[str, str, Machine], Result[Description, Refusal]] = describe,
) -> bool:
    """Whether `masked` shows less than `command` does of what would be run."""
    if command == masked:
        return False
    before, after = (read(text, cwd, machine).value_or(None) for text in (command, masked))
    if before is None or after is None or not (before.complete and after.complete):
        return True
    return len(before.commands) != len(after.commands) or any(
        map(_differs, before.commands, after.commands)
    )


def _differs(before: SimpleCommand, after: SimpleCommand) -> bool:
    if (before.program, before.wrappers) != (after.program, after.wrappers):
        return True
    if len(before.arguments) != len(after.arguments):
        return True
    changed = [
        [each for each in side.files if each.verb not in ("load", "name")]
        for side in (before, after)
    ]
    if changed[0] != changed[1]:
        return True
    # A shell's code is compared as the commands in it. Other code may lose a value, but no call.
    is_shell = before.program in SHELLS or before.program == "eval"
    if is_shell or before.code == after.code:
        return False
    return any(before.code.count(sign) != after.code.count(sign) for sign in "();`\n")
