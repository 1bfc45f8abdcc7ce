"""The command that a host runs. No working directory or PYTHONPATH can put other code in it."""

import shlex
from collections.abc import Sequence

from msgspec import Struct

# -E ignores PYTHONPATH and PYTHONHOME, and -P keeps the working directory off the import path.
_START = ("-E", "-P", "-m", "anvil_jev_launcher")
_FALLBACK = "--fallback-config"
# `cat` takes the event, since a host whose write fails reports the hook as broken.
_CHECK = "cat >/dev/null; {} >/dev/null 2>&1 || printf '%s\\n' {}"


class Launch(Struct, frozen=True):
    """All are absolute paths. Without `config`, the host's environment picks the settings."""

    python: str
    config: str | None = None
    # The settings to use if that environment leads to a file of the project's.
    fallback: str | None = None

    def arguments(self, *words: str) -> list[str]:
        fallback = (_FALLBACK, self.fallback) if self.fallback else ()
        return [*_START, *words, *self.options, *fallback]

    def hook_command(self, host: str) -> str:
        return shlex.join([self.python, *self.arguments("hook", host)])

    def presence_check(self, reply: str) -> str:
        """A hook's shell command that prints `reply` only if anvil-jev no longer starts."""
        return _CHECK.format(shlex.join([self.python, *_START, "--version"]), shlex.quote(reply))

    @property
    def options(self) -> tuple[str, ...]:
        return ("--config", self.config) if self.config else ()

    def advice(self, *words: str) -> str:
        """A command for the user to type, which acts on the same settings."""
        return f"`{shlex.join(['anvil-jev', *words, *self.options])}`"


def gone_notice(host: str) -> str:
    """For the host to show, since nothing of ours can run. It has no path, so never changes."""
    return (
        "anvil-jev has been moved or removed, so its guards cannot run. Install it again and run "
        f"`anvil-jev install {host}`, or `anvil-jev uninstall {host}` to take its hooks out."
    )


def is_presence_check(command: str) -> bool:
    match _words(command):
        case [_, _, python, *_, reply]:
            return command == Launch(python).presence_check(reply)
    return False


def launch_in(python: object, arguments: Sequence[object]) -> Launch:
    """Read back what was written."""
    options = dict(zip(map(str, arguments), map(str, arguments[1:]), strict=False))
    return Launch(str(python), options.get("--config"), options.get(_FALLBACK))


def starts_us(arguments: Sequence[object]) -> bool:
    return tuple(arguments[: len(_START)]) == _START


def launch_of_hook(command: str) -> Launch | None:
    """None for a user's own command, even one that has ours inside it."""
    python, *arguments = _words(command) or [""]
    launch, host = launch_in(python, arguments), "".join(arguments[len(_START) + 1 :][:1])
    return launch if command == launch.hook_command(host) else None


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []
