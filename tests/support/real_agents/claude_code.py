import json

from tests.support import pinned_hosts
from tests.support.real_agents.agent import OWN_HOOK, Agent


class ClaudeCode(Agent):
    host = "claude-code"
    servers = ".claude.json"
    users_own = ((".claude/settings.json", OWN_HOOK % "PreToolUse"),)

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

    def shell(self, command):
        return self.tool("Bash", command=command, description="A step")

    def write(self, name, text):
        return self.tool("Write", file_path=str(self.project / name), content=text)

    def judge(self, **arguments):
        self.allowed += f",{self.judge_tool}"
        return self.tool(self.judge_tool, **arguments)

    def plant_server(self, name, entry):
        self.plant(".mcp.json", json.dumps({"mcpServers": {name: entry}}))


DRIVERS = [ClaudeCode]
