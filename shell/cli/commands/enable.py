"""`enable`: turn capabilities on, and say what each will send."""

from argparse import ArgumentParser, Namespace
from functools import partial

from returns.result import Failure, Success

from core.results import notices
from core.settings import switches
from shell.cli import options, settings_view
from shell.cli.outcome import Outcome
from shell.effects import Effects
from shell.pipeline.admission import permit_key
from shell.settings import config_file, switching


def configure(parser: ArgumentParser) -> None:
    names = f"{options.CAPABILITY_HELP}; with none, undo `disable`"
    parser.add_argument("capabilities", metavar="CAPABILITY", nargs="*", help=names)
    parser.add_argument("--allow-api", action="store_true", help="permit calls to TypeSafe's API")
    parser.add_argument(
        "--allow-export",
        action="store_true",
        help="give a guard, or the judge tool, standing consent to send",
    )


def run(arguments: Namespace) -> Outcome:
    path, names = config_file.path_of(arguments.config), arguments.capabilities
    decide = partial(
        switches.enable,
        names=names,
        allow_api=arguments.allow_api,
        allow_export=arguments.allow_export,
    )
    edited = switching.turn_on(path, decide, for_user=arguments.config is None, resuming=not names)
    warn = partial(_key_warnings, path, arguments.effects)
    return settings_view.after_edit(path, edited, settings_view.show_state, " ".join(names), warn)


def _key_warnings(path: str, effects: Effects) -> list[str]:
    """Looks for the key only if Jev is now on and permitted, and sends nothing."""
    match permit_key(path).map(effects.credentials):
        case Success(Failure(refusal)):
            return [notices.hint(refusal, None)]
    return []
