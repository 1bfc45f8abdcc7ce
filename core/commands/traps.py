"""A trap on exit, which may run after any later command, with the variables as they are then."""

from collections.abc import Iterator

from core.commands.expansion import Scope
from core.commands.walking import Context


class ExitTrap:
    def __init__(self, script: str, scope: Scope, context: Context) -> None:
        self.script, self.context = script, context
        self._scope = scope
        self._seen = [scope.copy()]

    def note_scope(self) -> None:
        if self._scope != self._seen[-1]:
            self._seen.append(self._scope.copy())

    def scopes(self) -> Iterator[Scope]:
        """Scripts set a trap before its variables, so one that is yet to be set is not unknown."""
        self.note_scope()
        last = self._scope.variables
        return (Scope(each.folder, last | each.variables) for each in self._seen)
