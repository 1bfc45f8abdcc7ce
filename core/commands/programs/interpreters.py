"""Where a shell or an interpreter gets the code that it runs, and what comes of that code."""

from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from core.commands.budget import Budget
from core.commands.description import FileAccess, SimpleCommand
from core.commands.marks import DECODED, DOWNLOADED, MARKS, UNKNOWN
from core.commands.programs.inline import effects_of
from core.commands.programs.options import by_program, options_of, words

SHELLS: Final = words("sh bash zsh dash ksh mksh ash csh tcsh fish rbash yash")
SAME_SHELL: Final = words("eval source . trap")
_AS_DATA = str.maketrans(DOWNLOADED + DECODED, UNKNOWN * 2)


class _Interpreter(Struct, frozen=True):
    # The flags that give code, that take some other value, and that mean it reads no program.
    inline: str
    valued: str = ""
    exits: str = "-v -V -h"


class Source(Struct, frozen=True):
    """Inline code, or the path of a script, where `-` is standard input."""

    inline: str = ""
    path: str = ""
    arguments: Sequence[str] = ()
    # Whether it goes on to run what is typed.
    interactive: bool = False


_INTERPRETERS: Final = by_program(
    {
        "python": _Interpreter("-c", "-m -W -X", "-V -h -m"),
        "node bun tsx ts-node": _Interpreter(
            "-e --eval -p --print",
            "-r --require --import --loader",
            "-v -h --test -c --check --run",
        ),
        "deno": _Interpreter(""),
        "perl": _Interpreter("-e -E", "-I -M -m", "-v -V -h -c"),
        "ruby irb": _Interpreter("-e", "-r -I -C", "-v -h -c"),
        "php": _Interpreter("-r", "-d -c -S -t", "-v -h -m -i -l -S --ini"),
        "lua luajit rscript osascript julia tclsh": _Interpreter("-e", "-l"),
        "pwsh powershell": _Interpreter("-c -Command -command", "-ExecutionPolicy"),
    }
)


def source_of(program: str, arguments: Sequence[str]) -> Source | None:
    if program == "eval":
        return Source(" ".join(arguments[1:] if arguments[:1] in (["--"], ("--",)) else arguments))
    if program in ("source", ".", "trap"):
        first, *rest = options_of(arguments, leading=True).operands or [""]
        return Source(first, "", rest) if program == "trap" else Source("", first, rest)
    if program in ("at", "batch"):
        return None if options_of(arguments).has("-l -r -d -c") else Source(path="-")
    if program in SHELLS:
        return _shell(arguments)
    if program == "awk":
        return Source("".join(options_of(arguments, "-F -v -f -i").operands[:1]))
    if program not in _INTERPRETERS:
        return None
    if program in ("deno", "bun") and arguments and arguments[0] in ("run", "eval", "repl"):
        arguments = ["-e", *arguments[1:]] if arguments[0] == "eval" else arguments[1:]
    row = _INTERPRETERS["node" if program == "deno" else program]
    arguments = ["-p" if program == "node" and each == "-pe" else each for each in arguments]
    options = options_of(arguments, f"{row.inline} {row.valued}", leading=True)
    interactive = options.has("-i --interactive") and program in ("python", "node", "lua")
    if code := options.values(row.inline):
        return Source("\n".join(code), "", options.operands, interactive)
    if options.has(f"{row.exits} --version --help"):
        return None
    path, *rest = options.operands or ["-"]
    return Source("", path, rest, interactive)


def _shell(arguments: Sequence[str]) -> Source | None:
    arguments = [f"-{each[1:]}" if each in words("+o +O +e +x +u") else each for each in arguments]
    options = options_of(arguments, "-o -O --rcfile --init-file", leading=True)
    if options.has("-n --version --help"):
        return None
    first, *rest = options.operands or [""]
    if options.has("-c --command"):
        return Source(first, arguments=rest[1:])
    if options.has("-s") or not first:
        return Source(path="-", arguments=options.operands)
    return Source(path=first, arguments=rest)


class Run(Struct, frozen=True):
    # With a mark of its origin only where text of that origin is run, and is not just data in it.
    code: str = ""
    scripts: Sequence[str] = ()
    files: Sequence[FileAccess] = ()
    # The origins of what it may print.
    origins: str = ""


def is_shell(program: str) -> bool:
    return program in SHELLS or program in SAME_SHELL or program in ("at", "batch")


def run_of(command: SimpleCommand, source: Source, code: str, home: str, budget: Budget) -> Run:
    program, arguments, stdin = command.program, command.arguments, command.stdin
    typed = stdin if source.interactive else ""
    if not code.strip(f"{MARKS}\n"):
        return Run(code + typed)
    if is_shell(program):
        # The script is read in its turn, which finds a mark that stands where a command does.
        return Run(code if program == "eval" else code.translate(_AS_DATA), [code])
    effects = effects_of(program, code, stdin, home, budget)
    return Run(
        code.translate(_AS_DATA) + effects.evaluates + typed,
        effects.scripts,
        [*effects.files, *_filtered(program, arguments, source)],
        effects.origins,
    )


def _filtered(program: str, arguments: Sequence[str], source: Source) -> list[FileAccess]:
    """The files that `perl -pe` and `ruby -ne` go through."""
    options = options_of(arguments, "-e -E -I -M -r", leading=True)
    if program not in ("perl", "ruby") or not options.has("-i -p -n"):
        return []
    return [FileAccess("edit" if options.has("-i") else "read", each) for each in source.arguments]
