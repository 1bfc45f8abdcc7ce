"""Shows what to do next. A command that is wrapped cannot be pasted, so a long one never is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shell.cli.screen import Screen

# `Screen.line` keeps a shorter one on one line.
_LONG_COMMAND = 70


def show(screen: "Screen", advice: str, indent: int = 0) -> None:
    """A command is in backquotes, or is a line of its own after the first."""
    words, *commands = advice.split("\n")
    if any(len(command) > _LONG_COMMAND for command in words.split("`")[1::2]):
        screen.verbatim(" " * indent + words)
    else:
        screen.line(words, indent=indent)
    for command in commands:
        screen.verbatim(f"{' ' * indent}  {command}")


def show_steps(screen: "Screen", heading: str, steps: Sequence[str]) -> None:
    if steps:
        screen.line()
        screen.line((heading, "strong"))
    for number, step in enumerate(steps, 1):
        show(screen, f"{number}. {step}", indent=2)
