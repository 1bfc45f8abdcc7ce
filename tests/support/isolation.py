"""Every test runs with its own home, no key and no override, and with seeded properties."""

import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

_INHERITED = ("ANVIL_", "XDG_", "TYPESAFE_", "NO_COLOR", "FORCE_COLOR", "SSLKEYLOGFILE", "COLUMNS")
_HOST_FOLDERS = (
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_", "GEMINI_"),
    *("OPENCODE_", "PI_CODING_AGENT_", "ZOT_HOME"),
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_INHERITED + _HOST_FOLDERS):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder
