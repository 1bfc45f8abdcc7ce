"""Events that each real host sent, and where its transcript is."""

import json
from functools import cache

from tests.support.cli import ROOT


def folder_of(host):
    (folder,) = (ROOT / "tests/data").glob(f"{host}-[0-9]*")
    return folder


@cache
def all_captured(host):
    return json.loads((folder_of(host) / "events.json").read_bytes())


def captured(host, prefix, **changes):
    (event,) = (each for name, each in all_captured(host).items() if name.startswith(prefix))
    return {**event, **changes}
