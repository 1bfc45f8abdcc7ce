"""One row of a rule table."""

from collections.abc import Callable

from msgspec import Struct

from core.commands.description import SimpleCommand
from core.commands.rules.places import Places


class Rule(Struct, frozen=True):
    # Stable, since users' settings and history name it.
    id: str
    # For a person to read. It quotes nothing from the command.
    sentence: str
    # It matches a command that has one of these forms, separated by `;`, or that passes the test.
    forms: str = ""
    test: Callable[[SimpleCommand, Places], bool] | None = None

    @property
    def quietable(self) -> bool:
        """False for the rules that protect the guard."""
        return not self.id.startswith("guard.")


class Match(Struct, frozen=True):
    rule: Rule
    command: SimpleCommand
