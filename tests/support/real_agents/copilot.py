import json
import shutil

from tests.support import pinned_hosts
from tests.support.real_agents.agent import Agent, say


class Copilot(Agent):
    host = "copilot"
    hooks = ".copilot/hooks/anvil-jev.json"
    users_own = ((".copilot/hooks/mine.json", '{"version":1,  "hooks":{}}'),)

    def prepare(self):
        self.permissions = ["--allow-all-tools"]
        self.env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "openai",
            "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{self.port}/v1",
            "COPILOT_MODEL": "scripted",
            # It unpacks 235 MB of itself, which the tests in one namespace can share.
            "XDG_CACHE_HOME": str(self.sealed.folder / "cache"),
        }
        # Our own cache is there too, and an earlier test's answer would stand in for a request.
        shutil.rmtree(self.sealed.folder / "cache/anvil-jev", ignore_errors=True)

    def headless(self, prompt, *options):
        return [pinned_hosts.executable("copilot"), *self.permissions, *options, "-p", prompt]

    def interactive(self, prompt, *options):
        trusted = {"trustedFolders": [str(self.project)]}
        (self.sealed.home / ".copilot/config.json").write_text(json.dumps(trusted))
        return [pinned_hosts.executable("copilot"), *self.permissions, *options, "-i", prompt]

    def forbid_writing(self):
        self.permissions = ["--allow-all-tools", "--deny-tool=shell(touch)"]

    def shell(self, command, **more):
        return self.tool("bash", command=command, description="A step", **more)

    def write(self, name, text):
        return self.tool("create", path=str(self.project / name), file_text=text)

    def edit(self, name, old, new):
        return self.tool("edit", path=str(self.project / name), old_str=old, new_str=new)

    def read(self, name):
        return self.tool("view", path=str(self.project / name))

    def search(self, pattern):
        return self.tool("grep", pattern=pattern, output_mode="content")

    def delegate(self, prompt):
        task = {"agent_type": "general-purpose", "name": "sub", "description": "A task"}
        return self.tool("task", **task, prompt=prompt)

    def report(self, text):
        return say(text)

    def serve(self, entry):
        """Adds an MCP server, and returns a call of its tool."""
        servers = {"mcpServers": {"docs": {"type": "local", "tools": ["*"], **entry}}}
        (self.sealed.home / ".copilot/mcp-config.json").write_text(json.dumps(servers))
        return self.tool("docs-get_page")


DRIVERS = [Copilot]
