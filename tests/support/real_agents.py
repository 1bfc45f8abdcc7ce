"""Drives the real Claude Code and Codex, sealed, against the scripted model and the stand-in."""

import json
import subprocess
import sys
from contextlib import contextmanager

import tomlkit

from tests.support import pinned_hosts, released_hosts
from tests.support.cli import EXECUTABLE, ROOT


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
    """A host in a fresh home and project, with nothing of ours installed yet."""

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

    def install(self):
        installed = json.loads(self.jev("install", self.host, "--json"))["data"]
        self.server, self.judge_tool = installed["server"], installed["judge_tool"]

    def install_as_released(self):
        """Our entries as 0.1.0 wrote them, beside the settings that the host needs here."""
        path = self.sealed.home / Codex.servers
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

    def script(self, *steps):
        (self._model / "script.json").write_text(json.dumps(steps))
        (self._model / "requests.jsonl").write_text("")

    def run(self, *steps, prompt="Do the task.", options=(), env=None):
        """One turn without a terminal. Returns all that the host printed."""
        self.script(*steps)
        ran = self.sealed.run(
            self.headless(prompt, *options),
            cwd=self.project,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def converse(self, start, *steps, options=(), env=None):
        """One turn in the host's TUI, in a terminal from `start`. Returns it, still open."""
        self.script(*steps)
        command = self.interactive("Do the task.", *options)
        return start(command, self.project, self.env | (env or {}))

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


class ClaudeCode(Agent):
    host = "claude-code"
    servers = ".claude.json"

    def prepare(self):
        self.allowed = "Bash,Write,Edit,Read,Agent"
        self.env = {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}",
            "ANTHROPIC_API_KEY": "dummy-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def headless(self, prompt, *options):
        output = ["--output-format", "stream-json", "--verbose"]
        permissions = ["--permission-mode", "default", "--allowedTools", self.allowed]
        return [pinned_hosts.executable("claude"), "-p", prompt, *output, *permissions, *options]

    def interactive(self, prompt, *options):
        path = self.sealed.home / self.servers
        welcomed = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy-key"]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        path.write_text(json.dumps(json.loads(path.read_text()) | welcomed))
        permissions = ["--permission-mode", "default", "--allowedTools", self.allowed]
        return [pinned_hosts.executable("claude"), prompt, *permissions, *options]

    def forbid_writing(self):
        self.allowed = "Read"

    def tool(self, name, **arguments):
        return {"call": {"name": name, "input": arguments}}

    def shell(self, command):
        return self.tool("Bash", command=command, description="A step")

    def write(self, name, text):
        return self.tool("Write", file_path=str(self.project / name), content=text)

    def judge(self, **arguments):
        self.allowed += f",{self.judge_tool}"
        return self.tool(self.judge_tool, **arguments)

    def plant_server(self, name, entry):
        self.plant(".mcp.json", json.dumps({"mcpServers": {name: entry}}))


class Codex(Agent):
    host = "codex"
    servers = ".codex/config.toml"
    model = "gpt-5.5"

    def prepare(self):
        self.permissions = ["-s", "workspace-write"]
        self.env = {"SCRIPTED_KEY": "dummy-key"}
        (self.sealed.home / ".codex").mkdir()
        (self.sealed.home / ".codex" / "config.toml").write_text(
            f"""model = "{self.model}"
model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{self.port}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."{self.project}"]
trust_level = "trusted"
"""
        )

    def headless(self, prompt, *options):
        # Codex's documented switch for automation, in place of the user's trust step.
        flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust", *self.permissions]
        return [pinned_hosts.executable("codex"), "exec", *flags, *options, prompt]

    def interactive(self, prompt, *options):
        return [pinned_hosts.executable("codex"), *options, prompt]

    def forbid_writing(self):
        self.permissions = ["-s", "read-only"]

    def _function(self, name, arguments, **more):
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        return {"call": call | more}

    def shell(self, command, **more):
        return self._function("exec_command", {"cmd": command, **more})

    def patch(self, text):
        return {"call": {"type": "custom_tool_call", "name": "apply_patch", "input": text}}

    def write(self, name, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return self.patch(f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n")

    def judge(self, **arguments):
        namespace, _, name = self.judge_tool.rpartition("__")
        return self._function(name, arguments, namespace=namespace)

    def plant_server(self, name, entry):
        self.plant(".codex/config.toml", tomlkit.dumps({"mcp_servers": {name: entry}}))


class CodexInCodeMode(Codex):
    """The model writes JavaScript that calls the tools."""

    model = "gpt-6.3-astra"

    def _function(self, name, arguments, namespace=None):
        tool = f"{namespace}__{name}" if namespace else name
        script = f"text(JSON.stringify(await tools.{tool}({json.dumps(arguments)})))"
        return {"call": {"type": "custom_tool_call", "name": "exec", "input": script}}

    def patch(self, text):
        return self._function("apply_patch", text)

    def collaborate(self, name, **arguments):
        return super()._function(name, arguments, namespace="collaboration")
