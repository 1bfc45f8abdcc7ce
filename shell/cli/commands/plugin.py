"""`plugin`: the process that our JavaScript plugin starts, on standard input and output."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from core.hosts import all_hosts, host_named
from core.hosts.plugins.dialect import PluginDialect
from shell.cli.outcome import Outcome, Problem
from shell.hosts.plugin import PluginServer
from shell.hosts.resident import claim_process
from shell.settings import fallback


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", choices=all_hosts(), help="the host that loads it")
    fallback.add_option(parser)


def run(arguments: Namespace) -> Outcome:
    host = host_named(arguments.host)
    if not (host.dialect and isinstance(host.dialect(), PluginDialect)):
        return Problem("invalid_input", f"{host.title} does not load the anvil-jev plugin.")
    if sys.stdin.isatty():
        advice = f"{host.title} starts this itself, after `anvil-jev install {host.name}`."
        return Problem("invalid_input", advice)
    claim_process()
    config, output = fallback.choose(arguments.config, arguments.fallback_config), sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        PluginServer(host, config, arguments.effects, output).serve(sys.stdin.buffer)
    return 0
