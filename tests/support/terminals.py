"""Terminals inside `sealed`, for a host's TUI. Whatever they start ends with them, daemons too."""

import subprocess
import time
from contextlib import contextmanager
from itertools import count

_PATIENCE_SECONDS = 120


def wait_for(condition, describe=str):
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < give_up, describe()
        time.sleep(0.05)
    return result


@contextmanager
def terminals(sealed):
    """A function that starts a command in a new terminal."""
    socket, numbers = sealed.home / "tmux.socket", count()
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(socket)]
    # When the first process of a PID namespace ends, the kernel ends all the others.
    contained = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]

    def start(argv, cwd, env):
        terminal = Terminal(tmux, f"t{next(numbers)}")
        variables = [f"{name}={value}" for name, value in env.items()]
        # The shell outlives the command, so that its last screen can be read.
        lasting = [
            "sh",
            "-c",
            'trap : INT; "$@"; echo "[exited]"; exec sleep infinity',
            "sh",
            "env",
            *variables,
            *argv,
        ]
        size = ["-x", "400", "-y", "100"]
        terminal.tmux("new-session", "-d", "-s", terminal.name, *size, "-c", cwd, *lasting)
        return terminal

    # It ends when its standard input closes, so also if this process is killed.
    first = ["sh", "-c", '"$@" -D & read _', "sh", *tmux]
    with sealed.popen([*contained, *first], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL):
        ask = [*tmux, "-N", "list-sessions"]
        wait_for(lambda: not subprocess.run(ask, capture_output=True).returncode)
        yield start


class Terminal:
    def __init__(self, tmux, name):
        self._tmux, self.name = tmux, name

    def tmux(self, *words):
        # Without -N, a client that finds no server would start one outside the namespaces.
        command = [*self._tmux, "-N", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    @property
    def screen(self):
        """With its history, and all white space as single spaces."""
        return " ".join(self.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", self.name).split())

    def wait_for(self, *texts):
        """Returns the first of `texts` to appear."""
        return wait_for(
            lambda: next(filter(self.screen.__contains__, texts), None),
            lambda: f"none of {texts} in: {self.screen}",
        )

    def press(self, *keys):
        self.tmux("send-keys", "-t", self.name, *keys)

    def press_until(self, key, condition):
        """A TUI drops the keys that come just after it has drawn a dialog."""
        wait_for(lambda: condition(self.screen) or self.press(key), lambda: self.screen)
