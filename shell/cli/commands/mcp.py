"""`mcp`: the judge tool for any MCP client, and with `--host` that host's hooks."""

import sys
from argparse import ArgumentParser, Namespace

from core.hosts import hosts_with_hooks
from shell.cli.outcome import EXIT_PROBLEM, Outcome
from shell.install import extra
from shell.settings import fallback


def configure(parser: ArgumentParser) -> None:
    hosts = hosts_with_hooks()
    parser.add_argument("--host", choices=hosts, help="also serve this agent host's hooks")
    fallback.add_option(parser)


def run(arguments: Namespace) -> Outcome:
    if not extra.is_installed():
        needs = "`anvil-jev mcp` needs version 2.4 or later of the MCP SDK, in the `agents` extra"
        # Standard output belongs to the protocol, even with --json.
        print(f"error: {needs}. Install it with: {extra.command()}", file=sys.stderr)
        return EXIT_PROBLEM

    from shell.hosts import codex_daemon
    from shell.hosts.server import serve

    config = fallback.choose(arguments.config, arguments.fallback_config)
    config, effects = codex_daemon.allow_for(config, arguments.fallback_config, arguments.effects)
    serve(arguments.host, config, effects)
    return 0
