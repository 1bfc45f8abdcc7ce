"""Where a path stands: in the project, a temporary folder, the system, or the guard's controls.

Both sides of each comparison go through links. The home folder and the project are protected even
when they are inside a temporary folder.
"""

import math
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Literal

from core.commands.description import FileAccess, SimpleCommand
from core.commands.machine import Machine, components, fits, is_glob, is_secret, names, overlap
from core.commands.marks import MARKS
from core.commands.programs.git import git_call
from core.commands.programs.options import words

Reach = Literal["vital", "outside", "unknown", "inside"]

_SYSTEM = words(
    "bin boot dev etc home lib lib32 lib64 media mnt opt proc root run sbin srv sys usr var tmp "
    "applications library system users volumes private"
)
_SYSTEM_CHILDREN = words("usr var home users private system")
_EVERYTHING = words("* ** .* .[!.]* .[^.]* ..?* .??* ?* *.*")


def _without_depth(path: str) -> list[str]:
    """`a/**/b` is at least `a/b`."""
    parts = components(path)
    return [name for name in parts[:-1] if name != "**"] + parts[-1:]


@lru_cache(maxsize=8)
def _split(controls: tuple[str, ...]) -> list[tuple[bool, list[str]]]:
    """Whether each is absolute, and its names. They are many, and seldom change between calls."""
    return [(each.startswith("/"), components(each)) for each in controls]


class Places:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        # Several rules read each git command. This lasts only for one call.
        self.git_call = cache(git_call)

    @cached_property
    def _home(self) -> list[str]:
        return self._real(self.machine.home)

    @cached_property
    def _project(self) -> list[str]:
        project = self._real(self.machine.project)
        return [] if project == self._home[: len(project)] else project

    @cached_property
    def _temporary(self) -> list[list[str]]:
        return [self._real(each) for each in self.machine.temporary]

    @cached_property
    def _controls(self) -> list[tuple[bool, list[str]]]:
        return _split(self.machine.controls)

    @cached_property
    def _first_names(self) -> set[str]:
        return {control[0] for is_absolute, control in self._controls if not is_absolute}

    def _real(self, path: str) -> list[str]:
        return components(names(path, self.machine)[-1])

    def _names(self, access: FileAccess, command: SimpleCommand) -> tuple[str, ...]:
        follow = access.verb not in ("delete", "move")
        return (access.path,) if command.remote else names(access.path, self.machine, follow=follow)

    def reach(self, access: FileAccess, command: SimpleCommand) -> Reach:
        """`vital` is the project, the home folder or a system folder, or all that is in one."""
        *_, path = every = self._names(access, command)
        parts = whole = components(path)
        while whole and whole[-1] in _EVERYTHING:
            whole = whole[:-1]
        if path.startswith(tuple(MARKS)):
            return "inside" if "".join(whole[1:]).strip(MARKS) else "unknown"
        if command.remote:
            return "vital" if _is_system(whole) else "inside"
        # A search picks some files out of a folder, and not the folder.
        if "**" not in whole and (
            any(_is_system(components(name)[: len(whole) - len(parts) or None]) for name in every)
            or any(_takes(whole, each) for each in (self._home, self._project))
            or whole in self._temporary
        ):
            return "vital"
        holders = [(self._home, False), (self._project, True)]
        holders += [(each, True) for each in self._temporary]
        # The innermost of the folders that hold it decides.
        inside = [(len(each), not free) for each, free in holders if each and _holds(each, parts)]
        return "inside" if inside and not max(inside)[1] else "outside"

    def is_in_project(self, path: str) -> bool:
        return bool(self._project) and _holds(self._project, self._real(path))

    def is_scratch(self, access: FileAccess, command: SimpleCommand) -> bool:
        """In a temporary folder, and not in the project."""
        is_inside = self.reach(access, command) == "inside" and not command.remote
        return is_inside and access.path.startswith("/") and not self.is_in_project(access.path)

    def is_secret(self, access: FileAccess, command: SimpleCommand) -> bool:
        return is_secret(access.path, self.machine, remote=command.remote)

    def spellings(self, access: FileAccess, command: SimpleCommand) -> Iterator[list[str]]:
        return map(_without_depth, self._names(access, command))

    def is_control(self, access: FileAccess, command: SimpleCommand) -> bool:
        """Whether it reaches a file that controls the guard, or takes a folder that holds one."""
        for parts in self.spellings(access, command):
            # How many levels above a control the path may stop, and still reach it.
            if access.verb in ("delete", "move"):
                above = math.inf if access.recursive else 0
            else:
                is_aimed = parts not in (self._home, self._project)
                above = 1 if is_aimed and (access.recursive or access.verb == "chmod") else 0
            # Where a relative control could begin, so that a deep path is not tried at each level.
            starts = [
                at
                for at, name in enumerate(parts)
                if name in self._first_names or (is_glob(name) and name.strip("*?"))
            ]
            for is_absolute, control in self._controls:
                for start in (0,) if is_absolute else starts:
                    rest = parts[start : start + len(control)]
                    if len(control) - len(rest) <= above and _meets(control, rest):
                        return True
        return False


def _meets(control: list[str], parts: list[str]) -> bool:
    """A `*` that ends a control stands for the rest of a name."""
    return all(
        fits(name.removesuffix("*"), part) or (name[-1] == "*" and part.startswith(name[:-1]))
        for name, part in zip(control, parts, strict=False)
    )


def _takes(parts: list[str], folder: list[str]) -> bool:
    return len(parts) <= len(folder) and overlap(folder, parts)


def _holds(folder: list[str], parts: list[str]) -> bool:
    return parts[: len(folder)] == folder


def _is_system(parts: list[str]) -> bool:
    if len(parts) == 2:
        return parts[0] in _SYSTEM_CHILDREN
    return not parts or (len(parts) == 1 and any(fits(name, parts[0]) for name in _SYSTEM))
