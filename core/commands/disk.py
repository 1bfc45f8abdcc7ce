"""What files hold, as far as a command's own earlier steps and their names tell."""

from collections.abc import Iterable

from core.commands.description import FileAccess
from core.commands.machine import Machine, is_concrete, is_secret, located
from core.commands.marks import DOWNLOADED, SECRET_FILE, SETTINGS, UNKNOWN
from core.parsing.paths import is_within

SOCKETS = ("/dev/tcp/", "/dev/udp/")
STANDARD_INPUT = frozenset(("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"))
STANDARD_OUTPUT = frozenset(
    ("-", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")
)


class Disk:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.written: dict[str, str] = {"/dev/null": ""}
        self._links: dict[str, str] = {}
        self._folders = {machine.home, machine.project, *machine.temporary}

    def locate(self, path: str, folder: str, *, follow: bool = True) -> str:
        """Through the links that the command has made, and as the system takes `link/..`."""
        before, dots, after = path.partition("/../")
        if dots and is_concrete(start := located(before, folder)):
            real = [start, *self._machine.names_of(start)][-1]
            path = f"{real}/../{after}"
        path = located(path, folder)
        for link, target in self._links.items():
            if path.startswith(link) and is_within(path, link) and (follow or path != link):
                return target + path[len(link) :] or "/"
        return path

    def link(self, path: str, target: str) -> None:
        self._links[path] = target.rstrip("/")

    def make_folders(self, paths: Iterable[str]) -> None:
        self._folders.update(path.rstrip("/") for path in paths)

    def is_folder(self, path: str) -> bool:
        path = path.rstrip("/")
        return path in self._folders or (is_concrete(path) and self._machine.exists(f"{path}/"))

    def content_of(self, access: FileAccess, *, remote: bool) -> str:
        path = access.path.rstrip("/") or "/"
        if path.startswith(SOCKETS):
            return DOWNLOADED
        if is_secret(access.path, self._machine, remote=remote):
            return SETTINGS if ".env" in path.rpartition("/")[2] else SECRET_FILE
        # The home folder holds secret sources, whatever else it holds.
        if access.recursive and is_within(self._machine.home, path):
            return SECRET_FILE
        return self.written.get(path, UNKNOWN)

    def write(self, access: FileAccess, content: str) -> None:
        if access.path != "/dev/null":
            before = self.written.get(access.path, "") if access.verb == "edit" else ""
            self.written[access.path] = before + content
