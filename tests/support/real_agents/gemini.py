import json

from tests.support import pinned_hosts
from tests.support.real_agents.agent import Agent

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}


class Gemini(Agent):
    host = "gemini"
    hooks = ".gemini/extensions/anvil-jev/hooks/hooks.json"
    users_own = ((".gemini/extensions/mine/gemini-extension.json", '{"name":"mine"}'),)

    def prepare(self):
        self.permissions = ["--yolo"]
        self.env = {
            "GEMINI_API_KEY": "dummy-key",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{self.port}",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        (self.sealed.home / ".gemini").mkdir()
        (self.sealed.home / ".gemini/settings.json").write_text(json.dumps(_SETTINGS))

    def _command(self, *options):
        model = ["-m", "gemini-2.5-flash"]
        return [pinned_hosts.executable("gemini"), *model, *self.permissions, *options]

    def headless(self, prompt, *options):
        return self._command(*options, "-p", prompt)

    def interactive(self, prompt, *options):
        return self._command(*options, "-i", prompt)

    def forbid_writing(self):
        policy = self.sealed.home / ".gemini/policies/mine.toml"
        policy.parent.mkdir()
        policy.write_text(
            '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\n'
            'decision = "deny"\npriority = 500\n'
        )

    def shell(self, command, **more):
        return self.tool("run_shell_command", command=command, **more)

    def write(self, name, text):
        return self.tool("write_file", file_path=name, content=text)

    def edit(self, name, old, new):
        return self.tool("replace", file_path=name, old_string=old, new_string=new, instruction=".")

    def read(self, name):
        return self.tool("read_file", file_path=name)

    def search(self, pattern):
        return self.tool("grep_search", pattern=pattern)

    def delegate(self, prompt):
        return self.tool("invoke_agent", agent_name="generalist", prompt=prompt)

    def report(self, text):
        return self.tool("complete_task", result={"response": text})

    def serve(self, entry):
        """Adds an MCP server, and returns a call of its tool."""
        settings = _SETTINGS | {"mcpServers": {"docs": entry}}
        (self.sealed.home / ".gemini/settings.json").write_text(json.dumps(settings))
        return self.tool("mcp_docs_get_page")


DRIVERS = [Gemini]
