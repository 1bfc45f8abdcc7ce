"""`disable`: the off switch, or the end of some capabilities and their standing consent."""

from argparse import ArgumentParser, Namespace

from shell.cli import settings_view
from shell.cli.outcome import Outcome
from shell.settings import config_file, switching


def configure(parser: ArgumentParser) -> None:
    everything = "with none, and no --config, turn Jev off for every program of this user"
    parser.add_argument("capabilities", metavar="CAPABILITY", nargs="*", help=everything)


def run(arguments: Namespace) -> Outcome:
    path = config_file.path_of(arguments.config)
    done = switching.turn_off(path, arguments.capabilities, for_user=arguments.config is None)
    return settings_view.after_edit(
        path, done, settings_view.show_state, warn=lambda: done.value_or([])
    )
