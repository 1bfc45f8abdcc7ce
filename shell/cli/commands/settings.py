"""The commands that change the settings: `enable`, `disable`, `set` and `panel`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from returns.result import Failure, Result, Success

from core.reasons import Refusal, recover
from core.results import notices
from core.settings import Settings, asks_nothing, switches
from shell.cli import options
from shell.cli.commands import status
from shell.cli.outcome import Outcome, Problem, Report, Reported, input_problem, problem_for
from shell.effects import Effects
from shell.pipeline.admission import permit_key
from shell.settings import config_editor, config_file, overrides, switching
from shell.settings.config_editor import WriteFailure

if TYPE_CHECKING:
    from shell.cli.screen import Screen


def configure_enable(parser: ArgumentParser) -> None:
    names = f"{options.CAPABILITY_HELP}. Name none to turn back on what `disable` turned off."
    parser.add_argument("capabilities", metavar="CAPABILITY", nargs="*", help=names)
    parser.add_argument("--allow-api", action="store_true", help="permit calls to TypeSafe's API")
    parser.add_argument(
        "--allow-export",
        action="store_true",
        help="let a guard, or an agent's judge tool, send without asking you each time",
    )


def run_enable(arguments: Namespace) -> Reported:
    path, names = config_file.path_of(arguments.config), arguments.capabilities
    decide = partial(
        switches.enable,
        names=names,
        allow_api=arguments.allow_api,
        allow_export=arguments.allow_export,
    )
    edited = switching.turn_on(path, decide, for_user=arguments.config is None, resuming=not names)
    return after_edit(
        path,
        edited.map(lambda _: _key_warnings(path, arguments.effects, allow_api=arguments.allow_api)),
        names=names,
    )


def _key_warnings(path: str, effects: Effects, *, allow_api: bool) -> list[str]:
    """Looks for the key only if Jev is now on and permitted, and sends nothing."""
    permitted = permit_key(path)
    if not allow_api and permitted.map(lambda it: asks_nothing(it.settings.jev)).value_or(False):
        return []
    match permitted.map(effects.credentials):
        case Success(Failure(refusal)):
            return [
                notices.hint(config_file.with_remedy(config_file.source_at(path), refusal), None)
            ]
    return []


def configure_disable(parser: ArgumentParser) -> None:
    everything = (
        "a capability to turn off. Name none to turn Jev off for all of your programs, "
        "or with --config, in that file alone."
    )
    parser.add_argument("capabilities", metavar="CAPABILITY", nargs="*", help=everything)


def run_disable(arguments: Namespace) -> Reported:
    path = config_file.path_of(arguments.config)
    done = switching.turn_off(path, arguments.capabilities, for_user=arguments.config is None)
    return after_edit(path, done)


def configure_panel(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run_panel(arguments: Namespace) -> Outcome:
    instead = "`anvil-jev status`, `enable`, `set` and `history` do the same without it."
    if find_spec("prompt_toolkit") is None:
        from shell.install import extra

        install = f"`{extra.command()}`"
        return Problem("invalid_input", f"The panel needs the agents extra: {install}. {instead}")
    if arguments.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return Problem(
            "invalid_input", f"The panel needs a terminal, and has no JSON output. {instead}"
        )

    from shell.panel.commands import PanelCommands
    from shell.panel.terminal import TerminalPanel

    TerminalPanel(PanelCommands(config_file.path_of(arguments.config), arguments.effects)).run()
    return 0


def configure_set(parser: ArgumentParser) -> None:
    parser.add_argument(
        "key", metavar="KEY", help="a setting, such as timeout_seconds or tool_guard.level"
    )
    parser.add_argument(
        "value",
        metavar="VALUE",
        help='the new value. Separate the items of a list with commas, or give "" for the default.',
    )


def run_set(arguments: Namespace) -> Reported:
    path, key, value = config_file.path_of(arguments.config), arguments.key, arguments.value
    edited = config_editor.assign(path, key, value)

    def show(screen: "Screen", settings: Settings) -> None:
        is_folders = key.endswith("private_projects")
        now = ", ".join(settings.jev.private_projects) if is_folders else value
        screen.line((key, "strong"), f" is now {now}." if value else " is no longer set.")

    return after_edit(
        path, edited.map(lambda _: [*_reinstall_warnings(), *_missing_folders(path)]), show
    )


def _missing_folders(path: str) -> list[str]:
    """A mistyped private project would protect nothing."""
    folders = config_file.load_leniently(path).jev.private_projects
    return [
        f"There is no folder {each}, which `private_projects` names."
        for each in folders
        if not os.path.isdir(os.path.expanduser(each))
    ]


def _reinstall_warnings() -> list[str]:
    """A failure policy and the key's variable are also written into a host's own files."""
    from shell.install.actions import installations

    faults = (fault for each in installations() for fault in each.faults)
    return [fault.message for fault in faults if fault.needs_reinstall]


def after_edit(
    path: str,
    warnings: Result[list[str], Refusal | WriteFailure],
    show: Callable[["Screen", Settings], object] = status.show_state,
    names: Sequence[str] = (),
) -> Reported:
    def problem(failure: Refusal | WriteFailure) -> Problem:
        if isinstance(failure, WriteFailure):
            return Problem("config_write_failed", failure.detail)
        if failure.reason == "invalid_configuration":
            return Problem("invalid_config", f"{failure.detail} {path} was not changed.")
        if failure.reason == "invalid_input":
            return input_problem(failure)
        return problem_for(failure, " ".join(names))

    def report(warnings: list[str]) -> Report:
        saved = status.load_settings(path).map(partial(_saved, show, warnings))
        return recover(saved, partial(_saved_but_invalid, path))

    return warnings.alt(problem).map(report)


def _saved(
    show: Callable[["Screen", Settings], object], warnings: list[str], settings: Settings
) -> Report:
    def show_all(screen: "Screen") -> None:
        show(screen, settings)
        for warning in warnings:
            screen.line(("warning: ", "caution"), warning)

    return Report({**status.describe(settings), "warnings": warnings}, show_all)


def _saved_but_invalid(path: str, remaining: Problem) -> Report:
    """An edit stands even if other settings in the file are still invalid."""
    is_off = overrides.user_has_disabled()
    opening = f"Jev is off, by {overrides.USER.name}. Also, " if is_off else "Saved, but "
    data = {"file": path, "active": False, "invalid": remaining.message}
    return Report(data, lambda screen: screen.line(opening, remaining.message))
