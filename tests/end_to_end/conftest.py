import shutil

import pytest

from tests.support import pinned_hosts
from tests.support.real_agents import scripted_model
from tests.support.terminals import terminals


@pytest.fixture(scope="module")
def model_port(sealed_namespace):
    if reason := pinned_hosts.why_unavailable():
        pytest.skip(reason)
    with scripted_model(sealed_namespace) as port:
        yield port


@pytest.fixture
def agent(request, sealed, model_port):
    """The driver that `real_agents.on` names, with a Jev that finds nothing."""
    driver = request.param(sealed, model_port)
    driver.alarm()
    return driver


@pytest.fixture
def terminal(sealed):
    if not shutil.which("tmux"):
        pytest.skip("a host's TUI needs tmux")
    with terminals(sealed) as start:
        yield start
    # Codex's daemon copies 400 MB of itself here.
    shutil.rmtree(sealed.home / ".codex" / "packages", ignore_errors=True)
