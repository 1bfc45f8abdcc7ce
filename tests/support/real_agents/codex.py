import json

import tomlkit

from tests.support import pinned_hosts
from tests.support.real_agents.agent import OWN_HOOK, Agent


class Codex(Agent):
    host = "codex"
    servers = ".codex/config.toml"
    users_own = ((".codex/hooks.json", OWN_HOOK % "PreToolUse"),)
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


DRIVERS = [Codex, CodexInCodeMode]
