"""Drives the real agent hosts, sealed, against the scripted model and the stand-in.

Each host has a file here, named like its folder in core/hosts, which lists its `DRIVERS`.
"""

from importlib import import_module

import pytest

from core.hosts import HOSTS
from tests.support.real_agents.agent import say, scripted_model
from tests.support.real_agents.claude_code import ClaudeCode
from tests.support.real_agents.codex import Codex, CodexInCodeMode

__all__ = ["ClaudeCode", "Codex", "CodexInCodeMode", "every_driver", "on", "say", "scripted_model"]

# No registry has zot, so its tests replay frames that it sent.
_NOT_INSTALLABLE = {"zot"}


def every_driver():
    names = (name.replace("-", "_") for name in HOSTS if name not in _NOT_INSTALLABLE)
    return [driver for name in names for driver in import_module(f"{__name__}.{name}").DRIVERS]


def on(*kinds):
    """Runs a test once with each of these drivers as its `agent` fixture."""
    return pytest.mark.parametrize("agent", kinds, indirect=True, ids=lambda kind: kind.__name__)
