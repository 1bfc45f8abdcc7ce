"""Reads git's arguments as git does: aliases, settings, abbreviated flags and their negations."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from core.commands.description import Environment, FileAccess
from core.commands.marks import UNKNOWN
from core.commands.programs.options import Options, options_of, words

_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
_PATCH = "p/patch U/unified= inter-hunk-context= pathspec-from-file= conflict="
# Each subcommand's flags that matter, as `short/long`, with `=` after one that takes a value.
# An abbreviation is taken for the first that it fits.
_FLAGS: Final = {
    "reset": "hard merge mixed soft keep pathspec-from-file=",
    "checkout": f"f/force b/branch= B/branch= orphan= d/detach 2/ours 3/theirs {_PATCH}",
    "switch": "f/force discard-changes d/detach c/create= C/force-create= orphan= conflict=",
    "restore": f"S/staged W/worktree s/source= {_PATCH}",
    "clean": "f/force n/dry-run e/exclude= i/interactive",
    "push": "f/force force-with-lease force-if-includes d/delete n/dry-run mirror prune repo= "
    "o/push-option= receive-pack= exec=",
    "branch": "d/delete f/force u/set-upstream-to= format= sort=",
    "tag": "d/delete m/message= F/file= u/local-user= format= sort=",
    "rm": "f/force n/dry-run cached",
    "mv": "n/dry-run",
    "worktree": "f/force b/branch= reason=",
    "submodule": "f/force",
    "checkout-index": "f/force n/dry-run",
    "read-tree": "reset n/dry-run",
    "stash": "m/message=",
    "merge": "abort m/message=",
    "rebase": "abort x/exec= onto=",
    "gc": "prune",
    "prune": "n/dry-run expire=",
    "reflog": "n/dry-run",
    "filter-repo": "analyze dry-run replace-text= replace-message= path= path-glob=",
    "grep": "e/regexp= f/file= A/after= B/before= C/context= q/quiet l/name-only c/quiet",
    "log": "p/patch S/search= G/search= n/max-count= grep= output=",
    "diff": "S/search= G/search= output=",
    "show": "output=",
}
# These are written with `=`. After a space the word is an operand, which git then refuses.
_MODES = {"--track": "direct inherit", "--recurse-submodules": "checkout on-demand"}
_SETTING_OF: Final = {
    "GIT_SSH": "core.sshcommand",
    "GIT_SSH_COMMAND": "core.sshcommand",
    "GIT_PAGER": "core.pager",
    "GIT_EDITOR": "core.editor",
    "GIT_SEQUENCE_EDITOR": "sequence.editor",
    "GIT_EXTERNAL_DIFF": "diff.external",
}
# Settings whose value is a command.
_RUNS = (*dict.fromkeys(_SETTING_OF.values()), "core.fsmonitor")
_PRINTS = "show diff cat-file blame annotate grep archive"
_MOST_ALIASES = 8


class GitCall(Struct, frozen=True):
    subcommand: str
    # Flags by their long names. Of `--x` and `--no-x`, only the later is kept.
    options: Options
    # Whether operands follow a `--`, and so are surely paths.
    names_paths: bool
    folder: str
    settings: dict[str, str]
    # Shell commands that it would run.
    scripts: list[str]


def git_call(arguments: Sequence[str], environment: Environment = ()) -> GitCall:
    options = options_of(arguments, _GLOBAL, leading=True)
    settings = _settings(options, dict(environment))
    called = [] if options.has("--help -h --version") else options.operands
    scripts = [settings[name] for name in _RUNS if name in settings]
    for _ in range(_MOST_ALIASES):
        # An alias cannot hide one of git's own commands.
        if not called or called[0] in _FLAGS:
            break
        alias = settings.get(f"alias.{called[0].lower()}", "")
        if alias.startswith("!"):
            scripts.append(" ".join((alias[1:], *called[1:])))
            called = [UNKNOWN]
        elif alias:
            expansion = [word.strip("'\"") for word in alias.split()]
            called = options_of([*expansion, *called[1:]], _GLOBAL, leading=True).operands
        else:
            break
    else:
        called = [UNKNOWN]
    subcommand, *rest = called or [""]
    own = _own_options(subcommand, rest)
    if (subcommand, *own.operands[:1]) in (("submodule", "foreach"), ("bisect", "run")):
        after = rest[rest.index(own.operands[0]) + 1 :] if own.operands[0] in rest else []
        scripts.append(" ".join(options_of(after, leading=True).operands))
    elif subcommand == "rebase":
        scripts += own.values("--exec")
    folders = options.values("-C")
    start = max((at for at, each in enumerate(folders) if each.startswith("/")), default=0)
    return GitCall(
        subcommand, own, "--" in rest[:-1], "/".join(folders[start:]) or ".", settings, scripts
    )


def _settings(options: Options, variables: dict[str, str]) -> dict[str, str]:
    pairs = [(_SETTING_OF[name], value) for name, value in variables.items() if name in _SETTING_OF]
    pairs += [
        (key, variables.get(name.replace("KEY", "VALUE"), UNKNOWN))
        for name, key in variables.items()
        if name.startswith("GIT_CONFIG_KEY_")
    ]
    if listed := variables.get("GIT_CONFIG_PARAMETERS"):
        pairs += re.findall(r"'([^'=]+)'?='?([^']*)'", listed)
    for flag, setting in options.flags:
        name, equals, value = setting.partition("=")
        value = value if equals else "true"
        if flag in ("-c", "--config-env"):
            pairs.append((name, value if flag == "-c" else variables.get(value, UNKNOWN)))
    return {name.lower(): value for name, value in pairs}


def _own_options(subcommand: str, arguments: Sequence[str]) -> Options:
    long_of, valued = {"-h": "--help"}, []
    for row in _FLAGS.get(subcommand, "").split():
        short, _, name = row.rstrip("=").rpartition("/")
        spellings = [f"--{name}", f"-{short}"] if short else [f"--{name}"]
        long_of |= dict.fromkeys(spellings, f"--{name}")
        valued += spellings if row.endswith("=") else []

    def spelled_out(argument: str) -> str:
        name, equals, value = argument.partition("=")
        start = "--no-" if name.startswith("--no-") else "--"
        if not name.startswith("--") or name == start or f"--{name[len(start) :]}" in long_of:
            return argument
        fitting = (each[2:] for each in long_of if each.startswith(f"--{name[len(start) :]}"))
        return start + next(fitting, name[len(start) :]) + equals + value

    kept = [
        spelled_out(each)
        for before, each in zip(("", *arguments), arguments, strict=False)
        if each not in words(_MODES.get(before, ""))
    ]
    given = options_of(kept, " ".join(valued))
    flags = [(long_of.get(flag, flag), value) for flag, value in given.flags]
    last = {flag.replace("--no-", "--"): flag for flag, _ in flags}
    return Options(
        [each for each in flags if last[each[0].replace("--no-", "--")] == each[0]], given.operands
    )


def git_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    call = git_call(arguments)
    subcommand, options = call.subcommand, call.options
    paths = [
        each if each.startswith("/") else f"{call.folder}/{each.rpartition(':')[2]}"
        for each in options.operands
    ]
    yield from (FileAccess("write", each) for each in options.values("--output"))
    if subcommand in words(_PRINTS) or (subcommand == "log" and options.has("--patch")):
        is_quiet = options.has("--stat --name-only --name-status --quiet --numstat")
        paths = paths[1:] if subcommand == "grep" and not options.has("--regexp") else paths
        yield from (FileAccess("load" if is_quiet else "read", each) for each in paths)
    elif options.has("--dry-run --cached --staged --help"):
        return
    elif subcommand == "rm":
        yield from (FileAccess("delete", each, options.has("-r")) for each in paths)
    elif subcommand == "mv":
        yield from (FileAccess("move", each, recursive=True) for each in paths[:-1])
        yield from (FileAccess("write", each) for each in paths[-1:])
    elif subcommand == "restore" or (subcommand == "checkout" and call.names_paths):
        yield from (FileAccess("write", each, recursive=True) for each in paths)
