"""What the drivers of the hosts that load our plugin share."""

import json

from tests.support.real_agents.agent import Agent


class PluginHost(Agent):
    """A driver also names its `settings` and our `plugin`, as paths under the home."""

    def shell(self, command, **more):
        return self.tool("bash", command=command, **more)

    def configure(self, name=None, **settings):
        path = self.sealed.home / (name or self.settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        earlier = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(earlier | settings))

    def break_server(self):
        path = self.sealed.home / self.plugin
        path.write_text(path.read_text().replace("anvil_jev_launcher", "no_such_module"))
