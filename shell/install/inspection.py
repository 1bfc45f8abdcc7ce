"""Reports on each host's installation, and changes nothing."""

import sys

from returns.result import Failure

from core.install import review
from core.install.plan import Layout
from core.install.review import Fault, Installation
from shell.install import host_files, trial
from shell.install.layouts import LAYOUTS
from shell.settings import config_file


def installations() -> list[Installation]:
    """One for each host, each judged against the settings that it uses itself."""
    return [_inspect(layout()) for layout in LAYOUTS.values()]


def _inspect(layout: Layout) -> Installation:
    read = host_files.find(layout)
    if isinstance(read, Failure):
        return Installation(layout.host, False, (Fault("unreadable", read.failure().detail),))
    found = read.unwrap()
    launch = review.installed_launch(found)
    if launch is None and not found.our_hooks:
        return Installation(layout.host, False)
    settings = config_file.load(launch.config if launch else None).settings.value_or(None)
    starts = launch is None or launch.python == sys.executable or trial.starts(launch)
    faults = (*review.drift(found, settings, starts=starts), *review.obstacles(found))
    return Installation(layout.host, True, faults)
