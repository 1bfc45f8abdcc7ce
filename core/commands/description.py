"""What a shell command does. Text that is not known beforehand is a mark from marks.py."""

from typing import Literal, TypeAlias

from msgspec import Struct

from core.commands.marks import shown
from core.commands.syntax.tree import Span

Verb: TypeAlias = Literal["read", "load", "write", "edit", "delete", "move", "chmod", "name"]
"""`read` passes the content on, and `load` only uses it, as `source` and `grep -q` do. `write`
creates or replaces, and `edit` appends or changes in place. `move` takes the file away. `name` is
for a call that is not parsed, and may do any of these."""

Destination: TypeAlias = Literal["terminal", "file", "pipe", "substitution"]
Environment: TypeAlias = tuple[tuple[str, str], ...]


class FileAccess(Struct, frozen=True):
    verb: Verb
    # Absolute, unless it starts with what is not known. It may be a glob, with `**` for any depth.
    path: str
    recursive: bool = False
    # Whether the shell opens it, and not the program.
    redirected: bool = False
    # Whether it is reached only where the file is missing, as after `test -f file ||`.
    if_missing: bool = False


class SimpleCommand(Struct, frozen=True, kw_only=True):
    # In lower case and without its folder. Empty for a bare assignment or redirection.
    program: str
    arguments: tuple[str, ...] = ()
    folder: str
    files: tuple[FileAccess, ...] = ()
    # The words of each command that it is run through, outermost first, as for `sudo` or `sh -c`.
    wrapped_in: tuple[tuple[str, ...], ...] = ()
    # The names of the variables that it sets, or is started with.
    assigned: tuple[str, ...] = ()
    # The upper-case variables that the command's text has set by then, with their values.
    environment: Environment = ()
    # What a pipe, file or heredoc gives it, or what the user types.
    stdin: str = ""
    # What is in the files that its arguments tell it to read.
    content: str = ""
    # What it prints, and whether that goes to the terminal, a file, a pipe or a substitution.
    stdout: str = ""
    destination: Destination = "terminal"
    # What it is given to run, if it is a shell or an interpreter.
    code: str = ""
    # Whether it runs on another machine or in a container.
    remote: bool = False
    # Whether it is started without end, by a function that forks or a loop that never waits.
    forks_itself: bool = False
    # Where it is written. For a command inside `sh -c`, that is where the `sh` is.
    span: Span = (0, 0)
    # Where its literal arguments, values and heredocs are written.
    data_spans: tuple[Span, ...] = ()

    @property
    def wrappers(self) -> tuple[str, ...]:
        return tuple(words[0] for words in self.wrapped_in)

    @property
    def reads(self) -> tuple[str, ...]:
        return self._paths("read", "load")

    @property
    def writes(self) -> tuple[str, ...]:
        return self._paths("write", "edit", "chmod")

    @property
    def deletes(self) -> tuple[str, ...]:
        return self._paths("delete", "move")

    def shown(self) -> str:
        """Its words, safe for a terminal. They may hold secrets."""
        return shown(" ".join((*self.wrappers, self.program, *self.arguments)).strip())

    def _paths(self, *verbs: Verb) -> tuple[str, ...]:
        return tuple(each.path for each in self.files if each.verb in verbs)


class Description(Struct, frozen=True):
    commands: tuple[SimpleCommand, ...]
    # False where some of it does not parse, or is past a limit. The rest is still described.
    complete: bool = True
    # False where it uses something that could run code unseen, such as arithmetic on a variable.
    plain: bool = True
    # Whether it is incomplete because of a limit. A shell would run what was not read.
    past_limit: bool = False
