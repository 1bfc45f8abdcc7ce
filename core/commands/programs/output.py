"""What a program prints: the text itself where that is plain, and otherwise where it is from."""

import posixpath
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Final

from core.commands import marks
from core.commands.budget import Budget
from core.commands.description import SimpleCommand
from core.commands.expansion import Scope
from core.commands.machine import Machine, located
from core.commands.marks import SETTINGS, UNKNOWN, derived_from, is_known
from core.commands.programs.find import search_of
from core.commands.programs.forms import has_form
from core.commands.programs.network import downloads
from core.commands.programs.options import by_program, options_of, words
from core.commands.syntax.words import unescaped

# The flags that make each one decode. With none listed, it always does.
_DECODERS: Final = by_program(
    {
        "base64 base32 basenc gzip bzip2 xz zstd brotli lz4": "-d -D --decode --decompress",
        "xxd": "-r",
        "openssl gpg age": "-d --decrypt",
        "uudecode gunzip zcat bunzip2 bzcat unxz xzcat zstdcat rev rot13": "",
    }
)
# They print nothing, or a figure that gives away none of their input.
_SUMMARIES = words("wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum")
_SILENT = words("cd pushd popd true false : test [ [[ mkdir rm sleep set unset export read")
# Each line that they print is one of their input's.
_FILTERS = words("sort uniq head tail tac")
_DOTENV = r"[\w./-]*\.env[\w.-]*"
# These keep only the name of each `NAME=value` line.
_NAMES_ONLY = (
    r"cut (?:-s )?(?:-d ?= -f ?1|-f ?1 -d ?=)|awk -F ?= \{ ?print \$1 ?\}"
    r"|sed (?:-[Ee] )?s/=\.[*+]\$?/[^/&\\]*/g?"
    r"|grep -(?:o|oE|Eo|o -E) \^\[(?:\^#?=#?|[\w-]+)\]\\?[*+]=?"
)
_STORES = """security dump-keychain|export; security find-*-password -w|-g; secret-tool lookup;
    gpg --export-secret-keys|--export-secret-subkeys; gh auth token; gh auth status -t|--show-token;
    aws configure export-credentials; aws configure get *secret*|*token*;
    gcloud auth ... print-access-token; kubectl config view --raw"""


def reveals_secret(command: SimpleCommand) -> bool:
    """Whether it prints a secret from a keychain or a credential store."""
    return has_form(command, _STORES.split(";"))


def output_of(
    command: SimpleCommand, given: str, scope: Scope, machine: Machine, budget: Budget
) -> str:
    """`given` is what it reads, from its files or else from standard input."""
    program, arguments = command.program, command.arguments
    if reveals_secret(command):
        return marks.SECRET_VARIABLE
    operands = [each for each in arguments if not each.startswith("-")]
    if _lists_variables(program, arguments, operands):
        return marks.ENVIRONMENT
    match program, operands:
        case "", _:
            # `$(<file)`
            return given if command.destination == "substitution" and given != marks.TYPED else ""
        case (("echo" | "yes"), _):
            flags = [*takewhile(re.compile("-[neE]+").fullmatch, arguments)]
            text, letters = " ".join(arguments[len(flags) :]), "".join(flags)
            return (unescaped(text) if "e" in letters else text) + ("" if "n" in letters else "\n")
        case "printf", [_, *_]:
            given_format = arguments[2:] if arguments[0] == "-v" else arguments
            return _formatted([each for each in given_format if each != "--"] or [""], budget)
        case (("cat" | "tee"), _):
            return given
        case "pwd", _:
            return scope.folder
        case "printenv", _:
            budget.spend(sum(len(scope.value_of(each)) for each in operands))
            return "\n".join(map(scope.value_of, operands))
        case "mktemp", _:
            return _temporary(arguments, machine)
        case "dirname", [path] if is_known(path):
            return posixpath.dirname(path.rstrip("/")) or "."
        case "basename", [path] if is_known(path):
            return posixpath.basename(path.rstrip("/"))
        case (("realpath" | "readlink"), [path]):
            return located(path, scope.folder)
        case (("which" | "command"), [name]):
            return f"/usr/bin/{name}"
        case "git", ["rev-parse"] if "--show-toplevel" in arguments:
            return machine.project or UNKNOWN
        case (("find" | "fd"), _) if "-printf" not in arguments:
            return "\n".join(search_of(program, arguments).found)
        case "ls", _:
            return "\n".join(each if "*" in each else f"./{UNKNOWN}" for each in operands or ["."])
        case "git", ["ls-files" | "diff", *_]:
            return f"./{derived_from(given)}"
    if program in _SILENT:
        return ""
    if program in _SUMMARIES:
        return UNKNOWN
    if SETTINGS in given:
        line = " ".join((program, *(each for each in arguments if not re.fullmatch(_DOTENV, each))))
        if re.fullmatch(_NAMES_ONLY, line):
            return derived_from(given.replace(SETTINGS, ""))
        if program == "grep" and not options_of(arguments).has("-o --only-matching"):
            return given
    if program in _FILTERS and not options_of(arguments).has("-c --bytes"):
        return given
    if program == "grep" and "/" in given:
        return "\n".join(f"{line}{UNKNOWN}" for line in given.splitlines())
    origin = marks.DOWNLOADED if downloads(program, arguments) else ""
    return derived_from(
        given, origin, marks.DECODED if _decodes(program, arguments) else "", *arguments
    )


def _lists_variables(program: str, arguments: Sequence[str], operands: Sequence[str]) -> bool:
    if program in words("declare typeset export"):
        return not operands or "-p" in arguments
    return (program in ("env", "printenv") and not operands) or (program == "set" and not arguments)


def _decodes(program: str, arguments: Sequence[str]) -> bool:
    if program == "tr":
        changes_case = words("A-Z a-z [A-Z] [a-z] [:upper:] [:lower:]").issuperset(arguments)
        return not changes_case and not options_of(arguments).has("-d -s")
    flags = _DECODERS.get(program)
    return flags is not None and (not flags or options_of(arguments).has(flags))


def _formatted(arguments: Sequence[str], budget: Budget) -> str:
    pieces = re.split(r"(%[-+ #0-9.]{0,9}[a-zA-Z])", unescaped(arguments[0]))
    values, text = list(arguments[:0:-1]), []
    while True:
        budget.spend(len(arguments[0]), steps=0)
        for at, piece in enumerate(pieces):
            value = piece if at % 2 == 0 else values.pop() if values else ""
            text.append(unescaped(value) if piece == "%b" else value)
        if not values or len(pieces) == 1:
            return "".join(text)


def _temporary(arguments: Sequence[str], machine: Machine) -> str:
    options = options_of(arguments, "-p")
    if options.operands and not options.has("-t -p --tmpdir"):
        return options.operands[0] + UNKNOWN
    folders = [*filter(None, options.values("-p --tmpdir")), *machine.temporary, "/tmp"]
    return f"{folders[0]}/tmp.{UNKNOWN}"
