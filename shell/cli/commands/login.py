"""`login` and `logout`: the key in a file of ours, which a host finds however it was started."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace

from returns.result import Failure

from core.reasons import Refusal
from core.settings.setup import sending
from shell.cli import prompts
from shell.cli.outcome import Problem, Report, Reported, input_problem
from shell.settings import config_file, stored_key
from shell.settings.config_editor import WriteFailure

_IN_AN_ARGUMENT = Problem(
    "invalid_input",
    "A key is never taken from an argument, where other programs and your shell's history can see "
    "it. Run `anvil-jev login` alone and paste it, or pipe it in.",
)


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        f"Get a key at {prompts.KEY_SITE}. It is read from a hidden prompt,\n"
        "or from a pipe. Nothing is sent."
    )
    # argparse's own refusal would print the key again.
    parser.add_argument("words", nargs="*", help=SUPPRESS)


def run(arguments: Namespace) -> Reported:
    if arguments.words:
        return Failure(_IN_AN_ARGUMENT)
    path = config_file.path_of(arguments.config)
    key_file, earlier = stored_key.path_for(path), stored_key.named_in(path)
    lines = [f"The key is stored in {key_file}, which only you can read. Nothing was sent."]
    if earlier and earlier != key_file:
        lines.append(f"The settings no longer name {earlier}, which was left as it is.")
    if not sending(config_file.load_leniently(path)):
        lines.append("No guard may ask Jev yet. To allow one, run `anvil-jev setup`.")
    try:
        key = prompts.read_key("Your TypeSafe API key (not shown): ").alt(input_problem)
    except EOFError:
        return Failure(Problem("invalid_input", "No key was typed."))
    stored = key.bind(lambda it: stored_key.store(path, it).alt(not_saved))
    return stored.map(lambda _: _report({"file": path, "key_file": key_file}, lines))


def configure_logout(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def run_logout(arguments: Namespace) -> Reported:
    path = config_file.path_of(arguments.config)

    def report(removed: bool) -> Report:
        jev = config_file.load_leniently(path).jev
        lines = ["The stored key is removed." if removed else "`login` has stored no key."]
        if jev.api_key_file:
            lines.append(f"The settings still name {jev.api_key_file}, which was left as it is.")
        elif jev.api_key_env in os.environ:
            lines.append(f"${jev.api_key_env} is set, and a key in it will be used.")
        return _report({"file": path, "removed": removed, "key_file": jev.api_key_file}, lines)

    return stored_key.remove(path).alt(not_saved).map(report)


def not_saved(failure: Refusal | WriteFailure) -> Problem:
    is_unwritten = isinstance(failure, WriteFailure)
    return Problem("config_write_failed" if is_unwritten else "invalid_config", failure.detail)


def _report(data: dict[str, object], lines: list[str]) -> Report:
    return Report(data, lambda screen: screen.line(" ".join(lines)))
