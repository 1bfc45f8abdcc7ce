from tests.support import pinned_hosts
from tests.support.real_agents.plugin_host import PluginHost


class OpenCode(PluginHost):
    host = "opencode"
    settings = ".config/opencode/opencode.json"
    plugin = ".config/opencode/plugins/anvil-jev.js"
    # Without it, OpenCode itself asks before it reads `.env`.
    unprompted = ("--auto",)
    users_own = ((".config/opencode/plugins/mine.js", "export default async () => ({});\n"),)

    def prepare(self):
        self.env = {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"http://127.0.0.1:{self.port}/v1", "apiKey": "dummy-key"},
            # The second is offered `apply_patch` in place of `write` and `edit`.
            "models": {"scripted": {}, "gpt-5": {}},
        }
        self.configure(model="scripted/scripted", provider={"scripted": provider})

    def headless(self, prompt, *options):
        return [pinned_hosts.executable("opencode"), "run", *options, prompt]

    def interactive(self, prompt, *options):
        return [pinned_hosts.executable("opencode"), *options, "--prompt", prompt]

    def forbid_writing(self):
        self.configure(permission={"bash": {"*": "allow", "touch *": "deny"}})

    def write(self, name, text):
        return self.tool("write", filePath=str(self.project / name), content=text)

    def read(self, path):
        return self.tool("read", filePath=str(path))

    def add_mcp_server(self, name, command):
        self.configure(mcp={name: {"type": "local", "command": command}})
        return f"{name}_"


DRIVERS = [OpenCode]
