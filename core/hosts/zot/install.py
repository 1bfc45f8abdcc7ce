"""zot's installation: one manifest, in a folder that has our extension's name."""

from typing import Final

from msgspec.structs import replace

from core.hosts.zot.locations import extensions_folder, own_folder
from core.install.edits import FileEdit, HostFile
from core.install.installer import HostConfig, Installer, Server
from core.install.json_text import EmptyContainers
from core.install.locations import Environment
from core.install.names import SERVER_NAME, is_server_name
from core.install.sections import InstallOptions, JsonEntry, Table

# The extension speaks first.
_SERVER = Server(("zot",), lambda _name: "jev_judge")


class _Manifest(JsonEntry):
    """An entry that is a whole file, and goes by the name of its folder."""

    def __init__(self, folder: str) -> None:
        super().__init__("", _server_entry)
        self._folder = folder

    def place(self, name: str) -> tuple[str, ...]:
        return ()

    def server_names(self, document: Table) -> list[str]:
        return [self._folder]

    def remove(self, text: str, document: Table, empties: EmptyContainers) -> str:
        return "" if self.installed(document, self._folder) else text


def _server_entry(options: InstallOptions, _installed: Table) -> Table:
    arguments = options.launch.arguments(*_SERVER.words)
    return {"name": options.name, "exec": options.launch.python, "args": [*arguments]}


def _manifest(env: Environment, name: str) -> HostFile:
    path = env.path(extensions_folder(env), name, "extension.json")
    return HostFile(path, _Manifest(name), owns_folder=True)


def _manifests(env: Environment) -> list[HostFile]:
    """Each that may be ours. The last has the plain name of 0.1.0, which `install` replaces."""
    names = sorted(filter(is_server_name, env.names_in(extensions_folder(env))))
    named = (_manifest(env, name) for name in names)
    return [*(file for file in named if env.exists(file.path)), _manifest(env, SERVER_NAME)]


def _keep_one(config: HostConfig, edits: list[FileEdit]) -> list[FileEdit]:
    """A second would judge every call again. Ours moves with the user's additions if need be."""
    (edit,), env = edits, config.environment
    kept = _manifest(env, edit.name)
    moved = edit.file.text if config.is_installed and kept.path != edit.file.path else ""
    others = (
        FileEdit(file, edit.name, uninstalls=True)
        for file in _manifests(env)
        if file.path != kept.path
    )
    return [replace(edit, file=kept, template=moved or ""), *others]


INSTALLER: Final = Installer(
    lambda env: _manifests(env)[:1], _SERVER, _keep_one, executables=("zot",), folder=own_folder
)
