"""Shows, before a command is written, that it starts now and will still be there tomorrow."""

import os
import shlex
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from returns.result import Result

from core.hosts import host_named
from core.install.launch import Launch
from core.install.names import SERVER_NAME
from core.install.sections import table_at
from core.parsing import jsondata
from core.reasons import PASSED, Refusal, bad_input
from shell.settings.overrides import OFF_VARIABLE

_SECONDS = 60


def check(host: str, launch: Launch, allow_optional: bool = True) -> Result[None, Refusal]:
    return check_lasting(launch).bind(lambda _: handshake(host, launch, allow_optional))


def check_lasting(launch: Launch) -> Result[None, Refusal]:
    for path in filter(None, (launch.python, launch.config, launch.fallback)):
        # A host may put a variable's value in place of `${NAME}`.
        if not path.isprintable() or "${" in path:
            return bad_input(f"A host cannot be given the path {path!a}. Use a plainer one.")
    # Not the interpreter itself, which in a virtual environment is a link to somewhere else.
    around = Path(launch.python).parent.resolve().parents
    # uv and pipx tag their caches. uv also tags each environment, so that folder is passed over.
    cached = any((folder / "CACHEDIR.TAG").exists() for folder in around[1:])
    if cached or Path(tempfile.gettempdir()).resolve() in around:
        return bad_input(
            f"{launch.python} is in a temporary environment, and the host would lose its guard "
            "when that is cleared. Install anvil-jev permanently, with `uv tool install` or "
            "`pipx install`, and run that copy."
        )
    return PASSED


def handshake(host: str, launch: Launch, allow_optional: bool = True) -> Result[None, Refusal]:
    """Start the very server that the host will, and see that it introduces itself."""
    if not (server := host_named(host).installer().server_to_use(allow_optional=allow_optional)):
        return PASSED if starts(launch) else bad_input(f"{launch.python} cannot start anvil-jev.")
    command = [launch.python, *launch.arguments(*server.words)]
    reply = jsondata.parse(_first_line(command, server.opening)).value_or(None)
    if table_at(reply, *server.introduction).get("name") == SERVER_NAME:
        return PASSED
    remedy = "Run it yourself to see why."
    return bad_input(f"`{shlex.join(command)}` did not answer as the host needs. {remedy}")


def starts(launch: Launch) -> bool:
    """Whether that interpreter still exists, and still has anvil-jev."""
    command = [launch.python, *Launch(launch.python).arguments("--version")]
    return _first_line(command, "").startswith("anvil-jev ")


def _first_line(command: list[str], opening: str) -> str:
    # This run reads no key and sends nothing, whatever the settings allow.
    env = {**os.environ, OFF_VARIABLE: "1"}
    with (
        suppress(OSError, ValueError),
        Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env) as server,
    ):
        timer = threading.Timer(_SECONDS, server.kill)
        timer.start()
        try:
            assert server.stdin
            assert server.stdout
            server.stdin.write(opening.encode())
            return server.stdout.readline().decode(errors="replace")
        finally:
            timer.cancel()
            server.kill()
    return ""
