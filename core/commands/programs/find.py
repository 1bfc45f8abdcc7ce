"""Which files `find` reaches, and what it does with them."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from core.commands.budget import MOST_TOKENS, too_large
from core.commands.marks import UNKNOWN, derived_from
from core.commands.programs.options import options_of, words

_BEFORE_ROOTS = words("-H -L -P -E -x -s -f -O1 -O2 -O3 --")
# Whatever is not here narrows the search.
_NOT_TESTS = words("-depth -d -xdev -mount -print -print0 -follow -ls -true ( ) -a -and -o -or")
_VALUED_NOT_TESTS = words("-type -xtype -maxdepth -mindepth -printf -regextype")
VALUED_TESTS = words(
    "-regex -iregex -lname -ilname -size -mtime -mmin -ctime -cmin -atime -amin -used -newer "
    "-anewer -cnewer -newermt -newerct -newerat -user -group -uid -gid -perm -links -inum "
    "-samefile -fstype -context"
)


class Search(Struct, frozen=True):
    # As globs: `src/**` is everything, and `src/**/*.py` only some of it.
    found: list[str]
    deletes: bool
    commands: list[list[str]]
    outputs: list[str]


def search_of(program: str, arguments: Sequence[str]) -> Search:
    return _find(arguments) if program == "find" else _fd(arguments)


def _find(arguments: Sequence[str]) -> Search:
    arguments = arguments[2:] if arguments and arguments[0] == "-D" else arguments
    skipped = len([*takewhile(lambda each: each in _BEFORE_ROOTS, arguments)])
    roots = [*takewhile(lambda each: each[:1] not in "-(!", arguments[skipped:])]
    rest = iter(arguments[skipped + len(roots) :])
    names: list[str] = []
    outputs: list[str] = []
    commands: list[list[str]] = []
    deletes = narrowed = False
    previous = ""
    for word in rest:
        negated = previous in ("!", "-not")
        if previous in ("-o", "-or") and word in ("-delete", "-exec") and not (deletes or commands):
            # It acts on whatever the tests before it turned down.
            names, narrowed = [], False
        previous = word
        if word in words("-exec -execdir -ok -okdir"):
            commands.append([*takewhile(lambda each: each not in (";", "+"), rest)])
        elif word in words("-fprint -fprint0 -fprintf -fls"):
            outputs.append(next(rest, ""))
        elif word == "-delete":
            deletes = True
        elif deletes and word not in ("-o", "-or") and "-o" not in arguments:
            # A test that comes after `-delete` comes too late to narrow it.
            continue
        elif word == "-prune" and "-o" in arguments:
            names.clear()
        elif word in words("-name -iname -path -ipath -wholename"):
            name = _last(next(rest, ""))
            if not negated and name != "*":
                names.append(name)
        elif word == "-files0-from":
            roots = [derived_from(next(rest, ""))]
        elif word in _VALUED_NOT_TESTS:
            # Links, pipes and sockets are few, and hold no work.
            narrowed |= next(rest, "") in ("l", "p", "s") and not negated
        elif word not in _NOT_TESTS:
            narrowed |= word not in ("!", "-not") and not (deletes or commands)
            if word in VALUED_TESTS or word.startswith("-newer"):
                next(rest, "")
    ends = [f"/{name}" for name in names] or [f"/{UNKNOWN}" if narrowed else ""]
    if len(roots) * len(ends) > MOST_TOKENS:
        raise too_large("searches for more than can be followed")
    found = [f"{root}/**{end}" for root in roots or ["."] for end in ends]
    return Search(found, deletes, commands, outputs)


def _last(pattern: str) -> str:
    """What a `-name` or `-path` pattern says of the end of a path."""
    return pattern.removeprefix("./").removeprefix("*/").removesuffix("/*") or UNKNOWN


def _fd(arguments: Sequence[str]) -> Search:
    own = [*takewhile(lambda each: each not in words("-x --exec -X --exec-batch"), arguments)]
    command = [*arguments[len(own) + 1 :]]
    if command and not any("{}" in word for word in command):
        command.append("{}")
    roots = options_of(own, "-e --extension -t --type -d --max-depth -E --exclude").operands[1:]
    found = [f"{root}/**/{UNKNOWN}" for root in roots or ["."]]
    return Search(found, False, [command] if command else [], [])
