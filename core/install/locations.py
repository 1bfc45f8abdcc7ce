"""Where a host keeps its files. The guard asks on every call, so this is kept light."""

from collections.abc import Callable, Mapping

from msgspec import Struct


class Environment(Struct, frozen=True, kw_only=True):
    """What a host's folder may ask about this machine."""

    variables: Mapping[str, str]
    home: str
    platform: str
    # Joins its arguments into an absolute path, as this system spells one.
    path: Callable[..., str]
    # The rest look at the disk, and only an installer calls them.
    exists: Callable[[str], bool]
    real_path: Callable[[str], str]
    names_in: Callable[[str], list[str]]
    is_listening: Callable[[str], bool]

    def folder(self, variable: str, under_home: str = "") -> str:
        return self.path(self.variables.get(variable) or self.path(self.home, under_home))


class Locations(Struct, frozen=True, kw_only=True):
    """What `tool_guard` protects of one host. A last `*` stands for the rest of a name."""

    # The files that hold hooks or servers. A relative one counts in any folder, as a project's.
    controls: tuple[str, ...]
    credentials: tuple[str, ...] = ()
    # The host's own commands that switch our hooks off.
    off_switches: tuple[str, ...] = ()
    # The folder that each of its variables stands for, so that a command can be followed there.
    variables: Mapping[str, str] = {}
