"""`anvil-jev plugin`, spoken to as the JavaScript in OpenCode and pi does."""

import json

from tests.benchmarks.bench import Resident


def _has_no_objection(reply):
    return json.loads(reply).keys() == {"id"}


class Plugin(Resident):
    def __init__(self, bench, home, host):
        super().__init__(bench, [bench.ours, "plugin", host], home)
        with self.patiently():
            self.read()

    def send(self, event, requests, accept=_has_no_objection):
        with self.patiently():
            return self.exchange(
                {"id": 1, **event},
                is_reply=bool,
                accept=lambda reply: accept(json.dumps(reply)),
                requests=requests,
            )
