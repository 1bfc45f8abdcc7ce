"""The facts about this machine that a guard needs, gathered by the shell and judged here."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct

from core.parsing.jsondata import Json
from core.parsing.paths import as_bash, is_within
from core.secrets.sources import is_secret_source

if TYPE_CHECKING:
    from core.commands import Description, Machine

# Not TMPDIR, which a repository can set for its hooks, and so make any folder free to delete.
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
# Links are followed for this many of a tool's arguments. The rest go by their names.
_MOST_ARGUMENTS = 32
_LONGEST = 4096
_FILE_URL = "file://"

# Files that some program runs or obeys unasked. A change to one is never excused.
# Tools keep what they run by themselves under hidden names: .git/hooks, .github, .envrc, .claude.
_HIDDEN = r"/\.(?!\w*ignore\Z|[\w.]*\block\b[\w.]*\Z)"
_AUTORUN = (
    # Git hooks, wherever core.hooksPath or a link puts them, and their managers.
    r"(?:pre|post)-(?:applypatch|checkout|commit|merge|push|rebase|receive|rewrite|update)[^/]*",
    r"(?:prepare-)?commit-msg[^/]*|pre-merge-commit|lefthook[^/]*",
    r"(?:git-?hooks|(?:ci|profile|cron|init|conf)\.d|ci|buildkite)/.*",
    r"hooks/[^/.]*(?:\.(?:sh|bash|ps1|json))?",
    # Continuous integration.
    r"jenkinsfile[^/]*|[^/]*pipelines?\.ya?ml|(?:appveyor|buildspec|cloudbuild|codemagic)\.[^/]*",
    # Shell start-up, as a dotfiles repository names it.
    r"(?:dot_)?(?:bashrc|bash_\w+|profile|z(?:shrc|shenv|profile|login))|config\.fish",
    r"[^/]*profile\.ps1|crontab|mise\.toml",
    # Run on installing, building, testing or starting an interpreter.
    r"package\.json|setup\.py|build\.rs|conftest\.py|(?:site|user)customize\.py|[^/]*\.pth",
    # Read by an agent at the start of each session.
    r"(?:claude|agents|gemini)(?:\.\w+)?\.md",
)


class Disk(Struct, frozen=True):
    """The questions of a `Machine` that only the shell can answer. By default there is no file."""

    names_of: Callable[[str], Sequence[str]] = lambda path: (path,)
    exists: Callable[[str], bool] = lambda _path: False
    glob: Callable[[str], Sequence[str]] = lambda _pattern: ()


class PathContext(Struct, frozen=True, kw_only=True):
    """Paths use forward slashes, and are absolute but for some `controls`."""

    model: str
    home: str = ""
    project: str = ""
    cwd: str = ""
    # For each path in the input, every name that it goes by. The last has no link left in it.
    names: Mapping[str, tuple[str, ...]] = {}
    # The settings file in force, the key file, our state folder and the hosts' credentials.
    private_files: tuple[str, ...] = ()
    # Those that are only our own settings. They are not sent, but reading them exposes nothing.
    settings_files: tuple[str, ...] = ()
    # Every name of each folder from which nothing is sent.
    private_projects: tuple[str, ...] = ()
    # Whether the project, the working directory or a path in the input is in one of those.
    is_private: bool = False
    # Whatever an agent could change to switch a guard off: our files and folders, and hosts' hooks.
    # A relative one counts in any folder, and a last `*` stands for the rest of a name.
    controls: tuple[str, ...] = ()
    # The hosts' own commands that switch hooks off.
    off_switches: tuple[str, ...] = ()
    # The variables that say where the controls are.
    variables: Mapping[str, str] = {}
    # Whether the host lets an agent type into a running command with no further hook.
    unwatched_input: bool = False
    # Whether the caller asks for Jev's own answer, as `run` does, and not for a verdict.
    wants_answer: bool = False
    disk: Disk = Disk()

    def machine(self) -> "Machine":
        """For `core.commands`, which only this imports. Give it a `cwd` through `as_bash`."""
        from core.commands import Machine

        home = as_bash(self.home)
        return Machine(
            home=home,
            project=as_bash(self.project),
            temporary=(*_TEMPORARY, f"{home}/AppData/Local/Temp"),
            controls=tuple(map(as_bash, self.controls)),
            off_switches=self.off_switches,
            variables={name: as_bash(value) for name, value in self.variables.items()},
            unwatched_input=self.unwatched_input,
            names_of=self.disk.names_of,
            exists=self.disk.exists,
            is_secret=self.is_secret,
            glob=self.disk.glob,
        )

    def names_of(self, path: str) -> tuple[str, ...]:
        return (path, *self.names.get(path, ()))

    def is_secret(self, path: str | None) -> bool:
        names = self.names_of(path) if path else ()
        return any(_is_among(name, self.private_files) or is_secret_source(name) for name in names)

    def holds_secrets(self, path: str) -> bool:
        return self.is_secret(path) and not _is_among(path, self.settings_files)

    def is_in_private_project(self, path: str) -> bool:
        """By any of its names. `path` is absolute."""
        return any(
            is_within(name.lower(), as_bash(folder).lower())
            for folder in self.private_projects
            for name in self.disk.names_of(as_bash(path))
        )

    def reaches_private(self, description: "Description") -> bool:
        """Whether a command runs in a private project, or uses a file of one."""
        from core.commands import paths_used

        return bool(self.private_projects) and any(
            self.is_in_private_project(path)
            for each in description.commands
            for path in (each.folder, *each.deletes, *paths_used(each))
        )

    def is_in_project(self, path: str) -> bool:
        # An agent started in the home or root folder has no project to stay inside.
        if self.project.rstrip("/") in ("", self.home) or path not in self.names:
            return False
        written, *_, real = self.names[path]
        # After a link, the system and a host that tidies the text take `..` to different places.
        return is_within(real, self.project) and (
            ".." not in path or is_within(written, self.project)
        )

    def is_ordinary_file(self, path: str) -> bool:
        """Whether it is in the project, and nothing runs it unasked under any of its names."""
        return self.is_in_project(path) and not any(
            runs_by_itself(name.removeprefix(self.project)) for name in self.names[path]
        )


def _is_among(path: str, files: tuple[str, ...]) -> bool:
    # macOS and Windows ignore case.
    return as_bash(path).lower() in _folded(files)


@lru_cache(maxsize=8)
def _folded(files: tuple[str, ...]) -> frozenset[str]:
    return frozenset(as_bash(file).lower() for file in files)


def runs_by_itself(path: str) -> bool:
    """`path` starts at the project's root, with a slash."""
    return re.search(rf"{_HIDDEN}|/(?:{'|'.join(_AUTORUN)})\Z", path.lower()) is not None


def paths_in(value: Json) -> Iterator[str]:
    """The paths that a guard's input names, before the input has been checked."""
    if not isinstance(value, dict):
        return
    evidence = value.get("evidence")
    holders = [value, *evidence] if isinstance(evidence, list) else [value]
    for holder in holders:
        for key in ("cwd", "path"):
            if isinstance(holder, dict) and isinstance(path := holder.get(key), str):
                yield path
    yield from islice(paths_named(value.get("arguments")), _MOST_ARGUMENTS)


def paths_named(arguments: Json) -> Iterator[str]:
    """Every one-line text in an unknown tool's arguments. Tools call a path anything."""
    match arguments:
        case dict():
            for value in arguments.values():
                yield from paths_named(value)
        case list():
            for value in arguments:
                yield from paths_named(value)
        case str() if 0 < len(arguments) <= _LONGEST and "\n" not in arguments:
            if arguments.startswith(_FILE_URL):
                yield unquote(arguments.removeprefix(_FILE_URL).removeprefix("localhost"))
            elif "://" not in arguments:
                yield arguments
