"""`uninstall`: take our entries out of an agent host's files. Our settings and history stay."""

from argparse import ArgumentParser, Namespace

from core.install.wanted import TITLES
from shell.cli.outcome import Outcome
from shell.install import actions, report


def configure(parser: ArgumentParser) -> None:
    report.add_options(parser)


def run(arguments: Namespace) -> Outcome:
    return report.outcome_of(
        actions.uninstall(arguments.host, dry_run=arguments.dry_run),
        arguments,
        changed=f"Uninstalled from {TITLES[arguments.host]}.",
        unchanged=f"Not installed for {TITLES[arguments.host]}.",
    )
