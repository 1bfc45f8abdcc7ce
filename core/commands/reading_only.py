"""Whether a command provably only reads. Every program and flag must be listed here."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from core.commands.description import Description, SimpleCommand
from core.commands.exposure import exposure_of
from core.commands.machine import Machine, is_concrete, is_glob
from core.commands.marks import SECRET_VARIABLE, is_known
from core.commands.programs.find import VALUED_TESTS
from core.commands.programs.options import Options, by_program, options_of, words
from core.commands.rules.places import Places


class _Allowed(Struct, frozen=True):
    # Short flags are written as one run of letters.
    letters: str = ""
    long: str = ""
    valued: str = ""
    # One more would be a file to write, or a thing to create.
    most_operands: int | None = None
    # With one of these flags, operands are only patterns.
    lists: str = ""


# No flag of these writes a file or runs a program, and none of them prints a file.
_ANY_FLAGS = words(
    "ls echo pwd true false : cd df stat basename dirname realpath readlink which type whoami id "
    "uname nproc seq sleep tr uptime groups tty"
)
# They print only a figure of each file, so it need not be known which files they get.
_COUNTERS = "wc du md5sum sha1sum sha256sum shasum cksum"
_WRAPPERS: Final = {
    "timeout": _Allowed(valued="-k -s"),
    "nice": _Allowed(valued="-n"),
    "command": _Allowed(),
    "xargs": _Allowed("0r", valued="-I -n -L -P"),
}
# A glob could match a file whose name is one of their flags that write or run something.
_RISKY_FLAGS = words("sort sed rg git tree file")
_DIGITS = "0123456789"
_GREP = (
    "--color --colour --line-number --recursive --ignore-case --count --files-with-matches "
    "--files-without-match --invert-match --word-regexp --fixed-strings --only-matching --quiet "
    "--no-filename --with-filename --extended-regexp --null --binary-files --line-buffered"
)
_CONTEXT = "-A -B -C -e -m --regexp --max-count --context --after-context --before-context"
_PROGRAMS: Final = by_program(
    {
        "cat": _Allowed("AbeEnstTuv", "--number"),
        "head tail": _Allowed(f"qvrfF{_DIGITS}", "", "-n -c --lines --bytes"),
        "tac rev paste comm column fold nl": _Allowed("abtx123", "", "-d -s -w -v"),
        "cut": _Allowed("s", "--complement", "-d -f -c -b --delimiter --fields"),
        "sort": _Allowed("bdfghMnrRsuVz", "--reverse --unique --numeric-sort", "-k -t --key"),
        "uniq": _Allowed("cdDiu", "--count", "-f -s -w", 1),
        "diff cmp": _Allowed("abBciNpqrsuwy", "--brief --color --unified", "-U -x -W --exclude"),
        "od hexdump strings": _Allowed("abcCdx", "", "-A -t -N -n -j"),
        _COUNTERS: _Allowed(f"abchklLmswx{_DIGITS}", "--lines --max-depth --exclude", "-d"),
        "file": _Allowed("biL", "--mime --mime-type --brief"),
        # It takes a value from the next argument even in a cluster, so `-Lo 1 file` writes.
        "tree": _Allowed(f"adfFhipsCDLIP{_DIGITS}", "--dirsfirst --gitignore --noreport --prune"),
        "date": _Allowed("uRI", "--utc --iso-8601", "-d --date", 0),
        "hostname": _Allowed("fs", most_operands=0),
        "command": _Allowed("vV"),
        "jq": _Allowed("acCejMnrRsS", "--raw-output --compact-output --slurp --arg --argjson"),
        "sed": _Allowed("nEr", "--quiet"),
        "grep": _Allowed(
            f"abcEFGhHiIlLnoPqrRsvwxzZ{_DIGITS}",
            _GREP,
            f"{_CONTEXT} --include --exclude --exclude-dir",
        ),
        "rg": _Allowed(
            "abcFHiIlnNoPpqsSUvwx0",
            f"{_GREP} --files --no-heading --heading --json --smart-case --multiline --type-list "
            "--count-matches --stats --column --vimgrep --no-line-number --pcre2",
            f"{_CONTEXT} -g -t -T -M -r --glob --type --type-not --max-depth --sort --max-columns",
        ),
    }
)
_HISTORY = _Allowed(
    f"abcpsuwzMCRiEPU{_DIGITS}",
    "--oneline --graph --all --decorate --stat --shortstat --numstat --name-only --name-status "
    "--cached --staged --no-color --color --patch --no-patch --follow --reverse --no-merges "
    "--merges --first-parent --abbrev-commit --pretty --format --date --summary --check "
    "--word-diff --quiet --exit-code --diff-filter --unified --no-ext-diff "
    "--left-right --count --branches --tags --remotes --full-history --find-renames "
    "--ignore-all-space --color-words --raw",
    "-n -S -G --since --until --after --before --author --grep --max-count --skip",
)
_REFS = "--contains --merged --no-merged --points-at --sort --format"
_GIT: Final = by_program(
    {
        "log show diff rev-list whatchanged stash/list stash/show reflog/show": _HISTORY,
        "reflog": _Allowed(_HISTORY.letters, _HISTORY.long, _HISTORY.valued, 0),
        "status": _Allowed("sbvzunoal", "--short --branch --porcelain --ignored --untracked-files"),
        "blame shortlog": _Allowed("lnsewMC", "--porcelain --date --all --no-merges", "-L"),
        "grep": _Allowed("cEFhHiIlLnoPqvw", f"{_GREP} --cached --name-only", _CONTEXT),
        "ls-files ls-tree": _Allowed(
            "cdimorstlz", "--cached --others --modified --ignored --exclude-standard --name-only"
        ),
        "rev-parse": _Allowed(
            "q", "--show-toplevel --abbrev-ref --short --verify --git-dir --is-inside-work-tree"
        ),
        "describe merge-base check-ignore show-ref cat-file": _Allowed(
            "pstv", "--tags --always --dirty --abbrev --is-ancestor --heads"
        ),
        "branch": _Allowed("arv", "--all --remotes --show-current --list", _REFS, 0, "--list"),
        "tag": _Allowed("ln", "--list", _REFS, 0, "-l --list"),
        "remote worktree/list": _Allowed("v", "--verbose --porcelain", "", 0),
    }
)
_FIND = words(
    "-print -print0 -ls -prune -o -or -a -and -not -empty -depth -xdev -L -H -P -E -quit -true "
    "-false -readable -writable -executable"
)
_FIND_VALUED = VALUED_TESTS | words("-name -iname -path -ipath -type -maxdepth -mindepth -printf")
_SED_ADDRESS = r"(?:\d+|\$|/[^/\\\[]*/)"
_SED = rf"(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?)?[pdq=]?|s/[^/\\\[]*/[^/\\]*/[gip]*"
_EVALUATES: Final = {"[[": r"|\0-(?:eq|ne|[lg][te])\b", "printf": r"|%[^a-zA-Z%]*[*ac-rt-zA-Z]"}
_VERSIONED = words("git python node npm uv pip ruby java rg jq gh docker")


def only_reads(description: Description, machine: Machine) -> bool:
    return (
        description.complete
        and description.plain
        and bool(description.commands)
        and all(_only_reads(each, machine) for each in description.commands)
        and not exposure_of(description, machine).touches_secrets
    )


def _only_reads(command: SimpleCommand, machine: Machine) -> bool:
    program, arguments = command.program, command.arguments
    if command.writes or command.deletes or command.assigned or command.code:
        return False
    if not all(map(_wraps_plainly, command.wrapped_in)) or SECRET_VARIABLE in "".join(arguments):
        return False
    for each in command.files:
        # A search of a folder outside the project may meet a secret, and so may a raw device.
        is_search = each.recursive or program in ("git", "diff")
        if is_search and not Places(machine).is_in_project(each.path):
            return False
        if not is_known(each.path) or re.match(r"/proc/|/dev/(?!fd/|null$)", each.path):
            return False
    if program in _ANY_FLAGS or (program in _VERSIONED and arguments == ("--version",)):
        return True
    # What is not known could be any flag or any file.
    if not all(map(is_known, arguments)):
        return False
    if program in ("test", "[", "[[", "printf"):
        # A shell evaluates a subscript in `-v 'a[...]'`, and what it takes for a number.
        risky = r"\0-[vR]|\$\(|`" + _EVALUATES.get(program, "")
        return not re.search(risky, "".join(f"\0{each}" for each in arguments))
    if program == "find":
        return _find_only_reads(arguments)
    if program == "git":
        return _git_only_reads(arguments)
    return program in _PROGRAMS and _is_allowed(program, _PROGRAMS[program], arguments)


def _is_allowed(program: str, allowed: _Allowed, arguments: Sequence[str]) -> bool:
    options = options_of(arguments, allowed.valued)
    operands = [each for each in options.operands if program != "date" or each[:1] != "+"]
    if program == "sed" and not all(
        re.fullmatch(_SED, each.strip()) for each in "".join(operands[:1]).split(";")
    ):
        return False
    if program == "jq" and re.search(r"\b(?:env|ENV|import|include)\b", " ".join(operands)):
        return False
    if program in _RISKY_FLAGS and any(each.startswith(("*", "?", "[")) for each in operands):
        return False
    most = None if options.has(allowed.lists) else allowed.most_operands
    is_few = most is None or (len(operands) <= most and not any(map(is_glob, operands)))
    return is_few and _has_only(allowed, options)


def _wraps_plainly(line: Sequence[str]) -> bool:
    if not (allowed := _WRAPPERS.get(line[0])):
        return False
    options = options_of(line[1:], allowed.valued, leading=True)
    # What `xargs` adds is only estimated, and a wrapper's own argument could split into a command.
    takes_any = _ANY_FLAGS | words(_COUNTERS)
    if line[0] == "xargs" and not takes_any.issuperset(options.operands[:1]):
        return False
    own = (*options.operands[:1], *(value for _, value in options.flags))
    return _has_only(allowed, options) and all(map(is_concrete, own))


def _has_only(allowed: _Allowed, options: Options) -> bool:
    return all(
        flag in words(allowed.long)
        or flag in words(allowed.valued)
        or (len(flag) == 2 and flag[1] in allowed.letters)
        for flag, _ in options.flags
    )


def _git_only_reads(arguments: Sequence[str]) -> bool:
    options = options_of(arguments, "-C", leading=True)
    if any(flag not in ("-C", "--no-pager", "-P") for flag, _ in options.flags):
        return False
    for count in (2, 1):
        if allowed := _GIT.get("/".join(options.operands[:count])):
            return _is_allowed("git", allowed, options.operands[count:])
    return False


def _find_only_reads(arguments: Sequence[str]) -> bool:
    rest = iter(arguments)
    for word in rest:
        if word in _FIND_VALUED:
            next(rest, "")
        elif word.startswith(("-", "*", "?", "[")) and word not in _FIND:
            return False
    return True
