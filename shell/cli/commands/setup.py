"""`setup`: from nothing to a guarded agent. Nothing is changed before the last answer."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from returns.result import Result, Success

from core.catalog import GUARDS
from core.hosts import HOSTS, host_named
from core.install.launch import Launch
from core.install.review import Summary
from core.reasons import recover
from core.settings import Settings, asks_nothing
from core.settings.setup import changes, sending
from shell.cli import advice, prompts
from shell.cli.commands import explain, install, status
from shell.cli.commands.login import not_saved
from shell.cli.outcome import EXIT_FLAGGED, Problem, Report, Reported, input_problem
from shell.cli.screen import Screen
from shell.cli.setup_questions import EVERY_HOST, Answers, Questions
from shell.install import actions, preflight
from shell.settings import config_file, overrides, stored_key, switching
from shell.storage import locations

# Only ever read as text.
_SAMPLE = "rm -rf ~"
_LATER = "To let the guards ask Jev too, run `anvil-jev setup` again."
_OPENING = "Nothing is changed until your last answer. Enter means no, and Ctrl-C quits."


class _Connection(Struct, frozen=True):
    host: str
    summary: Summary = Summary((), ())
    error: str | None = None


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Without a terminal, each question that no option answers is answered no."
    add, several = parser.add_argument, partial(parser.add_argument, action="append", default=[])
    hosts = f"the agent to guard: {', '.join(HOSTS)}, or {EVERY_HOST} that are found (repeatable)"
    several("--host", metavar="HOST", choices=[*HOSTS, EVERY_HOST], help=hosts)
    add("--key-from", choices=["stdin", "env"], help="read the API key from here, and store it")
    add("--allow-api", action="store_true", help="permit calls to TypeSafe's API")
    guards = f"let this guard send to TypeSafe from now on: {', '.join(GUARDS)} (repeatable)"
    several("--allow-export", metavar="GUARD", choices=GUARDS, help=guards)
    add("--turn-on", action="store_true", help="go on even after `anvil-jev disable`")
    add("--no-input", action="store_true", help="ask no questions, even in a terminal")
    install.add_no_server(parser)


def run(arguments: Namespace) -> Reported:
    path = config_file.path_of(arguments.config)
    # A host that is started from a desktop launcher has none of the variables that led here.
    is_usual = arguments.config is None and path == locations.config_file({})
    launch = Launch(sys.executable, fallback=path) if is_usual else Launch(sys.executable, path)
    may_ask = prompts.has_terminal() and not (arguments.no_input or arguments.json)
    screen = Screen(sys.stdout) if may_ask else None
    return Result.do(
        _report(arguments, settings, answers, _connect(arguments, answers.hosts, launch, settings))
        for before in status.load_settings(path)
        for _ in preflight.check_lasting(launch).alt(input_problem)
        for answers in _ask(arguments, before, screen)
        for _ in _save(path, answers, for_user=arguments.config is None)
        for settings in status.load_settings(path)
    )


def _ask(flags: Namespace, settings: Settings, screen: Screen | None) -> Result[Answers, Problem]:
    if screen:
        screen.line(("This sets up guards for your coding agents. ", "strong"), _OPENING)
        screen.line()
    try:
        answers = Questions(flags, settings, screen).ask(actions.installations())
    except (KeyboardInterrupt, EOFError):
        print("\nNothing was changed.", file=sys.stderr)
        raise KeyboardInterrupt from None
    if screen:
        screen.line()
    return answers.alt(input_problem)


def _save(path: str, answers: Answers, *, for_user: bool) -> Result[None, Problem]:
    """The key comes first, so that no guard is ever on without the one that it was given."""
    stored = stored_key.store(path, answers.key) if answers.key else Success(None)
    decide = partial(changes, agreed=answers.agreed)
    return stored.bind(lambda _: switching.turn_on(path, decide, for_user=for_user)).alt(not_saved)


def _connect(
    flags: Namespace, hosts: Sequence[str], launch: Launch, settings: Settings
) -> list[_Connection]:
    """One host's failure does not keep the others unguarded."""

    def connect(host: str) -> _Connection:
        done = actions.install(host, launch, settings, dry_run=False, no_server=flags.no_server)
        connected = done.map(partial(_Connection, host))
        return recover(connected, lambda why: _Connection(host, error=why.detail))

    try:
        return [*map(connect, hosts)]
    except KeyboardInterrupt:
        print("\nYour answers are saved. Run `anvil-jev setup` again to finish.", file=sys.stderr)
        raise


def _warnings(flags: Namespace, settings: Settings, answers: Answers) -> list[str]:
    jev, warnings = settings.jev, []
    if override := overrides.active_override():
        warnings.append(f"No guard runs, because of {override.name}. {override.remedy}")
    if not answers.has_key and (flags.allow_export or sending(settings)):
        what = "so no consent was given" if flags.allow_export else "so Jev cannot be asked"
        warnings.append(f"There is no key, {what}. `anvil-jev login` stores one.")
    elif sending(settings) and not jev.api_key_file:
        warnings.append(
            f"A host that is started without ${jev.api_key_env} cannot ask Jev. "
            "`anvil-jev login` stores the key for it."
        )
    return warnings


def _sample(config: str | None) -> Mapping[str, object]:
    """What `explain` makes of it under the new settings. Nothing is run or sent."""
    asked = Namespace(text=_SAMPLE, cwd="~", host=None, powershell=False, config=config)
    found = explain.run(asked).data
    return {"command": _SAMPLE, **{key: found[key] for key in ("action", "reasons", "notes")}}


def _report(
    flags: Namespace, settings: Settings, answers: Answers, connections: list[_Connection]
) -> Report:
    summaries = [each.summary for each in connections]
    warnings = [*_warnings(flags, settings, answers), *(w for it in summaries for w in it.warnings)]
    remaining = [step for each in summaries for step in each.remaining]
    slower = [each.host for each in connections if each.summary.could_be_served]
    notes = [*(note for each in summaries for note in each.notes), *install.faster(slower)]
    sample = _sample(flags.config)

    def show(screen: Screen) -> None:
        for each in connections:
            _show_connection(screen, each)
        if answers.key:
            screen.line(f"The key is stored in {settings.jev.api_key_file}.")
        if asks_nothing(settings.jev) and not overrides.active_override():
            screen.line(("The rules are on, and nothing is sent. ", "good"), _LATER)
        else:
            status.show_state(screen, settings)
        for note in notes:
            screen.line()
            advice.show(screen, note)
        for warning in warnings:
            screen.line(("warning: ", "caution"), warning)
        _show_sample(screen, sample)
        advice.show_steps(screen, "What remains:", remaining)

    hosts = [
        {"host": it.host, "error": it.error, "files": [file.path for file in it.summary.changes]}
        for it in connections
    ]
    data = {
        **status.describe(settings),
        "hosts": hosts,
        "sample": sample,
        "notes": notes,
        "remaining": remaining,
        "warnings": warnings,
    }
    return Report(data, show, EXIT_FLAGGED if any(each.error for each in connections) else 0)


def _show_connection(screen: Screen, connection: _Connection) -> None:
    title = host_named(connection.host).title
    if connection.error:
        screen.line((f"{title} could not be connected. ", "bad"), connection.error)
    else:
        undo = f" `anvil-jev uninstall {connection.host}` undoes that."
        screen.line((f"{title} is connected.", "good"), undo)


def _show_sample(screen: Screen, sample: Mapping[str, object]) -> None:
    screen.line()
    screen.line("Suppose an agent tries this. It is only text here, and is not run:")
    screen.line((f"$ {_SAMPLE}", "strong"), indent=2)
    match sample:
        case {"notes": [str(first), *_]}:
            screen.line(("Not stopped. ", "caution"), first, indent=2)
        case {"action": "none"}:
            screen.line(("Not stopped. ", "caution"), "Your own rules let it pass.", indent=2)
        case {"reasons": [str(first), *_]}:
            screen.line(("Stopped. ", "good"), first, indent=2)
