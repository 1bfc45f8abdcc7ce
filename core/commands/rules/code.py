"""Running what cannot be seen."""

from typing import Final

from core.commands.description import SimpleCommand
from core.commands.marks import DECODED, DOWNLOADED, TYPED, UNKNOWN, is_known
from core.commands.programs.git import git_call
from core.commands.programs.interpreters import SHELLS
from core.commands.programs.options import by_program, options_of, words
from core.commands.rules.places import Places
from core.commands.rules.rule import Rule

# The flags that take a value, those that give it something to run, and how many operands say only
# where to connect.
_CLIENTS: Final = by_program(
    {
        "psql": ("-h -p -U -d -v --host --port --username --dbname", "-c -f -l -V --list", 2),
        "mysql mariadb": ("-h -P -u -D -S --host --port --user", "-e -V --execute", 1),
        "sqlite3 duckdb": ("-cmd -init -separator", "-c -version", 1),
        "mongosh mongo": ("--host --port -u -p", "--eval -f", 1),
        "redis-cli valkey-cli": ("-h -p -a -n -u", "-v --scan --stat --bigkeys --eval", 0),
    }
)
_NOT_INTERACTIVE = "--help --version --command --file --latency"


def _awaits_typing(command: SimpleCommand, places: Places) -> bool:
    if not places.machine.unwatched_input:
        return False
    if command.program in _CLIENTS and TYPED in command.stdin:
        valued, runs, addresses = _CLIENTS[command.program]
        options = options_of(command.arguments, f"{valued} {runs}")
        return len(options.operands) <= addresses and not options.has(f"{runs} {_NOT_INTERACTIVE}")
    return TYPED in command.code


def _is_relayed(command: SimpleCommand, _places: Places) -> bool:
    """An interactive shell between two pipes, as when a named pipe joins it to a socket."""
    is_piped = command.destination == "pipe" and command.code.startswith(UNKNOWN)
    return is_piped and command.program in SHELLS and "-i" in command.arguments


def _replaces_ssh(command: SimpleCommand, _places: Places) -> bool:
    if command.program != "git":
        return False
    call = git_call(command.arguments, command.environment)
    connects = call.subcommand in words("clone fetch pull push ls-remote") or (
        call.options.operands[:1] == ["update"] or call.options.has("--remote")
    )
    program, _, rest = call.settings.get("core.sshcommand", "").lower().strip().partition(" ")
    return connects and (program not in ("", "ssh", "/usr/bin/ssh") or "proxycommand" in rest)


def _is_indirect(command: SimpleCommand, _places: Places) -> bool:
    if command.program == "git":
        call = git_call(command.arguments, command.environment)
        return call.subcommand == UNKNOWN and any(each[:6] == "alias." for each in call.settings)
    is_fed = not words("xargs parallel").isdisjoint(command.wrappers)
    return is_fed and not is_known(command.code.strip()[:1])


RULES: Final = (
    Rule(
        "code.downloaded",
        "This runs code straight from the network.",
        "deno run http://*|https://*",
        lambda command, _: DOWNLOADED in command.code,
    ),
    Rule(
        "code.decoded",
        "This runs code that is encoded, and so cannot be read first.",
        "pwsh|powershell -EncodedCommand|-encodedcommand|-enc|-ec",
        lambda command, _: DECODED in command.code,
    ),
    Rule(
        "code.remote-shell",
        "This lets another machine run commands here.",
        "nc -e|--exec|--sh-exec|--lua-exec; nc -c=*sh|*sh?-i; socat ... exec:*|system:*|shell*",
        _is_relayed,
    ),
    Rule("code.indirect", "This runs commands from its input or an alias.", test=_is_indirect),
    Rule("code.git-ssh", "This makes git run another program in place of ssh.", test=_replaces_ssh),
    Rule(
        "code.interactive",
        "This starts a shell or interpreter, and what is typed into it is not checked.",
        test=_awaits_typing,
    ),
)
