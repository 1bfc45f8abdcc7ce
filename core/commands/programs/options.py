"""Tells a program's flags from its operands, by the usual conventions."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeVar

from msgspec import Struct

_Row = TypeVar("_Row")


@cache
def words(text: str) -> frozenset[str]:
    """Tables are written as strings, and split only when they are used."""
    return frozenset(text.split())


def by_program(rows: Mapping[str, _Row]) -> dict[str, _Row]:
    """A table whose keys each name several programs."""
    return {program: row for programs, row in rows.items() for program in programs.split()}


def quoted(word: str) -> str:
    """As one word of a shell command."""
    return "'" + word.replace("'", "'\\''") + "'"


class Options(Struct, frozen=True):
    # Each flag with its value, which is empty where it has none.
    flags: list[tuple[str, str]]
    operands: list[str]

    def has(self, names: str) -> bool:
        wanted = words(names)
        return any(flag in wanted for flag, _ in self.flags)

    def values(self, names: str) -> list[str]:
        wanted = words(names)
        return [value for flag, value in self.flags if flag in wanted]

    def last(self, names: str) -> str:
        """The value that counts, or an empty one."""
        return "".join(self.values(names)[-1:])


def options_of(arguments: Sequence[str], valued: str = "", *, leading: bool = False) -> Options:
    """`valued` names the flags that take a value. With `leading`, an operand ends the flags."""
    takes_value, rest = words(valued), iter(arguments)
    flags: list[tuple[str, str]] = []
    operands: list[str] = []
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument == "--":
            operands += rest
        elif argument == "-" or not argument.startswith("-"):
            operands.append(argument)
            if leading:
                operands += rest
        elif name in takes_value and not equals:
            flags.append((name, next(rest, "")))
        elif argument.startswith("--") or (name in takes_value and len(name) > 2):
            flags.append((name, value))
        else:
            for at, letter in enumerate(argument[1:], 2):
                if f"-{letter}" in takes_value:
                    flags.append((f"-{letter}", argument[at:] or next(rest, "")))
                    break
                flags.append((f"-{letter}", ""))
    return Options(flags, operands)
