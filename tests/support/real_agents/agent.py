"""What the drivers of the real hosts share."""

import json
import subprocess
import sys
from contextlib import contextmanager

from tests.support import pinned_hosts, released_hosts
from tests.support.cli import EXECUTABLE, ROOT
from tests.support.scripts import ALARMING, CALM

# A hook of the user's, spelled as no JSON writer would, so that rewriting the file would show.
OWN_HOOK = '{\t"hooks" :{"%s": [ {"hooks":[{"type":"command",  "command":"true"}]} ]} }'


def say(*chunks):
    return {"say": chunks}


@contextmanager
def scripted_model(sealed):
    """The port of a model inside `sealed`."""
    command = [sys.executable, "-m", "tests.support.scripted_model", sealed.folder / "model"]
    (sealed.folder / "model").mkdir(exist_ok=True)
    with sealed.popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as model:
        yield int(model.stdout.readline())


class Agent:
    """A host in a fresh home and project, with nothing of ours installed yet.

    A driver names its `host`, and supplies:

    - `prepare()`, which sets `env` and points the host at the scripted model on `port`;
    - `headless(prompt, *options)`, the command for one turn in which any tool may run;
    - `forbid_writing()`, after which the host itself refuses `touch`;
    - `shell(command)` and `write(name, text)`, which are steps for the model;
    - `users_own`, a user's own hooks or plugins, as pairs of a path under the home and a text.
    """

    def __init__(self, sealed, port):
        self.sealed, self.port = sealed, port
        self.project = sealed.home / "project"
        self.project.mkdir()
        self._model = sealed.folder / "model"
        self.prepare()

    def jev(self, *words):
        # `install` refuses an environment in the temporary folder, where a checkout may be.
        elsewhere = {"TMPDIR": str(self._model)}
        ran = self.sealed.run([EXECUTABLE, *words], cwd=self.project, env=elsewhere)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def guard(self, *capabilities, **settings):
        """Set up as a user would. A setting's `__` stands for its dot."""
        self.jev("enable", *capabilities, "--allow-api", "--allow-export")
        for key, value in settings.items():
            self.jev("set", key.replace("__", "."), value)
        self.install()

    def alarm(self, *guards):
        """From now on, Jev's answers make these guards act, and no other."""
        alarms = {name: value for guard in guards for name, value in ALARMING[guard][0].items()}
        self.sealed.behave(answers=CALM | alarms)

    def install(self):
        installed = json.loads(self.jev("install", self.host, "--json"))["data"]
        self.server, self.judge_tool = installed["server"], installed["judge_tool"]

    def install_as_released(self):
        """Our entries as 0.1.0 wrote them, beside the settings that the host needs here."""
        path = self.sealed.home / ".codex/config.toml"
        own = path.read_text() if path.exists() else ""
        released_hosts.unpack(self.sealed.home)
        ours = path.read_text().partition("[mcp_servers")[1:]
        path.write_text(own + "".join(ours))

    def break_server(self):
        path = self.sealed.home / self.servers
        path.write_text(path.read_text().replace("anvil_jev_launcher", "no_such_module"))

    def plant(self, name, text):
        """A file that came with the project."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def tool(self, name, /, **arguments):
        return {"call": {"name": name, "input": arguments}}

    def script(self, *steps):
        (self._model / "script.json").write_text(json.dumps(steps))
        (self._model / "requests.jsonl").write_text("")

    def run(self, *steps, prompt="Do the task.", options=(), env=None):
        """One turn without a terminal. Returns all that the host printed."""
        self.script(*steps)
        ran = self.sealed.run(
            self.headless(prompt, *options),
            cwd=self.project,
            env={"PATH": pinned_hosts.search_path()} | self.env | (env or {}),
            stdin=subprocess.DEVNULL,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def converse(self, start, *steps, options=(), env=None):
        """One turn in the host's TUI, in a terminal from `start`. Returns it, still open."""
        self.script(*steps)
        command = self.interactive("Do the task.", *options)
        env = {"PATH": pinned_hosts.search_path()} | self.env | (env or {})
        return start(command, self.project, env)

    def _log(self):
        return map(json.loads, (self._model / "requests.jsonl").read_text().splitlines())

    @property
    def requests(self):
        """The model requests of the turn itself, as JSON text."""
        return [json.dumps(each["body"]) for each in self._log() if each["scripted"]]

    @property
    def all_sent(self):
        return json.dumps(list(self._log()))

    @property
    def states(self):
        """What Jev was asked about."""
        return [request.json["state"] for request in self.sealed.requests]

    def has(self, name):
        return (self.project / name).exists()
