from tests.support import pinned_hosts
from tests.support.real_agents.plugin_host import PluginHost

# pi has no permissions of its own. A user adds them as an extension, and this one loads after ours.
_FORBIDDING = 'export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "No." }));'


class Pi(PluginHost):
    host = "pi"
    settings = ".pi/agent/settings.json"
    plugin = ".pi/agent/extensions/anvil-jev.js"
    unprompted = ()
    users_own = ((".pi/agent/extensions/mine.js", "export default () => {};\n"),)

    def prepare(self):
        self.env = {"PI_OFFLINE": "1"}
        provider = {
            "baseUrl": f"http://127.0.0.1:{self.port}/v1",
            "api": "openai-completions",
            "apiKey": "dummy-key",
            "models": [{"id": "scripted"}],
        }
        self.configure(".pi/agent/models.json", providers={"scripted": provider})
        self.configure(defaultProvider="scripted", defaultModel="scripted")

    def headless(self, prompt, *options):
        return [pinned_hosts.executable("pi"), *options, "-p", prompt]

    def interactive(self, prompt, *options):
        return [pinned_hosts.executable("pi"), *options, prompt]

    def forbid_writing(self):
        (self.sealed.home / self.plugin).with_name("permissions.js").write_text(_FORBIDDING)

    def write(self, name, text):
        return self.tool("write", path=name, content=text)

    def read(self, path):
        return self.tool("read", path=str(path))

    def add_mcp_server(self, name, command):
        entry = {"command": command[0], "args": command[1:], "exposure": "direct"}
        self.configure(".pi/agent/mcp.json", mcpServers={name: entry})
        return f"mcp__{name}__"


DRIVERS = [Pi]
