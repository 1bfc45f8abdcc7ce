"""The facts about the machine that reading a command needs, and where a path stands on it."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from core.commands.marks import MARKS, UNKNOWN, is_known
from core.parsing.paths import as_bash

_WILD = frozenset("*?[")
# No system opens a longer one, so the machine is not asked about it.
_LONGEST_PATH = 4096
# A glob that fits one of these is taken to reach it, whether or not it is there.
_USUAL_SECRETS = (".env", ".env.local", ".netrc", ".npmrc", "id_rsa", "id_ed25519", "credentials")


class Machine(Struct, frozen=True, kw_only=True):
    """Paths are absolute, and spelled as bash does: on Windows, `C:\\x` is `/c/x`.

    The callables are given any text that a command holds, and must not raise.
    """

    home: str
    # Empty where there is none. The home folder, or one above it, counts as none.
    project: str
    temporary: tuple[str, ...] = ("/tmp", "/var/tmp")
    # The files and folders that control the guard. A relative one counts in any folder.
    controls: tuple[str, ...] = ()
    # The hosts' commands that switch hooks off, as forms: `codex features disable hooks`.
    off_switches: tuple[str, ...] = ()
    # Values that are known, such as XDG_CONFIG_HOME. An empty one is known to be unset.
    variables: Mapping[str, str] = {}
    # Whether the host lets an agent type into a running command with no further hook.
    unwatched_input: bool = False
    # Every name that a path goes by through links. The last has no link left in it.
    names_of: Callable[[str], Sequence[str]]
    # Asked with a trailing slash, this must be true of a folder only.
    exists: Callable[[str], bool]
    is_secret: Callable[[str], bool]
    # The paths that a glob matches now, or as many as are cheap to find.
    glob: Callable[[str], Sequence[str]] = lambda _pattern: ()


def located(path: str, folder: str) -> str:
    """`path` as seen from `folder`. A trailing slash is kept, because it follows a link."""
    if not (path := as_bash(path)).startswith(("/", *MARKS)):
        path = f"{folder}/{path}"
    if not is_known(path.rpartition("/..")[0]):
        # There is no telling what is above a folder that is not known.
        return UNKNOWN
    tidy = posixpath.normpath(path).replace("//", "/")
    return f"{tidy}/" if path.endswith(("/", "/.", "/..")) and tidy != "/" else tidy


def folder_at(path: str, folder: str) -> str:
    """As `located`, with no trailing slash."""
    return located(path, folder).rstrip("/") or "/"


def is_glob(path: str) -> bool:
    return not _WILD.isdisjoint(path)


def is_concrete(path: str) -> bool:
    return is_known(path) and not is_glob(path) and len(path) <= _LONGEST_PATH


def components(path: str) -> list[str]:
    """In lower case, because macOS and Windows ignore it."""
    return [name for name in path.lower().split("/") if name]


def fits(name: str, pattern: str) -> bool:
    """As a shell matches one name: a leading dot must be spelled out."""
    if name == pattern or not is_glob(pattern) or len(pattern) > 255:
        return name == pattern
    return (pattern[0] == "." or name[:1] != ".") and fnmatchcase(name, pattern.replace("[^", "[!"))


def overlap(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """Whether one path is the other, or holds it."""
    return all(map(fits, names, patterns))


def names(path: str, machine: Machine, *, follow: bool = True) -> tuple[str, ...]:
    """Every name of a path or glob. Unless `follow`, a link at its very end is the file meant."""
    parts = path.rstrip("/").split("/")
    most = len(parts) if follow or path.endswith("/") else len(parts) - 1
    fixed = next((at for at, part in enumerate(parts[:most]) if not is_concrete(part)), most)
    start, written = "/".join(parts[:fixed]), path.rstrip("/") or "/"
    if not start or len(start) > _LONGEST_PATH:
        return (written,)
    found = (posixpath.join(name, *parts[fixed:]) for name in machine.names_of(start))
    return (written, *(name for name in found if name != written))


def is_secret(path: str, machine: Machine, *, remote: bool = False) -> bool:
    """Whether a path is a secret source by any of its names, or is a glob that reaches one."""
    if len(path) > _LONGEST_PATH:
        return False
    known = [path] if remote else [*names(path, machine)]
    if is_glob(path):
        folder, _, pattern = path.rstrip("/").rpartition("/")
        known.append(path.replace("*", ""))
        known += [
            f"{folder}/{name}"
            for name in _USUAL_SECRETS
            if (pattern.strip("*?") or folder.endswith("/.aws")) and fits(name, pattern)
        ]
        if not remote and is_known(path) and "**" not in path:
            known += [name for each in machine.glob(path) for name in names(each, machine)]
    return any(map(machine.is_secret, known))
