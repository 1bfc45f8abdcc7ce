"""The plugin's installation: one file, which holds all that it needs if anvil-jev is gone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from core.hosts.decisions import lines
from core.install.edits import HostFile
from core.install.hook_file import WatchedFile
from core.install.installer import Installer, Server
from core.install.launch import gone_notice
from core.install.locations import Environment
from core.install.names import SERVER_NAME
from core.install.script_file import ScriptFile
from core.install.sections import InstallOptions, Table
from core.limits import ANSWER_SECONDS

FILE_NAME: Final = f"{SERVER_NAME}.js"
# The guards' time, and our own start on a busy machine.
_PATIENCE_SECONDS: Final = 2 * ANSWER_SECONDS

# `connect` is all that a host's own part calls. It runs on Node.js and on Bun.
_CONNECT: Final = r"""
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

// Passes events to one anvil-jev process, which ends when its input closes.
function connect(cwd) {
  let server;
  let count = 0;
  let hasFailed = false;

  function start() {
    const options = { cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
    const child = spawn(SETUP.command, SETUP.args, options);
    const waiting = new Map();
    const stop = () => {
      if (server?.child === child) server = undefined;
      child.kill("SIGKILL");
      for (const settle of waiting.values()) settle();
    };
    child.on("error", stop).on("close", stop);
    child.stdin.on("error", stop);
    createInterface({ input: child.stdout }).on("line", (line) => {
      try {
        const reply = JSON.parse(line);
        waiting.get(reply.id)?.(reply);
      } catch {} // Python's start-up files may print something.
    });
    // Only an event that awaits its reply keeps the host alive.
    for (const handle of [child, child.stdin, child.stdout]) handle.unref?.();
    return { child, waiting, stop };
  }

  function attempt(id, line) {
    return new Promise((resolve) => {
      const { child, waiting, stop } = (server ??= start());
      const timer = setTimeout(stop, SETUP.timeout);
      waiting.set(id, (reply) => {
        waiting.delete(id);
        clearTimeout(timer);
        resolve(reply);
      });
      child.stdin.write(line);
    }).catch(() => {});
  }

  return {
    async send(name, fields) {
      const id = ++count;
      const line = JSON.stringify({ id, hook_event_name: name, cwd, ...fields }) + "\n";
      const reply = (await attempt(id, line)) ?? (await attempt(id, line));
      const failure = hasFailed ? { block: SETUP.failure.block } : SETUP.failure;
      hasFailed = !reply;
      return reply ?? failure;
    },
    close() {
      server?.child.stdin.end();
      server = undefined;
    },
  };
}
"""


def installer(
    host: str,
    own_part: str,
    folder: Callable[[Environment], str],
    plugins: str,
    watched: Sequence[str] = (),
) -> Installer:
    """`own_part` is the host's JavaScript, and `plugins` the name in `folder` that it loads.

    `watched` are the host's own files in `folder` that could switch the plugin off.
    """
    # The process speaks first. It has no judge tool.
    server = Server(("plugin", host), lambda _name: "")
    script = ScriptFile(_CONNECT + own_part, partial(_setup, server))

    def files(env: Environment) -> list[HostFile]:
        settings = (HostFile(env.path(folder(env), name), WatchedFile()) for name in watched)
        return [HostFile(env.path(folder(env), plugins, FILE_NAME), script), *settings]

    return Installer(files, server, executables=(host,), folder=folder)


def _setup(server: Server, options: InstallOptions) -> Table:
    gone = gone_notice(options.host)
    refusal = lines(gone, "The call was not run. Do not retry it: tell the user.")
    return {
        "command": options.launch.python,
        "args": [*options.launch.arguments(*server.words)],
        "timeout": _PATIENCE_SECONDS * 1000,
        # The reply that stands in when the process gives none.
        "failure": {"notice": gone, "block": refusal} if options.fails_closed else {"notice": gone},
    }
