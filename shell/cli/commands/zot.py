"""`zot`: the extension that zot starts, speaking its frames on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace

from shell.cli.outcome import Outcome, Problem
from shell.hosts.zot.extension import Extension
from shell.settings import config_file, fallback


def configure(parser: ArgumentParser) -> None:
    fallback.add_option(parser)


def run(arguments: Namespace) -> Outcome:
    if sys.stdin.isatty():
        return Problem("invalid_input", "zot starts this itself, after `anvil-jev install zot`.")
    config = config_file.path_of(fallback.choose(arguments.config, arguments.fallback_config))
    Extension(config, arguments.effects, sys.stdout.buffer).serve(sys.stdin.buffer)
    return 0
