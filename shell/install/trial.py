"""Shows, before a command is written, that it starts now and will still be there tomorrow."""

import json
import os
import shlex
import subprocess
import tempfile
import threading
from importlib.util import find_spec
from pathlib import Path

from returns.result import Result, Success

from core import __version__
from core.hosts.wiring import SERVER_NAME
from core.install.launch import Launch
from core.install.shares import Table, table_at, unfit
from core.install.wanted import Host
from core.parsing import jsondata
from core.reasons import Refusal
from shell.settings.overrides import OFF_VARIABLE

_SECONDS = 60
_INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "anvil-jev install", "version": __version__},
    },
}


def missing_extra() -> str | None:
    """What to do about it, if the `agents` extra is missing."""
    if find_spec("mcp") and find_spec("prompt_toolkit"):
        return None
    return "Add the `agents` extra: install `anvil-jev[agents]` where anvil-jev is."


def check_lasting(launch: Launch) -> Result[None, Refusal]:
    for path in filter(None, (launch.python, launch.config, launch.fallback)):
        # Claude Code would put a variable's value in place of `${NAME}`.
        if not path.isprintable() or "${" in path:
            return unfit(f"A host cannot be given the path {path!a}. Use a plainer one.")
    # Not the interpreter itself, which in a virtual environment is a link to somewhere else.
    around = Path(launch.python).parent.resolve().parents
    # uv and pipx tag their caches. uv also tags each environment, so that folder is passed over.
    cached = any((folder / "CACHEDIR.TAG").exists() for folder in around[1:])
    if cached or Path(tempfile.gettempdir()).resolve() in around:
        return unfit(
            f"{launch.python} is in a temporary environment, and the host would lose its guard "
            "when that is cleared. Install `anvil-jev[agents]` to stay, with `uv tool install` or "
            "`pipx install`, and run that copy."
        )
    return Success(None)


def handshake(host: Host, launch: Launch) -> Result[None, Refusal]:
    """Start the very command that the host will, and see that it introduces itself."""
    command = [launch.python, *launch.server_arguments(host)]
    # zot's extension speaks first.
    opening = "" if host == "zot" else json.dumps(_INITIALIZE) + "\n"
    try:
        reply = _first_reply(command, opening)
    except OSError:
        reply = {}
    introduction = reply if host == "zot" else table_at(reply, "result", "serverInfo")
    if introduction.get("name") == SERVER_NAME:
        return Success(None)
    remedy = missing_extra() or "Run it yourself to see why."
    return unfit(f"`{shlex.join(command)}` did not answer as the host needs. {remedy}")


def starts(launch: Launch) -> bool:
    """Whether that interpreter still exists, and still has anvil-jev."""
    command = [launch.python, *Launch(launch.python).arguments("--version")]
    try:
        return not subprocess.run(
            command, input=b"", capture_output=True, timeout=_SECONDS
        ).returncode
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False


def _first_reply(command: list[str], opening: str) -> Table:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    # A trial reads no key and sends nothing, whatever the settings allow.
    environment = {**os.environ, OFF_VARIABLE: "1"}
    with subprocess.Popen(
        command, bufsize=0, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
    ) as server:
        timer = threading.Timer(_SECONDS, server.kill)
        timer.start()
        try:
            assert server.stdin
            assert server.stdout
            server.stdin.write(opening.encode())
            line = server.stdout.readline().decode(errors="replace")
        finally:
            timer.cancel()
            server.kill()
    return jsondata.parse(line).map(table_at).value_or({})
