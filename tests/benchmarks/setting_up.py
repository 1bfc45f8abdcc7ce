"""The commands that take a new user to a guarded agent. No host is installed or started."""

from core.hosts import HOSTS
from tests.benchmarks.growth import single
from tests.support.standin import DUMMY_KEY

_SETUP = ("setup", "--no-input", "--allow-api", "--allow-export", "tool_guard", "--key-from", "env")


def _setup(*hosts):
    return [*_SETUP, *(word for host in hosts for word in ("--host", host))]


def setting_up(bench):
    def last_of(*commands):
        """Each run has a new home, so that none finds its work done."""

        def once():
            home = bench.home()
            timings = [bench.process(home, [bench.ours, *words], DUMMY_KEY) for words in commands]
            return timings[-1]

        return once

    yield single(bench, "`setup`, one host", last_of(_setup("claude-code")))
    yield single(bench, "`setup`, seven hosts", last_of(_setup(*HOSTS)))
    yield single(bench, "`status`, no host", last_of(["status"]))
    yield single(bench, "`status`, seven hosts", last_of(_setup(*HOSTS), ["status"]))
    yield single(bench, "`login`", last_of(["login"]))
    yield single(bench, "`logout`", last_of(["login"], ["logout"]))
    for host in HOSTS:
        install, uninstall = ["install", host], ["uninstall", host]
        yield single(bench, f"`install {host}`", last_of(install))
        yield single(bench, f"`uninstall {host}`", last_of(install, uninstall))
