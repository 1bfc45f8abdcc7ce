"""`set`: one validated setting under `jev`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from core.settings import Settings
from shell.cli import settings_view
from shell.cli.outcome import Outcome
from shell.install.inspection import installations
from shell.settings import config_editor, config_file

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="such as timeout_seconds or tool_guard.level")
    parser.add_argument(
        "value", metavar="VALUE", help='a list takes commas; "" restores the default'
    )


def run(arguments: Namespace) -> Outcome:
    path, key, value = config_file.path_of(arguments.config), arguments.key, arguments.value
    edited = config_editor.assign(path, key, value)

    def show(screen: "Screen", _: Settings) -> None:
        screen.line((key, "strong"), f" is now {value}." if value else " is no longer set.")

    return settings_view.after_edit(path, edited, show, warn=_reinstall_warnings)


def _reinstall_warnings() -> list[str]:
    """A failure policy and the key's variable are also written into a host's own files."""
    faults = (fault for each in installations() for fault in each.faults)
    return [fault.message for fault in faults if fault.needs_reinstall]
