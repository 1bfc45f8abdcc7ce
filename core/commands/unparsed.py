"""Calls that are not parsed, described by the words and paths in them. None is provably a read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from returns.result import Failure, Result, Success

from core.commands.budget import COMMAND_BYTES, MOST_TOKENS, OVER_THE_LIMIT
from core.commands.description import Description, FileAccess, SimpleCommand, Verb
from core.commands.machine import Machine, is_secret, located
from core.commands.marks import SECRET_FILE, without_reserved
from core.commands.programs.options import words
from core.commands.programs.wrappers import program_name
from core.parsing.paths import from_home
from core.reasons import Refusal

_NO_GLOB = str.maketrans("*?[", "___")
_TOKEN = r"""'[^']*'|"[^"]*"|[;|&\n(){}>]|[^\s;|&(){}>'",=]+"""
_VARIABLE = r"(?i)\$\{(?:env:)?(\w+)\}|\$(?:env:)?(\w+)|%(\w+)%"
_SEPARATORS = frozenset(";|&\n(){}")
_READERS = words("get-content gc cat type more select-string sls findstr grep rg head tail jq")
_NAMERS = words("get-childitem gci ls dir test-path get-item git echo write-output write-host")
# They run a command that starts somewhere among their arguments.
_RUNNERS = words("iex invoke-expression cmd pwsh powershell start-process start python py uv uvx")
_LONGEST_RUN = 16


def describe_tool(
    tool: str, paths: Iterable[str], cwd: str, machine: Machine, *, reads: bool = False
) -> Description:
    """A tool that may do anything to each of `paths`, unless it only `reads`."""
    literal = (without_reserved(path).translate(_NO_GLOB) for path in paths)
    files = _files("read" if reads else "name", literal, cwd, machine)
    return Description((_command([tool], files, cwd, machine),), plain=False)


def describe_powershell(command: str, cwd: str, machine: Machine) -> Result[Description, Refusal]:
    """Each statement's words, any of which may be a path. Nothing else is followed."""
    if len(command.encode(errors="replace")) > COMMAND_BYTES:
        return Failure(OVER_THE_LIMIT)
    known = {"HOME": machine.home, "USERPROFILE": machine.home, **machine.variables}
    text = without_reserved(command).replace("`\n", " ").replace("`", "")
    text = re.sub(_VARIABLE, lambda it: known.get("".join(it.groups("")).upper(), it[0]), text)
    commands, spent = [], 0
    for line in chain.from_iterable(map(_with_inner, _statements(text))):
        if (spent := spent + len(line)) > 2 * MOST_TOKENS:
            break
        commands.append(_statement(line, cwd, machine))
    is_whole = spent <= 2 * MOST_TOKENS
    return Success(Description(tuple(commands), is_whole, plain=False, past_limit=not is_whole))


def _statements(text: str) -> list[list[str]]:
    lines: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, text):
        if token in _SEPARATORS:
            lines.append([])
        else:
            lines[-1].append(token.strip("'\""))
    return [line for line in lines if line]


def _with_inner(line: list[str]) -> Iterator[list[str]]:
    yield line
    # `$result = ...` runs what follows it.
    if program_name(line[0]) in _RUNNERS or line[0].startswith("$"):
        for inner in _statements(" ".join(line[1:])):
            yield from (inner[at : at + _LONGEST_RUN] for at in range(len(inner)))


def _statement(line: Sequence[str], cwd: str, machine: Machine) -> SimpleCommand:
    # A word by itself may be a path that is passed on, as in `Delete('x')`.
    program, named = program_name(line[0]), line[1:] or line
    verb: Verb = "name"
    if program in _READERS | _NAMERS and ">" in line:
        named = line[line.index(">") :]
    elif program in _READERS:
        verb = "read"
    elif program in _NAMERS:
        named = []
    files = _files(verb, (each for each in named if each[:1] not in "->"), cwd, machine)
    assigned = () if program in _READERS | _NAMERS else re.findall(r"\w+", " ".join(line).upper())
    return _command(line, files, cwd, machine, tuple(assigned))


def _files(verb: Verb, paths: Iterable[str], cwd: str, machine: Machine) -> tuple[FileAccess, ...]:
    whole = (from_home(path.replace("\\", "/"), machine.home) for path in paths)
    return tuple(FileAccess(verb, located(each, cwd), recursive=verb == "name") for each in whole)


def _command(
    line: Sequence[str],
    files: tuple[FileAccess, ...],
    cwd: str,
    machine: Machine,
    assigned: tuple[str, ...] = (),
) -> SimpleCommand:
    shows_secret = any(each.verb == "read" and is_secret(each.path, machine) for each in files)
    printed = SECRET_FILE if shows_secret else ""
    return SimpleCommand(
        program=program_name(line[0]),
        arguments=tuple(line[1:]),
        folder=cwd,
        files=files,
        assigned=assigned,
        content=printed,
        stdout=printed,
    )
