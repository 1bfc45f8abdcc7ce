"""Follows each simple command into the programs that it runs, and records what they do."""

import posixpath
from collections.abc import Sequence
from itertools import product, takewhile

from msgspec.structs import replace
from returns.result import Failure, Result, Success

from core.commands.budget import COMMAND_BYTES, OVER_THE_LIMIT, UnreadableError, malformed
from core.commands.builtins import alias_of, assign, is_assignment, name_in, run_builtin
from core.commands.description import Description, FileAccess, SimpleCommand
from core.commands.disk import STANDARD_INPUT, STANDARD_OUTPUT, Disk
from core.commands.expansion import BLANKS, Scope
from core.commands.machine import Machine, folder_at, is_concrete, located
from core.commands.marks import BREAK, DOWNLOADED, MARKS, UNKNOWN, derived_from, without_reserved
from core.commands.programs import wrappers
from core.commands.programs.files import files_of, mirrored, reads_operands
from core.commands.programs.find import search_of
from core.commands.programs.git import git_call
from core.commands.programs.interpreters import SAME_SHELL, Run, Source, is_shell, run_of, source_of
from core.commands.programs.options import quoted, words
from core.commands.programs.output import output_of
from core.commands.syntax.statements import lines_of
from core.commands.syntax.tree import Span, Text
from core.commands.traps import ExitTrap
from core.commands.walking import Context, Walker
from core.parsing.paths import from_home
from core.reasons import Refusal

_SYSTEM_FOLDERS = words("/bin /usr/bin /usr/local/bin /opt/homebrew/bin")
_COPIES = words("cp mv install")
_REMOTE_HOME = "/home/remote"


def describe(command: str, cwd: str, machine: Machine) -> Result[Description, Refusal]:
    """What `command` would do if bash ran it in `cwd`. Refused only if none of it can be read."""
    readers = [_Reader(machine, takes_branches=True).read(command, cwd)]
    if readers[0].met_branch:
        # `test -d x && cd x; rm -r *` is judged both with its `cd` and without.
        readers.append(_Reader(machine, takes_branches=False).read(command, cwd))
    commands = tuple(dict.fromkeys(each for reader in readers for each in reader.commands))
    refusals = [each for reader in readers for each in reader.refusals]
    limits_met = [each for each in refusals if each.reason == "input_too_large"]
    if refusals and not commands:
        return Failure((limits_met or refusals)[0])
    plain = all(reader.plain for reader in readers)
    return Success(Description(commands, not refusals, plain, past_limit=bool(limits_met)))


def describe_write(path: str, cwd: str, machine: Machine, text: str = "") -> Description:
    """What a write or edit tool does with `text`, as one command with no program."""
    path = from_home(without_reserved(path), machine.home)
    # A host may tidy `link/..` as text, or leave it to the system.
    paths = dict.fromkeys((located(path, cwd), Disk(machine).locate(path, cwd)))
    files = tuple(FileAccess("write", each) for each in paths)
    command = SimpleCommand(program="", folder=cwd, files=files, stdin=without_reserved(text))
    return Description((command,))


class _Reader(Walker):
    def __init__(self, machine: Machine, *, takes_branches: bool) -> None:
        super().__init__(machine, takes_branches=takes_branches)
        self.commands: list[SimpleCommand] = []
        self.refusals: list[Refusal] = []
        self._traps: list[ExitTrap] = []
        # TMPDIR is some temporary folder, unless the caller knows which.
        temporary = f"{(*machine.temporary, '/tmp')[0]}/{UNKNOWN}"
        self._inherited = {"HOME": machine.home, "SHELL": "/bin/sh", "TMPDIR": temporary}
        self._inherited |= {"IFS": BLANKS, **machine.variables}

    def read(self, command: str, cwd: str) -> "_Reader":
        encoded = command[: COMMAND_BYTES + 1].encode(errors="replace")
        if len(encoded) > COMMAND_BYTES:
            self.refusals.append(OVER_THE_LIMIT)
        text = without_reserved(encoded[:COMMAND_BYTES].decode(errors="ignore"))
        if "\0" in text:
            self.refusals.append(malformed("it holds a NUL character").refusal)
        scope = Scope(folder_at(cwd, UNKNOWN), dict(self._inherited))
        try:
            self._run(text.replace("\0", " "), scope, Context())
            while self._traps:
                trap = self._traps.pop()
                for each in trap.scopes():
                    self._run(trap.script, each, trap.context)
        except UnreadableError as error:
            self.refusals.append(error.refusal)
        return self

    def _run(self, text: str, scope: Scope, context: Context) -> str:
        return self.walk_each(lines_of(text, self.budget, self.refusals.append), scope, context)

    def call(self, line: Sequence[str], scope: Scope, context: Context) -> str:
        self.budget.spend(sum(map(len, line)) + len(line) + len(context.stdin) // 2)
        for trap in self._traps:
            self.budget.spend(len(scope.variables))
            trap.note_scope()
        name, *arguments = line or [""]
        if name in self.functions and (context.nested or not context.wrapped_in):
            return self._function(name, arguments, scope, context)
        is_expanding = any(each[0] == name for each in context.wrapped_in)
        if (alias := alias_of(name, scope)) and not is_expanding:
            text = " ".join((alias, *map(quoted, arguments)))
            return self._script(text, "eval", None, scope, context.within(name, *arguments))
        program = wrappers.program_name(
            self.disk.locate(name, scope.folder) if "/" in name else name
        )
        folder, base = posixpath.split(name)
        if (folder and folder not in _SYSTEM_FOLDERS) or base not in ("egrep", "fgrep", program):
            self.doubt()
        with self.budget:
            through = context.within(program, *arguments)
            if wrapped := wrappers.unwrapped(program, arguments):
                if program == "ssh":
                    # It sends its own input, whatever it runs.
                    self.commands.append(self._record(program, arguments, scope, context))
                return self._wrapped(wrapped, scope, through)
            if program in ("xargs", "parallel"):
                lines = wrappers.per_item(program, arguments, context.stdin, self.budget)
                through = replace(through, stdin="")
                return "".join(self.call(each, scope.copy(), through) for each in lines)
            command = self._record(program, arguments, scope, context)
            printed = self._program(name, command, scope, context)
            return printed + self._helpers(program, arguments, scope, through)

    def _function(self, name: str, arguments: list[str], scope: Scope, context: Context) -> str:
        if name in context.calling:
            context = replace(context, endless=context.forked)
            self.commands.append(self._record(name, arguments, scope, context))
            return UNKNOWN
        outer, scope.variables["@"] = scope.value_of("@"), BREAK.join(arguments)
        inner = replace(context, calling=(*context.calling, name), forked=False)
        printed = self.walk(self.functions[name], scope, inner)
        scope.variables["@"] = outer
        return printed

    def _wrapped(self, wrapped: wrappers.Wrapped, scope: Scope, context: Context) -> str:
        if wrapped.remote:
            scope = Scope(f"{_REMOTE_HOME}/{UNKNOWN}", {"HOME": _REMOTE_HOME})
            context = replace(context, remote=True)
        elif context.wrapped_in[-1][0] not in ("command", "builtin"):
            scope = scope.copy()
        if wrapped.folder:
            scope.folder = folder_at(wrapped.folder, scope.folder)
        settings = [*takewhile(is_assignment, wrapped.words)]
        for each in settings:
            assign(each, scope)
        context = replace(context, assignments=(*context.assignments, *settings))
        printed = self.call(wrapped.words[len(settings) :] or ["printenv"], scope, context)
        return derived_from(printed, DOWNLOADED) if context.wrapped_in[-1][0] == "ssh" else printed

    def _program(self, name: str, command: SimpleCommand, scope: Scope, context: Context) -> str:
        program, arguments, stdin = command.program, command.arguments, context.stdin
        runner, source = program, source_of(program, arguments)
        if "/" in name and self.disk.locate(name, scope.folder) in self.disk.written:
            runner, source = "sh", Source(path=name, arguments=arguments)
        run = Run(name if name.startswith(tuple(MARKS)) else "")
        if source:
            code, home = self._code_of(source, scope, context), scope.value_of("HOME")
            run = run_of(replace(command, program=runner), source, code, home, self.budget)

        named = [*self._named_files(name, command), *run.files]
        files = self._located(named, scope, context)
        read = [each for each in files if each.verb == "read"]
        content = "".join(self.disk.content_of(each, remote=context.remote) for each in read)
        takes_stdin = not read or any(each.path in STANDARD_INPUT for each in named)
        given = content + (stdin if takes_stdin else "") + run.origins
        if is_shell(runner):
            printed = ""
        elif named and all(each.verb == "load" for each in named):
            printed = UNKNOWN
        else:
            printed = output_of(command, given, scope, self.machine, self.budget)
        self._store(program, files, given if program in _COPIES else printed)
        self.commands.append(
            replace(
                command,
                files=(*files, *context.redirected),
                assigned=(*command.assigned, *run_builtin(command, printed, scope)),
                content=content,
                stdout=printed,
                code=run.code,
                data_spans=_data_spans(context.literals, named),
            )
        )
        context = context.within(program, *arguments)
        ran = [self._script(each, runner, source, scope, context) for each in run.scripts]
        return printed + "".join(ran)

    def _named_files(self, name: str, command: SimpleCommand) -> list[FileAccess]:
        program, arguments, folder = command.program, command.arguments, command.folder
        if program == "mkdir":
            self.disk.make_folders(located(each, folder) for each in arguments)
        # Whatever a program of unknown name is, these flags are those of `rm`.
        if not is_concrete(name) and not words("-rf -fr -Rf").isdisjoint(arguments):
            program = "rm"
        return files_of(program, arguments, lambda path: self.disk.is_folder(located(path, folder)))

    def _record(
        self, program: str, arguments: Sequence[str], scope: Scope, context: Context
    ) -> SimpleCommand:
        inherited = (*context.wrapped_in, context.literals, scope.folder, *scope.variables)
        self.budget.spend(sum(map(len, inherited)), steps=len(context.redirected))
        return SimpleCommand(
            program=program,
            arguments=tuple(arguments),
            folder=scope.folder,
            wrapped_in=context.wrapped_in,
            assigned=tuple(map(name_in, context.assignments)),
            environment=tuple(
                (name, value)
                for name, value in scope.variables.items()
                if name.isupper() and self._inherited.get(name) != value
            ),
            stdin=context.stdin,
            destination=context.destination,
            remote=context.remote,
            forks_itself=context.endless,
            span=context.span,
        )

    def _code_of(self, source: Source, scope: Scope, context: Context) -> str:
        if source.path in STANDARD_INPUT:
            return context.stdin
        if source.path:
            return self.disk.written.get(self.disk.locate(source.path, scope.folder), "")
        return source.inline

    def _located(
        self, named: Sequence[FileAccess], scope: Scope, context: Context
    ) -> list[FileAccess]:
        files = []
        for each in named:
            if each.path not in STANDARD_INPUT and each.path not in STANDARD_OUTPUT:
                self.budget.spend(len(each.path) + len(scope.folder))
                follow = each.verb not in ("delete", "move")
                path = self.disk.locate(each.path, scope.folder, follow=follow)
                recursive, if_missing = each.recursive or "**" in each.path, path == context.missing
                files.append(FileAccess(each.verb, path, recursive, if_missing=if_missing))
        return files

    def _store(self, program: str, files: list[FileAccess], content: str) -> None:
        for each in files:
            if each.verb in ("write", "edit"):
                self.budget.spend(len(content), steps=0)
                self.disk.write(each, content)
        # A copy of a program is that program.
        is_program = files and posixpath.dirname(files[0].path) in _SYSTEM_FOLDERS
        if len(files) == 2 and (program == "ln" or (program == "cp" and is_program)):
            self.disk.link(files[1].path, files[0].path)

    def _script(
        self, text: str, program: str, source: Source | None, scope: Scope, context: Context
    ) -> str:
        if program not in SAME_SHELL:
            scope = scope.copy()
            scope.variables["@"] = BREAK.join(source.arguments if source else ())
        stdin = UNKNOWN if source and source.path in STANDARD_INPUT else context.stdin
        text, context = text.replace("\0", ""), replace(context, stdin=stdin, nested=True)
        if program == "trap" and source and "EXIT" in source.arguments:
            self._traps.append(ExitTrap(text, scope, context))
            return ""
        return self._run(text, scope, context)

    def _helpers(self, program: str, arguments: list[str], scope: Scope, context: Context) -> str:
        """Runs the commands that a program such as `find`, `tar` or `git` is told to."""
        lines: list[Sequence[str]] = [
            ["sh", "-c", each] for each in wrappers.scripts_of(program, arguments)
        ]
        if program in ("find", "fd"):
            search = search_of(program, arguments)
            pairs = product(search.commands, search.found)
            lines += (wrappers.filled(each, "{}", path, self.budget) for each, path in pairs)
        elif program == "rsync" and (far_end := mirrored(arguments, _REMOTE_HOME)):
            return self._wrapped(wrappers.Wrapped(far_end, remote=True), scope, context)
        elif program == "git":
            variables = tuple(scope.variables.items())
            # git may be what they run, and that one is not to run them again.
            scope = Scope(scope.folder, {n: v for n, v in variables if not n.startswith("GIT_")})
            lines += (["sh", "-c", script] for script in git_call(arguments, variables).scripts)
        elif not (reads_operands(program) or source_of(program, arguments)):
            lines.append(wrappers.embedded(program, arguments))
        return "".join(self.call(each, scope.copy(), context) for each in lines if each)


def _data_spans(literals: Sequence[Text], named: Sequence[FileAccess]) -> tuple[Span, ...]:
    """A short flag or the name of a file says what a command does, and is not its data."""
    paths = {each.path for each in named}
    return tuple(
        each.span
        for each in literals
        if each.text not in paths and not (len(each.text) == 2 and each.text[0] == "-")
    )
