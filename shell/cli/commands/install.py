"""`install`: connect the guards to an agent host. It enables nothing."""

import sys
from argparse import ArgumentParser, Namespace

from returns.result import Failure

from core.install.launch import Launch
from core.install.wanted import TITLES
from shell.cli.outcome import Outcome, problem_for
from shell.install import actions, report
from shell.settings import config_file


def configure(parser: ArgumentParser) -> None:
    report.add_options(parser)


def run(arguments: Namespace) -> Outcome:
    host, path = arguments.host, config_file.path_of(arguments.config)
    settings = config_file.load(path).settings
    if isinstance(settings, Failure):
        return problem_for(settings.failure())
    is_named = arguments.config is not None
    launch = Launch(sys.executable, path) if is_named else Launch(sys.executable, fallback=path)
    return report.outcome_of(
        actions.install(host, launch, settings.unwrap(), dry_run=arguments.dry_run),
        arguments,
        changed=f"Installed for {TITLES[host]}.",
        unchanged=f"Already installed for {TITLES[host]}.",
    )
